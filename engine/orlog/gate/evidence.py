"""What the outcomes of the parent and the child on one goal show."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum

from orlog.gate.comparison import Counterexample
from orlog.gate.shapes import is_small, subsumes, variables
from orlog.gate.trial import Ending, Outcome
from orlog.running.explain import shortened
from orlog.terms import Value, prolog_text


class Finding(Enum):
    AGREES = "the parent decides, and the child gives the same"
    DIFFERS = "the parent decides, and the child does not give the same"
    STUCK = "the parent decides, and the child's answer cannot be had"
    NOTHING = "the parent does not decide"


@dataclass(slots=True)
class Pair:
    """Both outcomes. Answers are compared as sets."""

    parent: Outcome
    child: Outcome
    judged: Collection[str]
    """The predicates whose facts must end up alike."""

    @property
    def missing(self) -> list[str]:
        return _uncovered(self.parent, self.child)

    @property
    def extra(self) -> list[str]:
        return _uncovered(self.child, self.parent)

    @property
    def decided(self) -> bool:
        return (
            bool(self.parent.answers) or self.parent.closed or self.parent.ending is Ending.THROWN
        )

    @property
    def supposed(self) -> list[Value]:
        return self.parent.supposed + self.child.supposed

    @property
    def supposing(self) -> str:
        """The first answers that a world supposed, as the end of a sentence."""
        claims = list(dict.fromkeys(map(shortened, self.supposed)))
        return f", supposing {' and '.join(claims[:4])}" if claims else ""

    def finding(self) -> Finding:
        parent, child = self.parent, self.child
        if not self.decided:
            return Finding.NOTHING
        if parent.ending is Ending.THROWN:
            if child.ending in (Ending.UNASKED, Ending.TIMEOUT, Ending.OUTSIDE):
                return Finding.STUCK
            same = child.ending is Ending.THROWN and child.detail == parent.detail
            return Finding.AGREES if same else Finding.DIFFERS
        # "Nothing else fits" gives way to further answers, each of which is then judged alone.
        firm = parent.ending is Ending.CLOSED or not variables(parent.goal)
        if self.extra and firm:
            return Finding.DIFFERS
        if child.ending is Ending.CUT_OFF:
            return Finding.NOTHING if self.missing or self.extra else Finding.AGREES
        if self.missing or (parent.closed and not child.closed):
            final = child.closed or child.ending in (Ending.UNDECIDED, Ending.THROWN, Ending.ERROR)
            return Finding.DIFFERS if final else Finding.STUCK
        if parent.closed and not self.acts_alike:
            return Finding.DIFFERS
        return Finding.NOTHING if self.extra and not parent.answers else Finding.AGREES

    def misfit(self) -> str | None:
        """Say so if the child gives one of the parent's oracles a sort of value that the parent does not."""
        old = self.parent.given
        for text, name, sort in sorted(self.child.given - old):
            if sorts := sorted(each[2] for each in old if each[:2] == (text, name)):
                return f"the child gives an oracle {sort} for '{name}', where the parent gives {sorts[0]}"
        return None

    def instances(self) -> list[Value]:
        """Return the answers that only one side gave, which are goals worth trying."""
        only = [self.parent.answers[key] for key in self.missing]
        only += [self.child.answers[key] for key in self.extra]
        old, new = self.parent.glimpsed, self.child.glimpsed
        only += [each for key, each in (old | new).items() if (key in old) != (key in new)]
        return list(filter(is_small, only))

    def shown(self) -> Counterexample:
        return Counterexample(
            prolog_text(self.parent.goal),
            self.parent.text(self.missing),
            self.child.text(self.extra),
        )

    @property
    def acts_alike(self) -> bool:
        """True if both reach the same actions, leave the same facts and print the same text."""
        return self._effects(self.parent) == self._effects(self.child)

    def _effects(self, outcome: Outcome) -> object:
        facts = sorted(text for key, text in outcome.effects if key in self.judged)
        return outcome.actions, facts, outcome.printed


def _uncovered(one: Outcome, other: Outcome) -> list[str]:
    absent = [key for key in one.answers if key not in other.answers]
    if other.ending is Ending.CUT_OFF or not absent:
        return absent
    general = [each for each in other.answers.values() if variables(each)]
    return [key for key in absent if not any(subsumes(each, one.answers[key]) for each in general)]
