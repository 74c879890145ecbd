"""The search for a goal on which the child departs from the parent."""

from __future__ import annotations

import contextlib
import itertools
import math
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TypeVar

from orlog.errors import UsageError
from orlog.gate.comparison import Counterexample
from orlog.gate.domains import Domains
from orlog.gate.evidence import Finding, Pair
from orlog.gate.goals import Example, Generator, observe
from orlog.gate.prover import Attempt
from orlog.gate.shapes import Number, key_of, names, places, replaced, variables
from orlog.gate.tally import Tally
from orlog.gate.trial import PATIENT, Ending, Outcome, Side
from orlog.gate.worlds import World
from orlog.rulings import read_claim, rule
from orlog.terms import Value, prolog_text

_INSTANCES = 10
_SWEEPS = 16
_WORLDS_EACH, _MOST_SUPPOSED = 12, 400
_MOST_RETRIES = 5
_EXPLORING_SECONDS = 20.0

T = TypeVar("T")

_STUCK = {
    Ending.UNASKED: "the child needs an answer that is not in the ledger. Let it ask, with --ask.",
    Ending.TIMEOUT: "a goal did not finish, and a timeout proves nothing.",
    Ending.OUTSIDE: "a goal reaches outside the process, so it was not run.",
}


class Over(Exception):
    """The verdict is settled, or the time is up."""


