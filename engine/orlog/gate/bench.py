"""The parent and the child side by side, and the time that they may take."""

from __future__ import annotations

import itertools
import time
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from orlog.gate.evidence import Pair
from orlog.gate.shapes import lettered, parts, replaced, variables
from orlog.gate.tally import Tally
from orlog.gate.trial import PATIENT, Ending, Side
from orlog.gate.worlds import World
from orlog.terms import Value, Var

T = TypeVar("T")

_MOST_RETRIES = 3
_MOST_GENERALISATIONS = 31
_GENERATING_SECONDS = 20.0
_UNBOUND = "not sufficiently instantiated"


class Over(Exception):
    """The verdict is settled, or the time is up."""


@dataclass(slots=True)
class Bench:
    parent: Side
    child: Side
    judged: Collection[str]
    tally: Tally
    _retries: int = 0

    def run(self, goal: Value, *, listed: bool = False, world: World | None = None) -> Pair:
        """Run a goal on both sides, and again with more patience if its answer matters."""
        pair = Pair(
            self.parent.run(goal, world=world), self.child.run(goal, world=world), self.judged
        )
        old, new = (each.ending is Ending.TIMEOUT for each in (pair.parent, pair.child))
        matters = pair.decided or (not variables(goal) and pair.child.closed)
        if (old or new) and (listed or matters) and self._retries < _MOST_RETRIES:
            if old:
                pair.parent = self.parent.run(goal, inferences=PATIENT, world=world)
            if new:
                pair.child = self.child.run(goal, inferences=PATIENT, world=world)
            self._retries += Ending.TIMEOUT in (pair.parent.ending, pair.child.ending)
        self.check_time()
        return pair

    def outside_domain(self, pair: Pair, world: World | None = None) -> bool:
        """Tell whether the parent only fails by luck on a goal where the child raises an error.

        It does if it raises that error too, once the arguments that stopped it early are unbound.
        """
        goal, error = pair.parent.goal, pair.child.detail
        if pair.child.ending is not Ending.ERROR or pair.parent.answers:
            return False
        if _UNBOUND in error and not variables(goal):
            return False
        bound = [index for index, part in enumerate(parts(goal)) if not isinstance(part, Var)]
        choices = (c for n in range(len(bound)) for c in itertools.combinations(bound, n + 1))
        for indices in itertools.islice(choices, _MOST_GENERALISATIONS):
            general = goal
            for index in indices:
                general = replaced(general, [index], Var(f"_{index}"))
            outcome = self.parent.run(lettered(general), world=world)
            if outcome.ending is Ending.ERROR and _cause(outcome.detail) == _cause(error):
                return True
        return False

    def check_time(self) -> None:
        if not self.child.asking.budget.seconds_left():
            reason = "the time ran out, and a timeout proves nothing. Raise timeout (--timeout)."
            self.tally.doubts.insert(0, (reason, None))
            raise Over

    def in_time(self, made_up: Iterable[T], started: float) -> Iterator[T]:
        """Stop making goals up when they are slow, as those that run a planner or tests are."""
        for each in made_up:
            if time.monotonic() - started > _GENERATING_SECONDS:
                self.tally.note("Some goals are slow, so fewer were generated.")
                return
            yield each


def _cause(error: str) -> str:
    """Return the message of an error without the place, or the predicate, that raised it."""
    return error.rpartition(": ")[2]
