"""The column of a table that says which status each case should have."""

from __future__ import annotations

import shlex
from collections.abc import Sequence

from orlog.data.reading import folded
from orlog.data.tables import Row, Table, is_nameless
from orlog.errors import DataError

NAMES = ("expected", "expect", "expects", "expectedresult", "expectedstatus", "expectedoutcome")

_STATUSES = {"true": "true", "yes": "true", "1": "true", "false": "false", "no": "false"}
_STATUSES |= {"0": "false", "unknown": "unknown"}


def expected_column(columns: Sequence[str], variables: Sequence[str], table: str) -> str | None:
    """Return the column of statuses. One that a variable of the goal names is left to it."""
    taken = set(map(folded, variables)) - {"expected"}
    found = [name for name in columns if folded(name) in NAMES and folded(name) not in taken]
    if len(found) > 1:
        raise DataError(f"{table} has both {found[0]} and {found[1]}. Rename all but one.")
    return found[0] if found else None


def expected_status(row: Row, column: str | None) -> str:
    cell = row.values.get(column, "") if column else "true"
    if (status := _STATUSES.get(str(cell).lower())) is None:
        raise DataError(f"{row.place}: {column} is {cell!r}. Write true, false or unknown.")
    return status


def refuse_lookalikes(table: Table, unused: Sequence[str]) -> None:
    """With no column of statuses every case should be true, so one that is missed would pass."""
    for column in unused:
        name = folded(column)
        cells = {str(row.values.get(column, "")).lower() for row in table.rows()} - {""}
        statuses = {_STATUSES.get(cell) for cell in cells}
        numbering = is_nameless(column) or name in ("id", "index")
        if "expect" in name or (None not in statuses and statuses - {"true"} and not numbering):
            others = ",".join(each for each in table.columns if each != column)
            raise DataError(
                f"Nothing uses the column {column} of {table.name}. If it says whether each case "
                "should be true, call it expected. If not, leave it out with columns "
                f"(--columns {shlex.quote(others)})."
            )
