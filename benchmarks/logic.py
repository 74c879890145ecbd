"""solver(logic) with its default vote, on recorded translations of FOLIO and ProofWriter."""

from collections import Counter

from orlog.errors import Rejected
from orlog.solvers import builtin_solver
from orlog.solvers.base import Task
from scoring import options, outcome, print_row, records, replayed, tally

ORACLE = "Answer : oneof([entailed, refuted, open]), solver(logic)"


def fate(sample: str) -> str:
    try:
        builtin_solver("logic").solve(sample, Task(""))
    except Rejected as reason:
        return "unparsed" if str(reason).endswith("^") else "discarded"
    return "used"


def main() -> None:
    folder = options(__doc__).parse_args().data / "logic"
    columns = ["Set", "Problems", "Right", "Wrong", "Undecided", "Wrong proofs"]
    print_row([*columns, "Samples a problem", "Unparsed", "Otherwise discarded"])
    print_row(["---"] * 9)
    for name in ("folio-gpt4", "proofwriter-gpt4", "folio-unicode"):
        problems = records(folder / f"{name}.jsonl")
        for problem in problems:
            problem["question"] = f"{problem['premises']}\nConclusion: {problem['conclusion']}"
        found = list(zip(replayed(problems, ORACLE), problems, strict=True))
        outcomes = [(outcome(answer, problem["gold"]), calls) for (answer, calls), problem in found]
        proofs = sum(
            answer not in (None, "open", problem["gold"]) for (answer, _), problem in found
        )
        samples = sum(calls for _, calls in outcomes) / len(problems)
        fates = Counter(fate(sample) for problem in problems for sample in problem["samples"])
        shares = [f"{fates[kind] / fates.total():.1%}" for kind in ("unparsed", "discarded")]
        print_row([name, len(problems), *tally(outcomes), proofs, f"{samples:.2f}", *shares])


if __name__ == "__main__":
    main()
