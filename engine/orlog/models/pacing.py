"""When to call a server: retries, back-off, timeouts, and fewer calls at once after a 429."""

from __future__ import annotations

import asyncio
import contextlib
import math
import os
import random
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from time import monotonic

from orlog.errors import UsageError
from orlog.models.base import Outage, Reply


class Passing(Exception):
    """A fault that another attempt may not meet."""

    def __init__(self, reason: str, *, crowded: bool = False, wait: float | None = None) -> None:
        super().__init__(reason)
        self.crowded = crowded
        """Whether the server asked for fewer calls."""
        self.wait = wait
        """The seconds that the server asked us to wait."""


class Amended(Passing):
    """The server refused a field. The next attempt leaves it out, and need not wait."""


@dataclass(frozen=True)
class Patience:
    """How long to keep trying. Times are in seconds."""

    attempts: int = 6
    first_backoff: float = 0.25
    longest_wait: float = 60.0
    """A longer Retry-After makes the question undecided instead."""
    shortest_timeout: float = 20.0
    longest_timeout: float = 180.0
    rest: float = 5.0
    """How long a server that only hangs is left alone."""

    @classmethod
    def from_environment(cls) -> Patience:
        setting = os.environ.get("ORLOG_REQUEST_TIMEOUT")
        if not setting:
            return cls()
        try:
            seconds = float(setting)
        except ValueError:
            seconds = math.nan
        if not 0 < seconds < math.inf:
            raise UsageError(f"ORLOG_REQUEST_TIMEOUT is {setting!r}; give a number of seconds.")
        return cls(shortest_timeout=seconds, longest_timeout=seconds)


class Window:
    """How many calls may be out: unlimited at first, halved by a 429, then regained."""

    def __init__(self) -> None:
        self._limit = math.inf
        self._out: set[object] = set()
        self._narrowed = -math.inf
        self._waiting: deque[asyncio.Future[None]] = deque()

    @contextlib.asynccontextmanager
    async def place(self, overdue: float) -> AsyncIterator[None]:
        """Hold a place. A call that hangs gives it up after `overdue` seconds, so others go on."""
        loop = asyncio.get_running_loop()
        while len(self._out) + 1 > self._limit:
            turn = loop.create_future()
            self._waiting.append(turn)
            try:
                await turn
            except asyncio.CancelledError:
                self._wake()
                raise
        call = object()
        self._out.add(call)
        timer = loop.call_later(overdue, self._leave, call)
        try:
            yield
        finally:
            timer.cancel()
            self._leave(call)

    def _leave(self, call: object) -> None:
        self._out.discard(call)
        self._wake()

    def widen(self) -> None:
        # In proportion, so that a few stray 429s cannot keep the window narrow.
        self._limit += max(1 / self._limit, self._limit / 25)

    def narrow(self, sent: float) -> None:
        # Calls that went out together and were refused together count as one refusal.
        if sent > self._narrowed:
            self._limit = max(1.0, min(self._limit, len(self._out)) / 2)
            self._narrowed = monotonic()

    def _wake(self) -> None:
        room = self._limit - len(self._out)
        while self._waiting and room >= 1:
            turn = self._waiting.popleft()
            if not turn.done():
                turn.set_result(None)
                room -= 1


class Pacer:
    """Paces all the calls to one server.

    The server is *down* once a call has used up its attempts with no other call succeeding
    meanwhile. From then until the next success, a call gets one attempt and waits for nothing.
    """

    def __init__(self, patience: Patience) -> None:
        self._patience = patience
        self._window = Window()
        self._last_success = -math.inf
        self._slowest = 0.0
        self._paused_until = 0.0
        self._down: str | None = None

    async def call(
        self, attempt: Callable[[], Awaitable[Reply]], may_retry: Callable[[], bool]
    ) -> Reply:
        """Make attempts until one gives a reply. Raise `Outage` when it is time to give up."""
        patience, started, failures, hangs = self._patience, monotonic(), 0, 0
        while True:
            timeout = self._timeout(hangs)
            backoff = patience.first_backoff * 2 ** min(failures, patience.attempts - 2)
            try:
                return await self._attempt(attempt, timeout)
            except Amended as fault:
                reason, backoff, spent = str(fault), 0.0, False
            except Passing as fault:
                failures += 1
                reason = str(fault)
                # While other calls get through, a 429 only says that the window is too wide.
                queueing = fault.crowded and self._last_success > started
                attempts = patience.attempts * (3 if queueing else 1)
                spent = failures >= attempts or self._down is not None
                if fault.wait is not None and fault.wait > patience.longest_wait:
                    self._down = reason = f"{reason}; it asks for a wait of {fault.wait:.0f} s"
                    spent = True
            except TimeoutError:
                failures, hangs = failures + 1, hangs + 1
                reason = f"no reply came in {timeout:.3g} s (ORLOG_REQUEST_TIMEOUT sets this)"
                silent = self._last_success < started and (hangs > 1 or self._down is not None)
                spent = silent or failures >= patience.attempts
                if silent:
                    self._pause(patience.rest)
            if spent and self._last_success < started:
                self._down = reason
            if spent or not may_retry():
                raise Outage(reason)
            await asyncio.sleep(backoff * random.uniform(0.5, 1))

    async def _attempt(self, attempt: Callable[[], Awaitable[Reply]], timeout: float) -> Reply:
        # A pause is spent holding a place, and is no sign of a hang.
        overdue = max(0.0, self._paused_until - monotonic()) + (2 * self._slowest or timeout)
        async with self._window.place(overdue):
            while (pause := self._paused_until - monotonic()) > 0:
                if self._down is not None:
                    raise Outage(self._down)
                await asyncio.sleep(min(pause, 1))
            sent = monotonic()
            try:
                async with asyncio.timeout(timeout):
                    reply = await attempt()
            except Passing as fault:
                if fault.crowded:
                    self._window.narrow(sent)
                if fault.wait is not None:
                    too_long = fault.wait > self._patience.longest_wait
                    self._pause(self._patience.rest if too_long else fault.wait)
                raise
            self._last_success, self._down = monotonic(), None
            self._slowest = max(self._slowest, self._last_success - sent)
            self._window.widen()
            return reply

    def _pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, monotonic() + seconds)

    def _timeout(self, hangs: int) -> float:
        """Allow ten times the slowest reply so far, and three times more after each timeout."""
        patience = self._patience
        if not self._slowest:
            return patience.longest_timeout
        usual = max(patience.shortest_timeout, 10 * self._slowest)
        return min(patience.longest_timeout, usual * 3.0**hangs)
