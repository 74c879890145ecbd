"""solver(constraints) beside direct answers, from a live model, on puzzles about an order."""

from scoring import LiveRun, add_live_options, options, records

CHOICE = "Answer : oneof([a, b, c]), ahead_by({margin}), max_samples({cap})"


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--ahead-by", type=int, default=1)
    add_live_options(parser)
    arguments = parser.parse_args()
    problems = [
        problem | {"gold": problem["gold"].strip("()").lower()}
        for problem in records(arguments.data / "constraints/deduction-three.jsonl")[:50]
    ]
    choice = CHOICE.format(margin=arguments.ahead_by, cap=arguments.ahead_by + 3)
    methods = {"solver": f"{choice}, solver(constraints)", "direct": choice}
    LiveRun(arguments).compare("deduction-three", methods, problems)


if __name__ == "__main__":
    main()
