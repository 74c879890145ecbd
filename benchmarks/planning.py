"""valid_plan/3 and the planner on PlanBench. With --live, plans from the English statements."""

import re
import time
from pathlib import Path

from orlog import Engine, Term
from scoring import add_live_options, options, print_row, records

SPEC = """solved(Domain, Problem, Plan) :-
    atom(Domain), @("'Problem' is solved by 'Plan'", [solver(planner(Domain))])."""
EXAMPLE = Path(__file__).parents[1] / "examples/courier/courier.pl"
COLOURS = dict(zip(["red", "blue", "orange", "yellow", "white"], "abcde", strict=True))
# Each domain's predicates, and the problem's name for each object that a statement can name.
WORLDS = {
    "mystery": ("province/1 planet/1 harmony/0 pain/1 craves/2", {x: x for x in "abcde"}),
    "blocksworld": ("clear/1 ontable/1 handempty/0 holding/1 on/2", COLOURS),
}


def validity(engine: Engine, domain: Path, problem: str, plan: object) -> str:
    return engine.query("valid_plan(D, P, Plan)", D=str(domain), P=problem, Plan=plan).status


def recorded(folder: Path) -> None:
    print("| Set | Problems | Agree with VAL | Valid plans found | False | ms a problem |")
    print("|---|---|---|---|---|---|")
    with Engine(text=SPEC, model=lambda request: request.inputs["Problem"]) as engine:
        for name in ("blocksworld", "mystery", "logistics", "unsolvable-blocksworld"):
            domain = folder / f"{name.removeprefix('unsolvable-')}.pddl"
            problems, started = records(folder / f"{name}.jsonl"), time.monotonic()
            results = [
                engine.query("solved(D, P, Plan)", D=str(domain), P=each["problem"])
                for each in problems
            ]
            each_ms = round(1000 * (time.monotonic() - started) / len(problems))
            found = sum(
                validity(engine, domain, each["problem"], answer["Plan"]) == "true"
                for each, result in zip(problems, results, strict=True)
                for answer in result.answers
            )
            agreed = [
                validity(engine, domain, each["problem"], each["model_plan"])
                == str(each["model_plan_valid"]).lower()
                for each in problems
                if "model_plan" in each
            ]
            none = sum(result.status == "false" for result in results)
            print_row([name, len(problems), sum(agreed) if agreed else "-", found, none, each_ms])


def live(folder: Path, model: str, ledger: Path | None, seconds: float) -> None:
    print("| Set | Asked | Valid | Invalid | No plan | Undecided | Calls |")
    print("|---|---|---|---|---|---|---|")
    deadline = time.monotonic() + seconds
    with Engine(EXAMPLE, model=model, ledger=ledger) as engine:
        for name, (predicates, objects) in WORLDS.items():
            domain, outcomes, calls = folder / f"{name}.pddl", [], 0
            relations = [Term("/", (p, int(n))) for p, n in re.findall(r"(\w+)/(\d)", predicates)]
            world = Term("world", (str(domain), relations, list(objects)))
            for each in records(folder / f"{name}.jsonl"):
                if time.monotonic() > deadline:
                    break
                result = engine.query("statement_plan(W, S, Plan)", W=world, S=each["statement"])
                calls += result.usage.calls
                if result.status == "true":
                    steps = result.answers[0]["Plan"]
                    plan = [Term(step.name, map(objects.get, step.args)) for step in steps]
                    valid = validity(engine, domain, each["problem"], plan) == "true"
                    outcomes.append("valid" if valid else "invalid")
                else:
                    outcomes.append(result.status)
            counts = map(outcomes.count, ("valid", "invalid", "false", "unknown"))
            print_row([name, len(outcomes), *counts, calls])


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--live", action="store_true")
    add_live_options(parser)
    arguments = parser.parse_args()
    folder = arguments.data.resolve() / "planning"
    if arguments.live:
        live(folder, arguments.model, arguments.progress, arguments.seconds)
    else:
        recorded(folder)


if __name__ == "__main__":
    main()
