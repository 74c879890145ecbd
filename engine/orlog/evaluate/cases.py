"""Cases: a spec's examples, a Prolog file of them, or the rows of a table."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from orlog.batch.empty import empty_columns
from orlog.batch.ranges import Range, Ranges
from orlog.data.cells import is_empty
from orlog.data.reading import Reading, folded
from orlog.data.tables import Table, read_table
from orlog.engine import Engine
from orlog.errors import DataError, QueryError, UsageError
from orlog.evaluate.expected import NAMES, expected_column, expected_status, refuse_lookalikes
from orlog.files import shown_path
from orlog.running.session import Session
from orlog.running.spec import Spec
from orlog.terms import Term, Var
from orlog.wire import encode


@dataclass(frozen=True, slots=True)
class Case:
    """A goal, and the status that it should have."""

    goal: str
    expected: str
    place: str
    bindings: Mapping[str, Any] = field(default_factory=dict)
    empty: tuple[str, ...] = ()
    """The columns that its row leaves empty."""


def read_cases(session: Session, source: Any, goal: str | None, reading: Reading) -> list[Case]:
    """Return the cases in `source`, or with None, the spec's own examples."""
    spec = session.spec
    is_prolog = isinstance(source, str | os.PathLike) and Path(source).suffix == ".pl"
    if goal and (source is None or is_prolog):
        raise UsageError("A goal goes with a table of cases, whose columns bind its variables.")
    if source is None:
        cases, name = _examples(spec), shown_path(str(spec.path))
    elif is_prolog:
        with Engine(source, ledger=None) as other:
            cases, name = _examples(other.session.spec), str(source)
    else:
        names = _variables(spec, goal) if goal else ["goal"]
        table = read_table(source, reading, [*names, *NAMES])
        cases, name = list(_table_cases(session, table, goal, reading)), table.name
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


def _table_cases(
    session: Session, table: Table, goal: str | None, reading: Reading
) -> Iterator[Case]:
    if not table.columns:
        return
    if table.length is None:  # the rows are read more than once
        table = replace(table, rows=list(table.rows()).__iter__)
    shown = list(map(table.find, reading.columns)) if reading.columns else table.columns
    expected = expected_column(shown, _variables(session.spec, goal) if goal else [], table.name)
    columns = {folded(name): name for name in shown if name != expected}
    own_goal = None if goal else columns.pop("goal", None)
    goal = goal or (None if own_goal else _fitting_head(session.spec, table, columns))
    ranges, used = Ranges(session), {own_goal or ""}
    known: dict[str, dict[str, tuple[str, Range]]] = {}
    for row in table.rows():
        if (text := goal or str(row.values.get(own_goal or "", ""))) not in known and not row.error:
            try:
                variables = _variables(session.spec, text)
            except QueryError as error:
                raise DataError(f"{row.place}: {error}") from None
            bound = {name: columns[folded(name)] for name in variables if folded(name) in columns}
            if goal:
                _refuse_loose(goal, variables, bound, table)
            table.check(set(bound.values()) - used)
            used.update(bound.values())
            known[text] = {
                name: (bound[name], each) for name, each in ranges.of(text, {}, bound).items()
            }
    if not expected:
        refuse_lookalikes(table, [name for name in shown if name not in used])
    for row in table.rows():
        if row.error:
            raise DataError(row.error)
        text, bindings = goal or str(row.values.get(own_goal or "", "")), {}
        for name, (column, values) in known[text].items():
            if column not in row.values:
                raise DataError(f"{row.place} has no {column}. It has: {', '.join(row.values)}.")
            if values.fills and is_empty(row.values[column]):
                raise DataError(
                    f"{row.place} has no {column}, so there is nothing to test it against."
                )
            bindings[name] = values.read(row, column)
        empty = tuple(empty_columns([row]))
        yield Case(text, expected_status(row, expected), row.place, bindings, empty)


def _variables(spec: Spec, goal: str) -> list[str]:
    return list(spec.call(["read", goal, encode({})], goal=goal)[1])


def _refuse_loose(goal: str, variables: list[str], bound: Mapping[str, str], table: Table) -> None:
    """Any value fits a variable with no column, so a misspelt label would pass every case."""
    if not bound:
        raise DataError(
            f"No column of {table.name} is named after a variable of {goal}. "
            f"Its columns are: {', '.join(table.columns)}."
        )
    if loose := [name for name in variables if name not in bound]:
        raise DataError(
            f"{table.name} has no column {loose[0]}. Its columns are: "
            f"{', '.join(table.columns)}. If any value will do, write _{loose[0]} in the goal."
        )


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
