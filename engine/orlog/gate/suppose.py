"""Goals that rest on questions never asked: could the two specs differ on them?"""

from __future__ import annotations

import contextlib
import itertools
import time
from dataclasses import dataclass, field

from orlog.errors import UsageError
from orlog.gate.bench import Bench
from orlog.gate.domains import Domains
from orlog.gate.evidence import Finding, Pair
from orlog.gate.goals import Example
from orlog.gate.shapes import key_of, lettered
from orlog.gate.trial import Ending, Outcome
from orlog.gate.worlds import World
from orlog.running.rulings import read_claim, rule
from orlog.terms import Value, prolog_text

_WORLDS_EACH, _MOST_APART, _MOST_SUPPOSED = 12, 100, 400


@dataclass(slots=True)
class Supposer:
    """Collects the open goals of a search, and then tries them in worlds."""

    bench: Bench
    domains: Domains
    pairs: list[Pair] = field(default_factory=list)
    examples: list[tuple[Example, Pair]] = field(default_factory=list)
    """Those that the parent leaves open."""
    replaced: set[str] = field(default_factory=set)
    """The texts of the parent's oracles whose answers the child has matched with other oracles."""

    def departure(self, pair: Pair) -> Pair | None:
        """Return a world's outcomes on a goal that only the child leaves open, if they differ."""
        self.pairs.append(pair)
        tried = (self._apart(pair, seed) for seed in range(_WORLDS_EACH))
        return next(filter(None, tried), None)

    def search(self) -> list[Value]:
        """Record a doubt if some answers to the open questions would set the two apart.

        Return those answers. As goals, a `verify` may decide them with no model.
        """
        tally, judged = self.bench.tally, self.bench.judged
        self._settle_examples()
        pairs = [pair for pair in self.pairs if not self._excused(pair.parent)]
        if len(pairs) < len(self.pairs):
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
            if found := self._apart(pair, next(seeds[id(pair)])):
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

    def _apart(self, pair: Pair, seed: int) -> Pair | None:
        world = World(seed, self.domains)
        supposed = self.bench.run(pair.parent.goal, world=world)
        differs = supposed.finding() in (Finding.DIFFERS, Finding.STUCK)
        old = supposed.parent
        return supposed if differs and not self._excused(old) and self._allows(world, old) else None

    def _settle_examples(self) -> None:
        """Let what an example says, and the child bears out, stand as a ruling on both sides."""
        for example, pair in self.examples:
            if example.expected != "unknown" and example.passed_by(pair.child):
                for side in (self.bench.parent, self.bench.child):
                    # Not every goal can be ruled on. For the others there is `_allows`.
                    with contextlib.suppress(UsageError):
                        claim = read_claim(side.session, prolog_text(example.goal), {})
                        rule(side.session, claim, example.expected == "true", "example", None)

    def _excused(self, outcome: Outcome) -> bool:
        return any(asked.text in self.replaced for asked in outcome.unasked.values())

    def _allows(self, world: World, outcome: Outcome) -> bool:
        """Tell whether the examples allow what `world` supposed for `outcome`."""
        return all(
            example.passed_by(example.run(self.bench.parent, world=world))
            for example, pair in self.examples
            if pair.parent.ending is Ending.UNASKED
            and not pair.parent.unasked.keys().isdisjoint(outcome.unasked)
        )
