"""Where the rows are in a .json file that holds one value."""

from __future__ import annotations

from typing import Any

from orlog.data.reading import words
from orlog.errors import DataError

_WRAPPERS = ("data", "rows", "records", "results")
_ENVELOPE = """count total page pages per size limit offset next previous prev cursor token has more
    meta metadata links pagination status ok success object schema columns index"""


def json_rows(whole: Any, file: str) -> list[Any]:
    """Return the rows of an array, or of an object in a form that pandas or an API writes."""
    if not isinstance(whole, dict):
        return whole if isinstance(whole, list) else [whole]
    values = list(whole.values())
    if is_by_column(whole):
        return _transposed({name: list(cells.values()) for name, cells in whole.items()})
    if _is_numbered(whole) and all(isinstance(row, dict) for row in values):
        return values
    for key, rows in whole.items():
        if not isinstance(rows, list) or not all(map(_is_envelope, whole.keys() - {key})):
            continue
        names = whole.get("columns", [])
        if key == "data" and _is_header(names, rows):
            return [dict(zip(names, row, strict=True)) for row in rows]
        if (len(whole) == 1 or (key in _WRAPPERS and rows)) and all(map(_is_object, rows)):
            return rows
    nested = [key for key, value in whole.items() if _holds_rows(value)]
    nested += [key for key in _WRAPPERS if whole.get(key) == []]
    if all(isinstance(each, list | dict) for each in values):
        nested = nested or list(whole)
    if nested:
        raise DataError(
            f'{file} is one object, which could be one row or hold rows under "{nested[0]}". Save '
            "an array of rows (in pandas, orient='records'), even if there is only one."
        )
    return [whole]


def is_by_column(whole: Any) -> bool:
    """Tell whether a value is what `DataFrame.to_json()` writes by default."""
    columns = list(whole.values()) if isinstance(whole, dict) else []
    return bool(columns) and all(
        _is_numbered(cells) and len(cells) == len(columns[0]) for cells in columns
    )


def _is_envelope(key: str) -> bool:
    """Tell whether a key beside the rows is about the reply, and so is no field of a record."""
    return bool(parts := set(words(key))) and parts <= set(_ENVELOPE.split())


def _is_numbered(value: Any) -> bool:
    return _is_object(value) and bool(value) and list(value) == list(map(str, range(len(value))))


def _is_object(value: Any) -> bool:
    return isinstance(value, dict)


def _is_header(names: Any, rows: list[Any]) -> bool:
    if not isinstance(names, list) or len(set(map(str, names))) < len(names):
        return False
    return not any(isinstance(name, list | dict) for name in names) and all(
        isinstance(row, list) and len(row) == len(names) for row in rows
    )


def _holds_rows(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(_holds_rows, value.values()))
    return isinstance(value, list) and any(isinstance(each, list | dict) for each in value)


def _transposed(columns: dict[str, list[Any]]) -> list[Any]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
