"""One attempt beside retries with the verifier's reason, on problems that are easy to check.

The model is live. The retries carry on from the one attempt, whose call they count too.
"""

import argparse
import random
import time

from orlog import Engine

ATTEMPTS = 6
SPEC = """
factor(N, F) :-
    @("'F' is a whole number above 1 and below 'N' that divides 'N' exactly",
      [F : integer, verify(divides(F, N)), max_samples(CAP)]).

divides(F, N) :-
    (   between(2, N, F), F < N, N mod F =:= 0
    ->  true
    ;   format(string(Why), "~w is not a proper factor of ~w.", [F, N]),
        reject(Why)
    ).

two_of(Numbers, Sum, Pair) :-
    @("'Pair' is the two numbers in 'Numbers' that add up to 'Sum'",
      [Pair : list(integer), verify(adds_up(Pair, Numbers, Sum)), max_samples(CAP)]).

adds_up(Pair, Numbers, Sum) :-
    (   Pair = [A, B], select(A, Numbers, Rest), memberchk(B, Rest)
    ->  Total is A + B,
        format(string(Why), "~w + ~w is ~w, not ~w.", [A, B, Total, Sum]),
        ( Total =:= Sum -> true ; reject(Why) )
    ;   format(string(Why), "~w is not two of the numbers.", [Pair]),
        reject(Why)
    ).
"""


def problems(count: int) -> dict[str, list[str]]:
    chance = random.Random(0)
    products = [p * q for p in (3, 7, 11, 13) for q in (17, 19, 23, 29, 31, 37, 41, 43)]
    lists = [chance.sample(range(10, 100), 6) for _ in range(count)]
    return {
        "A factor of a product of two primes": [
            f"factor({number}, F)" for number in chance.sample(products, count)
        ],
        "Two of six numbers with a given sum": [
            f"two_of({numbers}, {sum(chance.sample(numbers, 2))}, Pair)" for numbers in lists
        ],
    }


def main(model: str, ledger: str | None, count: int, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    print("| Problem | Attempts | Asked | Solved | Calls |\n|---|---|---|---|---|")
    with Engine(text="", model=model, ledger=ledger, concurrency=1) as engine:
        for name, goals in problems(count).items():
            for cap in (1, ATTEMPTS):
                engine.reload(SPEC.replace("CAP", str(cap)))
                results = [engine.query(goal) for goal in goals if time.monotonic() < deadline]
                solved = sum(result.status == "true" for result in results)
                calls = sum(result.claims[0].certificate["samples"] for result in results)
                print(f"| {name} | {cap} | {len(results)} | {solved} | {calls} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="local")
    parser.add_argument("--ledger", help="a file in which to keep the replies, to resume")
    parser.add_argument("--count", type=int, default=20, choices=range(1, 33), metavar="1..32")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="stop after this long")
    main(**vars(parser.parse_args()))
