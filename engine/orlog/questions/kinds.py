"""The types of an oracle's outputs: how each is described, read and compared."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from orlog.errors import Rejected
from orlog.options import suggestion
from orlog.questions.quotes import Quotable
from orlog.questions.replies import bare, excerpt, json_value, prolog_value
from orlog.questions.scalars import (
    Computed,
    read_any,
    read_atom,
    read_date,
    read_integer,
    read_number,
    read_string,
    read_text,
    read_truth,
)
from orlog.terms import String, Term, Value, Var, plain_text, prolog_text

NONE = "none"
_NO_VALUE = frozenset({NONE, "null", "no value fits"})


class BadOption(Exception):
    """An oracle's option is wrong. The arguments are the message and the word to point at."""


@dataclass(frozen=True, slots=True)
class Kind:
    """One type."""

    description: str
    read: Callable[[Any], Value]
    """Takes reply text, JSON data or a term. Raises `Rejected` if that is not of this type."""
    pattern: str | None = None
    max_tokens: int = 64
    labels: Sequence[Value] = ()
    """Every value, for a `oneof` or a `boolean`."""
    votable: bool = True
    files: Sequence[Path] = ()
    document: str | None = None
    """A text that the model must see to give a value."""
    exact: bool = False
    """True if values that differ only in letter case are different answers."""


@dataclass(frozen=True, slots=True, eq=False)
class _Span:
    """The vote key of a quote: equal to any that it overlaps."""

    start: int
    end: int

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Span) and self.start < other.end and other.start < self.end

    def __hash__(self) -> int:
        return 0


def vote_key(value: Value, *, exact: bool = False) -> Hashable:
    """Return what `value` has in common with the other spellings of the same answer."""
    match value:
        case str() if not exact:
            return " ".join(value.casefold().split())
        case list():
            return tuple(vote_key(item, exact=exact) for item in value)
        case Term("quote", (String(), int(start), int(end))):
            return _Span(start, end)
        case Term(name, args):
            return (name, vote_key(list(args), exact=exact))
    return value


def says_none(data: Any) -> bool:
    """Tell whether a reply says that no value fits."""
    return data is None or (isinstance(data, str) and bare(data).casefold() in _NO_VALUE)


def kind_of(declared: Value, folder: Path) -> Kind:
    """Return the type that a spec declares. Raise `BadOption` if there is no such type."""
    match declared:
        case str() if declared in _SIMPLE:
            return _SIMPLE[declared]
        case Var():
            return _SIMPLE["any"]  # only while a spec is checked: an earlier goal computes it
        case Term("between", (int() | Var() as low, int() | Var() as high)):
            return _between(low, high)
        case Term("oneof", (list(labels),)) if labels:
            return _oneof(labels)
        case Term("optional", (inner,)):
            return _optional(kind_of(inner, folder))
        case Term("list" | "set" as name, (inner,)):
            return list_of(kind_of(inner, folder), as_set=name == "set")
        case Term("grammar", (str(file),)):
            return _grammar(folder / file)
        case Term("quote", (str() | int() | float() | Fraction() | Term("date") as document,)):
            return _quote(plain_text(document))
        case Term("oneof" | "grammar" | "quote", (Var(),)):
            return _SIMPLE["any"]
        case Term(name, args) if name not in _USAGE:
            return _compound(name, [kind_of(arg, folder) for arg in args])
        case Term(name, _):
            raise BadOption(f"The type {excerpt(declared)} must be written {_USAGE[name]}.", name)
    name = prolog_text(declared)
    known = [*_SIMPLE, *_USAGE.values()]
    hint = suggestion(name, known) or f" The types are {', '.join(known)}, and compounds of them."
    raise BadOption(f"Unknown type {name}.{hint}", name)


def _between(low: Any, high: Any) -> Kind:
    if isinstance(low, int) and isinstance(high, int) and low > high:
        raise BadOption(f"No number is between({low}, {high}).", "between")

    def read(data: Any) -> Value:
        number = read_integer(data)
        if not low <= number <= high:
            raise Rejected(f"{excerpt(prolog_text(number))} is not between {low} and {high}.")
        return number

    return Kind(f"a whole number from {low} to {high}", read, _SIMPLE["integer"].pattern)


def label_key(text: str) -> str:
    """Return what the spellings of one label have in common."""
    return " ".join(text.casefold().replace("_", " ").replace(", ", ",").split())


def _oneof(labels: Sequence[Value]) -> Kind:
    exact = {plain_text(label): label for label in labels}
    loose: dict[str, list[Value]] = {}
    for text, label in exact.items():
        loose.setdefault(label_key(text), []).append(label)
    listed = ", ".join(exact)

    def read(data: Any) -> Value:
        text = read_text(data)
        for spelling in (text, bare(text)):
            if spelling in exact:
                return exact[spelling]
            if len(alike := loose.get(label_key(spelling), [])) == 1:
                return alike[0]
        raise Rejected(f"{excerpt(text)} is not one of: {listed[:400]}.")

    pattern = f"({'|'.join(map(re.escape, exact))})"
    room = 16 + max(map(len, exact))
    return Kind(
        f"one of: {listed}",
        read,
        pattern,
        room,
        labels=list(exact.values()),
        exact=len(loose) < len(exact),
    )


def _optional(inner: Kind) -> Kind:
    return Kind(
        f"{inner.description}, or none",
        lambda data: NONE if says_none(data) else inner.read(data),
        inner.pattern and f"({inner.pattern}|none)",
        inner.max_tokens,
        [*inner.labels, NONE] if inner.labels else (),
        inner.votable,
        inner.files,
        inner.document,
        inner.exact,
    )


