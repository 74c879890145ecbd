"""A model's clauses as a program: what recurses, what does no work, and how it is run."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from orlog.clauses import (
    CONTROL,
    LIBRARY,
    Clause,
    Indicator,
    arguments,
    check_clauses,
    evaluated,
    goals,
    indicator,
    parse_clauses,
    variables,
)
from orlog.errors import Rejected
from orlog.solvers.rules.maplist import without_maplist
from orlog.terms import Term, Value, Var

_TABLE_DIRECTIVE = re.compile(r"(?:^|\.) *:- *table\b([^.]*)", re.MULTILINE)


class Program:
    """Clauses that keep to the allowlist, and whose negations have one meaning."""

    def __init__(self, source: str, given: Collection[Indicator]) -> None:
        clauses = without_maplist(parse_clauses(source, skip_directives=True))
        check_clauses(clauses, given)
        self.given = given
        self.tabled = {
            (name, int(arity))
            for listed in _TABLE_DIRECTIVE.findall(source)
            for name, arity in re.findall(r"\b(\w+) ?/ ?([0-9]{1,3})", listed)
        }
        self.clauses: dict[Indicator, list[Clause]] = {}
        calls: defaultdict[Indicator, set[Indicator]] = defaultdict(set)
        for clause in clauses:
            head = indicator(clause.head)
            if head in given and head not in LIBRARY:
                raise Rejected(f"{_named(head)} is given. Call it, and write no clause for it.")
            self.clauses.setdefault(head, []).append(clause)
            calls[head].update(map(indicator, goals(clause.body)))
        self.reach = {head: _reached(head, calls) for head in self.clauses}
        for clause in clauses:
            head = indicator(clause.head)
            for goal in _needed_whole(clause.body):
                if head in self.reach.get(indicator(goal), ()):
                    raise Rejected(
                        f"{_named(head)} calls itself inside a negation, a condition or a "
                        "collection. Keep the recursion outside them."
                    )

    def check_derives(self, goal: Value) -> None:
        """Raise `Rejected` if the clauses cannot answer `goal`, or merely state its answer."""
        wanted = indicator(goal)
        if wanted not in self.clauses:
            raise Rejected(f"No clause defines {_named(wanted)}.")
        own = self.clauses[wanted]
        recursive = self._recursive(wanted)
        if recursive and all(wanted in map(indicator, _conjuncts(each.body)) for each in own):
            raise Rejected(f"{_named(wanted)} has no clause that ends the recursion.")
        idle = [clause for clause in own if self._idle(clause)]
        if len(idle) == len(own) or any(_states(each, goal, recursive) for each in idle):
            raise Rejected("The clauses merely state the answer. Write general rules to derive it.")

    def tagged(self) -> list[Value]:
        """Return the clauses in the form that prolog/rules.pl runs."""
        return [
            Term(":-", (Term("defined", [clause.head]), self._tag_body(clause.body)))
            for clauses in self.clauses.values()
            for clause in clauses
        ]

    def tag(self, goal: Value) -> Value:
        """Return `goal` in the form that prolog/rules.pl runs."""
        called = indicator(goal)
        if called in self.clauses:
            if called in self.tabled:
                return Term("repeats", ("false", Term("tabled", [goal])))
            return Term("recursive" if self._recursive(called) else "defined", [goal])
        if called in self.given:
            return Term("given", [goal])
        if expressions := evaluated(goal):
            return Term(",", (Term("arithmetic", [list(expressions)]), goal))
        return goal

    def _tag_body(self, body: Value, repeats: str | None = None) -> Value:
        """Tag each goal. `repeats` is what the nearest control round it makes of repeats."""
        called = indicator(body)
        if called not in CONTROL:
            tagged = self.tag(body)
            in_scope = repeats and called in self.clauses
            return Term("repeats", (repeats, tagged)) if in_scope else tagged
        parts = [
            self._tag_body(part, _counts_repeats(body, place) or repeats)
            if place in CONTROL[called]
            else part
            for place, part in enumerate(arguments(body))
        ]
        return Term(called[0], parts)

    def _recursive(self, called: Indicator) -> bool:
        return called in self.reach[called]

    def _idle(self, clause: Clause, *, follow: bool = True) -> bool:
        """Tell whether `clause` only holds constants, itself or in one-clause helpers."""
        named = [each for each in variables(clause.head) if each != Var("_")]
        if len(named) > len(set(named)):
            return False
        for goal in _conjuncts(clause.body):
            if _constant(goal):
                continue
            helper = self.clauses.get(indicator(goal), [])
            lookup = follow and len(helper) == 1 and goal == _conjuncts(clause.body)[0]
            if not (lookup and self._idle(helper[0], follow=False)):
                return False
        return True


def _counts_repeats(goal: Value, place: int) -> str | None:
    """Return "true", "false" or "first", or None where a control passes its answers on."""
    match goal:
        case Term("once" | "->") if place == 0:
            return "first"
        case Term("aggregate_all", (Term("set" | "max" | "min"), _, _)):
            return "false"
        case Term("findall" | "bagof" | "aggregate_all"):
            return "true"
        case Term("setof" | "forall" | "not" | "\\+"):
            return "false"
    return None


def _constant(goal: Value) -> bool:
    """Tell whether `goal` does no more than give a variable a value that is written out."""
    if indicator(goal) == ("is", 2):
        return isinstance(arguments(goal)[1], int | float)
    if indicator(goal) == ("=", 2):
        left, right = arguments(goal)
        sides = ((left, right), (right, left))
        return any(isinstance(one, Var) and not any(variables(other)) for one, other in sides)
    return goal in ("true", "fail", "false")


def _states(clause: Clause, goal: Value, recursive: bool) -> bool:
    """Tell whether an idle clause gives the answer to this very goal, other than as a base case."""
    pairs = list(zip(arguments(clause.head), arguments(goal), strict=True))
    if not all(isinstance(own, Var) or isinstance(its, Var) or own == its for own, its in pairs):
        return False
    outputs = [own for own, its in pairs if isinstance(its, Var)]
    return not recursive or any(isinstance(own, list) and len(own) > 1 for own in outputs)


def _conjuncts(body: Value) -> list[Value]:
    if isinstance(body, Term) and indicator(body) == (",", 2):
        return [goal for part in body.args for goal in _conjuncts(part)]
    return [body]


def _needed_whole(body: Value) -> Iterator[Value]:
    """Yield the goals whose tables must be complete before `body` can use them."""
    match body:
        case Term("," | ";", (left, right)):
            yield from _needed_whole(left)
            yield from _needed_whole(right)
        case Term("->", (condition, then)):
            yield from goals(condition)
            yield from _needed_whole(then)
        case _ if indicator(body) in CONTROL:
            yield from goals(body)


def _reached(start: Indicator, calls: defaultdict[Indicator, set[Indicator]]) -> set[Indicator]:
    found: set[Indicator] = set()
    fresh = calls[start]
    while fresh:
        found |= fresh
        fresh = {callee for caller in fresh for callee in calls[caller]} - found
    return found


def _named(called: Indicator) -> str:
    return "{}/{}".format(*called)