class Search:
    """Runs goals on both sides, and keeps the tally."""

    def __init__(
        self,
        parent: Side,
        child: Side,
        attempt: Attempt,
        judged: Collection[str],
        domains: Domains,
        tally: Tally,
        *,
        ask: bool,
    ) -> None:
        self._parent, self._child, self._attempt, self._judged = parent, child, attempt, judged
        self._domains, self._tally, self._ask = domains, tally, ask
        self._pairs: dict[str, Pair] = {}
        self._open: list[Pair] = []
        self._open_examples: list[tuple[Example, Outcome]] = []
        self._settling: list[Example] = []
        """The examples that the child passes, and that settle what the parent has left open."""
        self._discredited: set[str] = set()
        """The questions under an example that the parent fails."""
        self._replaced: set[str] = set()
        """The parent's oracles whose settled answers the child has matched with other oracles."""
        self._retries = 0

    def check_example(self, example: Example) -> None:
        old, new = (
            side.run(example.goal, inferences=PATIENT, first_only=True, text=example.text)
            for side in (self._parent, self._child)
        )
        if self._ask and new.ending is Ending.UNASKED:
            new = self._child.run(
                example.goal, inferences=PATIENT, first_only=True, text=example.text, ask=True
            )
        pair, tally = Pair(old, new, self._judged), self._tally
        text = example.text or prolog_text(example.goal)
        if not variables(example.goal):
            self._pairs[text] = pair
        if old.ending is Ending.UNASKED:
            self._open_examples.append((example, old))
        fails = old.ending not in _STUCK and not _passes(old, example)
        if fails:
            self._discredited.update(old.settled)
        shown = Counterexample(text, f"{example.expected}, by its example", new.text())
        if _passes(new, example):
            if example.text is None and not fails and pair.decided and not pair.acts_alike:
                self._pairs.pop(text, None)
                self.check(example.goal, listed=True)
            self._agree(pair)
            if old.ending is Ending.UNASKED and example.expected != "unknown":
                self._settling.append(example)
        elif fails and old.status == new.status:
            tally.notes[f"Both fail the example {text}."] = None
        elif new.ending not in _STUCK:
            tally.refutations.append(("the child fails an example of the parent.", shown))
        elif old.ending is not new.ending:
            tally.doubts.append((_STUCK[new.ending], shown))
        elif old.ending is Ending.UNASKED:
            self._open.append(pair)
        self._check_time()

    def check_constraint(self, body: Value) -> None:
        """Refute the child if it makes the body of a constraint of the parent's hold."""
        new = self._child.run(body)
        for instance in list(new.answers.values())[:1]:
            if not (old := self._parent.run(instance)).answers:
                shown = Counterexample(prolog_text(instance), old.text(), "true")
                self._tally.refutations.append(
                    ("the child breaks a constraint of the parent.", shown)
                )
                raise Over
        self._check_time()

    def check(self, goal: Value, *, listed: bool = False, follow: bool = True) -> Pair:
        """Run a goal on both sides, once. One that is `listed` was not made up here."""
        text = prolog_text(goal)
        if text in self._pairs:
            return self._pairs[text]
        pair = self._pairs[text] = self._both(goal, listed)
        self._check_time()
        finding, tally = pair.finding(), self._tally
        old, new = pair.parent, pair.child
        if not self._discredited.isdisjoint(old.settled):
            return pair
        if follow:
            for instance in pair.instances()[:_INSTANCES]:
                if finding is not Finding.DIFFERS or not tally.tolerance:
                    self.check(instance, follow=False)
        tally.assumed += old.assumed and finding in (Finding.AGREES, Finding.DIFFERS)
        if finding is Finding.AGREES:
            self._agree(pair)
        elif finding is Finding.STUCK:
            asked = self._ask and new.ending is Ending.UNASKED
            reason = "the child needs an answer that it could not get." if asked else None
            tally.doubts.append((reason or _STUCK[new.ending], pair.shown()))
        elif finding is Finding.DIFFERS and old.assumed and tally.tolerance:
            tally.disagreements.append(pair.shown())
        elif finding is Finding.DIFFERS:
            reason = "the child answers differently where the parent decides."
            tally.refutations.append((reason, pair.shown()))
        elif self._hides_a_change(pair, listed):
            tally.doubts.append((_STUCK[old.ending], pair.shown()))
        if old.ending is Ending.UNASKED and not (new.answers and new.ending is Ending.ASSUMED):
            self._open.append(pair)
        return pair

    def check_all(self, goals: Iterable[Value], *, listed: bool = False) -> None:
        for goal in goals:
            self.check(goal, listed=listed)
            if self._tally.refutations:
                raise Over

    def explore(self, generator: Generator, count: int) -> None:
        """Try `count` generated goals, in rounds that each build on the answers found so far."""
        goals, tried = list(generator.first()), []
        started = time.monotonic()
        for _ in range(5):
            self.check_all(self._in_time(goals, started))
            pairs = [self._pairs[text] for text in map(prolog_text, goals) if text in self._pairs]
            tried += [pair for pair in pairs if pair.decided]
            for pair in pairs:
                for answer in itertools.islice(pair.parent.answers.values(), _INSTANCES):
                    observe(self._domains, answer)
                    generator.answers.append(answer)
            goals = sorted((generator.draw() for _ in range(count // 4)), key=_size)
        generator.random.shuffle(tried)
        tried.sort(key=lambda pair: not pair.parent.answers)
        numeric = (
            (pair.parent.goal, path)
            for pair in tried
            for path, part in places(pair.parent.goal)
            if isinstance(part, Number) and -1e15 < part < 1e15
        )
        for goal, path in self._in_time(itertools.islice(numeric, _SWEEPS * count // 300), started):
            self._sweep(goal, path)

    def suppose(self) -> None:
        """Look for answers to the questions never asked that would set the two apart."""
        for example in self._settling:
            for side in (self._parent, self._child):
                with contextlib.suppress(
                    UsageError
                ):  # it reaches no oracle, or breaks a constraint
                    claim = read_claim(side.session, prolog_text(example.goal), {})
                    rule(side.session, claim, example.expected == "true", "example", None)
        pairs = [pair for pair in self._open if not self._excused(pair.parent)]
        if len(pairs) < len(self._open):
            self._tally.notes["Elsewhere the child's new questions stand in for the parent's."] = (
                None
            )
        apart = [
            pair
            for pair in pairs
            if pair.child.ending is not Ending.UNASKED or pair.parent.unasked != pair.child.unasked
        ]
        turns = itertools.islice(itertools.cycle(pairs), _MOST_SUPPOSED)
        first = (pair for _ in range(_WORLDS_EACH) for pair in apart[: _MOST_SUPPOSED // 4])
        for seed, pair in enumerate(self._in_time(itertools.chain(first, turns), time.monotonic())):
            world = World(seed + seed // len(pairs), self._domains)
            old, new = (
                side.run(pair.parent.goal, world=world) for side in (self._parent, self._child)
            )
            self._check_time()
            supposed = Pair(old, new, self._judged)
            differs = supposed.finding() in (Finding.DIFFERS, Finding.STUCK)
            if differs and not self._excused(old) and self._possible(world, old):
                claims = list(dict.fromkeys(old.supposed + new.supposed))
                if not claims and old.actions[:1] != new.actions[:1]:
                    reason = "the child does not start with the action that the parent does."
                    self._tally.refutations.append((reason, supposed.shown()))
                    return
                reason = "the two could differ on a goal that the parent has never settled"
                reason += f", supposing {' and '.join(claims[:4])}" * bool(claims)
                advice = "Ask the parent that goal, or add an example."
                self._tally.doubts.append((f"{reason}. {advice}", supposed.shown()))
                return

    def _in_time(self, made_up: Iterable[T], started: float) -> Iterator[T]:
        """Stop making goals up when they are slow, as those that run a planner or tests are."""
        for each in made_up:
            if time.monotonic() - started > _EXPLORING_SECONDS:
                self._tally.notes["Some goals are slow, so fewer were generated."] = None
                return
            yield each

    def _excused(self, outcome: Outcome) -> bool:
        return any(asked.text in self._replaced for asked in outcome.unasked.values())

    def _possible(self, world: World, outcome: Outcome) -> bool:
        """Tell whether the examples allow what `world` supposed for `outcome`."""
        return all(
            _passes(self._parent.run(each.goal, world=world, first_only=True, text=each.text), each)
            for each, open_ in self._open_examples
            if not open_.unasked.keys().isdisjoint(outcome.unasked)
        )

    def _both(self, goal: Value, listed: bool) -> Pair:
        old, new = self._parent.run(goal), self._child.run(goal)
        slow = [old.ending is Ending.TIMEOUT, new.ending is Ending.TIMEOUT]
        matters = (slow[1] and Pair(old, new, ()).decided) or (
            slow[0] and not variables(goal) and new.closed
        )
        if any(slow) and (listed or matters) and self._retries < _MOST_RETRIES:
            old = self._parent.run(goal, inferences=PATIENT) if slow[0] else old
            new = self._child.run(goal, inferences=PATIENT) if slow[1] else new
            self._retries += Ending.TIMEOUT in (old.ending, new.ending)
        pair = Pair(old, new, self._judged)
        if (
            self._ask
            and old.settled
            and new.ending is Ending.UNASKED
            and pair.finding() is Finding.STUCK
        ):
            pair.child = self._child.run(goal, inferences=PATIENT, ask=True)
        return pair

    def _hides_a_change(self, pair: Pair, listed: bool) -> bool:
        """Tell whether the parent was stopped short of an answer that could differ."""
        old, new = pair.parent, pair.child
        if old.ending is Ending.OUTSIDE:
            return old.detail != new.detail or key_of(old.goal) in self._attempt.changed
        ground = listed or not variables(old.goal)
        return old.ending is Ending.TIMEOUT and ground and new.status != "unknown"

    def _agree(self, pair: Pair) -> None:
        self._tally.agreed += 1
        used = names(pair.parent.goal)
        keys = [key for key in self._attempt.parent.predicates if key.rpartition("/")[0] in used]
        if not self._tally.exercised.issuperset(keys):
            self._tally.exercised |= self._attempt.reached(keys)
        old, new = (
            {*each.settled.values(), *each.unasked.values()} for each in (pair.parent, pair.child)
        )
        if self._ask and new - old:
            self._replaced |= {asked.text for asked in old - new}

    def _sweep(self, goal: Value, path: Sequence[int]) -> None:
        """Bisect for the numbers at one place of `goal` where the parent's answer turns."""

        def shape(number: int) -> object:
            tried = replaced(goal, path, number)
            self.check_all([tried])
            outcome = self._pairs[prolog_text(tried)].parent
            words = [names(answer) for answer in outcome.answers.values()]
            return outcome.ending, words

        known = [*self._domains.goals.along(goal, path).numbers(), dict(places(goal))[tuple(path)]]
        numbers = [math.floor(each) for each in known if isinstance(each, Number)]
        points = sorted({0, numbers[-1], max(numbers) * 4 + 20})
        for low, high in itertools.pairwise(points):
            if shape(low) != shape(high):
                while high - low > 1:
                    middle = (low + high) // 2
                    low, high = (middle, high) if shape(middle) == shape(low) else (low, middle)

    def _check_time(self) -> None:
        if not self._child.asking.budget.seconds_left():
            reason = "the time ran out, and a timeout proves nothing. Raise timeout (--timeout)."
            self._tally.doubts.insert(0, (reason, None))
            raise Over


def _passes(outcome: Outcome, example: Example) -> bool:
    final = outcome.ending not in _STUCK and outcome.ending is not Ending.ERROR
    return final and outcome.status == example.expected


def _size(goal: Value) -> int:
    return len(prolog_text(goal))
