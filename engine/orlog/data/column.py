"""One column of a file: what its cells show of its kind and its convention, and their values."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from typing import Any

from orlog.data.cells import Meanings, cleaned, declared_number, meanings, serial_date
from orlog.data.reading import CHOICES, Reading, how_to_give
from orlog.errors import DataError

_DATE_NAME = re.compile(r"(?<![a-z])(date|day)(?![a-z])", re.I)
_RECENT_SERIAL = re.compile(r"[2-5][0-9]{4}")
_OPTION = {"number": "decimal", "date": "dates"}
# Prolog's arithmetic would take these atoms for numbers, and quietly compare with them.
_NOT_A_NUMBER = ("nan", "inf", "-inf")


class Column:
    """Shown every cell first, then settled, then asked for values."""

    def __init__(self, name: str, declared: str | None, *, numerals: bool) -> None:
        self.name, self.declared = name, declared
        self._numerals = numerals or declared is not None
        """False in JSON, where a number in quotes is text."""
        self._counts: Counter[str] = Counter()
        self._doubts: dict[str, tuple[str, str, Meanings]] = {}
        self._currencies: set[str] = set()
        self._serial: tuple[str, str] | None = None
        self._may_be_serials = not declared and numerals and bool(_DATE_NAME.search(name))
        self.shown: set[str] = set()
        """The conventions that some cell fits alone."""
        self.kind = declared or "text"
        self._convention: str | None = None

    def see(self, cell: Any, place: str) -> None:
        if isinstance(cell, str) and (text := cleaned(cell)):
            found = self._meanings(text)
            self._counts[found.kind if found else "text"] += 1
            if self._may_be_serials:
                self._may_be_serials = bool(_RECENT_SERIAL.fullmatch(text))
                self._serial = self._serial or (place, text)
            if found and found.currency:
                self._currencies.add(found.currency)
            if found and len(found.values) == 1:
                self.shown.update(found.values)
            elif found and found.kind not in self._doubts and found.ambiguous:
                self._doubts[found.kind] = (place, text, found)

    def settle_kind(self) -> None:
        """A column is of numbers, or of dates, if at least half of its cells are."""
        for kind in _OPTION:
            if not self.declared and 0 < self._counts[kind] * 2 >= self._counts.total():
                self.kind = kind
        self.shown &= set(CHOICES.get(_OPTION.get(self.kind, ""), ()))

    def settle(self, reading: Reading, elsewhere: Collection[str], *, commas_likely: bool) -> None:
        """Take the user's convention, else the one that this column shows, else the file's."""
        if option := _OPTION.get(self.kind):
            shown = self.shown or set(elsewhere) & set(CHOICES[option])
            if not shown and not commas_likely and (doubt := self._doubts.get(self.kind)):
                shown = {"point"} if "." in doubt[1] else set()
            self._convention = getattr(reading, option) or (min(shown) if len(shown) == 1 else None)

    def check(self) -> None:
        """Raise `DataError` if a cell has two meanings, and nothing says which."""
        if self._may_be_serials and self._serial:
            place, text = self._serial
            raise DataError(
                f'{place}, column {self.name}: "{text}" could be a number, or how a spreadsheet '
                f"keeps {serial_date(int(text))}. Say which, as in types={{{self.name!r}: 'date'}} "
                f"(in a spec, types([{self.name!r}:date]); on the command line, --types {self.name}:date)."
            )
        if self._convention or self.kind not in self._doubts:
            return
        place, text, found = self._doubts[self.kind]
        (first, one), (second, other) = found.values.items()
        option = _OPTION[self.kind]
        raise DataError(
            f'{place}, column {self.name}: "{text}" could be {one} or {other}. For {one}, give '
            f"{how_to_give(option, first)}; for {other}, give {second}."
        )

    def value(self, cell: Any) -> Any:
        """Return the value of a cell. Raise `ValueError` if it is not of the declared type."""
        if not isinstance(cell, str):
            if not self.declared:
                return cell
            cell = str(cell)
        text = cleaned(cell)
        found = self._meanings(text)
        if found and found.currency and len(self._currencies) > 1:
            return text  # as bare numbers, dollars and euros would add up
        if found and found.kind == self.kind:
            if not found.ambiguous:
                return next(iter(found.values.values()))
            return found.values[self._convention] if self._convention else text
        if self.declared in _OPTION and text:
            if found and self.kind == "date" and (day := serial_date(found.values.get("point"))):
                return day
            raise ValueError(f'column {self.name}: "{text[:80]}" is not a {self.declared}')
        if found and found.plain:
            return next(iter(found.values.values()))
        return "" if self.kind == "number" and text in _NOT_A_NUMBER else text

    def _meanings(self, text: str) -> Meanings | None:
        if self.declared == "text":
            return None
        found = declared_number(text) if self.declared == "number" else meanings(text)
        return found if found and (self._numerals or found.kind == "date") else None
