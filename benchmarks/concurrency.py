"""`findall` over independent questions, beside a bare asyncio loop and DSPy's `batch`.

The model is simulated: a loopback server in its own process says "yes" after 50 ms. Each timing
is a new process, which asks one question to finish its imports before the clock starts.
DSPy is not a dependency: install it in a virtual environment of its own, and pass --dspy-python.
"""

import argparse
import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

CONCURRENCY = 64
LATENCY = 0.05
SPEC = """
animal(Item) :- @("'Item' is an animal").
animals(Name, Count, Found) :-
    findall(Item, (between(1, Count, N), atom_concat(Name, N, Item), animal(Item)), Items),
    length(Items, Found).
"""


def timed(ask: Callable[[str, int], int], questions: int) -> float:
    """Time `ask`, which asks about so many items of a name, and counts the replies of yes."""
    ask("first", 1)
    start = time.perf_counter()
    found = ask("item", questions)
    seconds = time.perf_counter() - start
    if found != questions:
        sys.exit(f"Only {found} of {questions} questions were answered.")
    return seconds


def time_orlog(url: str, questions: int) -> float:
    from orlog import Engine

    def ask(name: str, count: int) -> int:
        result = engine.query("animals(Name, Count, Found)", Name=name, Count=count)
        return result.answers[0]["Found"] if result.usage.calls == count else 0

    options = {"ahead_by": 1, "concurrency": CONCURRENCY}
    with (
        tempfile.TemporaryDirectory() as folder,
        Engine(text=SPEC, model="m", base_url=url, ledger=f"{folder}/ledger", **options) as engine,
    ):
        return timed(ask, questions)


def time_bare(url: str, questions: int) -> float:
    from openai import AsyncOpenAI

    client, places = AsyncOpenAI(base_url=url, api_key="none"), asyncio.Semaphore(CONCURRENCY)

    async def one(item: str) -> bool:
        messages = [{"role": "user", "content": f"Is {item} an animal? Answer yes or no."}]
        async with places:
            reply = await client.chat.completions.create(model="m", messages=messages)
        return reply.choices[0].message.content == "yes"

    async def many(name: str, count: int) -> int:
        return sum(await asyncio.gather(*(one(f"{name}{n}") for n in range(count))))

    with asyncio.Runner() as runner:
        seconds = timed(lambda name, count: runner.run(many(name, count)), questions)
        runner.run(client.close())
    return seconds


def time_dspy(url: str, questions: int) -> float:
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # Or DSPy fetches a price list.
    import dspy

    dspy.configure(lm=dspy.LM("openai/m", "chat", api_base=url, api_key="none", cache=False))
    program = dspy.Predict("item -> is_animal: bool")

    def ask(name: str, count: int) -> int:
        examples = [dspy.Example(item=f"{name}{n}").with_inputs("item") for n in range(count)]
        replies = program.batch(examples, num_threads=CONCURRENCY, disable_progress_bar=True)
        return sum(reply.is_animal for reply in replies)

    return timed(ask, questions)


CLIENTS = {"bare": time_bare, "orlog": time_orlog, "dspy": time_dspy}
DSPY_YES = '{"is_animal": true}'


def compare(dspy_python: str | None, repeats: int) -> None:
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from rich.console import Console
    from rich.table import Table

    from loopback import separate_process

    rows = [("bare", 1000), ("orlog", 1000), ("orlog", 10_000)]
    rows += [("dspy", 1000)] if dspy_python else []
    times: dict[tuple[str, int], list[float]] = {row: [] for row in rows}
    for client, questions in rows * repeats:
        python, reply = (dspy_python, DSPY_YES) if client == "dspy" else (sys.executable, "yes")
        with separate_process(reply=reply, latency=LATENCY) as url:
            command = [python, "-P", __file__, "--time", client, url, str(questions)]
            times[client, questions].append(float(subprocess.check_output(command)))

    table = Table("Client", "Questions", "Median seconds", "Range", "Times the bare loop")
    bare = statistics.median(times["bare", 1000])
    for (client, questions), seconds in times.items():
        median, spread = statistics.median(seconds), f"{min(seconds):.2f} to {max(seconds):.2f}"
        table.add_row(client, f"{questions:,}", f"{median:.2f}", spread, f"{median / bare:.2f}")
    Console().print(table)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dspy-python", help="the python of an environment that has DSPy")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--time", nargs=3, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.time:
        name, address, number = arguments.time
        print(CLIENTS[name](address, int(number)))
    else:
        compare(arguments.dspy_python, arguments.repeats)
