"""Write `maplist` out as clauses, so that its closure is checked as any other goal is."""

from __future__ import annotations

from collections.abc import Sequence

from orlog.clauses import Clause, arguments, indicator, map_goals
from orlog.terms import Term, Value, Var

_MAPLISTS = (("maplist", 2), ("maplist", 3), ("maplist", 4))


def without_maplist(clauses: Sequence[Clause]) -> list[Clause]:
    """Return `clauses`, with each `maplist` as a call to a new predicate that walks the lists."""
    walkers: list[Clause] = []

    def expanded(goal: Value) -> Value:
        if indicator(goal) not in _MAPLISTS:
            return goal
        closure, *lists = arguments(goal)
        name, arity = indicator(closure)
        walker = f"maplist__{len(walkers)}"
        fixed, items = _variables("Fixed", arity), _variables("Item", len(lists))
        tails = _variables("Tail", len(lists))
        cells = [Term("[|]", cell) for cell in zip(items, tails, strict=True)]
        step = Term(",", (Term(name, [*fixed, *items]), Term(walker, [*fixed, *tails])))
        walkers.append(Clause(Term(walker, [*fixed, *([] for _ in lists)])))
        walkers.append(Clause(Term(walker, [*fixed, *cells]), step))
        return Term(walker, [*arguments(closure), *lists])

    own = [Clause(clause.head, map_goals(clause.body, expanded)) for clause in clauses]
    return [*own, *walkers]


def _variables(stem: str, count: int) -> list[Var]:
    return [Var(f"{stem}{place}") for place in range(count)]
