"""The column of a table that says which status each case should have."""

from __future__ import annotations

import re
import shlex
from collections import Counter
from collections.abc import Sequence

from orlog.data.reading import folded
from orlog.data.tables import Row, Table, is_nameless
from orlog.errors import DataError

NAMES = ("expected", "expect", "expects", "expectedresult", "expectedstatus", "expectedoutcome")

_SPELLINGS = """true/false t/f yes/no y/n 1/0 wahr/falsch ja/nein vrai/faux oui/non verdadero/falso
    sí/no vero/falso ✓/✗ ✔/✘"""
# These may judge the goal or the last run of it, so they mark a column but are not read.
_JUDGEMENTS = "pass/fail correct/incorrect right/wrong valid/invalid"
_PAIRS = [pair.split("/") for pair in f"{_SPELLINGS} {_JUDGEMENTS}".split()]
_VERDICTS = {yes: "true" for yes, _ in _PAIRS} | {no: "false" for _, no in _PAIRS}
_VERDICTS["unknown"] = "unknown"
_STATUSES = {word: _VERDICTS[word] for word in re.split(r"[\s/]+", f"{_SPELLINGS} unknown")}
_DOUBTFUL = {"t", "f", "y", "n", "ja"}
"""Without its opposite, F is as likely to be a sex, and ja a language."""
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
        cells = Counter(str(row.values.get(column, "")).strip().lower() for row in table.rows())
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
    meant = {_VERDICTS.get(cell) if named or cell not in _DOUBTFUL else None for cell in cells}
    if None not in meant:
        return bool(meant - {"true"})
    counts = ((cells[yes], cells[no]) for yes, no in _PAIRS if not yes.isdigit())
    if any(yes and no and (yes + no) * 2 > cells.total() for yes, no in counts):
        return True
    return named and 1 < len(cells) <= 3 and not re.search(r"[\d ]", "".join(cells))
