"""Whether an oracle's bad option is the fault of a row, or of the spec."""

from __future__ import annotations

import contextlib
import itertools
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from orlog.batch.ranges import operands
from orlog.clauses import arguments, variables
from orlog.errors import DataError, QueryError
from orlog.options import Options
from orlog.questions.kinds import BadOption
from orlog.questions.question import Oracle, Site, has_variable
from orlog.running.query import running, solve
from orlog.running.session import Session
from orlog.terms import Term, Value, Var
from orlog.wire import decode, encode

_CONTROL = (",", ";", "->", "*->", "\\+")
# A fallback, and the clauses after it, are kept apart from their predicate.
_RULES = """predicate_property(Head, number_of_rules(Rules)), Rules > 0, clause(Head, Body), Body \\== true
    ; orlog_store:tail_clause(_, Head, _:Body, _)"""


class Blame:
    """Follows the variables that rows bind down the clauses, to the options of the oracles."""

    def __init__(
        self, session: Session, goal: str, fixed: Mapping[str, Any], names: Collection[str]
    ) -> None:
        self._session, spec = session, session.spec
        self._arities: dict[str, list[int]] = defaultdict(list)
        self._seen: set[tuple[str, tuple[bool, ...]]] = set()
        self._unfed: dict[tuple[str, int, str], set[str]] = {}
        """For each `@`, the outputs and the options in which no row has a say."""
        if any(has_variable(value) for each in spec.oracles for _, value in _named(each.options)):
            for name, arity in spec.indicators():
                self._arities[name].append(arity)
            marks = {name: Term("$cell", [name]) for name in names}
            self._follow(decode(spec.call(["read", goal, encode({**fixed, **marks})])[0]), set())

    def is_on_row(self, oracle: Oracle) -> bool:
        """Tell whether one of the options that depend on the row is bad."""
        unfed = self._unfed.get(_key(oracle.site), set())
        types = {name: each for name, each in oracle.types.items() if name not in unfed}
        options = [each for each in oracle.options if getattr(each, "name", "") not in unfed]
        fed = replace(oracle, types=types, options=options)
        try:
            _ = fed.kinds, fed.settings
        except BadOption:
            return True
        return False

    def _follow(self, goal: Value, fed: set[Var]) -> None:
        """Add to `fed` each variable that shares a goal with one that depends on the row."""
        if isinstance(goal, Term) and goal.name in _CONTROL:
            for part in operands(goal):
                self._follow(part, fed)
            return
        inner = goal if isinstance(goal, list) else arguments(goal)
        match goal:
            case Term("$oracle", (site, _, list(options), _)):
                key, inner = _key(Site.of(site)), options
                unfed = {name for name, value in _named(options) if not _is_fed(value, fed)}
                self._unfed[key] = self._unfed.get(key, unfed) & unfed
            case Term(name, _) | str(name):
                given = [_is_fed(each, fed) for each in arguments(goal)]
                for arity in self._arities.get(name, ()):
                    if arity >= len(given):  # maplist and call add arguments, which may be anything
                        self._call(name, (*given, *[True] * (arity - len(given))))
        for part in inner:  # the goals of findall, of a guard and the like
            self._follow(part, fed)
        if _is_fed(goal, fed):
            fed.update(variables(goal))

    def _call(self, name: str, given: tuple[bool, ...]) -> None:
        if (name, given) in self._seen:
            return
        self._seen.add((name, given))
        head = Term(name, [Var(f"A{at}") for at in range(len(given))]) if given else name
        with contextlib.suppress(DataError, QueryError):  # such as a clause too deep to send
            with running(self._session, Options(offline=True), writes=False) as oracles:
                rules = solve(oracles, _RULES, {"Head": head}).answers
            for rule in rules:
                fed = itertools.compress(arguments(rule["Head"]), given)
                self._follow(rule["Body"], set(variables(list(fed))))


def _named(options: Collection[Value]) -> Iterator[tuple[str, Value]]:
    """Yield each output with its type, and each option but a guard with its name."""
    for option in options:
        match option:
            case Term("typed", (name, _, _, declared)):
                yield name, declared
            case Term(name, _) if name not in ("verify", "check"):
                yield name, option


def _is_fed(value: Value, fed: set[Var]) -> bool:
    if isinstance(value, Var):
        return value in fed
    parts = value if isinstance(value, list) else arguments(value)
    return getattr(value, "name", "") == "$cell" or any(_is_fed(part, fed) for part in parts)


def _key(site: Site) -> tuple[str, int, str]:
    return site.file, site.line, site.predicate
