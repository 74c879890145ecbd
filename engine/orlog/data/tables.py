"""The one place that reads a table, from a file, a list or a DataFrame."""

from __future__ import annotations

import datetime
import itertools
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from orlog.data.cells import given_value, is_missing
from orlog.data.column import Column, is_of_days
from orlog.data.delimited import Delimited
from orlog.data.frames import Frame, is_frame
from orlog.data.json_lines import SUFFIXES, json_records, named_cells
from orlog.data.reading import Reading, find_column, folded
from orlog.data.source import Record, Source
from orlog.errors import DataError, UsageError


class Row(NamedTuple):
    """One row. A bad one has an `error`, and whatever cells could be read."""

    place: str
    values: dict[str, Any]
    cells: dict[str, Any]
    """The cells as they were written."""
    error: str | None = None
    line: int = 0
    """Where the row starts, if it is from a file."""
    stamps: Mapping[str, datetime.datetime] = {}
    """The timestamps as they were given, whose values are text."""


@dataclass(slots=True)
class Table:
    """Rows that are read one at a time."""

    name: str
    columns: list[str]
    rows: Callable[[], Iterator[Row]]
    length: int | None
    """None for an iterator, which can be read only once."""
    check: Callable[[Collection[str]], None] = lambda columns: None
    """Is told which columns are used, and raises `DataError` if a cell of those is ambiguous."""
    path: Path | None = None
    frame: Frame | None = None

    @property
    def named(self) -> bool:
        """False if the columns have only their places, as those of tuples do."""
        return not all(map(is_nameless, self.columns))

    def find(self, name: str) -> str:
        """Return the column of this name, in any letter case."""
        return find_column(name, self.columns, self.name)


def is_nameless(column: str) -> bool:
    """Tell whether a column is called only after its place."""
    return bool(re.fullmatch(r"column\d+", column))


def read_table(rows: Any, reading: Reading, expected: Collection[str] = ()) -> Table:
    """Open a table. `expected` are names that help to tell a file's header from its title."""
    if isinstance(rows, str | os.PathLike):
        source = Source(Path(rows).expanduser(), reading.encoding)
        if source.suffix in SUFFIXES:
            return _typed(source, lambda: json_records(source), [], reading, None)
        file = Delimited(source, reading, [*expected, *(reading.columns or ()), *reading.types])
        return _typed(source, file.records, file.columns, reading, file.separator)
    if reading != Reading(reading.columns):
        raise UsageError("A list or a DataFrame has its values already: only columns= applies.")
    if is_frame(rows):
        frame = Frame(rows)
        return _given(frame.name, frame.columns, frame.rows, frame.rows(), len(rows), frame)
    if isinstance(rows, Mapping | bytes) or not isinstance(rows, Iterable):
        raise UsageError(
            f"Rows come from a path, a list or a DataFrame, not a {type(rows).__name__}."
        )
    if hasattr(rows, "readline"):
        raise UsageError("Give the path of the file, not an open file.")
    length = len(rows) if isinstance(rows, Sized) else None
    known: Iterable[Any] = rows
    if length is None:
        rest = iter(rows)
        known = list(itertools.islice(rest, 1))
        rows = itertools.chain(known, rest)
    elif isinstance(rows, Iterator):
        known = rows = list(rows)
    names: dict[str, str] = {}
    for row in known:
        _alike(named_cells(row), names)

    def cells_of(some: Iterable[Any]) -> Iterator[dict[str, Any]]:
        return (_alike(named_cells(row), names) for row in some)

    return _given("the list", list(names.values()), lambda: cells_of(rows), cells_of(known), length)


