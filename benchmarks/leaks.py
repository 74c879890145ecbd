"""Memory, threads, files and processes over many queries and many engines. The model is simulated."""

import argparse

import psutil

from orlog import Engine

SPEC = """
p(X) :- @("'X' holds").
q(X, Y) :- p(X), Y is X + 1.
"""


def show(label: str) -> None:
    me = psutil.Process()
    children = me.children(recursive=True)
    megabytes = [sum(each.memory_info().rss for each in group) / 1e6 for group in ([me], children)]
    print(
        f"{label:24}{megabytes[0]:10.1f}{megabytes[1]:10.1f}{me.num_threads():8}{me.num_fds():6}{len(children):10}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queries", type=int, default=100_000)
    parser.add_argument("--engines", type=int, default=1_000)
    options = parser.parse_args()
    print(f"{'after':24} Python MB Prolog MB threads files processes")
    with Engine(text=SPEC, model=lambda request: "yes") as engine:
        for number in range(1, options.queries + 1):
            # Half have new text and new atoms, and half reach one of a hundred settled questions.
            goal = f"q({number % 200}, Y)" if number % 2 else f"Y = f(atom{number})"
            assert engine.query(goal)
            if number in (options.queries // 10, options.queries):
                show(f"{number:,} queries")
    for number in range(1, options.engines + 1):
        with Engine(text=SPEC, model=lambda request: "yes") as engine:
            assert engine.query("q(1, Y)")
        if number in (options.engines // 10, options.engines):
            show(f"{number:,} engines")


if __name__ == "__main__":
    main()
