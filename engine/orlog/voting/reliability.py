"""The margin, the cap and the calls that a chain of votes needs, if errors are independent."""

from __future__ import annotations

import math
from dataclasses import dataclass

from orlog.voting.vote import SAMPLES_PER_MARGIN


def margin_for(reliability: float, steps: int, error_rate: float) -> int:
    """Return the least margin at which all `steps` votes are right with that probability."""
    if error_rate == 0:
        return 1
    allowed = math.expm1(-math.log(reliability) / steps)
    return max(1, math.ceil(math.log(allowed) / math.log(error_rate / (1 - error_rate))))


@dataclass(frozen=True, slots=True)
class Estimate:
    """What a chain of oracle steps needs, if errors are independent."""

    ahead_by: int
    max_samples: int
    vote_calls: float
    verify_calls: float
    cost_per_call: float | None = None

    def __str__(self) -> str:
        def spend(calls: float) -> str:
            cost = "" if self.cost_per_call is None else f" (${calls * self.cost_per_call:,.2f})"
            return f"about {calls:,.0f} calls{cost}"

        return (
            f"With a vote: ahead_by={self.ahead_by}, at most {self.max_samples} samples a step, "
            f"{spend(self.vote_calls)}.\nWith a verifier: {spend(self.verify_calls)}.\n"
            "These figures assume that errors are independent, and real ones are not."
        )


def cap_for(reliability: float, steps: int, error_rate: float) -> int:
    """Return a cap on samples that is no likelier to leave a step undecided than it is to err."""
    margin = margin_for(reliability, steps, error_rate)
    allowed = -math.expm1(math.log(reliability) / steps)
    cap = SAMPLES_PER_MARGIN * margin
    if error_rate == 0:
        return cap
    # Chernoff: n samples leave the right answer under `margin` ahead with at most this chance.
    each = 2 * math.sqrt(error_rate * (1 - error_rate))
    head_start = ((1 - error_rate) / error_rate) ** (margin / 2)
    return max(cap, math.ceil(math.log(allowed / head_start) / math.log(each)))
