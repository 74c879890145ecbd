"""Which column binds which of a goal's variables."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from orlog.batch.ranges import Ranges
from orlog.data.cells import is_empty
from orlog.data.reading import Reading, folded
from orlog.data.tables import Row, Table, is_nameless, read_table
from orlog.errors import DataError, UsageError
from orlog.options import suggestion
from orlog.running.session import Session
from orlog.terms import Var
from orlog.wire import encode, well_formed


class Binding:
    """A goal and the table that it is run over."""

    def __init__(
        self,
        session: Session,
        goal: str,
        fixed: Mapping[str, Any],
        rows: Any,
        reading: Reading,
        inputs: Any,
    ) -> None:
        self.goal, self._fixed = well_formed(goal), fixed
        spec = session.spec
        _, variables, kind = spec.call(["read", self.goal, encode(dict(fixed))], goal=self.goal)
        self.asks: bool = kind == "oracle"
        free = [name for name in variables if name not in fixed]
        chosen = {_variable(name, free): column for name, column in _pairs(inputs)}
        self.table = table = read_table(rows, reading, list(chosen.values()) or free)
        shown = list(map(table.find, reading.columns)) if reading.columns else table.columns
        lone = table.frame.lone if table.frame else None
        if not table.columns and not table.length:
            chosen = {}
        elif lone and lone in shown:
            chosen = _of_series(chosen or dict(zip(free, free, strict=True)), table, lone)
        elif not table.named and not set(chosen.values()) & set(table.columns):
            chosen = _in_order(list(chosen) or free, shown, table.name)
        elif chosen:
            chosen = {name: table.find(column) for name, column in chosen.items()}
        else:
            present = set(map(folded, shown))
            chosen = {name: table.find(name) for name in free if folded(name) in present}
            if not chosen:
                raise DataError(
                    f"No column of {table.name} ({', '.join(shown)}) is named after a "
                    f"variable of the goal ({', '.join(free) or 'it has none'}). Rename the "
                    "variables, or give inputs={'Variable': 'column'} (--inputs Variable=column)."
                )
        table.check(chosen.values())
        self._ranges = Ranges(session).of(self.goal, fixed, chosen)
        self.inputs = self._without_empty(chosen)
        """The column of each variable that has one."""
        self.outputs = [name for name in free if name not in self.inputs]
        unused = [column for column in shown if column not in chosen.values()]
        self._lookalikes = {
            name: column
            for name in self.outputs
            for column in unused
            if inputs is None
            and (folded(name) in folded(column) or suggestion(folded(name), [folded(column)]))
        }
        bound = {column: name for name, column in chosen.items() if is_nameless(column)}
        self.labels = {column: bound.get(column, column) for column in shown}
        """The columns that results carry. One that has no name is called after its variable."""

    def values(self, row: Row) -> dict[str, Any]:
        """Return the goal's bindings for a row. Raise `DataError` if it is a bad one."""
        if row.error:
            raise DataError(row.error)
        missing = [column for column in self.inputs.values() if column not in row.values]
        values = {name: row.values.get(column, "") for name, column in self.inputs.items()}
        # A model that is asked about nothing says no, which would pass for a finding.
        if missing or all(map(is_empty, values.values())):
            raise DataError(f"{row.place} has no {', '.join(missing or self.inputs.values())}.")
        for name, column in self.inputs.items():
            values[name] = self._ranges[name].read(row, column)
        return {**self._fixed, **values}

    def check(self, answers: Sequence[Mapping[str, Any]]) -> None:
        """Raise `DataError` if a variable that no answer binds looks meant for a column."""
        for name, column in self._lookalikes.items():
            if answers and all(isinstance(answer.get(name), Var) for answer in answers):
                raise DataError(
                    f"Nothing binds {name}. If it is the column {column}, say so in inputs "
                    f"(--inputs '{name}={column}'); if it is an output, name the inputs."
                )

    def _without_empty(self, chosen: dict[str, str]) -> dict[str, str]:
        """Leave as an output each variable whose column is there only to be filled in."""
        inputs = dict(chosen)
        for name, column in chosen.items() if self.table.length else ():
            gaps = (is_empty(row.values.get(column, "")) for row in self.table.rows())
            if len(inputs) > 1 and self._ranges[name].fills and all(gaps):
                del inputs[name]
        return inputs


def _pairs(inputs: Any) -> list[tuple[str, str]]:
    """Read `{"Item": "name"}`, `["Item", "Kind=type"]` or `"Item,Kind=type"`."""
    if isinstance(inputs, Mapping):
        return [(str(name), str(column)) for name, column in inputs.items()]
    entries = inputs.split(",") if isinstance(inputs, str) else [] if inputs is None else inputs
    if not isinstance(entries, list | tuple):
        raise UsageError("inputs is a list of variables, or a dict from variable to column.")
    parts = (str(entry).partition("=") for entry in entries)
    return [(name.strip(), (column or name).strip()) for name, _, column in parts]


def _variable(name: str, free: Sequence[str]) -> str:
    for variable in [each for each in free if each == name] or free:
        if folded(variable) == folded(name):
            return variable
    raise UsageError(
        f"The goal has no unbound variable {name}.{suggestion(name, free)} "
        f"It has: {', '.join(free) or 'none'}."
    )


def _of_series(wanted: Mapping[str, str], table: Table, lone: str) -> dict[str, str]:
    """Bind by name where a name fits. The values otherwise go to the first variable that is left."""
    present = set(map(folded, table.columns))
    found = {
        name: table.find(column) for name, column in wanted.items() if folded(column) in present
    }
    left = [name for name in wanted if name not in found]
    return found | {left[0]: lone} if left and lone not in found.values() else found


def _in_order(variables: Sequence[str], columns: Sequence[str], table: str) -> dict[str, str]:
    if len(columns) > len(variables):
        raise DataError(
            f"The rows of {table} have {len(columns)} values and no names, but only "
            f"{len(variables)} variables are there to bind. Say which goes where, as in "
            "inputs={'Item': 'column2'}."
        )
    return dict(zip(variables, columns, strict=False))
