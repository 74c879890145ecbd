"""Did the goals exercise what an edit touched? See prolog/gate_probes.pl and gate_branches.pl."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from orlog.gate.prover import Attempt
from orlog.running.spec import Spec


class _Branch(NamedTuple):
    key: str
    text: str
    shown: str
    """Empty for a clause that cannot be watched: a fact or a fallback."""
    group: str
    """The same for branches whose order decides which is taken, and otherwise empty."""


class Probes:
    """Watches each condition and each branch that the two specs do not have alike."""

    def __init__(self, old: Spec, new: Spec, attempt: Attempt) -> None:
        self._specs = old, new
        self._helpers = attempt.parent.predicates.keys() ^ attempt.child.predicates.keys()
        edited = attempt.differing - set(attempt.judged).difference(attempt.unproved)
        self._edited: list[tuple[Spec, list[str]]] = []
        for spec, forms in ((old, attempt.parent), (new, attempt.child)):
            keys = sorted(forms.below(attempt.unproved) & edited)
            self._edited.append((spec, spec.call(["with_helpers", keys, sorted(self._helpers)])))
        self._conditions, self._branches = self._edited_conditions(), self._edited_branches()
        texts = list(self._branches), list(self._conditions)
        for spec in self._specs if any(texts) else ():
            spec.extend(["probe", sorted(attempt.differing), *texts])

    def missed(self) -> str | None:
        """Return a sentence on a part of the edit that the goals did not exercise."""
        for text, marks in self._marks(self._conditions):
            # One that binds nothing must have failed too.
            if "held" not in marks or marks == {"held"}:
                never = "failed" if "held" in marks else "held"
                return _advice(self._conditions[text], f"which {never} on no goal")
        for text, marks in self._marks(self._branches):
            if "held" not in marks:
                return _advice(self._branches[text], "which ran to its end on no goal")
        return None

    def _marks(self, texts: Collection[str]) -> Iterator[tuple[str, set[str]]]:
        reports = [spec.call(["probed", list(texts)]) for spec in self._specs]
        return ((text, {*old, *new}) for text, old, new in zip(texts, *reports, strict=True))

    def _edited_conditions(self) -> dict[str, str]:
        """Return how to show each condition that one spec has more often than the other."""
        places: dict[str, str] = {}
        counts: Counter[str] = Counter()
        for (spec, keys), sign in zip(self._edited, (1, -1), strict=True):
            for key, (text, shown, callee) in spec.call(["conditions", keys]):
                # A helper that only one spec has stands for its own conditions.
                if callee not in self._helpers:
                    counts[text] += sign
                    places.setdefault(text, f"{shown} in {key}")
        return {text: places[text] for text, count in counts.items() if count}

    def _edited_branches(self) -> dict[str, str]:
        """Return how to show each branch that one spec has more often, or gives another turn."""
        found = (spec.call(["branches", keys]) for spec, keys in self._edited)
        sides = [[_Branch(*each) for each in side] for side in found]
        old, new = (Counter(each.text for each in side) for side in sides)
        before, after = (_turns(side, old.keys() & new.keys()) for side in sides)
        edited = {*(old - new), *(new - old)}
        edited |= {text for text in before.keys() & after.keys() if before[text] != after[text]}
        return {
            each.text: f"({each.shown}) in {each.key}"
            for side in sides
            for each in side
            if each.shown and each.text in edited
        }


def _turns(branches: Sequence[_Branch], common: Collection[str]) -> dict[str, int]:
    """Return how many of the `common` branches come before each in its group."""
    turns: dict[str, int] = {}
    taken: Counter[str] = Counter()
    for each in branches:
        if each.group and each.text in common:
            turns.setdefault(each.text, taken[each.group])
            taken[each.group] += 1
    return turns


def _advice(part: str, lack: str) -> str:
    return f"the edit touches {part}, {lack}. Add an example or a fact on which it does."
