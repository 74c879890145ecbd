"""The values that a goal can give a variable, so that a cell which binds it is read by its type."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any

from orlog.clauses import arguments
from orlog.data.cells import cleaned, is_empty
from orlog.data.tables import Row
from orlog.errors import DataError, QueryError, Rejected
from orlog.options import Options
from orlog.questions.kinds import Kind, kind_of
from orlog.questions.question import Site, has_variable
from orlog.running.query import replay
from orlog.running.session import Session
from orlog.terms import Term, Value, Var
from orlog.wire import decode, encode

_CLAUSES = "predicate_property(Head, number_of_rules(Rules)), once((Rules > 0 ; Asks == true)), clause(Head, Body)"


@dataclass(frozen=True, slots=True)
class Range:
    """What the clauses show of one variable. The default says nothing."""

    kinds: tuple[Kind, ...] = ()
    """The types of the oracles' outputs that it is matched or compared with."""
    constants: frozenset[Any] = frozenset()
    closed: bool = False
    """True if the goal can hold for no value beyond the kinds and the constants."""
    fills: bool = False
    """True if an oracle gives it a value when it has none, and the goal could not hold for ''."""

    def read(self, row: Row, column: str) -> Any:
        """Return a cell as a model's reply would be read. Raise `DataError` if it can never fit."""
        value, cell = row.values.get(column, ""), row.cells.get(column)
        if self.fills and is_empty(value):
            raise DataError(f"{row.place} has no {column}.")
        # Where facts may take the cell as it is, only the spelling of a label is put right.
        kinds = [kind for kind in self.kinds if self.closed or kind.labels]
        if not kinds or is_empty(value):
            return value
        given, problem = decode(encode(value)), None
        if not isinstance(given, list) and given in self.constants:
            return value
        for kind in kinds:
            # A label such as 1.10 is taken as it was written, and a number as its column shows.
            with contextlib.suppress(Rejected):
                if isinstance(cell, str) and isinstance(text := kind.read(cleaned(cell)), str):
                    return text
            try:
                return kind.read(given)
            except Rejected as rejection:
                problem = problem or rejection
        if self.closed:
            raise DataError(f"{row.place}, column {column}: {problem}")
        return value


class Ranges:
    """Follows variables down the clauses of one spec, to the outputs of its oracles."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._known: dict[tuple[str, int, int], Range] = {}

    def of(self, goal: str, fixed: Mapping[str, Any], names: Collection[str]) -> dict[str, Range]:
        """Return the range of each of these variables of `goal`."""
        if not names:
            return {}
        marks = {name: Term("$cell", [name]) for name in names}
        term = decode(self._session.spec.call(["read", goal, encode({**fixed, **marks})])[0])
        found = {name: self._within(term, mark, term) for name, mark in marks.items()}
        # A spec that mentions '' has its own plan for an empty cell.
        return {
            name: replace(each, fills=each.fills and each.closed and "" not in each.constants)
            for name, each in found.items()
        }

    def _within(self, goal: Value, variable: Value, body: Value | None) -> Range:
        """`body` is the whole of the clause, in which to look up what the variable is compared with."""
        if not isinstance(goal, Term):
            return Range()
        parts = (self._within(part, variable, body) for part in _operands(goal))
        match goal:
            case Term("," | "->" | "*->", (_, _)) | Term("once", (_,)):
                return _joined(parts, any_closes=True)
            case Term(";", (_, _)):
                return _joined(parts)
            case Term("\\+" | "not", (_,)):
                return Range(_joined(parts).kinds)
            case Term("$oracle", (site, _, list(options), _)):
                typed = (each.args for each in options if getattr(each, "name", "") == "typed")
                return _joined(
                    (
                        _output(declared, Site.of(site))
                        for _, own, _, declared in typed
                        if own == variable
                    ),
                    any_closes=True,
                )
            case Term("is", (left, _)) if left == variable:
                return Range((_NUMBER,), closed=True)
            case Term("=" | "==" | "\\=" | "\\==", (left, right)) if variable in (left, right):
                other = right if left == variable else left
                if isinstance(other, Var):
                    return Range(() if body is None else self._within(body, other, None).kinds)
                return replace(
                    _constant(other), closed=_constant(other).closed and goal.name in ("=", "==")
                )
        places = [at for at, arg in enumerate(goal.args) if arg == variable]
        return _joined(
            (self._argument(goal.name, len(goal.args), at) for at in places), any_closes=True
        )

    def _argument(self, name: str, arity: int, at: int) -> Range:
        if (name, arity, at) not in self._known:
            self._known[name, arity, at] = Range()  # for a predicate that calls itself
            self._known[name, arity, at] = _joined(self._by_clause(name, arity, at))
        return self._known[name, arity, at]

    def _by_clause(self, name: str, arity: int, at: int) -> Iterator[Range]:
        """A table of facts alone is not looked at: it is long, and says nothing of types."""
        if (name, arity) not in self._predicates:
            return
        spec = self._session.spec
        last = [
            each
            for each in spec.oracles
            if each.site.fallback and each.site.predicate == f"{name}/{arity}"
        ]
        for oracle in last:
            own = arguments(oracle.site.head)[at]
            typed = isinstance(own, Var) and own.name in oracle.types
            yield _output(oracle.types[str(own)], oracle.site) if typed else _constant(own)
        head = Term(name, [Var(f"A{place}") for place in range(arity)])
        try:
            clauses = replay(self._session, _CLAUSES, {"Head": head, "Asks": bool(last)}, Options())
        except (DataError, QueryError):  # such as a clause too deep to send
            yield Range()
            return
        for clause in clauses.answers:
            own, body = clause["Head"].args[at], clause["Body"]
            yield self._within(body, own, body) if isinstance(own, Var) else _constant(own)

    @cached_property
    def _predicates(self) -> set[tuple[str, int]]:
        return set(self._session.spec.indicators())


def _operands(goal: Term) -> Iterator[Value]:
    """Yield the arguments, with those of a chain such as `A, B, C` as one sequence."""
    while len(goal.args) == 2 and isinstance(rest := goal.args[1], Term) and rest.name == goal.name:
        yield goal.args[0]
        goal = rest
    yield from goal.args


def _output(declared: Value, site: Site) -> Range:
    if declared == "any" or has_variable(declared):
        return Range()
    return Range((kind_of(declared, Path(site.file).parent),), closed=True, fills=True)


def _constant(value: Value) -> Range:
    atomic = isinstance(value, str | int | float | Fraction)
    return Range(constants=frozenset([value]), closed=True) if atomic else Range()


def _joined(parts: Iterable[Range], *, any_closes: bool = False) -> Range:
    """Return the range over alternatives, or with `any_closes`, over goals that must all hold."""
    ranges = list(parts)
    closed = [each.closed for each in ranges]
    return Range(
        tuple({id(kind): kind for each in ranges for kind in each.kinds}.values()),
        frozenset().union(*(each.constants for each in ranges)),
        any(closed) and (any_closes or all(closed)),
        any(each.fills for each in ranges),
    )


def _as_number(value: Any) -> Value:
    if not isinstance(value, int | float | Fraction):
        raise Rejected(f'"{str(value)[:80]}" is not a number.')
    return value


_NUMBER = Kind("a number", _as_number)
