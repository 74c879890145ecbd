"""JSON Lines, and a .json file that holds all its rows in one value."""

from __future__ import annotations

import itertools
import json
from collections.abc import Iterator
from typing import Any

from orlog.data.cells import given_value
from orlog.data.json_file import is_by_column, json_rows
from orlog.data.source import Record, Source
from orlog.errors import DataError

SUFFIXES = (".jsonl", ".ndjson", ".json")


def named_cells(row: Any) -> dict[str, Any]:
    """Return a dict, a tuple, a row of an array or a database, or a lone value, as cells by column."""
    if hasattr(row, "_asdict"):
        row = row._asdict()
    elif type(row).__module__.startswith("numpy"):
        row = _from_numpy(row)
    elif hasattr(row, "keys") and not hasattr(row, "items"):  # sqlite3.Row
        named = dict(zip(row.keys(), row, strict=True))
        row = named if len(named) == len(row) else tuple(row)
    if hasattr(row, "items"):
        return {str(name): value for name, value in row.items()}
    values = row if isinstance(row, list | tuple) else [row]
    return {f"column{number}": value for number, value in enumerate(values, 1)}


def json_records(source: Source) -> Iterator[Record]:
    """Yield a record for each line, or for each item of an array."""
    if source.suffix == ".json":
        try:
            whole = json.loads("".join(source.lines()))
        except (ValueError, RecursionError):
            pass  # JSON Lines are often saved as .json; a fault is reported by line
        else:
            rows = json_rows(whole, source.name)
            yield from (Record(number, _cells(row)) for number, row in enumerate(rows, 1))
            return
    alone = len(list(itertools.islice(filter(str.strip, source.lines()), 2))) == 1
    for number, line in enumerate(source.lines(), 1):
        if not (text := line.strip()) or text.startswith(("```", "//")):
            continue
        try:
            row = json.loads(text)
        except (ValueError, RecursionError) as error:
            if text == "[":
                raise _array(source, number) from None
            cause = getattr(error, "msg", "it is too long or too deep")
            yield Record(number, {}, f"{text[:60]} is not one JSON value ({cause})")
            continue
        listed = isinstance(row, list) and row and all(isinstance(item, dict) for item in row)
        if listed or (alone and is_by_column(row)):
            raise _array(source, number)
        yield Record(number, _cells(row))


def _from_numpy(row: Any) -> Any:
    if row.dtype.names:
        return {
            name: _from_numpy(row[name]) if row.dtype[name].kind == "M" else row[name]
            for name in row.dtype.names
        }
    # Nanoseconds would come out as a bare integer.
    return (row.astype("datetime64[us]") if row.dtype.kind == "M" else row).tolist()


def _cells(row: Any) -> dict[str, Any]:
    return {name: given_value(value) for name, value in named_cells(row).items()}


def _array(source: Source, line: int) -> DataError:
    return DataError(
        f"{source.place(line)}: an array of rows, or a whole table, starts here. Write one row a line, "
        "or keep one valid JSON value in a file whose name ends in .json."
    )
