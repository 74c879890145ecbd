"""Which predicates are provably the same in two specs. See prolog/gate_forms.pl."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from orlog.gate.shapes import name_of
from orlog.running.spec import Spec

CONSTRAINTS = "false/0"


class Form(NamedTuple):
    digest: str
    needs: list[str]
    reflective: bool


@dataclass(frozen=True, slots=True)
class Forms:
    """The normal forms of one spec."""

    setting: str
    whole: str
    predicates: Mapping[str, Form]

    @classmethod
    def of(cls, spec: Spec, kept: Iterable[str]) -> Forms:
        setting, whole, forms = spec.call(["forms", list(kept)])
        return cls(setting, whole, {key: Form(*form) for key, *form in forms})

    def named(self, names: Collection[str]) -> list[str]:
        """Return the predicates that have one of `names`."""
        return [key for key in self.predicates if name_of(key) in names]

    def below(self, keys: Iterable[str], through: Callable[[str], bool] = bool) -> set[str]:
        """Return `keys` and all that they rest on, by way of those that `through` accepts."""
        found = set(keys)
        waiting = list(found)
        while waiting:
            form = self.predicates.get(waiting.pop())
            for need in form.needs if form else ():
                if need not in found and through(need):
                    found.add(need)
                    waiting.append(need)
        return found


@dataclass(frozen=True)
class Attempt:
    """What a proof left to be tested, among the predicates to be judged."""

    judged: Collection[str]
    unproved: list[str]
    changed: list[str]
    """Those that differ themselves, and not only through another that is judged."""
    parent: Forms
    child: Forms

    @cached_property
    def differing(self) -> set[str]:
        """The predicates whose forms differ, judged or not, and those that only one spec has."""
        old, new = self.parent, self.child
        return {key for key in {*old.predicates, *new.predicates} if _differs(old, new, key)}

    def reached(self, keys: Collection[str]) -> set[str]:
        """Return the predicates that calling `keys` can run in the parent."""
        found = self.parent.below(keys)
        known = self.parent.predicates
        return set(known) if any(known[key].reflective for key in found & set(known)) else found


def attempt(
    parent: Spec, child: Spec, shared: Collection[str], judged: Collection[str], *, literal: bool
) -> Attempt:
    """Try to prove each of `judged`. With `literal`, only the very same clauses will do."""
    old, new = Forms.of(parent, shared), Forms.of(child, shared)
    proved = _equal(old, new, literal)
    if not proved.issuperset(judged):
        # Work may have moved between two predicates that both specs have, so unfold those too.
        proved |= _equal(Forms.of(parent, proved), Forms.of(child, proved), literal)
    unproved = [key for key in judged if key not in proved]
    changed = [
        key
        for key in unproved
        if any(_differs(old, new, each) for each in old.below([key], lambda k: k not in judged))
    ]
    return Attempt(judged, unproved, changed, old, new)


def _differs(old: Forms, new: Forms, key: str) -> bool:
    return old.predicates.get(key) != new.predicates.get(key)


def _equal(old: Forms, new: Forms, literal: bool) -> set[str]:
    """Return the largest set of predicates that have equal forms and rest only on each other."""
    if old.setting != new.setting:
        return set()
    if old.whole == new.whole and old.predicates == new.predicates:
        return set(old.predicates)
    equal = {
        key
        for key, form in old.predicates.items()
        if not (literal or form.reflective or _differs(old, new, key))
    }
    while lost := {key for key in equal if not equal.issuperset(old.predicates[key].needs)}:
        equal -= lost
    return equal
