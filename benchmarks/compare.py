"""The gate on seeded mutants and rewrites of the example specs, with a simulated model.

Whether a variant changes behaviour is judged without the gate: both specs answer a fixed grid of
goals in ordinary engines, and may ask the model whatever they like.
"""

import argparse
import contextlib
import io
import itertools
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from rich.console import Console
from rich.table import Table

from orlog import Engine, OrlogError, Request, compare
from orlog.testing import noisy

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent / "examples"
VERDICTS = ("refuted", "unknown", "unchecked", "tested", "proved")

RECEIPTS = {
    "noodle": ("meal", "14.50 + 7.20 + 3"),
    "Harbour": ("lodging", "2 * 89.50 + 12"),
    "Train": ("travel", "2 * 46.80"),
    "steak": ("meal", "68.00 + 68.00 * 15 / 100"),
    "Plaza": ("lodging", "3 * 210"),
    "Taxi": ("travel", "38.40 + 4.50"),
    "game": ("shopping", "59.99 + 45"),
    "Breakfast": ("meal", "3.80 + 2 * 2.60"),
}


def expenses(request: Request) -> str:
    text = str(request.inputs.get("Receipt"))
    kind, total = next((RECEIPTS[word] for word in RECEIPTS if word in text), ("none", "none"))
    return total if "total cost" in request.messages[-1]["content"] else kind


def taxonomy(request: Request) -> str:
    known = {("cat", "animal"), ("cow", "animal"), ("oak", "plant")}
    return "yes" if tuple(request.inputs.values()) in known else "no"


def mover(request: Request) -> str:
    """Give the best move, but every third time any move at all."""
    position, target, best = str(request.inputs.get("Position")), "c", "none"
    if request.index % 3 == 0:
        random = Random(repr((request.inputs, request.index)))
        return "move({}, {}, {})".format(random.randint(1, 3), *random.sample("abc", 2))
    for disk, peg in reversed(list(enumerate(position, 1))):
        if peg != target and peg in "abc":
            best = f"move({disk}, {peg}, {target})"
            (target,) = {*"abc"} - {peg, target}
    return best


def splitter(request: Request) -> str:
    return (
        "split(D, tower(N, A, B), [tower(M, A, C), move(N, A, B), tower(M, C, B)]) :- "
        "between(1, D, N), M is N - 1, permutation([a, b, c], [A, B, C])."
    )


def router(request: Request) -> str:
    return "route(X, X, [X]). route(X, Y, [X|T]) :- edge(X, Z), route(Z, Y, T)."


def translator(request: Request) -> str:
    """Choose the fact whose name and objects the phrase has, in the phrase's order."""
    phrase = str(request.inputs.get("Phrase"))
    named = ", ".join(re.findall(r"\b(?:[xy]|depot|school|clinic|books|vaccine)\b", phrase))
    name = next((each for each in ("courier_at", "lies_at", "road") if each[:4] in phrase), None)
    return f"{name}({named})" if name else "bag_empty"


def shopkeeper(request: Request) -> str:
    ((name, value),) = list(request.inputs.items())[:1] or [("", "")]
    if name == "Bill":
        return {"14": "3318", "A ": "485"}.get(str(value)[:2], "none")
    return "yes" if re.search("banana|apple|unused", str(value)) else "no"


def grid(template: str, *columns: Sequence[object]) -> list[str]:
    return [template.format(*row) for row in itertools.product(*columns)]


@dataclass(frozen=True)
class Subject:
    spec: str
    model: Callable[[Request], str]
    workload: Sequence[str]
    """The queries that fill the parent's ledger, beside its examples."""
    goals: Sequence[str]
    """The grid, which the gate never sees."""


