"""The findings of one comparison, and the verdict that follows from them."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from orlog.gate.comparison import Comparison, Counterexample, Verdict


def behaviour_digest(departures: Iterable[object]) -> str:
    return hashlib.blake2b(repr(sorted(map(repr, departures))).encode(), digest_size=8).hexdigest()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


@dataclass(slots=True)
class Tally:
    tolerance: float
    agreed: int = 0
    assumed: int = 0
    """How many of the goals tried rest on an assumption of the parent's."""
    refutations: list[tuple[str, Counterexample]] = field(default_factory=list)
    disagreements: list[Counterexample] = field(default_factory=list)
    """With an answer that the parent only assumes, while there is a tolerance."""
    doubts: list[tuple[str, Counterexample | None]] = field(default_factory=list)
    missed: str | None = None
    """A part of the edit that no goal exercised."""
    exercised: set[str] = field(default_factory=set)
    """The predicates that a goal which agreed can reach."""
    notes: dict[str, None] = field(default_factory=dict)

    def refute(self, reason: str, shown: Counterexample) -> None:
        self.refutations.append((reason, shown))

    def note(self, sentence: str) -> None:
        """Add a sentence to the reason, once."""
        self.notes[sentence] = None

    def comparison(self, changed: Collection[str]) -> Comparison:
        """Return the verdict. Each of the `changed` predicates needs evidence."""
        differing = len(self.disagreements)
        share = f"{differing:,} of the {counted(self.assumed, 'answer')} that the parent assumes"
        refutations = list(self.refutations)
        if differing > self.tolerance * self.assumed + 1e-9:
            reason = f"the child contradicts {share}, which is over the tolerance."
            refutations += [(reason, each) for each in self.disagreements]
        shown = [each for _, each in [*self.refutations, *self.doubts] if each]
        behaviour = behaviour_digest((each.goal, each.child) for each in shown + self.disagreements)
        if refutations:
            reason, smallest = min(refutations, key=lambda each: len(each[1].goal))
            return Comparison("refuted", reason, self.agreed, smallest, behaviour=behaviour)
        doubts = self.doubts + [
            (
                f"{key} has changed, and no example, settled answer or rule decides a goal of it.",
                None,
            )
            for key in changed
            if key not in self.exercised
        ]
        doubts += [(self.missed, None)] if self.missed else []
        verdict: Verdict
        reason, doubt = doubts[0] if doubts else ("", None)
        if not self.agreed and not differing:
            verdict = "unchecked"
            reason = f"there is no evidence: {reason or 'neither an example nor the parent decides a goal.'}"
        elif doubts:
            verdict = "unknown"
        else:
            verdict = "tested"
            reason = f"the child gives the parent's answers on {counted(self.agreed, 'goal')}, with the facts now loaded."
            reason += f" It contradicts {share}, within the tolerance." * bool(differing)
        reason = " ".join([reason, *self.notes])
        return Comparison(verdict, reason, self.agreed, None, doubt, differing, behaviour)
