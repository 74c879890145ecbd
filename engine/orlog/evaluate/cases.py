"""Cases: a spec's examples, a Prolog file of them, or the rows of a table."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from orlog.data.reading import Reading, folded
from orlog.data.tables import Row, Table, read_table
from orlog.engine import Engine
from orlog.errors import DataError, QueryError, UsageError
from orlog.files import shown_path
from orlog.running.spec import Spec
from orlog.terms import Term, Var
from orlog.wire import encode

_STATUSES = {"true": "true", "yes": "true", "1": "true", "false": "false", "no": "false"}
_STATUSES |= {"0": "false", "unknown": "unknown"}


@dataclass(frozen=True, slots=True)
class Case:
    """A goal, and the status that it should have."""

    goal: str
    expected: str
    place: str
    bindings: Mapping[str, Any] = field(default_factory=dict)


def read_cases(spec: Spec, source: Any, goal: str | None, reading: Reading) -> list[Case]:
    """Return the cases in `source`, or with None, the spec's own examples."""
    is_prolog = isinstance(source, str | os.PathLike) and Path(source).suffix == ".pl"
    if goal and (source is None or is_prolog):
        raise UsageError("A goal goes with a table of cases, whose columns bind its variables.")
    if source is None:
        cases, name = _examples(spec), shown_path(str(spec.path))
    elif is_prolog:
        with Engine(source, ledger=None) as other:
            cases, name = _examples(other.session.spec), str(source)
    else:
        table = read_table(source, reading, ["goal", "expected"])
        cases, name = list(_table_cases(spec, table, goal)), table.name
    if not cases:
        raise UsageError(
            f"{name} has no cases, so nothing was tested. "
            "Write each as :- example(Goal, true), or as a row of a table."
        )
    return cases


def _examples(spec: Spec) -> list[Case]:
    return [
        Case(goal, expected, f"{shown_path(file)}:{line}")
        for goal, expected, file, line in spec.call(["examples"])
    ]


def _table_cases(spec: Spec, table: Table, goal: str | None) -> Iterator[Case]:
    columns = {folded(name): name for name in table.columns}
    if not columns:
        return
    expected = columns.pop("expected", None)
    own_goal = None if goal else columns.pop("goal", None)
    table.check(list(columns.values()))
    goal = goal or (None if own_goal else _fitting_head(spec, table, columns))
    variables: dict[str, list[str]] = {}
    for row in table.rows():
        if row.error:
            raise DataError(row.error)
        text = goal or str(row.values.get(own_goal or "", ""))
        if text not in variables:
            try:
                variables[text] = spec.call(["read", text, encode({})], goal=text)[1]
            except QueryError as error:
                raise DataError(f"{row.place}: {error}") from None
        bound = {name: columns[folded(name)] for name in variables[text] if folded(name) in columns}
        if goal and not bound:
            raise DataError(
                f"No column of {table.name} is named after a variable of {goal}. "
                f"Its columns are: {', '.join(table.columns)}."
            )
        # Any value fits a variable with no column, so a misspelt label would pass every case.
        if goal and (loose := [name for name in variables[text] if name not in bound]):
            raise DataError(
                f"{table.name} has no column {loose[0]}. Its columns are: "
                f"{', '.join(table.columns)}. If any value will do, write _{loose[0]} in the goal."
            )
        bindings = {name: row.values.get(column, "") for name, column in bound.items()}
        yield Case(text, _status(row, expected), row.place, bindings)


def _fitting_head(spec: Spec, table: Table, columns: Mapping[str, str]) -> str:
    """Return the head of the one oracle whose arguments all have a column."""
    heads = {
        str(head)
        for head in (oracle.site.head for oracle in spec.oracles)
        if isinstance(head, Term)
        and all(isinstance(arg, Var) and folded(arg.name) in columns for arg in head.args)
    }
    if len(heads) != 1:
        raise UsageError(
            f"{table.name} does not say what to test: its columns ({', '.join(table.columns)}) "
            f"fit {' and '.join(sorted(heads)) or 'no oracle'}. Add a goal column, or give --goal."
        )
    return heads.pop()


def _status(row: Row, column: str | None) -> str:
    cell = row.values.get(column, "") if column else "true"
    if (status := _STATUSES.get(str(cell).lower())) is None:
        raise DataError(f"{row.place}: expected is {cell!r}. Write true, false or unknown.")
    return status
