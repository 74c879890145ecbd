"""A spec's text as Prolog's reader sees it, so that an edit touches nothing else."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from orlog.clauses import Indicator, arguments
from orlog.running.spec import Spec
from orlog.terms import Term, Value, Var
from orlog.wire import decode

Span: TypeAlias = tuple[int, int]
Edit: TypeAlias = tuple[int, int, str]
"""A span, and the text that replaces it."""

_BOM = "\ufeff"


@dataclass(frozen=True, slots=True)
class Placed:
    """An `@`, and where it and each of its arguments stand."""

    term: Term
    span: Span
    parts: Sequence[Span]


@dataclass(frozen=True, slots=True)
class Statement:
    """A clause or a directive."""

    span: Span
    term: Value
    oracles: Sequence[Placed]

    @property
    def head(self) -> Value:
        return self._halves()[0]

    @property
    def body(self) -> Value:
        return self._halves()[1]

    @property
    def defines(self) -> Indicator:
        return str(getattr(self.head, "name", self.head)), len(arguments(self.head))

    def _halves(self) -> tuple[Value, Value]:
        match self.term:
            case Term(":-", (head, body)):
                return head, body
        return self.term, "true"


def read_statements(spec: Spec) -> list[Statement]:
    """Return each clause and directive of the spec's own file."""
    statements = []
    for start, end, wire, oracles in spec.call(["layout", spec.text]):
        terms: list[Any] = [decode(oracle[0]) for oracle in oracles]
        placed = [
            Placed(term, tuple(span), list(map(tuple, parts)))
            for term, (_, span, *parts) in zip(terms, oracles, strict=True)
        ]
        end = start + len(spec.text[start:end].rstrip())
        statements.append(Statement((start, end), decode(wire), placed))
    return statements


def argument_names(statements: Iterable[Statement]) -> dict[tuple[Indicator, int], str]:
    """Return the name that the spec first gives to each argument of each predicate."""
    names: dict[tuple[Indicator, int], str] = {}
    for statement in statements:
        for term in subterms(_columns_as_goal(statement.term)):
            for place, argument in enumerate(term.args):
                if isinstance(argument, Var) and len(name := argument.name.lstrip("_")) > 1:
                    names.setdefault(
                        ((term.name, len(term.args)), place), name[0].upper() + name[1:]
                    )
    return names


def _columns_as_goal(term: Value) -> Value:
    """Return `p(Item, Price)` for a `facts` directive that lists its columns, or else `term`."""
    match term:
        case Term(":-", (Term("facts", (str(name), _, list(options))),)):
            for option in subterms(options):
                if option.name == "columns" and isinstance(columns := option.args[0], list):
                    return Term(name, [Var(c) if str(c).isidentifier() else c for c in columns])
    return term


def subterms(value: Value) -> Iterator[Term]:
    """Yield each compound term in `value`."""
    if isinstance(value, Term):
        yield value
    for part in value if isinstance(value, list) else arguments(value):
        yield from subterms(part)


def edited(text: str, edits: Iterable[Edit]) -> str:
    """Return `text` with edits that do not overlap."""
    for start, end, new in sorted(edits, key=lambda edit: edit[:2], reverse=True):
        text = text[:start] + new + text[end:]
    return text


def with_line_endings(raw: str, old: str, new: str) -> str:
    """Return `new` with the line endings and the byte order mark of `raw`, from which `old` was read."""
    kept = raw.removeprefix(_BOM).splitlines(keepends=True)
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    if raw == old or list(map(str.rstrip, kept)) != list(map(str.rstrip, before)):
        return new
    ending = "\r\n" if "\r\n" in raw else "\n"
    lines = [_BOM] * raw.startswith(_BOM)
    for change, a, b, c, d in difflib.SequenceMatcher(None, before, after).get_opcodes():
        lines += kept[a:b] if change == "equal" else [x.replace("\n", ending) for x in after[c:d]]
    return "".join(lines)
