"""Reading one value from a reply, in the spellings that models use. Each raises `Rejected`."""

from __future__ import annotations

import datetime
import math
import re
from fractions import Fraction
from typing import Any

from orlog.errors import Rejected
from orlog.questions.replies import bare, excerpt
from orlog.terms import String, Term, Value, Var, plain_text

_TRUTHS = {"yes": "true", "true": "true", "no": "false", "false": "false"}
_NUMBER = re.compile(
    r"([-+−]?)[$€£¥]?\s?([-+]?)((?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d+)?(?:[eE][-+]?\d{1,3})?)"
    r"(?:\s?[/r]\s?([1-9]\d*))?\s?[$€£¥]?",
    re.ASCII,
)
_DATES = ("%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")
_REFUSAL = re.compile(
    r"(sorry|as an ai|i (can ?not|can.t|do not|don.t|won.t)|i(.m| am) (sorry|unable|not))\b.", re.I
)
# Prose may be an apology, so only a short reply that declines the task itself is a refusal.
_PROSE_REFUSAL = re.compile(
    r"(as an ai( language model)?|(i.m|i am) (sorry|afraid)|sorry|unfortunately)?,? ?(but )?"
    r"i(.m| am)? (can ?not|can.t|won.t|unable to|not able to) "
    r"((help|assist)( you)? with|comply with|fulfill?|provide|answer) "
    r"(that|this)( request| question)?(\.|$).{,100}$",
    re.I,
)
_MAX_DIGITS = 4_000
_MAX_ATOM = 500


class Computed(str):
    """An atom that a solver gave. Unlike a reply, it has no punctuation or refusal to strip."""


def read_text(data: Any) -> str:
    if isinstance(data, Var):
        return data.name  # a capitalised word in a term
    if isinstance(data, bool):
        return str(data).lower()
    if isinstance(data, dict | list) or data is None:
        raise Rejected(f"{excerpt(data)} is not a single value.")
    return plain_text(data)


def read_atom(data: Any) -> Value:
    if isinstance(data, Computed):
        return data
    text = bare(read_text(data))
    if _REFUSAL.match(text) or _PROSE_REFUSAL.match(text):
        raise Rejected(f"{excerpt(text)} is a refusal.")
    if not text or "\n" in text or text.startswith(('{"', '["')) or len(text) > _MAX_ATOM:
        raise Rejected(f"{excerpt(text)} is not a word or a short phrase on one line.")
    return str.__str__(text)


def read_number(data: Any) -> Value:
    if isinstance(data, int | Fraction) and not isinstance(data, bool):
        return data
    text = bare(read_text(data))
    parts = _NUMBER.fullmatch(text) if len(text) <= _MAX_DIGITS else None
    if not parts or not parts[3][:1].strip("eE"):
        raise Rejected(f"{excerpt(text)} is not a number.")
    exact = Fraction(parts[3].replace(",", "")) / int(parts[4] or 1)
    exact *= -1 if {parts[1], parts[2]} & {"-", "−"} else 1
    if exact.denominator == 1:
        return exact.numerator
    # A decimal is read as Prolog reads one.
    return exact if parts[4] or abs(exact) > 1e300 else float(exact)


def read_integer(data: Any) -> Value:
    number = read_number(data)
    if not isinstance(number, int):
        raise Rejected(f"{excerpt(plain_text(number))} is not a whole number.")
    return number


def read_any(data: Any) -> Value:
    if isinstance(data, Term | list) and not isinstance(data, str):
        raise Rejected(f"{excerpt(data)} is not a single word or number.")
    text = bare(read_text(data))
    if isinstance(data, str) and re.match(r"0\d", text):
        return str.__str__(text)
    try:
        return read_number(data)
    except Rejected:
        return read_atom(data)


def read_truth(data: Any) -> Value:
    """Return the atom `true` or `false` that a reply spells."""
    text = bare(read_text(data)).casefold()
    if text not in _TRUTHS:
        raise Rejected(f"{excerpt(text)} is not just yes or no.")
    return _TRUTHS[text]


def read_date(data: Any) -> Value:
    text = bare(read_text(data))
    if parts := re.fullmatch(r"date\((\d+), *(\d+), *(\d+)\)", text):
        text = "-".join(parts.groups())
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b|,", "", text)
    for form in _DATES:
        try:
            day = datetime.datetime.strptime(text, form)
        except ValueError:
            continue
        return Term("date", (day.year, day.month, day.day))
    raise Rejected(f"{excerpt(text)} is not a date written YYYY-MM-DD.")


def read_string(data: Any) -> Value:
    if isinstance(data, float) and not math.isfinite(data):
        raise Rejected("The number is too large.")
    text = read_text(data)
    if _PROSE_REFUSAL.match(text):
        raise Rejected(f"{excerpt(text)} is a refusal.")
    return String(text)
