"""The logic solver: does a conclusion follow from premises, in first-order logic?"""

from __future__ import annotations

from dataclasses import replace

from orlog.errors import SpecError
from orlog.prompt import Prompt
from orlog.solvers.base import Solution, Task
from orlog.solvers.isolated import isolated
from orlog.solvers.logic.prompts import prompt_for
from orlog.solvers.results import (
    asks_yes_or_no,
    check_outputs,
    question_of,
    solves_again,
    truth_rows,
)

_VERDICTS = ("entailed", "refuted", "open")
_TYPES = ("boolean", "atom", "string", "text")
_PROOF_WEIGHT = 3
"""A slip in translation usually loses a proof and seldom makes one, so a proof counts for more."""


class Logic:
    """The model writes premises and a conclusion, which is `entailed`, `refuted` or `open`."""

    name = "logic"
    purpose = "whether a conclusion follows from stated premises, with all, some, if, or and not"
    ahead_by = 4
    top_weight = _PROOF_WEIGHT

    def prompt(self, task: Task) -> Prompt:
        if len(task.outputs) > 1:
            raise SpecError(
                "solver(logic) has one result, which is entailed, refuted or open, "
                f"but the outputs are {', '.join(task.outputs)}."
            )
        gives = "solver(logic) gives entailed, refuted or open"
        check_outputs(task, gives, _TYPES, lambda label: str(label).lower() in _VERDICTS)
        return prompt_for(replace(task, text=question_of(task)))

    def solve(self, source: str, task: Task) -> Solution:
        from orlog.solvers.logic.prover import judge

        verdict, evidence = isolated(judge, source, task.seconds, seconds=task.seconds)
        weight = 1 if verdict == "open" else _PROOF_WEIGHT
        if not asks_yes_or_no(task):
            return Solution([[verdict]], evidence, weight=weight)
        rows = None if verdict == "open" else truth_rows(verdict == "entailed", task)
        return Solution(rows, evidence, weight=weight)

    def recheck(self, source: str, task: Task, solution: Solution) -> bool:
        return solves_again(self, source, task, solution)


SOLVER = Logic()
