"""Tables for a terminal or a pipe, whose cells stay text."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence

from orlog.proof import printable
from orlog.terms import Value, Var

_PIPE_WIDTH = 1_000
_COLOURS = {"derived": "blue", "verified": "green", "solved": "green", "assumed": "yellow"}


def colourful() -> bool:
    """Tell whether standard output should be in colour."""
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return sys.stdout.isatty() and not plain


def bound_names(answers: Sequence[Mapping[str, Value]]) -> list[str]:
    """Return the variables that deserve a column: those that some answer binds."""
    names = answers[0] if answers else ()
    return [name for name in names if any(answer[name] != Var(name) for answer in answers)]


def text_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a table that fits the terminal. A column named "grade" is coloured."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in header:
        table.add_column(Text(printable(name)), overflow="fold")
    for row in rows:
        cells = zip(header, row, strict=True)
        table.add_row(
            *(
                Text(printable(cell), _COLOURS.get(cell, "") * (name == "grade"))
                for name, cell in cells
            )
        )
    console = Console(
        width=shutil.get_terminal_size().columns if sys.stdout.isatty() else _PIPE_WIDTH,
        color_system="standard" if colourful() else None,
        force_jupyter=False,
    )
    with console.capture() as captured:
        console.print(table)
    return "\n".join(line.rstrip() for line in captured.get().splitlines())
