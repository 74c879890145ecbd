"""One column of a file: what its cells show of its kind and its convention, and their values."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from typing import Any

from orlog.data.cells import Meanings, cleaned, declared_number, meanings, serial_date
from orlog.data.reading import CHOICES, Reading, how_to_declare, how_to_give, words
from orlog.errors import DataError

_DATE_WORDS = {"date", "day"}
_TIME_WORDS = _DATE_WORDS | {"dates", "dated", "datum", "due", "when", "dob", "born", "birthday"}
_TIME_WORDS |= {"created", "updated", "deadline", "expires", "expiry", "since", "until", "on", "at"}
_CODE_WORDS = {"version", "ver", "release", "build", "rev", "revision", "firmware", "code", "sort"}
_CODE_WORDS |= {"sortcode", "id", "ref", "reference", "no", "number", "part", "sku", "section"}
_PADDED = re.compile(r"\d\d\D\d\d\D\d\d")
_TRUTHS = ("true", "false")
_RECENT_SERIAL = re.compile(r"[2-5][0-9]{4}")
_OPTION = {"number": "decimal", "date": "dates"}
# Prolog's arithmetic would take these atoms for numbers, and quietly compare with them.
_NOT_A_NUMBER = ("nan", "inf", "-inf")


def is_of_days(name: str) -> bool:
    """Tell whether a column's name promises dates, which a spec may compare with `date/3`."""
    return not _DATE_WORDS.isdisjoint(words(name))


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
        self._words = set(words(name))
        self._may_be_serials = not declared and numerals and bool(self._words & _DATE_WORDS)
        self._timed: tuple[str, str] | None = None
        self._padded: tuple[str, str] | None = None
        """The first cell such as 25.03.24, if nothing shows whether those are dates."""
        self._order: str | None = None
        """The order of day and month that the user gave."""
        self.shown: set[str] = set()
        """The conventions that some cell fits alone."""
        self.kind = declared or "text"
        self._convention: str | None = None

    def see(self, cell: Any, place: str) -> None:
        if isinstance(cell, str) and (text := cleaned(cell)):
            found = self._meanings(text)
            self._counts[self._sort(text, found, place)] += 1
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
        """A column is of numbers, of dates or of booleans if at least half of its cells are."""
        counts = self._counts
        if counts["padded"] < counts.total() or self._words & _CODE_WORDS:
            self._padded = None
        named = self._words & _DATE_WORDS or (
            self._words & _TIME_WORDS and not self._words & _CODE_WORDS
        )
        if self.declared or is_of_days(self.name) or counts["date"] > counts["timed"]:
            counts["date"] += counts.pop("timed", 0)
        else:
            counts["timed"] += counts.pop("date", 0)
        if self.declared or named or counts["date"]:
            counts["date"] += counts.pop("padded", 0) + counts.pop("code", 0)
            self._padded = None
        for kind in ("boolean", *_OPTION):
            if not self.declared and 0 < counts[kind] * 2 >= counts.total():
                self.kind = kind
        self.shown &= set(CHOICES.get(_OPTION.get(self.kind, ""), ()))

    def settle(self, reading: Reading, elsewhere: Collection[str], *, commas_likely: bool) -> None:
        """Take the user's convention, else the one that this column shows, else the file's."""
        if option := _OPTION.get(self.kind):
            shown = self.shown or set(elsewhere) & set(CHOICES[option])
            doubt = self._doubts[self.kind][1] if self.kind in self._doubts else ""
            if self.kind == "date":
                self._order = reading.dates
                # Those who write the month first seldom use dots.
                if not self.shown and re.search(r"\d\.\d+\.\d", doubt):
                    shown = {"dmy"}
            elif not shown and not commas_likely and "." in doubt:
                shown = {"point"}
            self._convention = getattr(reading, option) or (min(shown) if len(shown) == 1 else None)

    def check(self) -> None:
        """Raise `DataError` if a cell has two meanings, and nothing says which."""
        if self._may_be_serials and self._serial:
            day = serial_date(int(self._serial[1]))
            raise self._maybe_dates(
                *self._serial, f"could be a number, or how a spreadsheet keeps {day}", "number"
            )
        if self._padded:
            raise self._maybe_dates(*self._padded, "could be a date or a code", "text")
        if self._timed and self.kind == "date" and not self.declared:
            raise self._maybe_dates(*self._timed, "has a time of day, which a date drops", "text")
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
        """Return the value of a cell. Raise `ValueError` if it is not as the user said."""
        if not isinstance(cell, str):
            if not self.declared:
                return cell
            cell = str(cell)
        text = cleaned(cell)
        if self.kind == "boolean" and text.lower() in _TRUTHS:
            return text.lower()
        found = self._meanings(text)
        # As bare numbers, dollars and euros would add up.
        if found and found.currency and len(self._currencies) > 1:
            if not self.declared:
                return text
            raise ValueError(
                f'column {self.name}: "{text}" is not a {self.declared}, since the column mixes '
                f"{' and '.join(sorted(self._currencies))}"
            )
        if found and found.kind == self.kind:
            if self._order and self._order not in found.values:
                raise ValueError(
                    f'column {self.name}: "{text}" is not a date in the order {self._order}'
                )
            if not found.ambiguous:
                return next(iter(found.values.values()))
            return found.values[self._convention] if self._convention else text
        if self.declared in _OPTION and text:
            if found and self.kind == "date" and (day := serial_date(found.values.get("point"))):
                return day
            raise ValueError(f'column {self.name}: "{text[:80]}" is not a {self.declared}')
        if found and found.plain and not self._timed:
            return next(iter(found.values.values()))
        return "" if self.kind == "number" and text in _NOT_A_NUMBER else text

    def _sort(self, text: str, found: Meanings | None, place: str) -> str:
        """Return what a cell counts as."""
        if not found:
            return "boolean" if self._numerals and text.lower() in _TRUTHS else "text"
        if found.timed:
            self._timed = self._timed or (place, text)
            return "timed"
        if not found.code_like:
            return found.kind
        self._padded = self._padded or (place, text)
        return "padded" if _PADDED.fullmatch(text) else "code"

    def _maybe_dates(self, place: str, text: str, doubt: str, otherwise: str) -> DataError:
        return DataError(
            f'{place}, column {self.name}: "{text}" {doubt}. For dates, give '
            f"{how_to_declare(self.name, 'date')}; to keep it as it is, give {otherwise}."
        )

    def _meanings(self, text: str) -> Meanings | None:
        if self.declared == "text":
            return None
        found = declared_number(text) if self.declared == "number" else meanings(text)
        return found if found and (self._numerals or found.kind == "date") else None
