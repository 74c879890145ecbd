"""The Python half of the scout: noting the questions that are coming. See prolog/scout.pl."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from orlog.asking.asker import Fetch, Steps
from orlog.asking.driver import Driver, Job
from orlog.asking.pipeline import Verdict
from orlog.questions.question import Question
from orlog.wire import encode
from orlog.worker.process import Message

_MOST_SCOUTED = 50_000
_PENDING: Message = ["rows", 0, 0, [0], "unknown"]


class Lookahead:
    """Hands the driver each open question that a pass of the scout meets."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._awaited: Hashable = None
        self._reached = self._speculative = False
        self._horizon = 512
        self.found = 0
        """How many new questions this pass has met."""
        self.seconds = 0.0
        """What all passes have taken."""

    def affordable(self, fetch: Fetch) -> bool:
        """Tell whether to scout while `fetch` is out. It never takes much longer than waiting."""
        wide = self._driver.width(fetch.calls[0][0]) > 1
        return wide and self.seconds <= self._driver.waited + 0.05

    def begin(self, awaited: Question | None) -> None:
        """Start a pass, while the real run waits for a question or before it has begun."""
        self._awaited = awaited and _key(awaited)
        self.scouted()
        if awaited is None:
            self._reach()

    def scouted(self) -> Message:
        """End the pass over one scope, and say how much it found."""
        found, self.found, self._reached, self._speculative = self.found, 0, False, False
        return [found]

    def speculate(self) -> None:
        self._speculative = True

    def take(self, question: Question) -> Job | None:
        """Return what was done ahead for a question that the real run needs now."""
        return self._driver.take(_key(question)) if self._driver.ahead else None

    def meet(
        self, question: Question, steps: Steps, advance: Callable[[], Fetch | Verdict]
    ) -> Message:
        """Answer the scout. `advance` takes `steps` as far as they go without a model."""
        key = _key(question)
        if key == self._awaited:
            self._reach()
            return _PENDING
        job = self._driver.ahead.get(key)
        if job and (job.waiting or not job.started) and self._reached:
            return _PENDING
        outcome = (job and job.verdict) or advance()
        if isinstance(outcome, Verdict):
            return scout_reply(outcome)
        # If the first open question is not the one in hand, this is not the run's own future.
        if not self._reached:
            return ["halt"]
        # A loop may end at its next question, so each look into one goes only twice as far.
        if self.found >= (self._horizon if self._speculative else _MOST_SCOUTED):
            self._horizon = min(2 * self._horizon, _MOST_SCOUTED)
            return ["halt"]
        self.found += 1
        self._driver.expect(key, Job(outcome, steps, self._speculative))
        self._driver.pump()
        return _PENDING

    def _reach(self) -> None:
        if not self._reached:
            self._reached = True
            self._driver.forget_unstarted()


def scout_reply(verdict: Verdict) -> Message:
    """Return a verdict as the scout takes it, which records no events."""
    return ["rows", 0, 0, encode(verdict.rows), "unknown" if verdict.reason else "closed"]


def _key(question: Question) -> Hashable:
    """Equal questions have equal keys, from whichever clause they come."""
    return (question.oracle.key, repr(question.wire))
