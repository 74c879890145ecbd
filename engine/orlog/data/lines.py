"""Text split into rows of cells, so that a stray quote spoils only its own row."""

from __future__ import annotations

import csv
import itertools
import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

NOT_A_ROW = re.compile(r'```\w*\s*|"?sep=(.)"?\s*')

_TALLEST_BAD_CELL = 100
_QUOTED = re.compile(r' *"((?:[^"]|"")*)" *')
_INNER_PAIR = re.compile(r'(?<![^\s(\[])"[^"]*"')


class Line(NamedTuple):
    """One row, with the number of the line on which it starts."""

    number: int
    cells: list[str]
    error: str | None = None
    spaced: bool = False
    """True if a space follows the separator. It is noted only for the top of a file."""

    @property
    def filled(self) -> list[int]:
        return [place for place, cell in enumerate(self.cells) if cell.strip()]

    @property
    def following(self) -> int:
        """The number of the next line."""
        return self.number + 1 + "".join(self.cells).count("\n")


def split(
    text: Iterable[str], separator: str, *, whole: bool = True, start: int = 1
) -> Iterator[Line]:
    """Yield the rows. `whole` is false for the top of a file, which may end inside a cell."""
    rest, number = iter(text), start
    taken: list[str] = []
    again: deque[str] = deque()
    mark = re.escape(separator)
    # Each quoted cell is matched whole, so only spaces after its closing quote are left out.
    padded = re.compile(rf'(?<![^{mark}])( *"(?:[^"]++|"")*+"?)(?: +(?={mark}|$))?')

    def lines() -> Iterator[str]:
        while line := again.popleft() if again else next(rest, ""):
            taken.append(line)
            if '" ' in line and separator != " ":
                opening = '"' * (len(taken) > 1)  # a row's later lines start inside a cell
                line = padded.sub(r"\1", opening + line).removeprefix(opening)
            yield line

    while True:
        try:
            for cells in csv.reader(
                lines(), delimiter=separator, skipinitialspace=True, strict=True
            ):
                if len(cells) > 2 or not NOT_A_ROW.fullmatch(separator.join(cells)):
                    yield Line(
                        number, cells, None, not whole and f"{separator} " in _bare(taken[0])
                    )
                number += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            cause = error
        if separator == "\t" and len(taken) == 1 and (plain := _without_quoting(taken[0])):
            yield Line(number, plain)
        else:
            again.extend(itertools.islice(rest, max(_TALLEST_BAD_CELL - len(again), 0)))
            last = taken[-1] if len(taken) > 1 else _last_quoted(taken[0], separator)
            further = _lines_to_closing([last, *again], separator)
            taken.extend(again.popleft() for _ in range(further or 0))
            span = f" by line {number + len(taken) - 1}" * (len(taken) > 1)
            advice = "Close each quote, and write a quote inside a cell twice"
            yield Line(number, [""], f"the row cannot be read{span} ({cause}). {advice}")
            if whole and further is None and len(taken) > 1:
                # The lines that the quote ran over are rows. The last may open a cell of its own.
                again.appendleft(taken.pop())
                for at, line in enumerate(taken[1:], number + 1):
                    yield from split([line], separator, start=at)
        number += len(taken)
        taken.clear()


def _without_quoting(line: str) -> list[str] | None:
    """Split at tabs a line from a program that quotes no cell, if its quotes come in pairs."""
    cells = line.rstrip("\n").split("\t")
    if any(cell.count('"') % 2 for cell in cells):
        return None
    return [
        found[1].replace('""', '"') if (found := _QUOTED.fullmatch(cell)) else cell
        for cell in cells
    ]


def _last_quoted(line: str, separator: str) -> str:
    """Return what follows the quote that opens the last quoted cell of a line."""
    return f"{separator}{line}".rpartition(f'{separator}"')[2]


def _lines_to_closing(lines: Iterable[str], separator: str) -> int | None:
    """Return how far down a cell with bare quotes in it is closed, or None if it never is."""
    for count, line in enumerate(lines):
        inside, opening, _ = line.partition(f'{separator}"')
        if re.search(rf'" *({re.escape(separator)}|$)', _INNER_PAIR.sub("", inside)):
            return count
        if opening:
            break
    return None


def _bare(line: str) -> str:
    return '"'.join(line.split('"')[::2])