def _structured(data: Any) -> Any:
    if not isinstance(data, str):
        return data
    parsed = json_value(data)
    return parsed if isinstance(parsed, list | dict) else prolog_value(bare(data))


def list_of(item: Kind, *, as_set: bool = False) -> Kind:
    """Return the type of lists, or sets, of `item`."""

    def read(data: Any) -> Value:
        if isinstance(data, str) and re.fullmatch(r"\[[^\[\](){}\"']*\]", data):
            data = [part.strip() for part in data[1:-1].split(",") if data[1:-1].strip()]
        data = _structured(data)
        if not isinstance(data, list):
            raise Rejected(f"{excerpt(data)} is not a list in square brackets.")
        values = [item.read(each) for each in data]
        if as_set:
            return sorted(
                {
                    vote_key(value, exact=item.exact or isinstance(value, String | Computed)): value
                    for value in values
                }.values(),
                key=_standard_order,
            )
        return values

    pattern = item.pattern and rf"\[({item.pattern}(, {item.pattern})*)?\]"
    description = f"a list in square brackets, in which each item is {item.description}"
    return Kind(
        description, read, pattern, 2_000, (), item.votable, item.files, item.document, item.exact
    )


def _standard_order(value: Any) -> tuple[int, Any]:
    if isinstance(value, int | float | Fraction):
        return (0, value)
    if isinstance(value, str):
        return (1, value)
    name, parts = (value.name, value.args) if isinstance(value, Term) else ("[|]", value)
    return (2, (name, list(map(_standard_order, parts))))


def _compound(name: str, parts: Sequence[Kind]) -> Kind:
    form = f"{name}({', '.join(f'<{part.description}>' for part in parts)})"

    def read(data: Any) -> Value:
        data = _structured(data)
        if isinstance(data, dict) and list(data) == [name]:
            data = data[name]
        if isinstance(data, Term) and data.name.casefold() == name.casefold():
            data = list(data.args)
        if not isinstance(data, list) or len(data) != len(parts):
            raise Rejected(f"{excerpt(data)} does not have the form {form[:400]}.")
        return Term(name, [part.read(each) for part, each in zip(parts, data, strict=True)])

    patterns = [part.pattern for part in parts if part.pattern]
    return Kind(
        f"a term {form}",
        read,
        rf"{re.escape(name)}\({', '.join(patterns)}\)" if len(patterns) == len(parts) else None,
        16 + sum(part.max_tokens for part in parts),
        votable=all(part.votable for part in parts),
        files=[file for part in parts for file in part.files],
        document=next((part.document for part in parts if part.document), None),
        exact=any(part.exact for part in parts),
    )


def _grammar(path: Path) -> Kind:
    import lark

    try:
        source = path.read_text(encoding="utf-8")
        parser = lark.Lark(source, import_paths=[str(path.parent)])
    except (OSError, UnicodeError, lark.LarkError) as error:
        raise BadOption(f"The grammar {path.name} cannot be used: {error}", path.name) from None

    def read(data: Any) -> Value:
        text = read_text(data)
        if len(text) > 10_000:
            raise Rejected("The reply is longer than 10,000 characters.")
        try:
            parser.parse(text)
        except (lark.LarkError, RecursionError) as error:
            raise Rejected(f"The reply does not fit the grammar: {str(error)[:300]}") from None
        return String(text)

    return Kind(
        f"text in this Lark grammar:\n{source}\n", read, None, 1_000, files=[path], exact=True
    )


def _quote(document: str) -> Kind:
    quotable = Quotable(document)

    def read(data: Any) -> Value:
        text = read_text(data)
        for spelling in (text, bare(text)):
            if span := quotable.span(spelling):
                return Term("quote", (String(document[slice(*span)]), *span))
        raise Rejected(f"{excerpt(text)} does not occur in the document.")

    # Held to whole sentences, a small model copies instead of paraphrasing.
    sentences = dict.fromkeys(re.split(r"(?<=[.!?])\s+", " ".join(document.split())))
    pattern = f"({'|'.join(map(re.escape, sentences))})" if 0 < len(document) <= 6_000 else None
    return Kind("the exact words from the document", read, pattern, 400, document=document)


_WORDS = r"[a-z0-9][a-z0-9 _-]{0,40}"
_SIMPLE = {
    "atom": Kind("a word or a short phrase, in lower case", read_atom, _WORDS),
    "string": Kind("a short text", read_string, None, 400),
    "text": Kind("text", read_string, None, 2_000, votable=False),
    "boolean": Kind("true or false", read_truth, "(true|false)", 8, labels=("true", "false")),
    "integer": Kind("a whole number", read_integer, r"-?[0-9]{1,40}"),
    "number": Kind("a number", read_number, r"-?[0-9]{1,40}(\.[0-9]{1,12})?"),
    "date": Kind("a date, written YYYY-MM-DD", read_date, r"[0-9]{4}-[0-9]{2}-[0-9]{2}"),
    "any": Kind(
        "a number, or a word or a short phrase in lower case",
        read_any,
        r"[a-z0-9-][a-z0-9 ._-]{0,40}",
    ),
}
_USAGE = {
    "between": "between(Low, High)",
    "oneof": "oneof([Label, ...])",
    "optional": "optional(Type)",
    "list": "list(Type)",
    "set": "set(Type)",
    "grammar": "grammar(LarkFile)",
    "quote": "quote(Document)",
}
