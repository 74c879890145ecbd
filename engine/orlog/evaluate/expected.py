"""The column of a table that says which status each case should have."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Sequence

from orlog.data.reading import folded
from orlog.data.tables import Row, Table, is_nameless
from orlog.errors import DataError

NAMES = ("expected", "expect", "expects", "expectedresult", "expectedstatus", "expectedoutcome")

_SPELLINGS = {
    "true": "true t yes y 1 wahr ja vrai oui verdadero sí vero ✓ ✔",
    "false": "false f no n 0 falsch nein faux non falso ✗ ✘",
    "unknown": "unknown",
}
_STATUSES = {word: status for status, words in _SPELLINGS.items() for word in words.split()}
# These may judge the goal or the last run of it, so they mark a column but are not read.
_VERDICTS = _STATUSES | dict.fromkeys(("pass", "correct", "right", "valid", "positive"), "true")
_VERDICTS |= dict.fromkeys(("fail", "incorrect", "wrong", "invalid", "negative"), "false")
_LABELS = {"label", "correct", "iscorrect", "ok", "truth", "groundtruth", "gold", "verdict"}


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
        cells = Counter(str(row.values.get(column, "")).lower() for row in table.rows())
        del cells[""]
        numbering = is_nameless(column) or name in ("id", "index")
        if "expect" in name or (not numbering and _are_verdicts(cells, named=name in _LABELS)):
            others = ",".join(each for each in table.columns if each != column)
            raise DataError(
                f"Nothing uses the column {column} of {table.name}. If it says whether each case "
                "should be true, call it expected. If not, leave it out with columns "
                f"(--columns {shlex.quote(others)})."
            )


def _are_verdicts(cells: Counter[str], *, named: bool) -> bool:
    """Tell whether a column seems to say that some case should not be true."""
    meant = {_VERDICTS.get(cell) for cell in cells}
    if None not in meant:
        return bool(meant - {"true"})
    worded = {_VERDICTS.get(cell) for cell in cells if not cell.isdigit()}
    known = sum(count for cell, count in cells.items() if cell in _VERDICTS)
    if worded >= {"true", "false"} and known * 2 > cells.total():
        return True
    return named and len(cells) <= 3 and not any(" " in cell for cell in cells)
