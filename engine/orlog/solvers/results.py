"""What several solvers do alike with a task and its result."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import cast

from orlog.errors import Rejected, SpecError
from orlog.solvers.base import Solution, Solver, Task
from orlog.solvers.isolated import GaveUp
from orlog.terms import Term, Value, prolog_text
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


def labels_of(kind: Value | None) -> list[Value]:
    """Return the labels of a `oneof` type. Any other type has none."""
    match kind:
        case Term("optional", (inner,)):
            return labels_of(inner)
        case Term("oneof", (list(labels),)):
            return labels
    return []


def check_outputs(
    task: Task, gives: str, types: Collection[str], is_label: Callable[[Value], bool]
) -> None:
    """Raise `SpecError` unless each output is untyped, one of `types`, or has a fitting label."""

    def fits(kind: Value | None) -> bool:
        if isinstance(kind, Term) and kind.name == "optional":
            return fits(kind.args[0])
        name = kind.name if isinstance(kind, Term) else kind
        return name in (None, "any", "grammar", *types) or any(map(is_label, labels_of(kind)))

    for output, kind in task.outputs.items():
        if kind is not None and not fits(kind):
            raise SpecError(f"{gives}, which does not fit {output} : {prolog_text(kind)}.")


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
