"""What an evaluation found, as numbers and as text."""

from __future__ import annotations

import dataclasses
import math
import statistics
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from orlog.asking.budget import Usage
from orlog.proof import printable
from orlog.questions.claim import Claim
from orlog.running.explain import claim_proof
from orlog.tables import text_table
from orlog.voting.reliability import margin_for

_Z = statistics.NormalDist().inv_cdf(0.975)
_MOST_FAILURES = 30


def interval(share: float, count: int) -> tuple[float, float]:
    """Return Wilson's 95% interval for a share of `count` trials."""
    pull = _Z**2 / count
    spread = _Z * math.sqrt(share * (1 - share) / count + pull / (4 * count))
    low, high = ((share + pull / 2 + sign * spread) / (1 + pull) for sign in (-1, 1))
    return max(min(low, share), 0.0), min(max(high, share), 1.0)


@dataclass(slots=True)
class Score:
    """One predicate: the cases that call it, and the questions that its oracles were asked."""

    right: int = 0
    wrong: int = 0
    undecided: int = 0
    questions: int = 0
    discarded: int = 0
    usage: Usage = field(default_factory=Usage)
    """What its questions cost, in this run or an earlier one."""
    errors: list[float] = field(default_factory=list)
    """The share of wrong samples, for each question whose right answer a case gives."""

    @property
    def cases(self) -> int:
        return self.right + self.wrong + self.undecided

    @property
    def error_rate(self) -> float | None:
        """How often one readable sample is wrong."""
        return statistics.fmean(self.errors) if self.errors else None

    @property
    def error_interval(self) -> tuple[float, float] | None:
        """Counts questions and not samples, since one question's samples err together."""
        return None if self.error_rate is None else interval(self.error_rate, len(self.errors))


@dataclass(frozen=True, slots=True)
class Failure:
    """A case whose status is not the expected one."""

    place: str
    goal: str
    expected: str
    status: str
    unanimous: bool
    """True if no vote that it rests on had a rival."""
    claims: list[Claim]


@dataclass(slots=True, repr=False)
class Evaluation:
    """True if every case passed."""

    reliability: float
    steps: int
    usage: Usage
    """What this run spent."""
    scores: dict[str, Score] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)

    def __bool__(self) -> bool:
        return not self.failures

    def margin(self, error_rate: float | None) -> int | None:
        """Return the margin that the target needs at an error rate, or None if none will do."""
        if error_rate is None or error_rate >= 0.5:
            return None
        return margin_for(self.reliability, self.steps, error_rate)

    def to_dict(self) -> dict[str, Any]:
        """Return the evaluation as JSON data."""
        return {
            "passed": bool(self),
            "target": {"reliability": self.reliability, "steps": self.steps},
            "predicates": {name: self._record(score) for name, score in self.scores.items()},
            "failures": [
                dataclasses.asdict(dataclasses.replace(failure, claims=[]))
                | {"claims": [claim.to_dict() for claim in failure.claims]}
                for failure in self.failures
            ],
            "usage": dataclasses.asdict(self.usage),
        }

    def __repr__(self) -> str:
        cases = sum(score.cases for score in self.scores.values())
        passed = f"{cases - len(self.failures):,} of {cases:,} passed ({self.usage})."
        parts = ["\n".join(map(printable, self._failures())), *self._tables(), passed]
        return "\n\n".join(filter(None, parts))

    def _record(self, score: Score) -> dict[str, Any]:
        counts = {"right": score.right, "wrong": score.wrong, "undecided": score.undecided}
        bounds = score.error_interval
        return counts | {
            "intervals": {
                name: interval(count / score.cases, score.cases)
                for name, count in counts.items()
                if score.cases
            },
            "questions": score.questions,
            "calls": score.usage.calls,
            "discarded": score.discarded,
            "cost": score.usage.cost,
            "error_rate": score.error_rate,
            "error_interval": bounds,
            "ahead_by": self.margin(score.error_rate),
            "cautious_ahead_by": self.margin(bounds[1] if bounds else None),
        }

    def _failures(self) -> Iterator[str]:
        for failure in self.failures[:_MOST_FAILURES]:
            title = "UNDECIDED" if failure.status == "unknown" else "FAIL"
            remark = " (unanimous and wrong)" * failure.unanimous
            yield (
                f"{title} {failure.place}: {failure.goal} is {failure.status}, "
                f"expected {failure.expected}{remark}"
            )
            for claim in failure.claims:
                yield from (f"    {line}" for line in str(claim_proof(claim)).split("\n"))
        if len(self.failures) > _MOST_FAILURES:
            yield f"... and {len(self.failures) - _MOST_FAILURES:,} more: --json lists them all."
        if unanimous := sum(failure.unanimous for failure in self.failures):
            yield (
                f"{unanimous:,} unanimous and wrong, which a larger margin will not mend. "
                "Try new wording, a solver or a guard."
            )

    def _tables(self) -> Iterator[str]:
        tested = [
            [name, f"{s.cases:,}", *(_share(n, s.cases) for n in (s.right, s.wrong, s.undecided))]
            for name, s in self.scores.items()
            if s.cases
        ]
        yield text_table(["predicate", "cases", "right", "wrong", "undecided"], tested)
        asked = [self._oracle_row(name, s) for name, s in self.scores.items() if s.questions]
        if asked:
            header = ["oracle", "questions", "calls", "discarded", "cost", "one sample errs"]
            yield text_table([*header, "margin"], asked)
            yield (
                f"Ranges are 95% intervals. The margin is the ahead_by at which {self.steps:,} "
                f"votes are all right\nwith probability {self.reliability}, if errors are "
                "independent."
                if any(score.errors for score in self.scores.values())
                else "To measure an oracle's error rate, add cases that call it directly."
            )

    def _oracle_row(self, name: str, score: Score) -> list[str]:
        counts = [f"{count:,}" for count in (score.questions, score.usage.calls, score.discarded)]
        row = [name, *counts, "-" if score.usage.cost is None else f"${score.usage.cost:,.4f}"]
        if score.error_rate is None or score.error_interval is None:
            return [*row, "-", "-"]
        margin, most = self.margin(score.error_rate), self.margin(score.error_interval[1])
        needed = f"{margin} ({f'up to {most}' if most else 'too few cases'})"
        errs = f"{score.error_rate:.1%} {_range(score.error_interval)}"
        return [*row, errs, needed if margin else "none will do"]


def _share(count: int, cases: int) -> str:
    return f"{count:,} {_range(interval(count / cases, cases))}"


def _range(bounds: tuple[float, float]) -> str:
    return f"({bounds[0] * 100:.0f}-{bounds[1]:.0%})"
