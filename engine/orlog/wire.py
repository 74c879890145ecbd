"""Terms as plain data, for the pipe to Prolog and for the ledger. See prolog/wire.pl."""

import datetime
import math
import numbers
import re
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

from orlog.errors import DataError
from orlog.terms import String, Term, Value, Var

Wire: TypeAlias = Any

MAX_DEPTH = 200
_LIST, _STRING, _RATIONAL, _VAR, _NOT_FINITE = range(5)
_SURROGATE = re.compile("[\ud800-\udfff]")


def well_formed(text: str) -> str:
    """Return a plain `str`, with U+FFFD for each lone surrogate, which UTF-8 cannot hold."""
    return str.__str__(text) if text.isascii() else _SURROGATE.sub("\ufffd", str.__str__(text))


def encode(value: object, depth: int = 0) -> Wire:
    """Return a Python value as plain data. Raise `DataError` if it has no Prolog form."""
    if type(value) is str:
        return well_formed(value)
    if type(value) is int:
        return value
    if depth > MAX_DEPTH:
        raise DataError(f"A value is cyclic, or nested more than {MAX_DEPTH} deep.")
    depth += 1
    match value:
        case list() | tuple():
            return [_LIST, *[x if type(x) is int else encode(x, depth) for x in value]]
        case Term(name="$name"):
            raise DataError("The name $name is reserved: Prolog uses it to send variables.")
        case Term():
            return [
                encode(value.name),
                *[x if type(x) is int else encode(x, depth) for x in value.args],
            ]
        case String():
            return [_STRING, well_formed(value)]
        case str():
            return well_formed(value)
        case Var(name):
            return [_VAR, name]
        case bool() | None:
            return str(value).lower()
        case numbers.Integral():
            return int(value)
        case Fraction():
            if value.denominator == 1:
                return value.numerator
            return [_RATIONAL, value.numerator, value.denominator]
        case Decimal() if value.is_finite():
            return encode(Fraction(value))
        case numbers.Real() | Decimal():
            number = float(value)
            return number if math.isfinite(number) else [_NOT_FINITE, repr(number)]
        case datetime.datetime() if value.time() != datetime.time():
            return value.isoformat()
        case datetime.date():
            return ["date", value.year, value.month, value.day]
        case set() | frozenset():
            return encode(sorted(value, key=repr), depth)
        case Mapping():
            return encode([Term("-", pair) for pair in value.items()], depth)
    if type(value).__module__ == "numpy":
        return encode(value.tolist(), depth)  # type: ignore[attr-defined]
    raise DataError(
        f"A {type(value).__name__} has no Prolog form. "
        "Pass text, a number, a date, a list, a dict or an orlog.Term."
    )


def decode(wire: Wire) -> Value:
    """Return the value that `wire` encodes."""
    if type(wire) is not list:
        return wire  # type: ignore[no-any-return]
    tag = wire[0]
    if tag == _LIST:
        return [decode(item) if type(item) is list else item for item in wire[1:]]
    if type(tag) is str:
        return Term(tag, map(decode, wire[1:]))
    if tag == _STRING:
        return String(wire[1])
    if tag == _RATIONAL:
        return Fraction(wire[1], wire[2])
    if tag == _VAR:
        return Var(wire[1] if isinstance(wire[1], str) else f"_{wire[1]}")
    return float(wire[1])
