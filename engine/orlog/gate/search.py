"""The search for a goal on which the child departs from the parent."""

from __future__ import annotations

import itertools
import time
from collections import Counter
from collections.abc import Iterable, Iterator

from orlog.gate.bench import Bench, Over
from orlog.gate.comparison import Counterexample
from orlog.gate.domains import Domains
from orlog.gate.evidence import Finding, Pair
from orlog.gate.goals import Example, Generator, observe
from orlog.gate.prover import Attempt
from orlog.gate.shapes import is_small, key_of, names, parts, variables
from orlog.gate.standins import StandIns
from orlog.gate.suppose import Supposer
from orlog.gate.sweeps import Sweeper
from orlog.gate.trial import PATIENT, Ending, Outcome
from orlog.terms import Value, Var, prolog_text

_INSTANCES = 10
_ROUNDS = 4
_MOST_SCANS = 3
_GOALS_FOR_A_SWEEP = 20

_STUCK = {
    Ending.UNASKED: "the child needs an answer that is not in the ledger.",
    Ending.TIMEOUT: "a goal did not finish, and a timeout proves nothing.",
    Ending.OUTSIDE: "a goal reaches outside the process, so it was not run.",
}


class Search:
    """Runs goals on both sides, and keeps the tally."""

    def __init__(
        self, bench: Bench, attempt: Attempt, domains: Domains, stand_ins: StandIns, *, ask: bool
    ) -> None:
        self._bench, self._tally = bench, bench.tally
        self._attempt, self._domains, self._ask = attempt, domains, ask
        self.supposer = Supposer(bench, domains, stand_ins)
        self._pairs: dict[str, Pair] = {}
        self._scans: Counter[object] = Counter()
        self._discredited: set[str] = set()
        """The questions under an example that the parent fails."""

    def check_example(self, example: Example) -> None:
        bench, text = self._bench, example.text or prolog_text(example.goal)
        old, new = example.run(bench.parent), example.run(bench.child)
        if self._ask and new.ending is Ending.UNASKED:
            new = example.run(bench.child, ask=True)
        bench.check_time()
        pair = Pair(old, new, bench.judged)
        if not variables(example.goal):
            self._pairs[text] = pair
        if old.ending is Ending.UNASKED:
            self.supposer.examples.append((example, pair))
        if fails := old.ending not in _STUCK and not example.passed_by(old):
            self._discredited.update(old.settled)
        shown = Counterexample(text, f"{example.expected}, by its example", new.text())
        if example.passed_by(new):
            if fails or not pair.decided or pair.acts_alike:
                self._agree(pair)
            else:
                self._tally.refute("the child has other side effects.", pair.shown())
        elif fails and old.status == new.status:
            self._tally.note(f"Both fail the example {text}.")
        elif new.ending not in _STUCK:
            self._tally.refute("the child fails an example of the parent.", shown)
        elif old.ending is not new.ending:
            self._stuck(pair, shown)
        elif old.ending is Ending.UNASKED:
            self.supposer.pairs.append(pair)

    def check_all(self, goals: Iterable[Value], *, listed: bool = False) -> None:
        """Run each goal, until one refutes the child. `listed` goals were not made up here."""
        for goal in goals:
            self._check(goal, listed=listed)
            if self._tally.refutations:
                raise Over

    def check_errors(self, generator: Generator, count: int) -> None:
        """Look among about `count` goals for one on which only the child raises an error."""
        bench = self._bench
        made_up = [*generator.first(), *(generator.draw() for _ in range(count))]
        goals = {prolog_text(goal): goal for goal in made_up if not variables(goal)}
        for goal in bench.in_time(goals.values(), time.monotonic()):
            bench.check_time()
            if bench.child.run(goal).ending is not Ending.ERROR:
                continue
            pair = bench.run(goal)
            reason = "the child raises an error where the parent does not"
            if pair.finding() is Finding.DIFFERS and not bench.outside_domain(pair):
                self._tally.refute(f"{reason}.", pair.shown())
                raise Over
            if pair.parent.ending is Ending.UNASKED and (found := self.supposer.departure(pair)):
                self._tally.doubts.append((f"{reason}{found.supposing}.", found.shown()))
                return

    def explore(self, generator: Generator, count: int) -> None:
        """Try about `count` goals, in rounds that each build on the answers found so far."""
        started, tried = time.monotonic(), []
        for turn in range(_ROUNDS + 1):
            drawn = (generator.draw() for _ in range(count // _ROUNDS))
            goals = sorted(drawn, key=_size) if turn else list(generator.first())
            self.check_all(self._affordable(self._bench.in_time(goals, started)))
            pairs = [self._pairs[text] for text in map(prolog_text, goals) if text in self._pairs]
            tried += [pair for pair in pairs if pair.decided and not pair.parent.scans]
            for pair in pairs:
                for answer in itertools.islice(pair.parent.answers.values(), _INSTANCES):
                    if is_small(answer):
                        observe(self._domains, answer)
                        generator.answers.append(answer)
        generator.random.shuffle(tried)
        tried.sort(key=lambda pair: not pair.parent.answers)
        sweeper = Sweeper(self._bench, self._domains, self._outcome)
        sweeper.sweep([pair.parent.goal for pair in tried], count // _GOALS_FOR_A_SWEEP, started)

    def _outcome(self, goal: Value) -> Outcome:
        """Check a goal, and return what the parent did with it."""
        self.check_all([goal])
        return self._pairs[prolog_text(goal)].parent

    def _affordable(self, goals: Iterable[Value]) -> Iterator[Value]:
        """Pass over goals in a mode that has often gone through a whole table of questions."""
        for goal in goals:
            mode = key_of(goal), *(isinstance(part, Var) for part in parts(goal))
            if self._scans[mode] < _MOST_SCANS and prolog_text(goal) not in self._pairs:
                yield goal
                self._scans[mode] += self._pairs[prolog_text(goal)].parent.scans

    def _check(self, goal: Value, *, listed: bool = False, follow: bool = True) -> None:
        text, tally = prolog_text(goal), self._tally
        if text in self._pairs:
            return
        pair = self._pairs[text] = self._bench.run(goal, listed=listed)
        old = pair.parent
        if not self._discredited.isdisjoint(old.settled):
            return
        unasked = pair.child.ending is Ending.UNASKED and pair.finding() is Finding.STUCK
        if self._ask and unasked and old.settled:
            pair.child = self._bench.child.run(goal, inferences=PATIENT, ask=True)
        finding, new = pair.finding(), pair.child
        if finding is Finding.DIFFERS and not listed and self._bench.outside_domain(pair):
            return
        tolerable = finding is Finding.DIFFERS and old.assumed and tally.tolerance
        if follow and not tolerable:
            for instance in pair.instances()[:_INSTANCES]:
                self._check(instance, follow=False)
        tally.assumed += old.assumed and finding in (Finding.AGREES, Finding.DIFFERS)
        if finding is Finding.AGREES:
            self._agree(pair)
            if old.answers == new.answers and list(old.answers) != list(new.answers):
                tally.note("Some answers come in another order.")
        elif finding is Finding.STUCK:
            self._stuck(pair, pair.shown())
        elif tolerable:
            tally.disagreements.append(pair.shown())
        elif finding is Finding.DIFFERS:
            tally.refute("the child answers differently where the parent decides.", pair.shown())
        elif self._hides_a_change(pair, listed):
            tally.doubts.append((_STUCK[old.ending], pair.shown()))
        elif old.ending is Ending.OUTSIDE:
            tally.note("Goals that reach outside the process were not run.")
        elif old.ending is Ending.ERROR and new.answers:
            tally.note("The child answers some goals on which the parent raises an error.")
        if old.ending is Ending.UNASKED and not (new.answers and new.ending is Ending.ASSUMED):
            self.supposer.pairs.append(pair)

    def _stuck(self, pair: Pair, shown: Counterexample) -> None:
        """Weigh a goal that the parent or an example settles, where the child got no result."""
        old, new, tally = pair.parent, pair.child, self._tally
        reason = _STUCK[new.ending]
        if new.ending is Ending.UNASKED and pair.decided:
            by_rules = not (old.settled or old.unasked or old.assumed)
            firm = not tally.tolerance and self._discredited.isdisjoint(old.settled)
            misfit = pair.misfit() if firm else None
            if tally.doubts and not by_rules and not misfit:
                return
            if not (found := self.supposer.departure(pair)):
                if by_rules:  # and it is the child's answer however its questions fall
                    self._agree(pair)
                return
            if (by_rules or misfit) and found.finding() is Finding.DIFFERS:
                reason = f"{misfit}. They differ"
                if by_rules:
                    reason = "the child differs where the parent's rules decide"
                reason += f"{found.supposing}."
                tally.refute(reason, found.shown())
                return
            reason += " Let it ask, with --ask." * (not self._ask)
        tally.doubts.append((reason, shown))

    def _hides_a_change(self, pair: Pair, listed: bool) -> bool:
        """Tell whether the parent was stopped short of an answer that could differ."""
        old, new = pair.parent, pair.child
        if old.ending is Ending.OUTSIDE:
            return old.detail != new.detail or key_of(old.goal) in self._attempt.changed
        ground = listed or not variables(old.goal)
        return old.ending is Ending.TIMEOUT and ground and new.status != "unknown"

    def _agree(self, pair: Pair) -> None:
        self._tally.agreed += 1
        keys = self._attempt.parent.named(names(pair.parent.goal))
        if not self._tally.exercised.issuperset(keys):
            self._tally.exercised |= self._attempt.reached(keys)
        if self._ask:
            self.supposer.stand_ins.learn(pair)


def _size(goal: Value) -> int:
    return len(prolog_text(goal))
