"""The goals that a comparison tries: those that a spec or a ledger lists, and generated ones."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from orlog.errors import QueryError
from orlog.gate.domains import Domains
from orlog.gate.prover import CONSTRAINTS
from orlog.gate.shapes import (
    general_goal,
    key_of,
    lettered,
    name_of,
    names,
    parts,
    places,
    replaced,
    subterms,
    variables,
)
from orlog.gate.trial import PATIENT, Ending, Outcome, Side
from orlog.questions.claim import Claim
from orlog.questions.question import substituted, unifiable
from orlog.running.session import Session
from orlog.running.spec import Spec
from orlog.terms import Term, Value, Var
from orlog.wire import decode, encode

MOST_LISTED = 5_000
"""How many of the ledger's goals are tried. A larger ledger is sampled."""

_CLAUSES_OF_CHANGED, _CLAUSES_OF_OTHERS = 1_000_000, 300
_FACTS_EACH, _MOST_FROM_FACTS = 3, 60


@dataclass(frozen=True, slots=True)
class Example:
    goal: Value
    expected: str
    text: str | None
    """How it was written, if that holds an `@`."""

    def run(self, side: Side, **how: Any) -> Outcome:
        return side.run(self.goal, inferences=PATIENT, first_only=True, text=self.text, **how)

    def passed_by(self, outcome: Outcome) -> bool:
        ended = outcome.closed or outcome.ending is Ending.UNDECIDED
        return ended and outcome.status == self.expected


def read_goal(spec: Spec, goal: str | Term | Claim, bindings: Any = None) -> Value:
    """Return a goal as a term. A claim gives its question, with the outputs unbound."""
    if isinstance(goal, Claim):
        if goal.question is None:
            return lettered(goal.goal)
        return _asked(
            goal.question.claim() if goal.question.oracle.site.fallback else goal.question.head()
        )
    text = str(goal)
    return lettered(decode(spec.call(["read", text, encode(bindings or {})], goal=text)[0]))


def _asked(goal: Value) -> Value:
    """Tell the anonymous variables of a clause's head apart."""
    for number, (path, part) in enumerate(list(places(goal))):
        if part == Var("_"):
            goal = replaced(goal, path, Var(f"_{number}"))
    return lettered(goal)


def examples(spec: Spec) -> Iterator[Example]:
    for text, expected, *_ in spec.call(["examples"]):
        goal = read_goal(spec, text)
        yield Example(goal, expected, text if "$oracle" in names(goal) else None)


def clauses(spec: Spec, keys: Iterable[str], changed: Collection[str]) -> dict[str, Term]:
    """Return the clauses of `keys` by their text, all of them only for the `changed` ones."""
    found: dict[str, Any] = {}
    for key in keys:
        most = _CLAUSES_OF_CHANGED if key in changed else _CLAUSES_OF_OTHERS
        found |= {repr(wire): decode(wire) for wire in spec.call(["clauses", key, most])}
    return found


def ledger_goals(session: Session, domains: Domains, wanted: Collection[str]) -> list[Value]:
    """Return the ledger's goals that use a `wanted` name, and show its values to `domains`."""
    ledger, random = session.ledger, Random(0)
    goals = [lettered(ruling.goal) for ruling in ledger.rulings()]
    for _, question, *_ in ledger.questions("1"):
        for name, value in question.inputs.items():
            domains.of_oracle(question.oracle.text, name).add(value)
        if name_of(question.oracle.site.predicate) in wanted:
            goals.append(read_goal(session.spec, Claim("", None, None, question=question)))
    queries = ledger.queries()
    for asked in random.sample(queries, MOST_LISTED) if len(queries) > MOST_LISTED else queries:
        try:
            goals.append(read_goal(session.spec, asked.goal, asked.bindings))
        except QueryError:
            continue  # it was written for a spec with other operators
    for goal in goals:
        observe(domains, goal)
    goals = [
        goal for goal in goals if names(goal) & set(wanted) and not names(goal) & {"@", "$oracle"}
    ]
    return random.sample(goals, MOST_LISTED) if len(goals) > MOST_LISTED else goals


