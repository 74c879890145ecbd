"""The options of the commands that read a table."""

from __future__ import annotations

from typing import Any

import click

from orlog.cli.shared import F


def _listed(context: object, option: object, text: str | None) -> list[str] | None:
    return None if text is None else [entry.strip() for entry in text.split(",")]


def _typed(context: object, option: object, text: str | None) -> dict[str, str]:
    entries = (entry.rpartition(":") for entry in _listed(context, option, text) or ())
    return {name: kind for name, _, kind in entries}


_OPTIONS: dict[str, dict[str, Any]] = {
    "columns": {"callback": _listed, "metavar": "NAME,...", "help": "Read only these columns."},
    "types": {"callback": _typed, "metavar": "NAME:TYPE,...", "help": "Columns that are text, number or date."},
    "decimal": {"metavar": "point|comma", "help": "How to read 1,234 and 1.234."},
    "dates": {"metavar": "dmy|mdy", "help": "How to read 01/02/2024."},
    "header": {"type": int, "metavar": "LINE", "help": "The line of the header, or 0 for none."},
    "footer": {"type": int, "metavar": "N", "help": "Leave out the last N rows."},
    "totals": {"metavar": "skip|keep", "help": "What to do with rows of totals and subtotals."},
    "separator": {"metavar": "CHARACTER", "help": "What separates cells."},
    "encoding": {"help": "The table's encoding, if it is not UTF-8."},
    "ask_empty": {"is_flag": True, "help": "Let a model be asked about an empty cell."},
}  # fmt: skip


def row_options(command: F) -> F:
    """Give a command the options for a table. `row_keywords` takes them from the others."""
    for name, settings in reversed(_OPTIONS.items()):
        command = click.option(f"--{name.replace('_', '-')}", **settings)(command)
    return command


def row_keywords(options: dict[str, Any]) -> dict[str, Any]:
    """Remove the options for a table from `options`, and return them."""
    return {name: options.pop(name) for name in _OPTIONS}
