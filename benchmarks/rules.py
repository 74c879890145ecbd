"""solver(rules) beside direct answers, from a live model, on routes through random star graphs."""

import argparse
import json
import random
import time
from itertools import pairwise

from orlog import Engine
from scoring import add_live_options, outcome, print_row, tally

ARMS, LENGTH = 3, 3
SPEC = """
:- dynamic edge/2.

solver(X, Y, _Edges, Nodes) :- route(X, Y, Nodes).
route(X, Y, Nodes) :-
    @("'Nodes' is the list of nodes from 'X' to 'Y', following edge",
      [Nodes : list(atom), solver(rules([edge/2])), {vote}]).

direct(X, Y, Edges, Nodes) :-
    @("'Nodes' is the list of nodes from 'X' to 'Y', following the edges 'Edges'",
      [Nodes : list(atom), {vote},
       examples([direct(n3, n8, 'n5 to n8, n3 to n6, n6 to n1, n3 to n5', [n3, n5, n8]),
                 direct(n7, n2, 'n9 to n2, n7 to n1, n4 to n9, n1 to n6, n7 to n4, n6 to n5',
                        [n7, n4, n9, n2])])]).
"""


def star(seed: int) -> tuple[list[tuple[str, str]], list[str]]:
    """Return the shuffled edges of a star, and the route along one of its arms."""
    dice = random.Random(seed)
    centre, *nodes = (f"n{n}" for n in dice.sample(range(10, 100), 1 + ARMS * LENGTH))
    arms = [[centre, *nodes[arm::ARMS]] for arm in range(ARMS)]
    edges = [edge for arm in arms for edge in pairwise(arm)]
    dice.shuffle(edges)
    return edges, arms[0]


def attempt(engine: Engine, method: str, seed: int) -> tuple[str, int]:
    edges, route = star(seed)
    engine.query("retractall(edge(_, _)), forall(member([A, B], E), assertz(edge(A, B)))", E=edges)
    text = ", ".join(f"{a} to {b}" for a, b in edges)
    result = engine.query(f"{method}(X, Y, Edges, Nodes)", X=route[0], Y=route[-1], Edges=text)
    found = None if result.status == "unknown" else [answer["Nodes"] for answer in result.answers]
    return outcome(found, [route]), result.usage.calls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graphs", type=int, default=30)
    parser.add_argument("--ahead-by", type=int, default=1)
    add_live_options(parser)
    arguments = parser.parse_args()
    deadline = time.monotonic() + arguments.seconds
    print("| Method | Asked | Right | Wrong | Undecided | Calls |\n|---|---|---|---|---|---|")
    vote = f"ahead_by({arguments.ahead_by}), max_samples({arguments.ahead_by + 3})"
    file = arguments.progress
    kept = json.loads(file.read_text()) if file and file.exists() else {}
    methods = {
        method: kept.setdefault(f"{arguments.model}, {method}, {vote}", [])
        for method in ("solver", "direct")
    }
    with Engine(text=SPEC.format(vote=vote), model=arguments.model) as engine:
        for seed in range(arguments.graphs):
            for method, done in methods.items():
                if len(done) == seed and time.monotonic() < deadline:
                    done.append(attempt(engine, method, seed))
                    if file:
                        file.write_text(json.dumps(kept))
    for method, done in methods.items():
        print_row([method, len(done), *tally(done), sum(calls for _, calls in done)])


if __name__ == "__main__":
    main()