KINDS = ["K", "meal", "lodging", "travel", "shopping"]
AMOUNTS = [0, *(limit + step for limit in (60, 250, 400) for step in (-1, 0, 1))]
POSITIONS = ["aaa", "caa", "cba", "bba", "bbc", "abc", "acc", "ccc", "aa", "ba", "bc"]
MOVES = grid("move({}, {})", [1, 2, 3], ["a, b", "a, c", "b, a", "b, c", "c, a", "c, b"])
NODES = ["n12", "n55", "n31", "n87", "n23", "n69", "n40", "n74", "n18", "n96"]
NOTES = ['"It is unused."', '"It is broken."']
BILLS = ['"14 chairs at 237 dollars each"', '"A desk for 418 dollars and a lamp for 67 dollars"']
PUZZLE = [
    *grid("hanoi({})", [0, 1, 2, 3, 4]),
    *grid("first_moves({}, {})", [2, 3], [0, 1, 2]),
    *grid("play({}, {}, caa)", [2, 3], [1, 2, 3]),
    *grid("top({}, {}, D)", POSITIONS, ["a", "b", "c", "P"]),
    *grid("make_move({}, {}, P)", MOVES[::2], POSITIONS[:3]),
    *grid("legal({}, {})", POSITIONS, [*MOVES, "M"]),
    *grid("next_move({}, {}, M)", [1, 2], POSITIONS[:4]),
]
SUBJECTS = [
    Subject(
        "expenses/policy.pl",
        expenses,
        ["decision(Id, Kind, Amount, Decision)"],
        [
            "limit(K, L)",
            *grid("verdict({}, {}, {})", KINDS, AMOUNTS, ["D", "approve", "over_limit"]),
            *grid("decision({}, {}, A, D)", ["Id", *(f"r{n}" for n in range(1, 10))], KINDS),
            *grid("receipt(_, _, T), {}(T, V)", ["kind", "total"]),
        ],
    ),
    Subject(
        "taxonomy.pl",
        taxonomy,
        ["is_a(cow, animal)", "is_a(dog, animal)", "is_a(oak, plant)"],
        grid("is_a({}, {})", ["dog", "cat", "oak", "animal", "X"], ["animal", "plant", "dog"]),
    ),
    Subject(
        "hanoi/verify.pl",
        mover,
        ["hanoi(3)"],
        [*PUZZLE, "onward(A, B)", *grid("best({}, {}, {})", [1, 2], POSITIONS, MOVES)],
    ),
    Subject(
        "returns/returns.pl",
        shopkeeper,
        grid("refund({}, {}, {}, Amount)", ["banana", "hammer"], NOTES, BILLS[:1]),
        [
            *grid("refund({}, {}, {}, Amount)", ["apple", "banana", "hammer"], NOTES, BILLS),
            *grid("returnable({}, {})", ["apple", "hammer"], NOTES),
            *grid("paid({}, Amount)", BILLS),
        ],
    ),
    Subject("hanoi/vote.pl", mover, ["hanoi(3)"], PUZZLE),
    Subject(
        "hanoi/solver.pl",
        splitter,
        ["hanoi(3)"],
        [*grid("hanoi({})", [0, 1, 2, 3]), *grid("split({}, T, S)", [1, 2])],
    ),
    Subject(
        "star_graph.pl",
        router,
        ["route(n12, n87, Nodes)"],
        ["edge(A, B)", *grid("route({}, {}, Nodes)", NODES[:2], NODES)],
    ),
]


def behaviour(engine: Engine, goal: str) -> object:
    """Return a goal's set of answers and its output, or None if it gives no definite result."""
    printed = io.StringIO()
    try:
        with contextlib.redirect_stdout(printed):
            result = engine.query(goal, timeout=5, limit=200 if re.search("[A-Z]", goal) else 1)
    except OrlogError:
        return None
    answers = {re.sub(r"\b_\d+", "_", repr(answer.bindings)) for answer in result}
    return (answers, printed.getvalue()) if result.complete else None


