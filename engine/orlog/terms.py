"""Prolog terms as Python values, and their Prolog text."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias


class String(str):
    """A Prolog string. A plain `str` is an atom."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Var:
    """An unbound variable. Within one term, equal names are the same variable."""

    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, slots=True, init=False)
class Term:
    """A compound term, whose `str()` is its Prolog text."""

    name: str
    args: tuple[Any, ...]

    def __init__(self, name: str, args: Iterable[Any] = ()) -> None:
        object.__setattr__(self, "name", name)
        object.__setattr__(self, "args", tuple(args))

    def __str__(self) -> str:
        return prolog_text(self)

    def __hash__(self) -> int:
        return hash((self.name, *(arg for arg in self.args if not isinstance(arg, list))))


Value: TypeAlias = "str | int | float | Fraction | Term | Var | list[Any]"

_INFIX = {
    name: (priority, kind)
    for priority, kind, names in [
        (1200, "xfx", ":- -->"),
        (1100, "xfy", ";"),
        (1050, "xfy", "-> *->"),
        (1000, "xfy", ","),
        (700, "xfx", r"= \= == \== @< @> @=< @>= =.. is < > =< >= =:= =\="),
        (500, "yfx", "+ -"),
        (400, "yfx", "* / // mod rem div"),
        (200, "xfx", "**"),
        (200, "xfy", "^ :"),
    ]
    for name in names.split()
}
_PLAIN_ATOM = re.compile(r"[a-z][A-Za-z0-9_]*")
_ESCAPES = {code: f"\\x{code:x}\\" for code in (*range(32), *range(127, 160))}
_ESCAPES |= {ord("\\"): "\\\\", ord("\n"): "\\n", ord("\t"): "\\t"}


def prolog_text(value: Value, priority: int = 1200) -> str:
    """Return text that SWI-Prolog reads back as `value`, as an operand of at most `priority`."""
    match value:
        case String():
            return _quoted(value, '"')
        case str():
            return value if _PLAIN_ATOM.fullmatch(value) else _quoted(value, "'")
        case bool():
            return str(value).lower()
        case int():
            return str(Decimal(value))  # str(int) refuses more than 4,300 digits
        case float():
            return _float_text(value)
        case Fraction():
            return prolog_text(value.numerator) + (
                "" if value.denominator == 1 else f"r{prolog_text(value.denominator)}"
            )
        case list():
            return f"[{_arguments(value)}]"
        case Term("[|]", (_, _)):
            return _partial_list(value)
        case Term(name, (left, right)) if name in _INFIX:
            own, kind = _INFIX[name]
            before = _operand(left, own - (kind[0] == "x"))
            after = _operand(right, own - (kind[2] == "x"))
            tight = name in ("-", "/", ":") and before[-1].isalnum() and after[0].isalnum()
            text = before + (", " if name == "," else name if tight else f" {name} ") + after
            return f"({text})" if own > priority else text
        case Term("\\+", (goal,)):
            text = "\\+ " + _operand(goal, 900)
            return f"({text})" if priority < 900 else text
        case Term(name, args):
            return f"{'@' if name == '@' else prolog_text(str(name))}({_arguments(args)})"
    return str(value)


def plain_text(value: Value) -> str:
    """Return `value` as a person would write it: text unquoted, exact decimals as decimals."""
    match value:
        case str():
            return value
        case Fraction():
            decimal = Decimal(value.numerator) / value.denominator
            return f"{decimal:f}" if decimal == value else f"{value.numerator}/{value.denominator}"
        case Term("date", (int(year), int(month), int(day))):
            return f"{year:04}-{month:02}-{day:02}"
    return prolog_text(value)


def _arguments(values: Iterable[Value]) -> str:
    return ", ".join(prolog_text(value, 999) for value in values)


def _partial_list(rest: Value) -> str:
    items = []
    while isinstance(rest, Term) and rest.name == "[|]" and len(rest.args) == 2:
        item, rest = rest.args
        items.append(item)
    if isinstance(rest, list):
        return prolog_text(items + rest)
    return f"[{_arguments(items)}|{prolog_text(rest, 999)}]"


def _operand(value: Value, priority: int) -> str:
    text = prolog_text(value, priority)
    return f"({text})" if text in _INFIX or text in ("dynamic", "table") else text


def _quoted(text: str, mark: str) -> str:
    return mark + text.translate(_ESCAPES).replace(mark, "\\" + mark) + mark


def _float_text(value: float) -> str:
    if not math.isfinite(value):
        return {"inf": "1.0Inf", "-inf": "-1.0Inf", "nan": "1.5NaN"}[repr(value)]
    text = repr(value)
    return text if "." in text else text.replace("e", ".0e")


def exact(value: Value) -> Value:
    """Return `value` with each float as the number that its digits spell, as a solver gives it."""
    match value:
        case float() if math.isfinite(value):
            return exact(Fraction(repr(value)))
        case Fraction() if value.denominator == 1:
            return value.numerator
        case Term(name, args):
            return Term(name, map(exact, args))
        case list():
            return list(map(exact, value))
    return value


def json_data(value: Value) -> Any:
    """Return a value as JSON holds it. A term is its Prolog text, and so is a number like 1r3."""
    match value:
        case list():
            return list(map(json_data, value))
        case Fraction() if abs(value) < 1e15 and Fraction(repr(float(value))) == value:
            return float(value)
        case Fraction():
            return plain_text(value)
        case float() if not math.isfinite(value):
            return prolog_text(value)
        case int() if value.bit_length() > 14_000:
            return prolog_text(value)
        case Term() | Var():
            return str(value)
    return value
