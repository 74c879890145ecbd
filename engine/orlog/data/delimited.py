"""CSV and its relatives: the separator, the columns and the rows."""

from __future__ import annotations

import csv
import itertools
import re
from collections import Counter, deque
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from orlog.data.cells import cleaned, meanings
from orlog.data.header import DEEPEST_HEADER, HeaderSearch
from orlog.data.lines import NOT_A_ROW, Line, split
from orlog.data.reading import Reading
from orlog.data.source import Record, Source
from orlog.data.totals import may_not_be_data, totals_to_skip
from orlog.errors import DataError

LONGEST_CELL = 10_000_000

_SEPARATORS = "\t;,|"
_SAMPLE = 200
_RULE = re.compile(r":?(-+|=+):?")
_SIGNS = re.compile(r"[-+=: ]+")


class Delimited:
    """A file of separated values. `expected` are names that its header is likely to hold."""

    def __init__(self, source: Source, reading: Reading, expected: Collection[str]) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
        self._source, self._reading = source, reading
        self._search = HeaderSearch(source, expected)
        top = list(itertools.islice(source.lines(), _SAMPLE + (reading.header or 0)))
        told = NOT_A_ROW.fullmatch(top[0]) if top else None
        self.separator = reading.separator or (told and told[1]) or self._likeliest_separator(top)
        sample = list(split(top, self.separator, whole=False))
        if not (rows := [line for line in sample if line.filled or line.error]):
            raise DataError(f"{source.name} is empty: it has not even a header.")
        self.named = reading.header != 0
        if self.named:
            header = (
                self._search.at(rows, reading.header)
                if reading.header
                else self._search.among(sample)
            )
            self._start, names = header.number, header.cells
            kept = header.filled
            # pandas writes its index under no name, which is a column all the same.
            if kept[0] == 1 and any(line.cells[0].strip() for line in rows if line > header):
                kept = [0, *kept]
        else:
            width = max((line.filled[-1] + 1 for line in rows if line.filled), default=1)
            self._start, names, kept = 0, [""] * width, list(range(width))
        self._width = len(names)
        self._repeated = names if len(kept) > 1 else None
        """The header, which files that were joined have more than once."""
        self._places: dict[str, int] = {}
        for place in kept:
            name = cleaned(names[place]) or f"column{place + 1}"
            while name in self._places:
                name += "_"  # still the same name to `find_column`, which refuses to choose
            self._places[name] = place
        self._unnamed = set(range(self._width)) - set(kept)
        self.columns = list(self._places)
        self._top = [line for line in rows if line.number > self._start and not line.error]
        ruled = self.named and self._top and _starts_with_rule(self._top, names)
        self._rule = self._top.pop(0).cells if ruled else None
        widths = Counter(len(line.cells) for line in self._top)
        self._usual_width = max(self._width, min(widths, key=lambda n: (-widths[n], n), default=0))

    def records(self) -> Iterator[Record]:
        """Yield the rows below the header, without the empty ones, the footer and skipped totals."""
        places = list(self._places.values())
        above = None
        for line in self._body():
            apart = above and line.number > above.number + 1 and line.number > above.following
            if not ((apart or may_not_be_data(line, places)) and line.number in self._skipped):
                yield self._record(line)
            above = line

    def _body(self) -> Iterator[Line]:
        held: deque[Line] = deque()
        footer, headed = self._reading.footer or 0, False
        for line in split(self._source.lines(), self.separator):
            if not (line.error or "".join(line.cells).strip()):
                continue
            ruled = headed and line.cells == self._rule
            headed = line.number <= self._start or line.cells == self._repeated
            if not (headed or ruled):
                held.append(line)
                if len(held) > footer:
                    yield held.popleft()

    @cached_property
    def _skipped(self) -> set[int]:
        """Finding totals takes a pass of its own, which most files never need."""
        first = min(self._places.values())
        return totals_to_skip(self._body(), first, self._source, self._reading)

    def _record(self, line: Line) -> Record:
        cells, error = line.cells, line.error
        if not error and (len(cells) != self._width or self._unnamed):
            extra = [at for at in line.filled if at >= self._width or at in self._unnamed]
            if extra:
                error = (
                    f'"{cells[extra[0]].strip()[:80]}" is in column {extra[0] + 1}, which has no '
                    f"name. Put quotes round a cell that holds {self.separator!r}, or name the "
                    f"column. The header was taken to be line {self._start}"
                )
            elif len(cells) > self._usual_width and (cell := self._split_cell(cells)):
                error = (
                    f"the row has {len(cells)} cells, and the others have {self._usual_width}. "
                    f'If "{cell[:80]}" is one cell, put quotes round it; if not, delete the last '
                    f"{self.separator!r}"
                )
        present = {name: cells[at] for name, at in self._places.items() if at < len(cells)}
        return Record(line.number, present, error)

    def _split_cell(self, cells: Sequence[str]) -> str | None:
        """Return two neighbours that may be one cell, in a row that ends in an extra separator."""
        if self.separator not in ",;":
            return None
        last = max(self._places.values())
        may_be_empty = any(last not in line.filled for line in self._top)
        for left, right in reversed(list(itertools.pairwise(map(cleaned, cells)))):
            joined = f"{left}{self.separator}{right}"
            prose = not meanings(left) and (may_be_empty or not meanings(right))
            if left and right and (prose or meanings(joined) or meanings(f"{left}, {right}")):
                return joined
        return None

    def _likeliest_separator(self, top: Sequence[str]) -> str:
        """Prefer one that brings out the expected names, then one that makes rows equally wide."""

        def merit(separator: str) -> tuple[bool, int, int, bool]:
            lines = [
                each for each in split(top, separator, whole=False) if each.filled or each.error
            ]
            widths = Counter(len(line.cells) for line in lines)
            usual = separator == ("\t" if self._source.suffix == ".tsv" else ",")
            if given := [line for line in lines if line.number == self._reading.header]:
                width = len(given[0].cells)
                return width > 1, self._search.matches(given[0]), widths[width], usual
            tabular = self._search.heads_a_table(lines)
            best = max(lines[:DEEPEST_HEADER], key=self._search.matches, default=None)
            if best and (matches := self._search.matches(best)):
                return tabular, matches, widths[len(best.cells)], len(best.cells) > 1
            even = max((count for width, count in widths.items() if width > 1), default=0)
            return (tabular, 0, even, True) if even * 2 > len(lines) else (tabular, 0, 0, usual)

        return max(_SEPARATORS, key=merit)


def _starts_with_rule(rows: Sequence[Line], names: Sequence[str]) -> bool:
    """Tell whether the first row underlines every name. Short dashes, or more such rows, are data."""
    later = (line for above, line in itertools.pairwise(rows) if above.cells != names)
    if any(_SIGNS.fullmatch("".join(line.cells)) for line in later):
        return False
    cells = list(map(cleaned, rows[0].cells))
    pairs = itertools.zip_longest(map(cleaned, names), cells, fillvalue="")
    return any(len(cell) > 2 for cell in cells) and all(
        _RULE.fullmatch(cell) and len(cell) >= min(len(name), 3)
        for name, cell in pairs
        if name or cell
    )
