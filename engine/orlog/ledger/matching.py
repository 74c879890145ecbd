"""Which questions a goal is about, and which answers a ruling overrides."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from orlog.ledger.store import to_json
from orlog.questions.claim import Claim
from orlog.questions.question import Oracle, Question, has_variable, unifiable
from orlog.terms import Term, Value, Var, exact
from orlog.wire import encode


def covers(general: Value, goal: Value) -> bool:
    """Tell whether every instance of `goal` is one of `general`."""
    return unifiable(general, _frozen(goal))


def inputs_named(oracle: Oracle, goal: Value) -> str | None:
    """Return the `inputs` column of the one question that `goal` is about, or "" if it may be several.

    None means that it is about no question to `oracle`.
    """
    names = oracle.input_names
    found: dict[str, Value] = {}
    if not unifiable(Question(oracle, encode(list(map(Var, names)))).claim(), goal, found):
        return None
    values = [found.get(name, Var(name)) for name in names]
    return "" if has_variable(values) else to_json(encode(values))


class Rulings:
    """Rulings, indexed so that a claim is compared only with those about its own question."""

    def __init__(self, rulings: Sequence[Claim]) -> None:
        self._rulings = rulings
        self._index = lru_cache(maxsize=256)(self._by_inputs)

    def overrule(self, claim: Claim) -> bool:
        """Tell whether a person's word replaces an oracle's `claim`."""
        if not self._rulings or (question := claim.question) is None:
            return False
        index = self._index(question.oracle)
        near = [*index.get(to_json(question.wire), ()), *index.get("", ())]
        return any(_overrules(ruling, claim, question) for ruling in near)

    def _by_inputs(self, oracle: Oracle) -> dict[str | None, list[Claim]]:
        index = defaultdict(list)
        for ruling in self._rulings:
            index[inputs_named(oracle, ruling.goal)].append(ruling)
        return index


def _overrules(ruling: Claim, claim: Claim, question: Question) -> bool:
    if not ruling.truth:
        # Denying one value leaves the question open: only denying any value settles it.
        key = question.oracle.vote_key
        return covers(ruling.goal, claim.goal) or key(exact(ruling.goal)) == key(exact(claim.goal))
    if question.oracle.settings.many:
        return covers(ruling.goal, claim.goal)
    # It must hold for any value of an argument that the model does not see.
    ruled: dict[str, Value] = {}
    unifiable(question.claim(), ruling.goal, ruled)
    row = [ruled.get(name, Var(name)) for name in question.oracle.types]
    return covers(ruling.goal, question.claim(row))


def _frozen(value: Value) -> Value:
    """Return `value` with a constant that nothing else equals for each variable."""
    match value:
        case Var():
            return Term("$any")
        case Term(name, args):
            return Term(name, map(_frozen, args))
        case list():
            return list(map(_frozen, value))
    return value
