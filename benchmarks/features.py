"""Each feature through Python, the command line and the REPL, at a usual size and at ten times it.

The model is simulated, and its answers are in the ledger before the clock starts, except for the
solvers' rows. Times are wall seconds; each is also shown as a ratio to the usual size.
"""

import argparse
import contextlib
import io
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import orlog
from orlog.report import write_report

RULES = """
late(Id) :- @("order 'Id' needs chasing").
cost(Note, Amount) :- @("'Amount' is the cost in 'Note'", [Amount : number, solver(arithmetic)]).
chase(Id, Amount) :- order(Id, _, Note), late(Id), cost(Note, Amount).
"""
FEATURES = {
    "load": ("orlog.Engine('stock.pl').close()", "query stock.pl true"),
    "query": ("engine.query('chase(I, A)').text()", "query spec.pl chase(I,A)"),
    "why": (
        "engine.query('findall(I,chase(I,_),L)').why()",
        "query spec.pl findall(I,chase(I,_),L) --why",
    ),
    "audit": ("assert engine.audit()", "audit spec.pl"),
    "compare": ("orlog.compare(engine, 'child.pl')", "compare spec.pl child.pl"),
    "refine": (
        "engine.refine('distill', oracle='late')",
        "refine spec.pl --step distill --oracle late",
    ),
    "map": (
        "list(engine.map('chase(Id, A)', 'ids.csv'))",
        "map spec.pl chase(Id,A) ids.csv -o out.csv",
    ),
    "report": ("write_report(engine, 'out.html')", "report spec.pl -o out.html"),
}
SOLVERS = {
    "arithmetic": lambda n: " + ".join(f"{k} * 3" for k in range(2, n + 2)),
    "logic": lambda n: (
        "P0(a)\n" + "".join(f"all x. (P{k}(x) -> P{k + 1}(x))\n" for k in range(n)) + f"P{n}(a)"
    ),
    "constraints": lambda n: (
        f"{', '.join(f'v{k}' for k in range(n))} in 1..{n}\n"
        + "".join(f"v{k} < v{k + 1}\n" for k in range(n - 1))
        + "find v1"
    ),
    "rules": lambda n: f"ask(_, S) :- aggregate_all(sum(K), between(1, {100 * n}, K), S).",
}


def simulated(days: dict[int, int]):
    def model(request):
        if "Note" in request.inputs:
            return request.inputs["Note"].replace("at", "*")
        return "yes" if days[request.inputs["Id"]] > 40 else "no"

    model.model_id = "simulated"
    return model


def prepare(size: int) -> None:
    chance = random.Random(size)
    days = {number: chance.randrange(90) for number in range(size)}
    orders = "".join(f"order({n}, {d}, '{n + 2} at {d + 2}').\n" for n, d in days.items())
    Path("spec.pl").write_text(orders + RULES)
    Path("child.pl").write_text(orders + RULES.replace("late(Id), cost", "\\+ \\+ late(Id), cost"))
    Path("stock.pl").write_text("".join(f"stock(s{n}, {n % 97}).\n" for n in range(20 * size)))
    Path("ids.csv").write_text("id\n" + "".join(f"{number}\n" for number in days))
    with orlog.Engine("spec.pl", model=simulated(days), max_calls=None) as engine:
        engine.query("chase(I, A)")


def timed(action, *arguments, **keywords) -> float:
    started = time.perf_counter()
    action(*arguments, **keywords)
    return time.perf_counter() - started


def command(line: str, typed: str = "") -> None:
    words = [sys.executable, "-m", "orlog", *line.split(), "--offline", "--model", "simulated"]
    done = subprocess.run(words, input=typed, capture_output=True, text=True)
    assert done.returncode != 2 and "Traceback" not in done.stdout, done.stdout + done.stderr


def three_ways(statement: str, line: str) -> list[float]:
    with (
        orlog.Engine("spec.pl", model="simulated", offline=True) as engine,
        contextlib.redirect_stdout(io.StringIO()),
    ):
        python = timed(
            exec, statement, {"orlog": orlog, "engine": engine, "write_report": write_report}
        )
    typed = f"import orlog; from orlog.report import write_report\n{statement};\n"
    return [python, timed(command, line), timed(command, "repl spec.pl", typed)]


def solver_seconds(name: str, size: int) -> float:
    spec = f"""ask(N, X) :- @("'X' for 'N'", [solver({name}), ahead_by(1)])."""
    with orlog.Engine(text=spec, model=lambda request: SOLVERS[name](size)) as engine:
        assert engine.query("ask(0, X)")  # starts the solver's process
        return timed(lambda: [bool(engine.query("ask(N, X)", N=n)) for n in range(1, 11)]) / 10


def show(name: str, small: list[float], large: list[float]) -> None:
    cells = "".join(
        f"{usual:9.3f}{tenfold / usual:6.1f}x" for usual, tenfold in zip(small, large, strict=True)
    )
    print(f"{name:14}{cells}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--size", type=int, default=300, help="orders; the load has 20 facts for each"
    )
    parser.add_argument("--ledger", type=Path, help="a large ledger, to time opening it")
    options = parser.parse_args()
    measured = []
    for size in (options.size, 10 * options.size):
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            prepare(size)
            measured.append({name: three_ways(*ways) for name, ways in FEATURES.items()})
            measured[-1]["nothing"] = three_ways("pass", "check spec.pl")
    print(f"{'':14}{'Python':>16}{'command line':>16}{'REPL':>16}")
    for name in measured[0]:
        show(name, *(each[name] for each in measured))
    for name in SOLVERS:
        show(name, *([solver_seconds(name, size)] for size in (6, 60)))
    if options.ledger:
        seconds = [
            timed(lambda path=path: orlog.Engine(text="", ledger=path).query("true"))
            for path in (None, options.ledger)
        ]
        print(
            f"opening {options.ledger.stat().st_size / 1e6:.0f} MB of ledger: {seconds[1] / seconds[0]:.2f} times opening none"
        )


if __name__ == "__main__":
    main()
