"""What a user can say about a table, and how its columns are named."""

from __future__ import annotations

import codecs
import dataclasses
import re
import shlex
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from orlog.errors import DataError, UsageError
from orlog.options import suggestion

TYPES = ("text", "number", "date")
CHOICES = {"decimal": ("point", "comma"), "dates": ("dmy", "mdy"), "totals": ("skip", "keep")}

_ALIASES = {".": "point", ",": "comma"}


@dataclasses.dataclass(frozen=True, slots=True)
class Reading:
    """See docs/data.md. What is None is worked out from the table."""

    columns: Sequence[str] | None = None
    types: Mapping[str, str] = dataclasses.field(default_factory=dict)
    decimal: str | None = None
    dates: str | None = None
    header: int | None = None
    """The line of the header, or 0 if there is none."""
    footer: int | None = None
    """How many rows at the end are not data."""
    totals: str | None = None
    separator: str | None = None
    encoding: str = "utf-8-sig"

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Reading:
        """Return the `given` options, which are checked."""
        given = {name: value for name, value in given.items() if value is not None}
        if isinstance(given.get("decimal"), str):
            given["decimal"] = _ALIASES.get(given["decimal"], given["decimal"])
        for name, value in given.items():
            if wanted := _unmet(name, value):
                raise UsageError(f"{name}={value!r} must be {wanted}.")
        return cls(**given)


OPTIONS = tuple(field.name for field in dataclasses.fields(Reading))


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    """Return what `Unit Price`, `unit_price` and `UnitPrice` have in common."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name).casefold())


def words(name: str) -> list[str]:
    """Return the words of `Due date`, `due_date` or `DueDate`, in lower case."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def find_column(name: str, columns: Sequence[str], where: str) -> str:
    """Return the one column that `name` means."""
    found = [column for column in columns if folded(column) == folded(name)]
    if not found:
        raise DataError(
            f"{where} has no column {name}.{suggestion(name, columns)} "
            f"Its columns are: {', '.join(columns)}."
        )
    if len(found) > 1:
        raise DataError(f"{where} has {len(found)} columns called {name}. Rename all but one.")
    return found[0]


def how_to_give(name: str, value: object) -> str:
    """Return an option as Python, a spec and the command line each spell it."""
    return f"{name}={value!r} (in a spec, {name}({value}); on the command line, --{name} {value})"


def how_to_declare(column: str, kind: str) -> str:
    """Return, in the same three ways, the option that gives a column its type."""
    return (
        f"types={{{column!r}: {kind!r}}} (in a spec, types([{column!r}:{kind}]); "
        f"on the command line, --types {shlex.quote(f'{column}:{kind}')})"
    )


def _unmet(name: str, value: Any) -> str | None:
    match name:
        case "columns":
            fits = isinstance(value, list | tuple) and value and all(map(_is_text, value))
            wanted = "a list of column names"
        case "types":
            fits = isinstance(value, Mapping) and all(
                _is_text(column) and kind in TYPES for column, kind in value.items()
            )
            wanted = f"column names, each with one of {', '.join(TYPES)}"
        case "decimal" | "dates" | "totals":
            fits, wanted = value in CHOICES[name], " or ".join(CHOICES[name])
        case "header" | "footer":
            fits, wanted = isinstance(value, int) and value >= 0, "a whole number, 0 or more"
        case "separator":
            fits = _is_text(value) and len(value) == 1 and value not in '"\r\n'
            wanted = "one character"
        case "encoding":
            fits, wanted = _is_encoding(value), "an encoding, such as cp1252 or utf-16"
        case _:
            raise UsageError(
                f"Unknown option {name!r}.{suggestion(name, OPTIONS)} "
                f"A table takes {', '.join(OPTIONS)}."
            )
    return None if fits else wanted


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


def _is_encoding(value: Any) -> bool:
    try:
        "".encode(codecs.lookup(value).name)
    except (LookupError, TypeError, ValueError):
        return False
    return True
