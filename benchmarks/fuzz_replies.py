"""Fuzz the reply parser and the term encoder: python benchmarks/fuzz_replies.py [--seconds N]

A reply may vote or be discarded, and a value must come back from Prolog unchanged. Anything
else, or a case that takes over two seconds of CPU, is a finding, and the exit status is 1.
"""

import argparse
import itertools
import json
import random
import sys
import time
from collections import Counter
from fractions import Fraction

from fuzz import AWKWARD, TOKEN
from orlog import Engine, String, Term
from orlog.wire import well_formed

TYPES = [
    "atom",
    "string",
    "text",
    "boolean",
    "integer",
    "number",
    "date",
    "any",
    "between(1,9)",
    "oneof([a,'B',1,f(x)])",
    "optional(integer)",
    "list(number)",
    "set(atom)",
    "list(move(integer,oneof([a,b])))",
    "set(list(date))",
    "quote('a_b.c')",
]
SPEC = """
one(N, T, X) :- @("'X' for 'N'", [X : T, ahead_by(1), max_samples(2)]), true.
two(N, T, X) :- @("'X' and 'Y' for 'N'", [X : T, Y : atom, ahead_by(1), max_samples(2)]), atom(Y).
many(N, T, X) :- @("'X' for 'N'", [X : T, many(3), ahead_by(1), max_samples(2)]), true.
judge(N, _, _) :- @("'N'", [ahead_by(1), max_samples(2)]), true.
"""
REPLIES = (
    "yes", "**No.**", "$1,200.50", "-3/4", "1e5", "4th May 2026", "date(2026, 5, 4)", "[1, 2.5]",
    "<think>a</think>\n```json\n[\"a\", null]\n```", "[move(1, a), move(2, 'B')]", "a_b.c",
    '{"X": [[1, "a"]], "Y": {"z": true}}', "X: 3\nY: `b`", "f(x)", "none", '[{"move": [1, "a"]}]',
    "eval(len([1])). halt.", '"\\ud800 \\u0000"', "[1e999, NaN, 0x1F, 1r3, 0'a, 1.0Inf]",
)  # fmt: skip
NAMES = ("f", "eval", "-", ",", "|", "[]", "{}", "[|]", "@", "$VAR", "dict", ":", "#", "")


def damaged(chance: random.Random) -> str:
    tokens = TOKEN.findall(chance.choice(REPLIES))
    for _ in range(chance.randint(0, 4)):
        patch = chance.choice(chance.choice([AWKWARD, TOKEN.findall(chance.choice(REPLIES))]))
        place = chance.randrange(len(tokens) + 1)
        tokens[place : place + chance.randint(0, 2)] = [
            patch * chance.choice([1] * 30 + [3, 9_000])
        ]
    return "".join(tokens)


def value(chance: random.Random, depth: int = 0) -> object:
    parts = [value(chance, depth + 1) for _ in range(chance.randint(0, 3) * (depth < 3))]
    text = well_formed(chance.choice([*AWKWARD, *NAMES, chr(chance.randrange(0x110000))]))
    number = chance.choice([1, -1]) * chance.getrandbits(chance.choice([3, 63, 64, 300]))
    name = chance.choice([each for each in NAMES if each != "[|]"])
    scalars = [text, String(text), number, number / 7, Fraction(2 * number + 1, 2), float("inf")]
    return chance.choice([*scalars, parts, parts, Term(name, parts), Term(name, parts)])


def fuzz(target: str, seconds: float, seed: int) -> Counter[str]:
    chance, counts, case = random.Random(seed), Counter[str](), ""
    deadline = time.monotonic() + seconds
    with Engine(text=SPEC, model=lambda request: case) as engine:
        for number in itertools.takewhile(lambda _: time.monotonic() < deadline, itertools.count()):
            started, goal = time.process_time(), "Y = X"
            try:
                if target == "replies":
                    case = damaged(chance)
                    goal = f"{chance.choice(['one', 'two', 'many', 'judge'])}(N, {chance.choice(TYPES)}, X)"
                    result = engine.query(goal, N=number)
                    json.dumps(result.to_dict(proof=True)).encode(), result.text().encode()
                    counts["discarded" if result.status == "unknown" else "read"] += 1
                else:
                    case = value(chance)
                    (answer,) = engine.query(goal, X=case).answers
                    assert answer["Y"] == case, answer
                    counts["read"] += 1
                assert time.process_time() - started < 2, "too slow"
            except Exception as error:
                counts["findings"] += 1
                if counts["findings"] <= 20:
                    print(f"{goal}: {error!a:.200}\n  {case!a:.200}", file=sys.stderr)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="for each target")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    found = {target: fuzz(target, options.seconds, options.seed) for target in ("replies", "terms")}
    for target, counts in found.items():
        print(target, dict(counts))
    sys.exit(any(counts["findings"] for counts in found.values()))


if __name__ == "__main__":
    main()
