"""Telling a file's header from the title and the export details above it."""

from __future__ import annotations

import itertools
import re
from collections.abc import Collection, Sequence

from orlog.data.cells import cleaned, meanings
from orlog.data.lines import Line
from orlog.data.reading import folded, how_to_give, words
from orlog.data.source import Source
from orlog.errors import DataError

DEEPEST_HEADER = 30

_USUAL_NAMES = """id name item text description date day amount price cost kind type category status
    code key value note notes title email quantity qty product customer label comment number"""
_USUAL = frozenset(_USUAL_NAMES.split())
_DETAIL = re.compile(
    r"((exported|generated|printed|prepared|downloaded) (by|on|at)|report):?", re.I
)
_YEAR = re.compile(r"(19|20)\d\d")
_CODE = re.compile(r"[^\W\d]*-?\d+")


class HeaderSearch:
    """The search in one file, whose header is likely to hold the `expected` names."""

    def __init__(self, source: Source, expected: Collection[str]) -> None:
        self._source, self._expected = source, set(map(folded, expected))

    def matches(self, line: Line) -> int:
        """Return how many of the expected names a line holds."""
        return len(self._expected.intersection(folded(cell[:200]) for cell in line.cells))

    def at(self, rows: Sequence[Line], number: int) -> Line:
        """Return the header that the user has placed."""
        for line in rows:
            if line.number == number and line.filled:
                return line
        raise DataError(f"{self._source.place(number)} holds no header.")

    def heads_a_table(self, rows: Sequence[Line]) -> bool:
        """Tell whether some line names several columns, and the rows below it have as many."""
        for at, line in enumerate(rows[:DEEPEST_HEADER]):
            below = rows[at + 1 :]
            apart = at == 1 and line.number > rows[0].number + 1
            if len(line.filled) > 1 and (self.matches(line) or (apart and _usual_names(line))):
                alike = sum(len(each.cells) == len(line.cells) for each in below)
                if alike * 2 > len(below) and not _is_prose(line, below):
                    return True
        return False

    def among(self, sample: Sequence[Line]) -> Line:
        """Return the first line that is not a title, a note on the export or a row of groups."""
        rows = [line for line in sample if line.filled or line.error]
        plain = next(line for line in rows if not _is_preamble(line, sample))
        best = max([plain, *rows[:DEEPEST_HEADER]], key=self.matches)
        if best < plain and len(best.filled) == 1 and _usual_names(plain):
            best = plain  # a title that is also an expected name
        # Below the header, one cell that equals an expected name is only data.
        if self.matches(best) > (best.number > plain.number and len(plain.cells) > 2):
            return self._last_of_equals(best, sample)
        if plain.error:
            raise DataError(f"{self._source.place(plain.number)}: {plain.error}.")
        header = self._below_a_gap(plain, sample)
        for cell in header.cells:
            if _is_value(cell):
                raise DataError(
                    f'{self._source.place(header.number)}: "{cell}" looks like data, not the name '
                    f"of a column. If there is no header, give {how_to_give('header', 0)}; "
                    "if there is, give its line."
                )
        if _may_be_one_column(header, rows):
            raise self._either(rows[0], header)
        return header

    def _last_of_equals(self, best: Line, sample: Sequence[Line]) -> Line:
        """A title that is an expected name gives way to a header that has the name too."""
        after = [line for line in _after_gaps(best, sample) if line.cells != best.cells]
        following = next((line for line in sample if line > best and line.filled), None)
        if after and after[0] == following and self.matches(after[0]) >= self.matches(best):
            return after[0]
        return best

    def _below_a_gap(self, first: Line, sample: Sequence[Line]) -> Line:
        """Return `first`, unless it starts a block of notes that is as wide as the table."""
        rows = [line for line in sample if line.filled and line >= first]
        after = _after_gaps(first, sample)
        unsure = None
        bare_name = len(rows) > 2 and folded(rows[1].cells[0]) in _USUAL
        if bare_name and len(first.filled) == 1 and _is_title(first):
            unsure = rows[1]  # with no gap, a long name and a short first value look the same
        for line in after:
            above, below = rows[: rows.index(line)], rows[rows.index(line) + 1 :]
            if not below or line.cells == first.cells or any(map(_is_value, line.cells)):
                continue
            if len(line.filled) < len(first.filled):
                continue
            titled = _is_title(first) or any(map(_is_detail, above))
            typed = _names_values(line, below, above[1:])
            usual = _usual_names(line) > _usual_names(first)
            lone = len(above) == len(first.filled) == 1 and not _usual_names(first)
            if (titled and (typed or usual)) or (usual and (typed or lone)):
                return line
            spaced = len(after) > 1 and len(after) + 1 >= len(rows[:DEEPEST_HEADER])
            capital = lone and not "".join(first.cells).islower()
            if not spaced and _usual_names(first) < len(first.filled):
                named = usual and _usual_names(line) == len(line.filled) > 1
                if typed or named or capital or (titled and not _usual_names(first)):
                    unsure = unsure or line
        if unsure:
            raise self._either(first, unsure)
        return first

    def _either(self, one: Line, other: Line) -> DataError:
        shown = (
            ", ".join(line.cells[at].strip() for at in line.filled)[:60] for line in (one, other)
        )
        return DataError(
            f'{self._source.place(one.number)}: "{next(shown)}" could be the header, or a title above '
            f'"{next(shown)}". For the first, give {how_to_give("header", one.number)}; '
            f"for the second, give {other.number}."
        )


