"""One column of a file: what its cells show of its kind and its convention, and their values."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from typing import Any

from orlog.data.cells import (
    ADDRESS,
    Meanings,
    cleaned,
    coded_number,
    compact_date,
    declared_number,
    meanings,
    serial_date,
)
from orlog.data.reading import CHOICES, Reading, how_to_declare, how_to_give, words
from orlog.errors import DataError

_DATE_WORDS = {"date", "day"}
_PLAIN_DATE_WORDS = {"date", "dates", "dated", "datum", "dob", "birthday"}
_TIME_WORDS = _DATE_WORDS | _PLAIN_DATE_WORDS | {"due", "when", "born"}
_TIME_WORDS |= {"created", "updated", "deadline", "expires", "expiry", "since", "until", "on", "at"}
_CODE_WORDS = {"version", "ver", "release", "build", "rev", "revision", "firmware", "code", "sort"}
_CODE_WORDS |= {"sortcode", "id", "ref", "reference", "sku", "section"}
_LAST_CODE_WORDS = {"no", "number", "part", "key"}
"""These name a code in part_number and date_key, but not in number_sold or key_deadline."""
_ADDRESS_WORDS = {"ip", "ipv", "ipaddress", "address", "addr", "host", "server", "gateway", "mask"}
_PHONE_WORDS = {"phone", "telephone", "tel", "mobile", "cell", "fax", "dial", "prefix", "msisdn"}
_SHORTEST_PHONE = 8
_LIST = re.compile(r"[0-9]+,(0|[1-9][0-9]*)")
_PERHAPS_COMMA = "perhaps comma"
"""Too little for another column to follow, but enough to put the default in doubt."""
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
        last = _LAST_CODE_WORDS.intersection(words(name)[-1:])
        self._named_for_codes = bool(self._words & _CODE_WORDS or last)
        self._named_for_dates = bool(self._words & _TIME_WORDS) and not self._named_for_codes
        plainly = bool(self._words & _PLAIN_DATE_WORDS) or self._words <= _TIME_WORDS
        self._compact = declared == "date" or (not declared and self._named_for_dates and plainly)
        """Whether 20240325 is a date."""
        self._of_addresses = self._named_for_codes or bool(self._words & _ADDRESS_WORDS)
        self._amounts = False
        """Whether some number has a sign, a mark or a currency, unlike a bare phone number."""
        self._codes: set[str] = set()
        """The sorts of cell that are numbers here, though they look like codes."""
        self._after_comma: set[int] = set()
        """How many digits follow each decimal comma, or 0 where the cell cannot be a list."""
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
            self._counts[sort := self._sort(text, found, place)] += 1
            if self._may_be_serials:
                self._may_be_serials = bool(_RECENT_SERIAL.fullmatch(text))
                self._serial = self._serial or (place, text)
            if found and found.currency:
                self._currencies.add(found.currency)
            if sort == "number" and not self._amounts:
                self._amounts = not text.replace(" ", "").isdigit()
            if found and len(found.values) == 1 and sort not in ("address", "phone"):
                self.shown.update(found.values)
                if "comma" in found.values and "," in text:
                    self._after_comma.add(len(pair[1]) if (pair := _LIST.fullmatch(text)) else 0)
            elif found and found.kind not in self._doubts and found.ambiguous:
                self._doubts[found.kind] = (place, text, found)

    @property
    def sure_of_comma(self) -> bool:
        """Unlike 3,05 or cents throughout, the cell 3,4 may be a list, and 123.456.789 a code."""
        return 0 in self._after_comma or self._after_comma == {2}

    def settle_kind(self, decimal: str | None, *, commas_likely: bool) -> None:
        """A column is of numbers, of dates or of booleans if at least half of its cells are."""
        counts = self._counts
        if counts["padded"] < counts.total() or self._named_for_codes:
            self._padded = None
        named = self._words & _DATE_WORDS or self._named_for_dates
        if not self.declared and counts.keys() - {"compact", "date", "timed", "padded", "code"}:
            self._compact = False
        counts["date" if self._compact else "number"] += counts.pop("compact", 0)
        self._settle_codes(decimal, commas_likely=commas_likely)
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

    def witness(self, *, commas_likely: bool) -> set[str]:
        """Return the conventions that other columns may follow."""
        if self.kind == "number" and self._named_for_codes:
            return set()
        if "comma" in self.shown and not (commas_likely or self.sure_of_comma):
            return {_PERHAPS_COMMA}
        return self.shown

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
            elif not (shown or commas_likely or _PERHAPS_COMMA in elsewhere) and "." in doubt:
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
            if self._is_code(found) and _code_sort(text) not in self._codes:
                return text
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

    def _settle_codes(self, decimal: str | None, *, commas_likely: bool) -> None:
        """Take +1200 for a number among numbers, and 1.234.100.200 also where commas are decimal."""
        counts = self._counts
        if counts["number"]:
            self._codes |= {"signed", "phone"} if self._amounts else {"signed"}
        likely = "point" not in self.shown and (commas_likely or counts["number"])
        if (
            counts["address"]
            and not self._of_addresses
            and (decimal == "comma" if decimal else likely)
        ):
            self._codes.add("address")
            self.shown.add("comma")
        counts["number"] += sum(counts.pop(sort, 0) for sort in self._codes)

    def _is_code(self, found: Meanings) -> bool:
        return found.kind == "number" and found.code_like and not self.declared

    def _sort(self, text: str, found: Meanings | None, place: str) -> str:
        """Return what a cell counts as."""
        if ADDRESS.fullmatch(text) and (not found or text.startswith("192.168.")):
            self._of_addresses = True
        if not found:
            return "boolean" if self._numerals and text.lower() in _TRUTHS else "text"
        if found.timed:
            self._timed = self._timed or (place, text)
            return "timed"
        if found.kind == "number":
            return _code_sort(text) if self._is_code(found) else "number"
        if not found.code_like:
            return "compact" if text.isdigit() else "date"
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
        if self.declared == "number":
            return declared_number(text)
        if text.startswith("+") and (self._named_for_codes or self._words & _PHONE_WORDS):
            return None
        found = (self._compact and compact_date(text)) or meanings(text) or coded_number(text)
        return found if found and (self._numerals or found.kind == "date") else None


def _code_sort(text: str) -> str:
    if not text.startswith("+"):
        return "address"
    return "signed" if len(text) < _SHORTEST_PHONE else "phone"
