"""Fuzz the solvers' grammars: python benchmarks/fuzz.py [--seconds N] [--seed N] [TARGET...]

Each input is a good one, damaged by splicing in subtrees, tokens and awkward text. A solver may
solve it, discard it or run out of time. Anything else is a finding, and the exit status is 1.
To fuzz another solver, add a `Target` to `TARGETS`.
"""

import argparse
import random
import re
import sys
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from orlog.errors import Rejected
from orlog.solvers import builtin_solver
from orlog.solvers.base import Task
from orlog.solvers.isolated import GaveUp, TimedOut
from orlog.syntax import parse
from orlog.terms import Term, Var

TESTS = Path(__file__).parents[1] / "tests"


@dataclass(frozen=True)
class Target:
    grammar: str
    tasks: Sequence[Task]
    seeds: Sequence[str]


TARGETS = {
    "arithmetic": Target(
        "arithmetic",
        [Task("2 and 3", outputs=out) for out in ({"A": None}, {"A": None, "B": None}, {})],
        [
            "2 x $1,200.50 + 15% - 7 mod 3 // -2",
            "a = round(2 / 3, 2) ^ 2  # c\nb = min(a, sqrt(9), sum([1, 2]))\nb *= 3; a = a + b",
            "2x + 3(y - 1) = 11; x - y = 2; x > 0; answer = floor(x * y) + abs(int(x))",
            "a = 2 < 3 <= 4 and not 1 == 2 or 3 != 3",
            'x = Symbol("x"); r = solve([Eq(2x^2, 8), x > 0], x)[x]; (x + 1).subs(x, r)',
        ],
    ),
    "logic": Target(
        "logic",
        [Task("", outputs={"A": None}), Task("")],
        [
            "all x y. (P(x) & R(x, y) -> -Q(y) | A)\nP(a) & R(a, f(b)).\nexists z. -Q(z) xor A",
            "∀x∃y [L(x, y) ↔ ¬(x = y)]\nc ∈ {a, 1, 'b c'} ∧ L(c, [a, b])  # c\nL(x, a) → true",
            "Age(a) = 2 * (Age(b) + 1) / 3; all x. Age(x) >= -1.5 -> P(x); P(a) | a < $3",
        ],
    ),
    "constraints": Target(
        "constraints",
        [
            Task("", outputs=outputs, args=args)
            for args in ((), ("any",))
            for outputs in ({"A": None}, {"A": None, "B": None}, {}, {"R": Term("list", ["atom"])})
        ]
        + [Task("", outputs={"R": Term("list", [Term("-", ["atom", "atom"])])}, args=("any",))],
        [
            "a, b in -2..5; c in {1, 2.5}; a + b * c = 4 -> abs(a) // 2 != b mod 2; maximize a / 2",
            'a, b, c in {x, y, "z z"}  # c\nall_different([a, b]); count([a, b, c], x) <= 1\n'
            "a < b <-> not c in {x}; find a, [b, c]",
            "order a, b, c; a is left of b; c is not second last; A: a = 1; B: b is next to c",
            "[a, b] ins 1..3.\nt = a ^ 2 + count(a > 1, b > 1); t not in 0..9 or a = b and b #< 2;"
            "minimize -t; find t",
        ],
    ),
    "planner": Target(
        "pddl",
        [
            Task("", outputs=outputs, args=["lifts.pddl"], folder=TESTS / "solvers")
            for outputs in ({"A": None}, {})
        ],
        [
            "(:init (lift-at lobby) (waits a lobby) (locked b)) (:goal (waits a c) (not (alarm)))",
            "(define (problem p) (:domain d) (:objects a - guest p - porter b c - floor x) ; c\n"
            "(:init (lift-at b) (waits a c) (aboard p) (not (alarm)) (= (total-cost) 0))\n"
            "(:goal (and (forall (?p - person) (imply (aboard ?p) (or (= ?p a) (alarm))))\n"
            "(exists (?f - floor ?x) (waits a ?f)) ())) (:metric minimize (total-cost)))",
        ],
    ),
    "rules": Target(
        "clauses",
        [
            Task("", outputs={"A": None}, goal=Term("p", [3, Var("A")])),
            Task("", goal=Term("p", ["a", "b"])),
        ],
        [
            "p(0, []). p(N, [N|T]) :- integer(N), N > 0, M is N - 1, p(M, T). % c",
            ":- table p/2.\ne(a, b). e(b, 3). e(3, 'i''s'). p(X, Y) :- p(X, Z), e(Z, Y) ; e(X, Y).",
            'p(X, Y) :- findall(K-"s", member(K, [X, 1r3, -2.5]), L), \\+ L = [], length(L, Y).',
            "p(X, Y) :- ( atom(X) -> dif(X, Y) ; aggregate_all(sum(N), between(1, X, N), S), "
            "setof(V, W^select(V, [S, 2], W), [F|_]), Y is max(F, 2 ** 3) mod 5 ).",
        ],
    ),
}