def variants(subject: Subject, seed: int, mutants: int, rewrites: int) -> list[dict[str, str]]:
    with Engine(HERE / "variants.pl", ledger=None) as maker:
        found = maker.query("variant(F, Family, Kind, Text)", F=str(EXAMPLES / subject.spec))
    distinct = list({answer["Text"]: answer.bindings for answer in found}.values())
    Random(seed).shuffle(distinct)
    return [
        each
        for family, most in (("mutant", mutants), ("rewrite", rewrites))
        for each in [each for each in distinct if each["Family"] == family][:most]
    ]


def filled(subject: Subject, model: Callable[[Request], object]) -> Engine:
    """Return the parent, with the workload and the examples in its ledger."""
    parent = Engine(EXAMPLES / subject.spec, model=model, ledger=None)
    examples = re.findall(r"^:- example\((.*), \w+\)\.$", parent.text, re.MULTILINE)
    for goal in [*subject.workload, *examples]:
        behaviour(parent, goal)
    return parent


def judged(
    subject: Subject, chosen: list[dict[str, str]], seed: int
) -> Iterator[dict[str, object]]:
    """Yield what the grid and the gate each make of every variant."""
    path = EXAMPLES / subject.spec
    model = noisy(subject.model, 0, malformed=0.05, seed=seed)
    with filled(subject, model) as parent:
        with Engine(path, model=model, ledger=None) as reference:
            expected = {goal: behaviour(reference, goal) for goal in subject.goals}
        for variant in chosen:
            row: dict[str, object] = {"spec": subject.spec, **variant}
            try:
                child = Engine(path, text=variant["Text"], model=model)
            except OrlogError:
                yield row | {"group": "mutants that do not load"}
                continue
            with child:
                comparison = compare(parent, child)
                changes = any(
                    old and behaviour(child, goal) != old for goal, old in expected.items()
                )
            group = f"{variant['Family']}s that {'change' if changes else 'keep'} behaviour"
            row |= {"group": group, "verdict": comparison.verdict, "shown": str(comparison)}
            if "--ask" in comparison.reason:
                with filled(subject, model) as fresh, Engine(path, text=variant["Text"]) as child:
                    comparison = compare(fresh, child, ask=True, max_calls=1_000)
            yield row | {"asking": comparison.verdict}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--mutants", type=int, default=70, help="the most for each spec")
    parser.add_argument("--rewrites", type=int, default=8, help="the most for each spec")
    parser.add_argument("--log", type=Path, help="keep each result here, and resume from it")
    parser.add_argument("--only", default="", help="run only the specs that match this pattern")
    arguments = parser.parse_args()
    log = arguments.log
    rows = list(map(json.loads, log.read_text().splitlines())) if log and log.exists() else []
    for subject in (each for each in SUBJECTS if re.search(arguments.only, each.spec)):
        done = {row["Text"] for row in rows if row["spec"] == subject.spec}
        chosen = variants(subject, arguments.seed, arguments.mutants, arguments.rewrites)
        if chosen := [each for each in chosen if each["Text"] not in done]:
            for row in judged(subject, chosen, arguments.seed):
                rows.append(row)
                if log:
                    with log.open("a") as file:
                        print(json.dumps(row), file=file)

    table = Table("Variants", "Count", *VERDICTS, "refuted with --ask")
    for group in sorted({row["group"] for row in rows}):
        own = [row for row in rows if row["group"] == group]
        kinds = sorted({row["Kind"] for row in own}) if group.startswith("mutants that ch") else []
        parts = [(f"  {kind}", [row for row in own if row["Kind"] == kind]) for kind in kinds]
        for name, part in [(group, own), *parts]:
            counts = Counter(row.get("verdict") for row in part)
            asking = sum(row.get("asking") == "refuted" for row in part)
            table.add_row(
                name, *map(str, [len(part), *(counts[each] for each in VERDICTS), asking])
            )
    Console(width=110).print(table)


if __name__ == "__main__":
    main()