def observe(domains: Domains, goal: Value) -> None:
    """Remember the values in a goal or an answer."""
    for each in conjuncts(goal):
        domains.goals.add(each)


def conjuncts(goal: Value) -> list[Value]:
    if isinstance(goal, Term) and goal.name == "," and len(goal.args) == 2:
        return [each for part in goal.args for each in conjuncts(part)]
    return [goal]


class Generator:
    """Makes goals for one predicate: from its clauses' heads, and near answers that were found."""

    def __init__(self, key: str, domains: Domains, every: Sequence[Term], edited: Sequence[Term]):
        self._domains, self.random = domains, Random(key)
        self._every, self._edited = (
            [clause for clause in group if key_of(clause.args[0]) == key]
            for group in (every, edited)
        )
        self._key = key
        self._facts: dict[str, list[Value]] = {}
        for head in (clause.args[0] for clause in every if clause.args[1] == "true"):
            self._facts.setdefault(key_of(head), []).append(head)
        self.answers: list[Value] = []

    def first(self) -> Iterator[Value]:
        """Yield the heads of edited clauses, the most general goal, and heads that facts lead to."""
        yield from (lettered(clause.args[0]) for clause in self._edited[:MOST_LISTED])
        yield general_goal(self._key)
        yield from itertools.islice(self._from_facts(), _MOST_FROM_FACTS)

    def _from_facts(self) -> Iterator[Value]:
        """Yield the head of each rule, with the values of a few facts that a goal in it meets."""
        for head, body in (clause.args for clause in self._every if clause.args[1] != "true"):
            for goal in (each for each in conjuncts(body) if isinstance(each, Term)):
                met = (fact for fact in self._facts.get(key_of(goal), ()) if unifiable(goal, fact))
                for fact in itertools.islice(met, _FACTS_EACH):
                    values: dict[str, Value] = {}
                    unifiable(goal, fact, values)
                    yield lettered(substituted(head, values))

    def draw(self) -> Value:
        random = self.random
        if self._key == CONSTRAINTS:
            clause = random.choice(self._every)
            return self._filled(clause.args[1], clause)
        if self.answers and random.random() < 0.4:
            return self._varied(random.choice(self.answers))
        pools = [pool for pool in (self._every, self._edited) if pool]
        if not pools or random.random() < 0.15:
            return self._filled(general_goal(self._key), general_goal(self._key))
        clause = random.choice(random.choice(pools))
        goal = self._filled(clause.args[0], clause)
        return self._varied(goal) if random.random() < 0.3 else goal

    def _filled(self, template: Value, clause: Value) -> Value:
        random, scope = self.random, self._domains.read(clause)
        body = conjuncts(parts(clause)[1]) if key_of(clause) == ":-/2" else []
        goals = [each for goal in body for each in subterms(goal) if isinstance(each, Term)]
        values: dict[str, Value] = {}
        unbound = random.choice([0, 0, 0.25, 0.5])
        for name in variables(template):
            if name in scope and random.random() >= unbound:
                domain = scope[name].root
                beside = [
                    each
                    for goal in goals
                    if Var(name) in goal.args
                    for each in goal.args
                    if repr((type(each), each)) in domain.constants
                ]
                earlier = [value for other, value in values.items() if scope[other].root is domain]
                values[name] = domain.draw(
                    random, earlier if earlier and random.random() < 0.3 else beside
                )
        return lettered(substituted(template, values))

    def _varied(self, goal: Value) -> Value:
        """Return `goal` with a place or two unbound, or holding another value."""
        random = self.random
        for turn in range(random.choice([1, 1, 2])):
            if options := list(places(goal)):
                path, old = random.choice(options)
                hints = [] if isinstance(old, Var) or random.random() < 0.6 else [old]
                new = self._domains.goals.along(goal, path).draw(random, hints)
                unbind = len(path) == 1 and random.random() < 0.3
                goal = replaced(goal, path, Var(f"_{turn}") if unbind else new)
        return lettered(goal)