AWKWARD = ["0", "-1", "9^9^9", "1e999", "9" * 4_400, "0.5", "\n", "\r", "\x00", "\ud800", "٣", "²"]
AWKWARD += ["(" * 150, "-" * 150, "[]", "()", "''", "%", "answer", "true", "_", "İ", "\u2028"]
TOKEN = re.compile(r"\w+|[^\w\s]+|\s+")
SECONDS_EACH = 1.0


def spans(grammar: str, source: str) -> list[tuple[int, int]]:
    """Return where each subtree of `source` is or, if it does not parse, each token."""
    try:
        nodes = parse(grammar, source).iter_subtrees()
        return [(node.meta.start_pos, node.meta.end_pos) for node in nodes if not node.meta.empty]
    except Rejected:
        return token_spans(source)


def token_spans(source: str) -> list[tuple[int, int]]:
    return [token.span() for token in TOKEN.finditer(source)] or [(0, 0)]


def damaged(chance: random.Random, target: Target, corpus: Sequence[str]) -> str:
    source = chance.choice(corpus)
    for _ in range(chance.randint(1, 3)):
        donor, by_tree = chance.choice([source, chance.choice(target.seeds)]), chance.random() < 0.7
        (start, end), (first, last) = (
            chance.choice(spans(target.grammar, text) if by_tree else token_spans(text))
            for text in (source, donor)
        )
        patch = chance.choice(AWKWARD) if chance.random() < 0.1 else donor[first:last]
        source = source[:start] + patch + source[end:]
    return source


def outcome(name: str, source: str, task: Task) -> str:
    """Return what became of `source`. Raise if that is a finding."""
    solver, started = builtin_solver(name), time.monotonic()
    try:
        if not solver.recheck(source, task, solver.solve(source, task)):
            raise AssertionError("The result fails its own re-check.")
        return "solved"
    except TimedOut:
        return "timed out"
    except GaveUp:
        raise
    except Rejected as reason:
        if not 0 < len(str(reason).encode()) < 2_000:
            raise AssertionError("The reason is empty or too long for a prompt.") from None
        return "discarded"
    finally:
        if time.monotonic() - started > 10 * task.seconds:
            raise AssertionError("The time limit did not hold.")


def fuzz(name: str, seconds: float, seed: int) -> Counter[str]:
    target, chance, counts = TARGETS[name], random.Random(seed), Counter[str]()
    corpus, seen, deadline = list(target.seeds), set(), time.monotonic() + seconds
    while time.monotonic() < deadline:
        source = damaged(chance, target, corpus)
        task = replace(chance.choice(target.tasks), seconds=SECONDS_EACH)
        try:
            result = outcome(name, source, task)
        except Exception as error:
            result = "findings"
            if (finding := ascii(error)[:150]) not in seen:
                seen.add(finding)
                print(f"{name}: {finding}\n  {source[:400]!a}\n  {task.outputs}", file=sys.stderr)
        counts[result] += 1
        if result == "solved" and len(source) < 300:
            corpus = [*target.seeds * 10, *corpus[-100:], source]
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=float, default=60, help="for each target")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if unknown := set(options.targets) - TARGETS.keys():
        parser.error(f"there is no target called {unknown.pop()}")
    columns, findings = ("solved", "discarded", "timed out", "findings"), 0
    print(f"| target | {' | '.join(columns)} |\n|---|---|---|---|---|")
    for name in options.targets or TARGETS:
        counts = fuzz(name, options.seconds, options.seed)
        print(f"| {name} | {' | '.join(f'{counts[c]:,}' for c in columns)} |", flush=True)
        findings += counts["findings"]
    sys.exit(findings > 0)


if __name__ == "__main__":
    main()
