"""solver(arithmetic) on recorded programs for GSM8K or, with --live, beside direct answers."""

import argparse
import random
from fractions import Fraction

from scoring import LiveRun, add_live_options, options, outcome, print_row, records, replayed, tally

LIVE_VOTE = "ahead_by(2), max_samples(5)"
METHODS = {
    "solver": f"Answer : number, solver(arithmetic), {LIVE_VOTE}",
    "direct": f"Answer : number, {LIVE_VOTE}",
}


def generated(count: int) -> list[dict]:
    """Return problems that are easy to set up and hard to work out."""
    chance, problems = random.Random(1), []
    for index in range(count):
        a, b, c = (chance.randrange(10**digits, 10 ** (digits + 1)) for digits in (6, 5, 2))
        kinds = {
            f"A plant makes {a} bolts a day. How many bolts does it make in {c} days?": a * c,
            f"A city has {a} cars and {b} bicycles. How many vehicles is that in all?": a + b,
            f"A silo held {a} grains. Birds ate {b} of them. How many grains remain?": a - b,
            f"{a * c} seeds are packed equally into {c} sacks. How many are in each sack?": a,
            f"A depot has {c} pallets with {b} nails on each, and {a} more nails on the floor. "
            "How many nails does it have?": c * b + a,
            f"A fund had {a} dollars. It received {b} dollars and then spent {c} dollars. "
            "How many dollars does it have now?": a + b - c,
        }
        question, gold = list(kinds.items())[index % len(kinds)]
        problems.append({"question": question, "gold": gold})
    return problems


def with_exact_gold(problems: list[dict]) -> list[dict]:
    return [problem | {"gold": Fraction(str(problem["gold"]))} for problem in problems]


def live(arguments: argparse.Namespace) -> None:
    svamp = with_exact_gold(records(arguments.data / "arithmetic/svamp.jsonl"))[::5]
    run = LiveRun(arguments)
    run.compare("generated", METHODS, generated(30))
    run.compare("SVAMP", METHODS, svamp)


def recorded(arguments: argparse.Namespace) -> None:
    problems = with_exact_gold(records(arguments.data / "arithmetic/gsm8k-codex.jsonl"))
    print_row(["Margin", "Problems", "Right", "Wrong", "Undecided", "Samples a problem"])
    print_row(["---"] * 6)
    for margin in (1, 2, 3):
        found = replayed(problems, f"Answer : number, solver(arithmetic), ahead_by({margin})")
        outcomes = [
            (outcome(answer, problem["gold"]), calls)
            for (answer, calls), problem in zip(found, problems, strict=True)
        ]
        samples = sum(calls for _, calls in found) / len(problems)
        print_row([margin, len(problems), *tally(outcomes), f"{samples:.2f}"])


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--live", action="store_true")
    add_live_options(parser)
    arguments = parser.parse_args()
    (live if arguments.live else recorded)(arguments)


if __name__ == "__main__":
    main()
