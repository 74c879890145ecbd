"""Rows that sum up or sign off a table, and are not data."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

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
    r"|(source|notes?|completion time):|page \d|end of report|©|copyright (©|\(c\)|\d)",
    re.I,
)
_ROW_COUNT = re.compile(r"\(\d+ row(s|\(s\))?( affected)?\)|\d+ rows? selected\.", re.I)
_SUSPECT = re.compile(rf"\s*($|{_NOTE.pattern}|{_ROW_COUNT.pattern})", re.I)
_SHORT_PLUS = re.compile(r"^\+(?=\d{1,6}$)")
_SUM = re.compile(r"\bsum\b")
_STALE = 0.1
"""The share by which a total may be out, as after rounding or an edit."""

_Amounts = Mapping[int, Mapping[str, float]]
"""The numbers of a row, by column and by decimal mark, since that is not known yet."""


def may_not_be_data(line: Line, places: Sequence[int]) -> bool:
    """A quick test for totals, and for notes with no gap above. `places` are the columns."""
    cells, first = line.cells, places[0]
    text = "\n".join(cells).lower()
    if "total" in text or ("sum" in text and _SUM.search(text)) or len(cells) <= first:
        return True
    alone = len(places) > 1 and not "".join(cells[first + 1 :]).strip()
    return alone or bool(_SUSPECT.match(cells[first][:80]))


def totals_to_skip(body: Iterable[Line], first: int, source: Source, reading: Reading) -> set[int]:
    """Return the lines to leave out. Raise `DataError` if the options do not settle that."""
    totals: dict[int, Line] = {}
    ending: list[Line] = []
    short: list[Line] = []
    sums: set[int] = set()
    counts: set[int] = set()
    roles = _Roles(first)
    for line in body:
        role = roles.of(line)
        if role == "total":
            totals[line.number] = line
        if role == "sum":
            sums.add(line.number)
        if role == "count":
            counts.add(line.number)
        if role in ("data", "short"):
            ending.clear()
        else:
            ending += [*short, line] if role == "note" else [line]
        if role == "short":
            short.append(line)
        else:
            short.clear()
    totals |= {line.number: line for line in ending[:1] if line.number in sums}
    totals |= {line.number: line for line in roles.totals_on_top()}
    settled = counts | (totals.keys() if reading.totals else set())
    while ending and ending[0].number in settled:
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
    return counts | (totals.keys() if reading.totals == "skip" else set())


class _Roles:
    """Judges each line by those above it."""

    def __init__(self, first: int) -> None:
        self._first = first
        self._whole, self._group = _Sums(), _Sums()
        self._role, self._following = "data", math.inf
        self._above: dict[int, str] = {}
        """The last row of data."""
        self._usual = {"labelled", "several cells", "amounts", "close"}
        """What every row of data has had so far."""
        self._values: set[tuple[int, str]] = set()
        """The cells that read as the label of a total but were data, each after its column."""
        self._sectioned = False
        self._top: tuple[Line, _Amounts] | None = None
        """The first row, if it passed for data though it says `total`."""

    def of(self, line: Line) -> str:
        """Return "data", a "total" or a "count" of rows, or what a line is if no data follows.

        That is a "sum", a "note", or "short": data with few cells, unless a note comes next.
        """
        cells = {at: cleaned(line.cells[at]) for at in line.filled}
        amounts = {
            at: found.values
            for at, cell in cells.items()
            if (found := meanings(_SHORT_PLUS.sub("", cell))) and found.kind == "number"
            if all(abs(value) < 1e300 for value in found.values.values())
        }
        traits = {
            "labelled": self._first in cells,
            "several cells": len(cells) > 1,
            "amounts": bool(amounts),
            "close": line.number <= self._following,
        }
        lacks = {trait for trait in self._usual if not traits[trait]}
        role = self._summary(cells, amounts) or self._remark(line, cells, amounts, lacks)
        if role == "total":
            self._group, self._sectioned = _Sums(), True
        elif role == "data":
            self._usual -= lacks
            self._above = cells
            self._values.update((at, cell) for at, cell in cells.items() if _is_label(cell))
            for place, label in () if self._whole.rows else self._values:
                if _TOTAL.fullmatch(label):
                    self._top = line, {at: each for at, each in amounts.items() if at > place}
            self._whole.add(amounts)
            self._group.add(amounts)
        if role != "short" or traits["close"]:  # or else the next line is still one after a gap
            self._following = line.following
        self._role = role
        return role

    def totals_on_top(self) -> Iterator[Line]:
        """Yield the first row if, now that all are known, it is the sum of the others."""
        if self._top and self._whole.rows > 2:
            line, amounts = self._top
            twice = {at: {mark: 2 * n for mark, n in each.items()} for at, each in amounts.items()}
            if self._whole.are(twice):
                yield line

    def _summary(self, cells: Mapping[int, str], amounts: _Amounts) -> str | None:
        rows = self._whole.rows
        labels = (at for at, cell in cells.items() if _is_label(cell))
        if not amounts or (place := next(labels, None)) is None:
            blank = len(amounts) == len(cells) and self._first not in cells
            fits = blank and "labelled" in self._usual and rows > 1 and self._terms(amounts)
            return "sum" if fits else None
        label = cells[place]
        others = [at for at in cells if at != place and at not in amounts]
        if place != min(cells) or not all(cells[at].endswith("%") for at in others):
            return self._crowded_summary(cells, amounts, place)
        if self._terms(amounts) or _PART.match(label) or (_TOTAL.fullmatch(label) and not rows):
            return "total"
        return "sum" if _TOTAL.fullmatch(label) else None  # or the name of an oil company

    def _crowded_summary(
        self, cells: Mapping[int, str], amounts: _Amounts, place: int
    ) -> str | None:
        """Judge a row with more than a label and sums. It may well be data, so it must show more."""
        label, rows = cells[place], self._whole.rows
        if (place, label) in self._values or not rows:
            return None
        titled = bool(_TOTAL.fullmatch(label)) and not label.islower()
        # A number before the label, such as a year, is seldom a sum. Nor is a row's own number.
        sums = {at: each for at, each in amounts.items() if at > place}
        if not sums:
            before = {at: each for at, each in amounts.items() if rows + 1 not in each.values()}
            return "total" if titled and self._terms(before) > 1 else None
        # A unit, a share or a date does not tell one thing from another, as a name or an id does.
        bare = all(
            cell.endswith("%") or cell == self._above.get(at) or _is_date(cell)
            for at, cell in cells.items()
            if at != place and at not in sums
        )
        terms, sparse = self._terms(sums), len(cells) < len(self._above)
        # After a name, as in views,SUM,10, the word is likelier to be a function's.
        named = min(cells) != place and not meanings(cells[min(cells)])
        if named and label.lower() == "sum" and not sparse:
            return "total" if terms > 2 else None
        likely = titled or (bare and (place == min(cells) or not label.islower()))
        # One row equals another by chance, and small numbers add up by chance.
        if terms > (1 if likely else 2) or (terms and bare and (titled or self._sectioned)):
            return "total"
        if _PART.match(label) and (bare or sparse):
            return "total"
        slack = _STALE if bare else 0
        partly = any(self._terms({at: each}, slack) > 1 for at, each in sums.items())
        return "sum" if titled and (sparse or partly) else None

    def _remark(
        self, line: Line, cells: Mapping[int, str], amounts: _Amounts, lacks: set[str]
    ) -> str:
        text = next((cell for at, cell in cells.items() if at not in amounts), "")
        alone, apart = bool(text) and len(cells) == 1, line.number > self._following
        if alone and _ROW_COUNT.fullmatch(text):
            return "count"
        odd = alone and self._first in cells and "several cells" in lacks and self._whole.rows > 0
        short = odd and len(line.cells) == 1
        noted = _NOTE.match(text) and len(cells) <= 2 and cells[min(cells)] == text
        wordy = bool(text) and "amounts" in lacks and self._whole.rows > 1
        stray = (odd or wordy) and "close" in lacks
        # A row of data may have empty cells, but has every separator and no words under numbers.
        narrow = len(line.cells) <= max(self._above, default=0)
        misfit = narrow or any(self._whole.terms[at] for at in cells)
        if (noted and (apart or short)) or (stray and misfit):
            return "note"
        if self._role not in ("data", "short") and (noted or alone):
            return "note"
        if self._role == "note" and wordy:
            return "note"
        return "short" if short or stray else "data"

    def _terms(self, amounts: _Amounts, slack: float = 0) -> int:
        """Return how many rows above add up to `amounts`, or 0 if they do not."""
        fitting = (each for each in (self._whole, self._group) if each.are(amounts, slack))
        return max((each.terms[at] for each in fitting for at in amounts), default=0)


class _Sums:
    def __init__(self) -> None:
        self.rows = 0
        self.terms: Counter[int] = Counter()
        self._sums: dict[tuple[int, str], float] = defaultdict(float)

    def add(self, amounts: _Amounts) -> None:
        self.rows += 1
        self.terms.update(amounts.keys())
        for at, values in amounts.items():
            for mark, value in values.items():
                self._sums[at, mark] += value

    def are(self, amounts: _Amounts, slack: float = 0) -> bool:
        def fits(at: int, mark: str) -> bool:
            total, given = self._sums[at, mark], amounts[at][mark]
            return math.isclose(total, given, abs_tol=0.011 + slack * abs(total))

        return all(any(fits(at, mark) for mark in amounts[at]) for at in amounts) and any(
            any(values.values()) for values in amounts.values()
        )


def _is_label(cell: str) -> bool:
    return bool(_TOTAL.fullmatch(cell) or ("total" in cell.lower() and _WITH_TOTAL.fullmatch(cell)))


def _is_date(cell: str) -> bool:
    return bool((found := meanings(cell)) and found.kind == "date")


def _quoted(line: Line, source: Source) -> str:
    cells = [line.cells[at].strip() for at in line.filled]
    return f'{source.place(line.number)}: "{next(filter(_is_label, cells), cells[0])}"'
