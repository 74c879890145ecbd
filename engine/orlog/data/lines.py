"""Text split into rows of cells, so that a stray quote spoils only its own row."""

from __future__ import annotations

import csv
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

NOT_A_ROW = re.compile(r'```\w*\s*|"?sep=(.)"?\s*')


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


def split(
    text: Iterable[str], separator: str, *, whole: bool = True, start: int = 1
) -> Iterator[Line]:
    """Yield the rows. `whole` is false for the top of a file, which may end inside a cell."""
    rest, number = iter(text), start
    taken: list[str] = []

    def rows(*again: str) -> Iterator[list[str]]:
        return csv.reader(noted(again), delimiter=separator, skipinitialspace=True, strict=True)

    def noted(again: Iterable[str]) -> Iterator[str]:
        for line in itertools.chain(again, rest):
            taken.append(line)
            yield line

    reader = rows()
    while True:
        try:
            for cells in reader:
                if len(cells) > 2 or not NOT_A_ROW.fullmatch(separator.join(cells)):
                    yield Line(
                        number, cells, None, not whole and f"{separator} " in _bare(taken[0])
                    )
                number += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            span = f" by line {number + len(taken) - 1}" * (len(taken) > 1)
            advice = "Close each quote, and write a quote inside a cell twice"
            yield Line(number, [""], f"the row cannot be read{span} ({error}). {advice}")
        number += len(taken)
        if whole and len(taken) > 1:
            # The lines that the quote ran over are rows. The last may open a cell of its own.
            number -= 1
            for at, line in enumerate(taken[1:-1], number - len(taken) + 2):
                yield from split([line], separator, start=at)
            reader = rows(taken[-1])
        taken.clear()


def _bare(line: str) -> str:
    return '"'.join(line.split('"')[::2])
