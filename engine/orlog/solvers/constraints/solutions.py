"""Pick one solution of a problem, and fingerprint the set of all of them.

Both depend only on which solutions there are, never on how the problem was written.
"""

from __future__ import annotations

import hashlib
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import z3

from orlog.solvers.constraints.problem import Choice, Problem
from orlog.solvers.exact import simplest
from orlog.solvers.smt import Search, differs, number, python_value
from orlog.terms import Value

MAX_LISTED = 100
"""Up to this many solutions are compared one by one. Larger sets are compared by probes."""

_PROBE_STEPS = 600


@dataclass(frozen=True, slots=True)
class Column:
    """Something that is asked for, as a number. A named value is its rank in the alphabet."""

    term: Any
    names: Sequence[str] = ()

    def shown(self, value: Fraction) -> Value:
        """Return what a value of the term stands for."""
        return self.names[int(value)] if self.names else simplest(value)


def column(problem: Problem, search: Search, value: Any) -> Column:
    """Return the column for a number, a condition or a choice."""
    if isinstance(value, Choice):
        equals = {name: problem.operate("==", value, problem.names[name]) for name in value.names}
        names = [name for name in sorted(equals) if search.possible(equals[name])]
        return Column(problem.rank(value, names), names)
    return Column(
        number(value), ("false", "true") if isinstance(value, bool) or z3.is_bool(value) else ()
    )


def survey(search: Search, columns: Sequence[Column]) -> tuple[list[Value], str]:
    """Return the least solution, and a fingerprint of all the solutions."""
    terms = [column.term for column in columns]
    found = _listed(search, terms) or _probed(search, terms)
    shown = [[c.shown(value) for c, value in zip(columns, row, strict=True)] for row in found]
    return shown[0], hashlib.sha256(repr(shown).encode()).hexdigest()


def _listed(search: Search, terms: Sequence[Any]) -> list[list[Fraction]] | None:
    found: list[list[Fraction]] = []
    listing = z3.FreshBool()
    while search.possible(listing):
        if len(found) == MAX_LISTED:
            return None
        values = search.found(terms)
        search.require(z3.Implies(listing, differs(terms, values)))
        found.append([Fraction(python_value(value)) for value in values])
    return sorted(found)


def _probed(search: Search, terms: Sequence[Any]) -> list[list[Fraction]]:
    """Return the least solution, and those nearest to a fixed series of wishes.

    Wishing one value for every column presses on limits, such as "at most three shifts".
    """
    spans = [(search.least(term), -search.least(-term)) for term in terms]
    chance = random.Random(0)
    order = list(range(len(terms)))
    found = [_nearest(search, terms, order, lambda at: spans[at][0])]
    for probe in range(max(_PROBE_STEPS // len(terms), 4)):
        order = sorted(order, key=lambda _: chance.random())
        shares = [chance.random() for _ in terms]
        shares = shares if probe % 2 else shares[:1] * len(terms)
        wishes = [
            low + int((high - low + 1) * Fraction(share))
            for (low, high), share in zip(spans, shares, strict=True)
        ]
        found.append(_nearest(search, terms, order, wishes.__getitem__))
    return found


def _nearest(
    search: Search, terms: Sequence[Any], order: Sequence[int], wish: Callable[[int], Fraction]
) -> list[Fraction]:
    """Give each term in turn its wish, or else the least value that is left for it."""
    values = {}
    with search.scope():
        for at in order:
            granted = search.possible(terms[at] == number(wish(at)))
            values[at] = wish(at) if granted else search.least(terms[at])
            search.require(terms[at] == number(values[at]))
    return [values[at] for at in range(len(terms))]