def _given(
    name: str,
    columns: list[str],
    records: Callable[[], Iterable[dict[str, Any]]],
    known: Iterable[dict[str, Any]],
    length: int | None,
    frame: Frame | None = None,
) -> Table:
    """Return a table of Python values. `known` are the records that can be seen beforehand."""
    timed: dict[str, str] = {}
    for number, cells in enumerate(known, 1):
        for column, cell in cells.items():
            if _is_stamp(cell) and column not in timed and cell.time() != datetime.time():
                timed[column] = f"row {number}, column {column}: {cell}"

    def rows() -> Iterator[Row]:
        for number, cells in enumerate(records(), 1):
            # In a column of timestamps, midnight is one more of them and not a date.
            stamps = {each: cells[each] for each in timed if _is_stamp(cells.get(each))}
            values = {each: given_value(cell) for each, cell in cells.items()}
            values.update((each, stamp.isoformat()) for each, stamp in stamps.items())
            shown = {each: None if is_missing(cells[each]) else values[each] for each in cells}
            yield Row(f"row {number}", values, shown, stamps=stamps)

    def check(used: Collection[str]) -> None:
        # Prolog would get such a value as text, which compares wrongly with every date.
        for column in timed:
            if column in used and is_of_days(column):
                raise DataError(
                    f"{timed[column]} has a time of day, which a date drops. "
                    "Give dates (in pandas, .dt.date), or text to keep it (.astype(str))."
                )

    return Table(name, columns, rows, length, check, frame=frame)


def _is_stamp(cell: Any) -> bool:
    return isinstance(cell, datetime.datetime) and not is_missing(cell)


def _alike(cells: dict[str, Any], names: dict[str, str]) -> dict[str, Any]:
    """Spell each key as the first row that had it did. `names` collects the spellings."""
    renamed = {names.setdefault(folded(name), name): cell for name, cell in cells.items()}
    if len(renamed) == len(cells):
        return renamed
    names.update({name: name for name in cells if name not in names.values()})
    return cells


def _typed(
    source: Source,
    records: Callable[[], Iterator[Record]],
    header: Sequence[str],
    reading: Reading,
    separator: str | None,
) -> Table:
    """Go through a file once, to learn each column's kind and convention."""
    declared = {folded(name): kind for name, kind in reading.types.items()}
    columns: dict[str, Column] = {}
    names: dict[str, str] = {}
    in_use: set[str] = set()

    def column(name: str) -> Column:
        if name not in columns:
            columns[name] = Column(name, declared.get(folded(name)), numerals=bool(separator))
        return columns[name]

    def cells_of(record: Record) -> dict[str, Any]:
        return record.cells if separator else _alike(record.cells, names)

    def rows() -> Iterator[Row]:
        for record in records():
            place, cells = source.place(record.line), cells_of(record)
            values, error = {}, record.error and f"{place}: {record.error}."
            for name, cell in cells.items():
                try:
                    values[name] = column(name).value(cell)
                except ValueError as fault:
                    values[name] = cell
                    if name in in_use or columns[name].declared:
                        error = error or f"{place}, {fault}."
            yield Row(place, values, cells, error, record.line)

    def check(used: Collection[str]) -> None:
        in_use.update(used)
        for name in used:
            columns[name].check()

    for name in header:
        column(name)
    length = 0
    for record in records():
        length += 1
        if not record.error:
            place = source.place(record.line)
            for name, cell in cells_of(record).items():
                column(name).see(cell, place)
    for name in reading.types if columns else ():
        find_column(name, list(columns), source.name)
    commas_likely = separator == ";"
    commas_seen = any(each.sure_of_comma for each in columns.values())
    for each in columns.values():
        each.settle_kind(reading.decimal, commas_likely=commas_likely or commas_seen)
    shown = {one for each in columns.values() for one in each.witness(commas_likely=commas_likely)}
    for each in columns.values():
        each.settle(reading, shown, commas_likely=commas_likely)
    if separator and length > 2 and not reading.header:
        _refuse_units(next(rows()), columns)
    return Table(source.name, list(columns), rows, length, check, source.path)


def _refuse_units(first: Row, columns: Mapping[str, Column]) -> None:
    """A first row that has only words under the numbers, and nothing else, is not data."""
    filled = {name: value for name, value in first.values.items() if value != ""}
    if 0 < len(filled) < len(columns) and all(
        isinstance(value, str) and columns[name].kind in ("number", "date")
        for name, value in filled.items()
    ):
        raise DataError(
            f'{first.place}: "{next(iter(filled.values()))}" looks like a unit, not data. '
            "Delete the row, or give the header's line to keep it."
        )
