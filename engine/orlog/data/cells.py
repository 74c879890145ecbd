"""What the text of one cell can mean."""

from __future__ import annotations

import datetime
import math
import re
import sys
import unicodedata
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

_LONGEST = 100
_MONTHS = "january february march april may june july august september october november december"
_MONTH = {
    spelling: number
    for number, name in enumerate(_MONTHS.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_DIGIT = re.compile(r"\d")
_WHOLE = re.compile(r"-?(0|[1-9][0-9]*)")
_CENTS = re.compile(r"-?(0|[1-9][0-9]{0,12})\.[0-9]{1,2}")
# A leading zero marks a code. So does an exponent with neither a point nor a sign, as in 12E3.
_NUMBER = r"""(?x) (?P<whole> 0 | [1-9][0-9]* | (?={mark}[0-9])
    | [1-9][0-9]{{0,2}} (?P<group>[{other}\ '’]) (?:[0-9]{{2,3}}(?P=group))* [0-9]{{3}} )
    (?: {mark} (?P<part>[0-9]+) )? (?: [eE] (?P<power> (?(part)[+-]?|[+-]) [0-9]{{1,3}} ) )?"""
_NUMBERS = {
    "point": re.compile(_NUMBER.format(mark=r"\.", other=",")),
    "comma": re.compile(_NUMBER.format(mark=",", other=".")),
}
_NEGATIVE = re.compile(r"[-−–](.+)|\((.+)\)|(.+)-")
_CURRENCY = re.compile(r"(?<![\d.,])[$£¥₠-₿] *| *[$£¥₠-₿](?=[)-]?$)")
_ACCOUNTING_ZERO = re.compile(r"([$£¥₠-₿]) *[-–]|[-–] *([$£¥₠-₿])")
_OCTET = "(25[0-5]|2[0-4][0-9]|[01]?[0-9]{1,2})"
ADDRESS = re.compile(rf"({_OCTET}\.){{3}}(?!000){_OCTET}")
_PHONE = r"\+(?![0-9 ]*\.[0-9]{1,6}$)[0-9 .]+"
_CODE = re.compile(f"{ADDRESS.pattern}|{_PHONE}")
_WEEKDAYS = "mon|tue|wed|thu|fri|sat|sun"
_WEEKDAY = re.compile(rf"^({_WEEKDAYS})(s|rs?|(s|nes|rs|ur)?day)?\.?,? ", re.I)
_OTHER_WORD = re.compile(rf"(?!{_WEEKDAYS}|{'|'.join(_MONTH)})[a-z]", re.I)
_TIME = re.compile(
    r"""(?xi) (?: T | ,?\ +(?:at\ )? ) (?P<hour>[0-9]{1,2}) (?P<rest>(?::[0-9]{2}){1,2}(?:[.,][0-9]+)?)
    \ ? (?P<half>[ap]\.?m\.?)? \ ? (?: Z | UTC | GMT | [A-Z]{1,3}T )? (?: [+-][0-9]{1,2}:?(?:[0-9]{2})? )? $"""
)
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_COMPACT_DATE = re.compile(
    r"((?:19|20|99)[0-9]{2})([01][0-9])([0-9]{2})|([0-9]{2})([0-9]{2})((?:19|20)[0-9]{2})"
)
_YEAR_FIRST = re.compile(r"([0-9]{4})([-/.])([0-9]{1,2})\2([0-9]{1,2})")
_YEAR_LAST = re.compile(r"([0-9]{1,2})([-/.])([0-9]{1,2})\2([0-9]{4}|[0-9]{2})")
_DAY, _NAME = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?", r"(?P<month>[a-z]{3,9})"
_NAMED = [
    re.compile(rf"{first}\.?[ /-]{second}\.?,?[ /-](?P<year>[0-9]{{4}}|[0-9]{{2}})", re.I)
    for first, second in ((_DAY, _NAME), (_NAME, _DAY))
]


class Meanings(NamedTuple):
    """A cell as a number or a date."""

    kind: str
    values: dict[str, Any]
    """Its value under each convention that it fits: point or comma, dmy or mdy."""
    plain: bool
    """True for 12.5 and 2024-03-25, which count even among words."""
    currency: str = ""
    timed: bool = False
    """True for a date with a time of day other than midnight."""
    code_like: bool = False
    """True for 25.03.24, +4420 and 192.168.100.200, which are codes in most columns."""

    @property
    def ambiguous(self) -> bool:
        return len(set(self.values.values())) > 1


def cleaned(text: str) -> str:
    """Return text without the differences that nobody can see."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\u202f", " ")
    return text.strip()


def meanings(text: str) -> Meanings | None:
    """Return what cleaned text can mean, or None if it is only text."""
    if len(text) > _LONGEST or _OTHER_WORD.match(text):
        return None
    if not _DIGIT.search(text):
        zero = _ACCOUNTING_ZERO.fullmatch(text)
        return zero and Meanings("number", dict.fromkeys(_NUMBERS, 0), False, zero[1] or zero[2])
    if _WHOLE.fullmatch(text):
        return Meanings("number", dict.fromkeys(_NUMBERS, int(text)), True)
    if _CENTS.fullmatch(text):
        return Meanings("number", {"point": whole_if_possible(float(text))}, True)
    if _ISO_DATE.fullmatch(text):
        return _date(text)
    # Full-width digits, but not ² or ½.
    text = text.translate(_NARROW)
    if priced := _CURRENCY.search(text):
        amount = _number(_CURRENCY.sub("", text, 1))
        return amount and amount._replace(plain=False, currency=priced[0].strip())
    if _CODE.fullmatch(text):
        return None
    return _number(text) or _moment(_WEEKDAY.sub("", text))


def coded_number(text: str) -> Meanings | None:
    """Read as a number what could be a phone number or an IP address."""
    found = _number(text) if len(text) <= _LONGEST and _CODE.fullmatch(text) else None
    return found and found._replace(code_like=True)


def compact_date(text: str) -> Meanings | None:
    """Read 20240325 or 25032024 as a date."""
    found = _COMPACT_DATE.fullmatch(text)
    return found and _date("/".join(filter(None, found.groups())))


def declared_number(text: str) -> Meanings | None:
    """Read a cell that is known to be a number, which may have a plus sign or leading zeros."""
    priced = _CURRENCY.search(text)
    bare = re.sub(r"^(?:\+|(-))? *0*(?=\d)", r"\1", _CURRENCY.sub("", text, 1))
    found = meanings(bare) or coded_number(bare) or meanings(text)
    return found._replace(currency=priced[0].strip()) if found and priced else found


def serial_date(days: object) -> datetime.date | None:
    """Return the date that a spreadsheet keeps as a number, from March 1900 to 2173."""
    if type(days) is int and 60 < days < 100_000:
        return datetime.date(1899, 12, 30) + datetime.timedelta(days)
    return None


def is_missing(value: Any) -> bool:
    """Tell whether a value is None, NaN, or one of pandas' marks for a gap."""
    if isinstance(value, str | int):
        return False
    if pandas := sys.modules.get("pandas"):
        return pandas.isna(value) is True
    return value is None or (isinstance(value, float | Decimal) and math.isnan(value))


def given_value(value: Any) -> Any:
    """Return a cell that has a type already, as a file's cell of that value would be read."""
    return "" if is_missing(value) else whole_if_possible(value)


def is_empty(value: Any) -> bool:
    return isinstance(value, str) and (not value or value.isspace())


def whole_if_possible(value: Any) -> Any:
    """Return 12 for 12.0, since Prolog does not unify the two and programs save either."""
    return (
        int(value) if isinstance(value, float) and value % 1 == 0 and abs(value) < 2**53 else value
    )


def _number(text: str) -> Meanings | None:
    negative = _NEGATIVE.fullmatch(text)
    digits = negative[negative.lastindex or 0] if negative else text.removeprefix("+")
    values, plain = {}, False
    for convention, pattern in _NUMBERS.items():
        if not (found := pattern.fullmatch(digits)):
            continue
        whole = found["whole"].replace(found["group"] or " ", "") or "0"
        if found["group"] not in (None, ",") and re.search(r"\D\d\d\D", found["whole"]):
            continue  # only Indian lakhs come in twos; 1.16.100 is a version
        exact = Fraction(
            f"{'-' * bool(negative)}{whole}.{found['part'] or 0}e{found['power'] or 0}"
        )
        values[convention] = _nearest(exact)
        plain |= convention == "point" and not found["group"] and text in (digits, f"-{digits}")
    return Meanings("number", values, plain) if values else None


def _nearest(exact: Fraction) -> int | float | Fraction:
    """A decimal is a float, as it is in a spec, unless a float would lose digits of it."""
    if exact.denominator == 1:
        return exact.numerator
    return float(exact) if abs(exact) < 1e300 and len(str(exact.numerator)) < 20 else exact


def _moment(text: str) -> Meanings | None:
    if not (time := ":" in text and _TIME.search(text)):
        return _date(text)
    hours = (0, 12) if (time["half"] or "").lower().startswith("a") else (0,)
    timed = int(time["hour"]) not in hours or bool(time["rest"].strip(":.,0"))
    day = _date(text[: time.start()])
    return day and day._replace(plain=day.plain and not timed, timed=timed, code_like=False)


def _date(text: str) -> Meanings | None:
    plain = code_like = False
    if found := _YEAR_FIRST.fullmatch(text):
        year, plain = found[1], found[2] == "-"
        orders = dict.fromkeys(("dmy", "mdy"), (int(found[3]), int(found[4])))
    elif found := _YEAR_LAST.fullmatch(text):
        year, first, second = found[4], int(found[1]), int(found[3])
        orders = {"dmy": (second, first), "mdy": (first, second)}
        code_like = len(year) == 2 and found[2] != "/"
    elif found := _NAMED[0].fullmatch(text) or _NAMED[1].fullmatch(text):
        year, month = found["year"], _MONTH.get(found["month"].lower(), 0)
        orders = dict.fromkeys(("dmy", "mdy"), (month, int(found["day"])))
    else:
        return None
    full = int(year) + (0 if len(year) == 4 else 2000 if int(year) < 50 else 1900)
    values = {}
    for order, (month, day) in orders.items():
        try:
            values[order] = datetime.date(full, month, day)
        except ValueError:
            continue
    return Meanings("date", values, plain, code_like=code_like) if values else None
