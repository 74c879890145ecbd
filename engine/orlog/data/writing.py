"""Writing rows, so that no cell runs as a formula and no file is left half written."""

from __future__ import annotations

import contextlib
import csv
import datetime
import json
import os
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO

from orlog.data.cells import meanings
from orlog.errors import DataError, UsageError
from orlog.terms import Var, json_data, plain_text
from orlog.wire import decode, encode

_FORMATS = {".csv": ".csv", ".tsv": ".tsv", ".jsonl": ".jsonl", ".ndjson": ".jsonl"}
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def format_of(path: Path) -> str:
    """Return the format that a file's extension asks for."""
    if path.suffix.lower() not in _FORMATS:
        raise UsageError(f"The name {path.name} must end in .csv, .tsv or .jsonl.")
    return _FORMATS[path.suffix.lower()]


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """Write to a file beside `path`, which takes its place only if all goes well."""
    target = path.resolve()
    if target.exists() and not target.is_file():
        raise UsageError(f"{path} is not a file, so the results cannot replace it.")
    partial = target.with_name(f"{target.name}.{os.getpid()}.partial")
    try:
        stream = partial.open("w", 1, "utf-8", errors="replace", newline="")
    except OSError as error:
        raise DataError(f"{path} cannot be written: {error.strerror}.") from None
    try:
        with stream:
            if target.exists():
                shutil.copymode(target, partial)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(target)
    except OSError as error:
        raise DataError(f"{path} was not written: {error}.") from error
    finally:
        partial.unlink(missing_ok=True)


def row_writer(stream: TextIO, suffix: str, header: Sequence[str]) -> Callable[[Any], object]:
    """Return what writes one row: JSON data for .jsonl, and otherwise a list of cells."""
    if suffix == ".jsonl":
        return lambda record: print(json.dumps(record), file=stream, flush=True)
    writer = csv.writer(stream, delimiter="\t" if suffix == ".tsv" else ",")

    def write(cells: Sequence[Any]) -> None:
        writer.writerow([_inert(cell_text(cell)) for cell in cells])

    write(header)
    return write


def cell_text(value: Any) -> str:
    """Return a value as a person would write it in a cell."""
    if isinstance(value, str):
        return value
    if value is None or isinstance(value, Var):
        return ""
    if isinstance(value, Mapping):
        return json.dumps(json_cell(value), ensure_ascii=False)
    return plain_text(_prolog_value(value))


def json_cell(value: Any) -> Any:
    """Return a value of an input row as JSON holds it."""
    match value:
        case str() | bool() | None:
            return value
        case datetime.date():
            return value.isoformat()
        case Mapping():
            return {str(name): json_cell(each) for name, each in value.items()}
        case list() | tuple():
            return list(map(json_cell, value))
    return json_data(_prolog_value(value))


def _prolog_value(value: Any) -> Any:
    try:
        return decode(encode(value))
    except DataError:
        return str(value)  # a column that the goal does not use may hold anything


def _inert(text: str) -> str:
    """Mark as text what a spreadsheet would run. A negative number stays a number."""
    runs = text.lstrip().startswith(_FORMULA_STARTS) or text.startswith(("\t", "\r"))
    return f"'{text}" if runs and not meanings(text.strip()) else text
