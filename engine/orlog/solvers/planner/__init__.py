"""The `planner` solver, and the predicates `plan/3` and `valid_plan/3`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from orlog.errors import DataError, Rejected, SpecError
from orlog.prompt import Prompt
from orlog.solvers.base import Solution, Task
from orlog.solvers.isolated import GaveUp, TimedOut
from orlog.solvers.planner.downward import search
from orlog.solvers.planner.pddl import Formula, Problem, formula_text, load_domain, parse_problem
from orlog.solvers.planner.prompt import problem_prompt
from orlog.solvers.planner.validate import plan_steps, validate
from orlog.terms import Term, Value

_NO_PLAN = "No plan reaches the goal."


class Planner:
    """The model writes the problem, Fast Downward plans, and our own validator checks the plan."""

    name = "planner"
    purpose = "a sequence of actions that reaches a goal, in a PDDL domain that the user gives"

    def files(self, task: Task) -> Sequence[Path]:
        if len(task.args) != 1:
            raise SpecError('Give the planner its domain: solver(planner("domain.pddl")).')
        return [_path(task.args[0], task.folder)]

    def prompt(self, task: Task) -> Prompt:
        if len(task.outputs) > 1:
            raise SpecError(f"The planner has one output, the plan, not {', '.join(task.outputs)}.")
        return problem_prompt(task.text, load_domain(*self.files(task)))

    def solve(self, source: str, task: Task) -> Solution:
        problem = self._problem(source, task)
        steps = _checked_plan(problem, task.seconds)
        if steps is None:
            return Solution([], _NO_PLAN, key=str(problem))
        row: list[Value] = [_terms(steps)] if task.outputs else []
        evidence = " ".join(map(formula_text, steps))
        return Solution([row], evidence, key=str(problem), one_of_many=bool(task.outputs))

    def recheck(self, source: str, task: Task, solution: Solution) -> bool:
        try:
            if not (solution.rows and task.outputs):
                return solution.rows is not None and (
                    bool(solution.rows) == bool(self.solve(source, task).rows)
                )
            # Any valid plan will do, so an audit needs no planner.
            for (steps,) in solution.rows:
                validate(self._problem(source, task), plan_steps(steps), seconds=task.seconds)
        except (Rejected, TimeoutError):
            return False
        return True

    def _problem(self, source: str, task: Task) -> Problem:
        problem = parse_problem(source, load_domain(*self.files(task)))
        if not problem.goal:
            raise Rejected("The goal is empty. State what is wanted.")
        if len(problem.goal) > 1 and problem.init == set(problem.goal):
            raise Rejected("The goal merely repeats the initial state.")
        for wanted in problem.goal:
            if wanted[0] == "not" and wanted[1] in problem.goal:
                raise Rejected(f"The goal contradicts itself about {formula_text(wanted[1])}.")
        return problem


SOLVER = Planner()


def plan(domain_file: Value, problem_text: Value, *, folder: Path, seconds: float) -> list[Value]:
    """Return a validated plan. Raise `Rejected` if provably none, `TimeoutError` if unknown."""
    try:
        steps = _checked_plan(_given_problem(domain_file, problem_text, folder), seconds)
    except GaveUp as error:
        raise TimeoutError(str(error)) from None
    if steps is None:
        raise Rejected(_NO_PLAN)
    return _terms(steps)


def valid_plan(
    domain_file: Value, problem_text: Value, steps: Value, *, folder: Path, seconds: float
) -> None:
    """Raise `Rejected`, naming the step that fails, unless `steps` solve the problem."""
    validate(_given_problem(domain_file, problem_text, folder), plan_steps(steps), seconds=seconds)


@lru_cache(maxsize=64)  # The samples of one vote mostly state the same problem.
def _checked_plan(problem: Problem, seconds: float) -> Sequence[Formula] | None:
    found = search(problem.domain.text, str(problem), seconds=seconds)
    if found is None:
        return None
    try:
        steps = plan_steps(found)
        validate(problem, steps, seconds=seconds)
    except TimeoutError as error:
        raise TimedOut(str(error)) from None
    except Rejected as error:
        raise GaveUp(f"Fast Downward's plan is not valid. {error}") from None
    return steps


def _given_problem(domain_file: Value, text: Value, folder: Path) -> Problem:
    domain = load_domain(_path(domain_file, folder))
    if not isinstance(text, str):
        raise DataError("A PDDL problem must be given as text.")
    try:
        return parse_problem(text, domain)
    except Rejected as error:
        raise DataError(f"The PDDL problem cannot be read. {error}") from None


def _path(name: Value, folder: Path) -> Path:
    if not isinstance(name, str):
        raise SpecError(f"The PDDL domain must be the name of a file, in quotes, not {name}.")
    return folder / name


def _terms(steps: Sequence[Formula]) -> list[Value]:
    return [Term(name, objects) if objects else name for name, *objects in steps]
