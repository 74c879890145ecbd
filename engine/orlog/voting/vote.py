"""First-to-ahead-by-k voting. No I/O."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping, Sequence

DEFAULT_MARGIN = 3
SAMPLES_PER_MARGIN = 5


class Tally:
    """The votes on one value."""

    __slots__ = ("counts",)

    def __init__(self) -> None:
        self.counts: dict[Hashable, int] = {}

    def add(self, key: Hashable, weight: int = 1) -> None:
        self.counts[key] = self.counts.get(key, 0) + weight

    @property
    def leader(self) -> Hashable:
        return max(self.counts, key=self.counts.__getitem__)

    @property
    def lead(self) -> int:
        """How far the leader is ahead of the runner-up."""
        first, second, *_ = *sorted(self.counts.values(), reverse=True), 0, 0
        return first - second


def clear_leader(
    logprobs: Mapping[str, float], labels: Sequence[str], margin: int
) -> tuple[int, float] | None:
    """Return the label that one call's first tokens settle, and its odds over the runner-up.

    A token that could start several labels counts against the leader, and so does the least
    likely token listed, since an unlisted rival could be as likely.
    """
    mass = [0.0] * len(labels)
    shared = 0.0
    for token, logprob in logprobs.items():
        start = token.strip(" \n\"'*`").casefold()
        fits = [n for n, label in enumerate(labels) if start and label.casefold().startswith(start)]
        if len(fits) == 1:
            mass[fits[0]] += math.exp(min(logprob, 0))
        elif fits:
            shared += math.exp(min(logprob, 0))
    best = max(range(len(labels)), key=mass.__getitem__)
    listed = [math.exp(min(logprob, 0)) for logprob in logprobs.values()]
    unlisted = min(*listed, max(1 - sum(listed), 0)) if listed else 1
    rival = (
        max((share or unlisted for n, share in enumerate(mass) if n != best), default=0) + shared
    )
    odds = mass[best] / max(rival, 1e-9)
    return (best, odds) if mass[best] > 0.5 and math.log(odds, 3) >= margin else None
