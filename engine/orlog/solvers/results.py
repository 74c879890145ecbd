"""What several solvers do alike with a task and its result."""

from __future__ import annotations

from typing import cast

from orlog.errors import Rejected
from orlog.solvers.base import Solution, Solver, Task
from orlog.solvers.isolated import GaveUp
from orlog.terms import Term, Value
from orlog.wording import worded


def question_of(task: Task) -> str:
    """Return the text to ask. If it is one input and no words of its own, that needs no quotes."""
    match list(task.inputs.items()):
        case [(name, str(value))] if task.text == worded(f"'{name}'", task.inputs, ()):
            return value
    return task.text


def asks_yes_or_no(task: Task) -> bool:
    """Tell whether the question has no output, or only a Boolean one."""
    return list(task.outputs.values()) in ([], ["boolean"])


def list_item_type(task: Task) -> Value | None:
    """Return the type of the items, if the one output is a list or a set."""
    match list(task.outputs.values()):
        case [Term("list" | "set", (item,))]:
            return cast("Value", item)
    return None


def truth_rows(holds: bool, task: Task) -> list[list[Value]]:
    """Return the rows that answer a yes or no question."""
    if task.outputs:
        return [[str(holds).lower()]]
    return [[]] if holds else []


def solves_again(solver: Solver, source: str, task: Task, solution: Solution) -> bool:
    """Tell whether solving `source` gives the rows of `solution`. `GaveUp` passes through."""
    try:
        return _rows(solver.solve(source, task)) == _rows(solution)
    except GaveUp:
        raise
    except Rejected:
        return False


def _rows(solution: Solution) -> list[list[Value]] | None:
    return None if solution.rows is None else [list(row) for row in solution.rows]
