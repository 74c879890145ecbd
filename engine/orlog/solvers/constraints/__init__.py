"""The constraints solver: puzzles and schedules over finite domains."""

from __future__ import annotations

from dataclasses import replace

from orlog.errors import SpecError
from orlog.prompt import Prompt
from orlog.solvers.base import Solution, Task
from orlog.solvers.constraints.prompts import prompt_for
from orlog.solvers.isolated import isolated
from orlog.solvers.results import check_outputs, question_of, solves_again
from orlog.terms import Term

_TYPES = (
    "number",
    "integer",
    "between",
    "boolean",
    "atom",
    "string",
    "text",
    "date",
    "list",
    "set",
)


class Constraints:
    """The model writes domains, constraints and what is asked.

    The result is the value that all solutions agree on or, with `any`, one solution.
    """

    name = "constraints"
    purpose = "a puzzle or a schedule: an order, a seating or an assignment that must meet clues"

    def prompt(self, task: Task) -> Prompt:
        if list(task.args) not in ([], ["any"]):
            raise SpecError("Write solver(constraints) or solver(constraints(any)).")
        gives = "solver(constraints) gives numbers, names or a list of them"
        check_outputs(task, gives, _TYPES, lambda label: not isinstance(label, Term | list))
        return prompt_for(replace(task, text=question_of(task)))

    def solve(self, source: str, task: Task) -> Solution:
        from orlog.solvers.constraints.answers import answer

        sent = Task("", outputs=dict(task.outputs), args=tuple(task.args), seconds=task.seconds)
        return isolated(answer, source, sent, seconds=task.seconds)

    def recheck(self, source: str, task: Task, solution: Solution) -> bool:
        return solves_again(self, source, task, solution)


SOLVER = Constraints()
