"""Model calls: as many at once as is allowed, within the budget, each stored as it returns.

Everything here runs on the query's own thread. Models hand back futures.
"""

from __future__ import annotations

import contextlib
import queue
import time
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from orlog.asking.asker import Fetch, Steps
from orlog.asking.budget import Budget
from orlog.asking.pipeline import Verdict
from orlog.ledger.store import Store
from orlog.models.base import Model, Outage, Reply, Request
from orlog.models.function import FunctionModel
from orlog.worker.process import Overdue

if TYPE_CHECKING:
    from concurrent.futures import Future

_LAST_WAIT = 2.0


@dataclass(slots=True, eq=False)
class Job:
    """A question whose calls are wanted. With `steps`, it carries on by itself."""

    fetch: Fetch
    steps: Steps | None = None
    speculative: bool = False
    started: bool = False
    invested: int = 0
    waiting: int = 0
    outage: Outage | None = None
    verdict: Verdict | None = None


class Driver:
    """Makes the calls of the question in hand, and of those that the scout has seen coming."""

    def __init__(
        self,
        store: Store,
        budget: Budget,
        concurrency: int | None,
        settled: Callable[[Verdict], None],
    ) -> None:
        self._store, self._budget, self._concurrency, self._settled = (
            store,
            budget,
            concurrency,
            settled,
        )
        self._queued: deque[tuple[Job, Model, Request]] = deque()
        self._flying: dict[Future[Reply], tuple[Job, Request]] = {}
        self._landed: queue.SimpleQueue[Future[Reply]] = queue.SimpleQueue()
        self.ahead: dict[Hashable, Job] = {}
        """The questions that are coming, in the order in which they will be needed."""
        self._unstarted: deque[Job] = deque()
        self._speculating = 0
        self._invested = 0
        """The calls for questions that the run has yet to reach."""
        self.waited = 0.0
        self.tick: Callable[[], None] = lambda: None

    def width(self, model: Model) -> int:
        """Return how many calls to `model` may be out at once."""
        return 1 if self._inline(model) else self._concurrency or model.concurrency

    def fetch(self, fetch: Fetch, meanwhile: Callable[[], None] | None = None) -> None:
        """Make the calls, and wait for them. Raises `Outage`, `Spent` or `Overdue`."""
        if not self._flying and all(self._inline(model) for model, _ in fetch.calls):
            return self._fetch_inline(fetch)
        job = Job(fetch)
        self._start(job)
        self.pump()
        if meanwhile:
            meanwhile()
        self.wait(job)
        if job.outage:
            raise job.outage
        return None

    def expect(self, key: Hashable, job: Job) -> None:
        """Note a question that the scout met, which is new or was met before."""
        self.ahead.pop(key, None)
        self.ahead[key] = job
        if not job.started:
            self._unstarted.append(job)

    def forget_unstarted(self) -> None:
        """Drop what an earlier scout saw and nothing has been spent on."""
        self._unstarted.clear()
        self.ahead = {key: job for key, job in self.ahead.items() if job.started}

    def take(self, key: Hashable) -> Job | None:
        """Return the job for the question that is needed now, once its calls are back."""
        job = self.ahead.pop(key, None)
        if job is not None and not job.started:
            # The run has left the loop that would have needed the jobs before this one.
            while self._unstarted and (skipped := self._unstarted.popleft()) is not job:
                skipped.steps = None
            return None
        if job is not None:
            self._speculating -= job.speculative
            self._invested -= job.invested
            self.wait(job)
        return job

    def wait(self, job: Job) -> None:
        self.pump()
        while job.waiting:
            if not self._flying:
                raise self._budget.exhausted()
            self._land(self._budget.seconds_left())
            if job.waiting and self._budget.seconds_left() <= 0:
                raise Overdue
            self.pump()

    def pump(self) -> None:
        """Take in the replies that have come, and send what there is room for."""
        if not self._landed.empty():
            self._land(0)
        while self._queued or self._start_next():
            job, model, request = self._queued[0]
            flying = len(self._flying)
            if flying >= (self._concurrency or model.concurrency) or not self._budget.spend(flying):
                return
            self._queued.popleft()
            future = model.submit(request, may_retry=self._budget.spend)
            self._flying[future] = (job, request)
            future.add_done_callback(self._landed.put)

    def finish(self, *, patiently: bool) -> None:
        """Keep the replies that have been paid for, and abandon the rest."""
        self._queued.clear()
        self._unstarted.clear()
        self.ahead.clear()
        self._speculating = self._invested = 0
        for job, _ in self._flying.values():
            job.steps = None
        deadline = time.monotonic() + min(_LAST_WAIT, self._budget.seconds_left()) * patiently
        try:
            while self._flying and (not self._landed.empty() or time.monotonic() < deadline):
                self._land(max(deadline - time.monotonic(), 0))
        finally:
            for future in self._flying:
                future.cancel()
            self._flying.clear()

    def _inline(self, model: Model) -> bool:
        # A call on this thread could not be abandoned at a timeout.
        return isinstance(model, FunctionModel) and model.quick and not self._budget.timed

    def _fetch_inline(self, fetch: Fetch) -> None:
        replies = []
        try:
            for model, request in fetch.calls:
                if not self._budget.spend():
                    raise self._budget.exhausted()
                assert isinstance(model, FunctionModel)
                replies.append((fetch.entry, request.index, request.feedback, model.call(request)))
                self._budget.note(replies[-1][3])
        finally:
            if replies:
                self._store.add_samples(replies)

    def _start(self, job: Job) -> None:
        job.started = True
        job.waiting = len(job.fetch.calls)
        calls = [(job, model, request) for model, request in job.fetch.calls]
        self._queued.extend(calls) if job.steps else self._queued.extendleft(reversed(calls))

    def _start_next(self) -> bool:
        if not self._unstarted:
            return False
        job = self._unstarted[0]
        flying, width = len(self._flying), self.width(job.fetch.calls[0][0])
        # As many calls are held back as are spent ahead, to finish the answers that they begin.
        wanted = len(job.fetch.calls) + max(flying, self._invested)
        if flying >= width or not self._budget.allows(wanted, flying):
            return False
        if job.speculative and self._speculating >= width - 1:
            return False
        self._speculating += job.speculative
        job.invested = len(job.fetch.calls)
        self._invested += job.invested
        self._start(self._unstarted.popleft())
        return True

    def _land(self, seconds: float) -> None:
        started = time.monotonic()
        futures = []
        with contextlib.suppress(queue.Empty):
            futures.append(self._landed.get(timeout=min(seconds, 0.25)))
            while True:
                futures.append(self._landed.get_nowait())
        self.waited += time.monotonic() - started
        self.tick()
        landed = [
            (*self._flying.pop(future), future) for future in futures if future in self._flying
        ]
        replies = [
            (job.fetch.entry, request.index, request.feedback, future.result())
            for job, request, future in landed
            if not future.exception()
        ]
        if replies:
            self._store.add_samples(replies)
        for job, _, future in landed:
            try:
                self._budget.note(future.result())
            except Outage as outage:
                job.outage = outage
            job.waiting -= 1
            if not job.waiting and job.steps:
                self._advance(job, job.steps)

    def _advance(self, job: Job, steps: Steps) -> None:
        """Carry a scouted question on. At a guard it waits for Prolog, which starts it afresh."""
        try:
            step = steps.throw(job.outage) if job.outage else steps.send(None)
        except StopIteration as finished:
            job.verdict, job.steps = finished.value, None
            self._settled(finished.value)
            return
        if isinstance(step, Fetch):
            job.fetch, job.outage = step, None
            self._start(job)
        else:
            job.steps = None
