"""Operations on exact numbers, none of which can take long."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from orlog.errors import Rejected

MAX_BITS = 10_000
"""The size of the largest numerator or denominator: about 3,000 digits."""

_MAX_PLACES = 100
_TOO_LARGE = "A number would have more than 3,000 digits."


def literal(text: str) -> Fraction:
    """Return the number that `text` spells, with any currency sign and grouping."""
    if len(text) > MAX_BITS * math.log10(2):
        raise Rejected(_TOO_LARGE)
    return _bounded(Fraction(text.lstrip("$€£").replace(",", "")))


def calculate(operation: str, *operands: Fraction) -> Fraction | bool:
    """Apply a numeric operation or a comparison."""
    try:
        result = _OPERATIONS[operation](*operands)
    except ZeroDivisionError:
        raise Rejected("The input divides by zero.") from None
    return result if isinstance(result, bool) else _bounded(Fraction(result))


def scale(places: Any) -> Fraction:
    """Return ten to the power of `places`, the second argument of `round`."""
    if not isinstance(places, Fraction) or places.denominator != 1 or abs(places) > _MAX_PLACES:
        raise Rejected(f"round needs a whole number of places, at most {_MAX_PLACES}.")
    return Fraction(10) ** int(places)


def simplest(number: Fraction) -> int | Fraction:
    """Return a whole number as an `int`."""
    return number.numerator if number.denominator == 1 else number


def _bits(number: Fraction) -> int:
    return max(number.numerator.bit_length(), number.denominator.bit_length())


def _bounded(number: Fraction) -> Fraction:
    if _bits(number) > MAX_BITS:
        raise Rejected(_TOO_LARGE)
    return number


def _square_root(number: Fraction) -> Fraction:
    root = Fraction(math.isqrt(abs(number.numerator)), math.isqrt(number.denominator))
    if root * root != number:
        raise Rejected("A square root has no exact value.")
    return root


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    if exponent.denominator == 2:
        base = _square_root(base)
    elif exponent.denominator != 1:
        raise Rejected("An exponent must be a whole number or a half.")
    if (_bits(base) - 1) * abs(exponent.numerator) > MAX_BITS:
        raise Rejected(_TOO_LARGE)
    return base**exponent.numerator


def _round(number: Fraction, places: Fraction = Fraction(0)) -> Fraction:
    """Round halves away from zero, as Prolog and shops do."""
    size = math.floor(abs(number) * scale(places) + Fraction(1, 2)) / scale(places)
    return size if number >= 0 else -size


PLAIN: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
"""The operations that mean the same for Python's numbers and for Z3's terms."""

_OPERATIONS: dict[str, Callable[..., Any]] = {
    **PLAIN,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "pow": _power,
    "sqrt": _square_root,
    "abs": abs,
    "min": min,
    "max": max,
    "floor": math.floor,
    "ceil": math.ceil,
    "int": math.trunc,
    "round": _round,
}