def _after_gaps(first: Line, sample: Sequence[Line]) -> list[Line]:
    """Return the lines below `first` that follow an empty row, as far down as a header can be."""
    pairs = itertools.pairwise(line for line in sample if line >= first)
    rows = [(line, not before.filled) for before, line in pairs if line.filled]
    return [line for line, apart in rows[:DEEPEST_HEADER] if apart]


def _is_preamble(line: Line, sample: Sequence[Line]) -> bool:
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


def _may_be_one_column(header: Line, rows: Sequence[Line]) -> bool:
    """Tell whether what was taken for a title may name a column of text with unquoted commas."""
    above, below = rows[: rows.index(header)], rows[rows.index(header) + 1 :]
    if {len(line.cells) for line in above} != {1} or len(header.cells) == 1:
        return False
    name, close = above[0].cells[0], above[-1].number + 1 == header.number
    if _is_prose(header, below):
        return close or name.islower() or bool(_usual_names(above[0]))
    return close and name.islower() and _is_doubtful(header, below)


def _is_title(line: Line) -> bool:
    """Tell whether a line reads as a phrase, or as a detail of the export."""
    text = cleaned(line.cells[line.filled[0]])
    phrase = len(line.filled) == 1 and len(text.split()) > 2
    label = text.endswith(":") and not line.cells[line.filled[-1]].endswith(":")
    return phrase or label or _is_detail(line) or any(map(_is_value, line.cells))


def _is_detail(line: Line) -> bool:
    return len(line.filled) == 2 and bool(_DETAIL.fullmatch(cleaned(line.cells[line.filled[0]])))


def _is_prose(line: Line, below: Sequence[Line]) -> bool:
    """Tell whether a row may be one cell of text, in which a space follows each comma."""
    return line.spaced and _is_doubtful(line, below)


def _is_doubtful(header: Line, below: Sequence[Line]) -> bool:
    return _usual_names(header) < 2 and not _names_values(header, below, [])


def _is_value(cell: str) -> bool:
    return bool(meanings(cleaned(cell))) and not _YEAR.fullmatch(cell)


def _usual_names(line: Line) -> int:
    """Return how many cells are names that columns often have, such as `id` or `Unit price`."""
    names = (words(cell) for cell in line.cells if len(cell) < 40)
    return sum(0 < len(name) <= 2 and name[-1] in _USUAL for name in names)


def _names_values(line: Line, below: Sequence[Line], above: Sequence[Line]) -> bool:
    """Tell whether a word of `line` stands over numbers, dates or codes, and under none."""

    def holds_value(row: Line, at: int) -> bool:
        text = cleaned(row.cells[at]) if at < len(row.cells) else ""
        return bool(meanings(text) or _CODE.fullmatch(text))

    return any(
        sum(holds_value(row, at) for row in below) * 2 > len(below)
        and not any(holds_value(row, at) for row in [*above, line])
        for at in line.filled
    )
