"""Rows that sum up or sign off a table, and are not data."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from orlog.data.cells import cleaned, meanings
from orlog.data.lines import Line
from orlog.data.reading import Reading, how_to_give
from orlog.data.source import Source
from orlog.errors import DataError

_TOTAL = re.compile(r"((grand|sub)[ -]?)?(totals?|sum):?", re.I)
_PART = re.compile(r"(grand|sub)[ -]?totals?:?$", re.I)
_WITH_TOTAL = re.compile(r"(sub-?|grand )?totals?\b.{0,40}|.{1,40} (sub-?)?totals?:?", re.I)
_NOTE = re.compile(
    r"(report )?(exported|generated|printed|prepared|downloaded)( (on|by|at|from)\b|:| \d|$)"
    r"|(source|notes?):|page \d|end of report",
    re.I,
)
_SUSPECT = re.compile(rf"\s*($|sum|{_NOTE.pattern})", re.I)


def may_not_be_data(line: Line, first: int) -> bool:
    """A quick test, which every total and every note passes. `first` is the first column."""
    cell = line.cells[first][:80] if first < len(line.cells) else ""
    return "total" in cell.lower() or bool(_SUSPECT.match(cell))


def totals_to_skip(body: Iterable[Line], first: int, source: Source, reading: Reading) -> set[int]:
    """Return the lines to leave out. Raise `DataError` if the options do not settle that."""
    totals: dict[int, Line] = {}
    ending: list[Line] = []
    sums: set[int] = set()
    for line, role in _roles(body, first):
        if role == "total":
            totals[line.number] = line
        if role == "sum":
            sums.add(line.number)
        if role == "data":
            ending.clear()
        else:
            ending.append(line)
    totals |= {line.number: line for line in ending[:1] if line.number in sums}
    while reading.totals and ending and ending[0].number in totals:
        del ending[0]
    # The footer option settles the rows at the end, unless it has been used and left some.
    doubts = totals.keys() - {line.number for line in ending if not reading.footer}
    if doubts and not reading.totals:
        raise DataError(
            f"{_quoted(totals[min(doubts)], source)} looks like a row of totals. To leave out "
            f"every such row, give {how_to_give('totals', 'skip')}; to keep them, keep."
        )
    if ending and reading.footer is None:
        what = "a row of totals" if ending[0].number in totals else "a note below the table"
        raise DataError(
            f"{_quoted(ending[0], source)} looks like {what}. To leave it out, give "
            f"{how_to_give('footer', len(ending))}; to keep it, 0."
        )
    return set(totals) if reading.totals == "skip" else set()


def _roles(body: Iterable[Line], first: int) -> Iterator[tuple[Line, str]]:
    """Call each line "data" or a "total", or say what it is if no data follows: "sum" or "note"."""
    whole, group = _Sums(), _Sums()
    role, following, labelled = "data", math.inf, True
    for line in body:
        cells = {at: cleaned(line.cells[at]) for at in line.filled}
        amounts = {
            at: found.values
            for at, cell in cells.items()
            if (found := meanings(cell)) and found.kind == "number"
            if all(abs(value) < 1e300 for value in found.values.values())
        }
        label, *others = [cell for at, cell in cells.items() if at not in amounts] or [""]
        named = bool(label) and cells[min(cells)] == label and bool(amounts)
        bare = all(other.endswith("%") for other in others)
        noted, alone = _NOTE.match(label) and len(cells) <= 2, label and len(cells) == 1
        adds_up = bool(amounts) and (whole.are(amounts) or group.are(amounts))
        summary = named and bare and (_TOTAL.fullmatch(label) or _WITH_TOTAL.fullmatch(label))
        if summary and (
            adds_up or (_TOTAL.fullmatch(label) and not whole.rows) or _PART.match(label)
        ):
            role, group = "total", _Sums()
        elif summary and _TOTAL.fullmatch(label):
            role = "sum"  # or the name of an oil company
        elif adds_up and not label and first not in cells and labelled and whole.rows > 1:
            role = "sum"
        elif (noted and line.number > following) or (role != "data" and (noted or alone)):
            role = "note"
        else:
            role, labelled = "data", labelled and first in cells
            whole.add(amounts)
            group.add(amounts)
        following = line.number + 1 + "".join(line.cells).count("\n")
        yield line, role


class _Sums:
    """Sums by column, and by decimal mark, since that is not known yet."""

    def __init__(self) -> None:
        self.rows = 0
        self._sums: dict[tuple[int, str], float] = defaultdict(float)

    def add(self, amounts: Mapping[int, Mapping[str, float]]) -> None:
        self.rows += 1
        for at, values in amounts.items():
            for mark, value in values.items():
                self._sums[at, mark] += value

    def are(self, amounts: Mapping[int, Mapping[str, float]]) -> bool:
        def fits(at: int, mark: str) -> bool:
            return math.isclose(self._sums[at, mark], amounts[at][mark], abs_tol=0.011)

        return all(any(fits(at, mark) for mark in amounts[at]) for at in amounts) and any(
            any(values.values()) for values in amounts.values()
        )


def _quoted(line: Line, source: Source) -> str:
    return f'{source.place(line.number)}: "{line.cells[line.filled[0]].strip()}"'
