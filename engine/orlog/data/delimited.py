"""CSV and its relatives: finding the separator, the header and the end of the data."""

from __future__ import annotations

import csv
import itertools
import re
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from orlog.data.cells import cleaned, meanings
from orlog.data.reading import Reading, folded, how_to_give
from orlog.data.source import Record, Source
from orlog.errors import DataError

LONGEST_CELL = 10_000_000

_SEPARATORS = "\t;,|"
_SAMPLE = 200
_DEEPEST_HEADER = 30
_NOT_A_ROW = re.compile(r'```\w*\s*|"?sep=(.)"?\s*')
_TOTAL = re.compile(r"((grand|sub) ?)?totals?:?|sum:?", re.I)


class _Line(NamedTuple):
    number: int
    cells: list[str]
    error: str | None = None

    @property
    def filled(self) -> list[int]:
        return [place for place, cell in enumerate(self.cells) if cell.strip()]


class Delimited:
    """A file of separated values. `expected` are names that its header is likely to hold."""

    def __init__(self, source: Source, reading: Reading, expected: Collection[str]) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
        self._source, self._footer = source, reading.footer
        self._expected = set(map(folded, expected))
        top = list(itertools.islice(source.lines(), _SAMPLE + (reading.header or 0)))
        told = _NOT_A_ROW.fullmatch(top[0]) if top else None
        self.separator = reading.separator or (told and told[1]) or self._likeliest_separator(top)
        sample = list(_split(top, self.separator))
        if not (rows := [line for line in sample if line.filled or line.error]):
            raise DataError(f"{source.name} is empty: it has not even a header.")
        self.named = reading.header != 0
        if self.named:
            header = self._given(rows, reading.header) if reading.header else self._header(sample)
            self._start, names = header.number, header.cells
            kept = header.filled
            # pandas writes its index under no name, which is a column all the same.
            if kept[0] == 1 and any(line.cells[0].strip() for line in rows if line > header):
                kept = [0, *kept]
        else:
            width = max((line.filled[-1] + 1 for line in rows if line.filled), default=1)
            self._start, names, kept = 0, [""] * width, list(range(width))
        self._width = len(names)
        self._places: dict[str, int] = {}
        for place in kept:
            name = cleaned(names[place]) or f"column{place + 1}"
            while name in self._places:
                name += "_"  # still the same name to `find_column`, which refuses to choose
            self._places[name] = place
        self._unnamed = set(range(self._width)) - set(kept)
        self.columns = list(self._places)

    def records(self) -> Iterator[Record]:
        """Yield the rows below the header, without the empty ones and the footer."""
        held: deque[_Line] = deque()
        line = None
        for each in _split(self._source.lines(), self.separator):
            if each.number > self._start and (each.error or "".join(each.cells).strip()):
                held.append(line := each)
                if len(held) > (self._footer or 0):
                    yield self._record(held.popleft())
        if line and self._footer is None and _is_total(line):
            raise DataError(
                f'{self._source.place(line.number)}: "{line.cells[line.filled[0]]}" looks like a '
                f"row of totals. To leave it out, give {how_to_give('footer', 1)}; to keep it, 0."
            )

    def _record(self, line: _Line) -> Record:
        cells, error = line.cells, line.error
        if not error and (len(cells) != self._width or self._unnamed):
            extra = [at for at in line.filled if at >= self._width or at in self._unnamed]
            if extra:
                error = (
                    f'"{cells[extra[0]].strip()[:80]}" is in column {extra[0] + 1}, which has no '
                    f"name. Put quotes round a cell that holds {self.separator!r}, or name the "
                    f"column. The header was taken to be line {self._start}"
                )
        present = {name: cells[at] for name, at in self._places.items() if at < len(cells)}
        return Record(line.number, present, error)

    def _likeliest_separator(self, top: Sequence[str]) -> str:
        """Prefer one that brings out the expected names, then one that makes rows equally wide."""

        def merit(separator: str) -> tuple[int, int, bool]:
            lines = [line for line in _split(top, separator) if line.filled or line.error]
            best = max(lines[:_DEEPEST_HEADER], key=self._matches, default=None)
            widths = Counter(len(line.cells) for line in lines)
            if best and (matches := self._matches(best)):
                return matches, widths[len(best.cells)], len(best.cells) > 1
            even = max((count for width, count in widths.items() if width > 1), default=0)
            if even * 2 > len(lines):
                return 0, even, True
            return 0, 0, separator == ("\t" if self._source.suffix == ".tsv" else ",")

        return max(_SEPARATORS, key=merit)

    def _matches(self, line: _Line) -> int:
        return len(self._expected.intersection(folded(cell[:200]) for cell in line.cells))

    def _given(self, rows: Sequence[_Line], number: int) -> _Line:
        for line in rows:
            if line.number == number and line.filled:
                return line
        raise DataError(f"{self._source.place(number)} holds no header.")

    def _header(self, sample: Sequence[_Line]) -> _Line:
        """Return the first line that is not a title, a note on the export or a row of groups."""
        rows = [line for line in sample if line.filled or line.error]
        plain = next(line for line in rows if not _is_preamble(line, sample))
        best = max([plain, *rows[:_DEEPEST_HEADER]], key=self._matches)
        # Below the header, one cell that equals an expected name is only data.
        if self._matches(best) > (best.number > plain.number and len(plain.cells) > 2):
            return best
        if plain.error:
            raise DataError(f"{self._source.place(plain.number)}: {plain.error}.")
        for cell in plain.cells:
            if meanings(cleaned(cell)) and not re.fullmatch(r"(19|20)\d\d", cell):
                raise DataError(
                    f'{self._source.place(plain.number)}: "{cell}" looks like data, not the name '
                    f"of a column. If there is no header, give {how_to_give('header', 0)}; "
                    "if there is, give its line."
                )
        return plain


def _split(lines: Iterable[str], separator: str) -> Iterator[_Line]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        number = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            span = f" by line {reader.line_num}" * (reader.line_num > number)
            advice = "Close each quote, and write a quote inside a cell twice"
            yield _Line(number, [""], f"the row cannot be read{span} ({error}). {advice}")
        else:
            if len(cells) > 2 or not _NOT_A_ROW.fullmatch(separator.join(cells)):
                yield _Line(number, cells)


def _is_preamble(line: _Line, sample: Sequence[_Line]) -> bool:
    below = [each for each in sample if each.number > line.number]
    counts = sorted(len(each.filled) for each in below if each.filled)
    filled = line.filled
    if line.error or not counts:
        return False
    fuller = next((each for each in below if len(each.filled) > len(filled)), None)
    if fuller is None:
        return False
    above = below[: below.index(fuller)]
    if above and not above[-1].filled and len(filled) <= 2 and len(above) < len(counts):
        return not any(meanings(cleaned(cell)) for cell in fuller.cells)
    usual = counts[len(counts) // 2]
    if filled == list(range(1, usual)):  # pandas leaves its index without a name
        return False
    gaps = filled[-1] - filled[0] >= len(filled) and len(filled) < usual
    return len(filled) * 2 <= usual or (gaps and not any(map(meanings, fuller.cells)))


def _is_total(line: _Line) -> bool:
    label, *others = [cleaned(line.cells[place]) for place in line.filled] or [""]
    return bool(_TOTAL.fullmatch(label) and others and all(map(meanings, others)))
