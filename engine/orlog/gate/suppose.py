"""Goals that rest on questions never asked: could the two specs differ on them?"""

from __future__ import annotations

import contextlib
import itertools
import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from orlog.errors import UsageError
from orlog.gate.bench import Bench
from orlog.gate.domains import Domains
from orlog.gate.evidence import Finding, Pair
from orlog.gate.goals import Example
from orlog.gate.shapes import key_of, lettered, variables
from orlog.gate.standins import StandIns
from orlog.gate.trial import NO_VALUE, Ending, Outcome
from orlog.gate.worlds import World
from orlog.running.rulings import read_claim, rule
from orlog.terms import Value, prolog_text

_WORLDS_EACH, _MOST_APART, _MOST_SUPPOSED = 12, 100, 400
_INSTANCES = 4


@dataclass(slots=True)
class Supposer:
    """Collects the open goals of a search, and then tries them in worlds."""

    bench: Bench
    domains: Domains
    stand_ins: StandIns
    pairs: list[Pair] = field(default_factory=list)
    examples: list[tuple[Example, Pair]] = field(default_factory=list)
    """Those that the parent leaves open."""

    def departure(self, pair: Pair) -> Pair | None:
        """Return a world's outcomes on a goal that only the child leaves open, if they differ."""
        self.pairs.append(pair)
        tried = (self._apart(pair, seed, {}) for seed in range(_WORLDS_EACH))
        return next(filter(None, tried), None)

    def search(self) -> list[Value]:
        """Record a doubt if some answers to the open questions would set the two apart.

        Return those answers. As goals, a `verify` may decide them with no model.
        """
        tally, judged = self.bench.tally, self.bench.judged
        self._settle_examples()
        pairs = [pair for pair in self.pairs if not self.stand_ins.excuse(pair.parent)]
        pairs.sort(key=lambda pair: bool(variables(pair.parent.goal)))  # ground ones read best
        if self.stand_ins and self.pairs:
            tally.note("Elsewhere the child's new questions stand in for the parent's.")
        suspects = [pair for pair in pairs if pair.parent.unasked != pair.child.unasked]
        quick = [pair for pair in pairs if not pair.parent.scans]
        turns = itertools.chain(
            suspects[:_MOST_APART] * _WORLDS_EACH,
            pairs,
            itertools.islice(itertools.cycle(quick), max(_MOST_SUPPOSED - len(pairs), 0)),
        )
        seeds = {id(pair): itertools.count(number) for number, pair in enumerate(pairs)}
        for pair in self.bench.in_time(turns, time.monotonic()):
            if found := self._apart(pair, next(seeds[id(pair)]), self.stand_ins.reworded):
                old, new = found.parent, found.child
                if not found.supposing and old.actions[:1] != new.actions[:1]:
                    tally.refute("the child does not start with the same action.", found.shown())
                else:
                    reason = (
                        f"the two could differ on a goal that the parent has not settled"
                        f"{found.supposing}. Ask the parent that goal, or add an example."
                    )
                    tally.doubts.append((reason, found.shown()))
                return [lettered(each) for each in found.supposed if key_of(each) in judged]
        return []

    def _apart(self, pair: Pair, seed: int, reworded: Mapping[str, str]) -> Pair | None:
        may_split = self.bench.parent.sees_unknown or self.bench.child.sees_unknown
        world = World(seed, self.domains, reworded, may_split)
        supposed = self.bench.run(pair.parent.goal, world=world)
        if not self._differs(supposed, world):
            return None
        old, new = supposed.parent, supposed.child
        # A value that a model makes up for an unbound input is judged as a goal of its own.
        unlike = old.invented != new.invented or any(sort == NO_VALUE for *_, sort in old.given)
        made_up = old.invented and new.invented and unlike
        if made_up and new.closed and variables(old.goal) and supposed.instances():
            each = (self.bench.run(goal, world=world) for goal in supposed.instances()[:_INSTANCES])
            return next((found for found in each if self._differs(found, world)), None)
        return supposed

    def _differs(self, pair: Pair, world: World) -> bool:
        old, new = pair.parent, pair.child
        # A world knows nothing of an answer that the ledger has under only one wording.
        crossed = old.settled.keys() & new.unasked.keys() or new.settled.keys() & old.unasked.keys()
        return (
            pair.finding() in (Finding.DIFFERS, Finding.STUCK)
            and not (crossed and world.reworded)
            and not self.stand_ins.excuse(old)
            and not self.bench.outside_domain(pair, world)
            and self._allows(world, old)
        )

    def _settle_examples(self) -> None:
        """Let what an example says, and the child bears out, stand as a ruling on both sides."""
        for example, pair in self.examples:
            if example.expected != "unknown" and example.passed_by(pair.child):
                for side in (self.bench.parent, self.bench.child):
                    # Not every goal can be ruled on. For the others there is `_allows`.
                    with contextlib.suppress(UsageError):
                        claim = read_claim(side.session, prolog_text(example.goal), {})
                        rule(side.session, claim, example.expected == "true", "example", None)

    def _allows(self, world: World, outcome: Outcome) -> bool:
        """Tell whether the examples allow what `world` supposed for `outcome`."""
        return all(
            example.passed_by(example.run(self.bench.parent, world=world))
            for example, pair in self.examples
            if pair.parent.ending is Ending.UNASKED
            and (world.reworded or not pair.parent.unasked.keys().isdisjoint(outcome.unasked))
        )
