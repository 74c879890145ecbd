"""Judging rules on answers that their proposer never saw."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

FOLDS = 4
"""One answer in this many is held out."""

LEAST_HELD_OUT = 2
"""How many held-out answers one rule must get right."""

LUCK = 0.005
"""Rules pass only if guessing would do as well less often than this."""


@dataclass(frozen=True, slots=True)
class Score:
    """How one rule did on some cases."""

    right: Sequence[int]
    wrong: Sequence[int]

    @classmethod
    def of(cls, said: Mapping[int, int], labels: Sequence[int], cases: Sequence[int]) -> Score:
        """`said` gives the number of the rule's answer, for each case to which it applies."""
        met = [case for case in cases if case in said]
        right = [case for case in met if said[case] == labels[case]]
        return cls(right, [case for case in met if said[case] != labels[case]])

    @property
    def count(self) -> int:
        return len(self.right) + len(self.wrong)

    def refuted(self, tolerance: float) -> bool:
        return len(self.wrong) > tolerance * self.count


def splits(keys: Sequence[str], labels: Sequence[int]) -> list[tuple[list[int], list[int]]]:
    """Return, for each fold, the cases to learn from and those held out, with every answer in both."""
    order = sorted(
        range(len(keys)), key=lambda n: (labels[n], hashlib.sha256(keys[n].encode()).digest())
    )
    held = [order[fold::FOLDS] for fold in range(FOLDS)]
    return [(sorted(set(order) - set(each)), sorted(each)) for each in held]


def luck(rules: Sequence[Mapping[int, int]], labels: Sequence[int], cases: Sequence[int]) -> float:
    """Return the chance of doing as well as `rules` on `cases` if the answers were shuffled."""
    said = {case: label for rule in reversed(rules) for case, label in rule.items()}
    shares = Counter(labels[case] for case in cases)
    misses = len(Score.of(said, labels, cases).wrong)
    chances = [1.0] + [0.0] * misses  # of each number of misses so far
    for case in cases:
        if case in said:
            hit = shares[said[case]] / len(cases)
            chances = [
                a * hit + b * (1 - hit) for a, b in zip(chances, [0.0, *chances], strict=False)
            ]
    return sum(chances)
