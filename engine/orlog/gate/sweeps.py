"""Moving one number of a goal across the magnitudes, to find the thresholds that are computed."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from orlog.gate.bench import Bench
from orlog.gate.domains import Domains
from orlog.gate.shapes import Number, is_small, names, places, replaced, variables
from orlog.gate.trial import Ending, Outcome
from orlog.terms import Value, prolog_text

# As an exponent, a number between the last two would take long. The last is refused at once.
_MAGNITUDES = (10**2, 10**3, 10**4, 10**5, 10**6, 10**12)


class _Place(NamedTuple):
    """A number in a goal."""

    goal: Value
    path: Sequence[int]
    start: Number

    def holding(self, number: int) -> Value:
        return replaced(self.goal, self.path, number)


@dataclass(frozen=True, slots=True)
class Sweeper:
    bench: Bench
    domains: Domains
    check: Callable[[Value], Outcome]
    """Compares the two on a goal, and returns the parent's outcome."""

    def sweep(self, goals: Sequence[Value], count: int, started: float) -> None:
        """Sweep `count` of the numbers in `goals` near the spec's own, and as many far from them."""
        for place in self.bench.in_time(itertools.islice(_numbers(goals), count), started):
            own = self.domains.goals.along(place.goal, place.path).numbers()
            beyond = math.floor(max([place.start, *own])) * 4 + 20
            self._bisect(place, [0, math.floor(place.start), beyond])
        # A result that is left unbound shows a cap. One that is given would just be false for both.
        unlike: dict[str, _Place] = {}
        for place in _numbers(sorted(goals, key=lambda goal: not variables(goal))):
            unlike.setdefault(f"{place.path} {_without_numbers(place.goal)}", place)
        for place in self.bench.in_time(itertools.islice(unlike.values(), count), started):
            self._bisect(place, [0, *self._far(place, 1), *self._far(place, -1)])

    def _far(self, place: _Place, sign: int) -> Iterator[int]:
        """Yield ever larger numbers, while both specs take them in their stride.

        A loop that runs out of time or a float that overflows says nothing of an edit.
        """
        for number in (sign * each for each in _MAGNITUDES):
            goal = place.holding(number)
            if not all(_modest(side.run(goal)) for side in (self.bench.parent, self.bench.child)):
                return
            self.check(goal)
            yield number

    def _bisect(self, place: _Place, points: Sequence[int]) -> None:
        """Try the numbers at which the parent's answer turns, between each of `points` and the next."""

        def shape(number: int) -> object:
            outcome = self.check(place.holding(number))
            return outcome.ending, [names(answer) for answer in outcome.answers.values()]

        for low, high in itertools.pairwise(sorted(set(points))):
            if shape(low) != shape(high):
                while high - low > 1:
                    middle = (low + high) // 2
                    low, high = (middle, high) if shape(middle) == shape(low) else (low, middle)


def _numbers(goals: Sequence[Value]) -> Iterator[_Place]:
    for goal in goals:
        for path, part in places(goal):
            if isinstance(part, Number) and -1e15 < part < 1e15:
                yield _Place(goal, path, part)


def _without_numbers(goal: Value) -> str:
    for place in list(_numbers([goal])):
        goal = replaced(goal, place.path, 0)
    return prolog_text(goal)


def _modest(outcome: Outcome) -> bool:
    """Tell whether a goal ended, with few questions and with answers that are still small."""
    ended = outcome.closed or outcome.ending is Ending.THROWN
    return ended and not outcome.scans and all(map(is_small, outcome.answers.values()))
