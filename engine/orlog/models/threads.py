"""How many threads the local model should use, given what else is running.

Ollama's threads spin while they wait for each other. On 2 cores with one busy, two threads are
several times slower than one; with both idle, they are nearly twice as fast.
"""

import contextlib
import math
from time import monotonic

import psutil

_SMALL_MACHINE = 8
"""With this many cores free, Ollama's own choice stands."""
# A change reloads the model and empties its prompt cache, so short bursts are ridden out, and
# each time that threads are regained, the next time needs a quiet spell twice as long.
_SHORTEST_WINDOW = 6.0
_FIRST_QUIET_SPELL = 15.0
_NOISE = 0.4
"""The share of a core that others may use before it counts as taken."""


def threads_for(busy: float, logical: int, physical: int) -> int | None:
    """Return the threads to use while others keep `busy` cores busy; None for Ollama's choice."""
    free = logical - math.ceil(busy - _NOISE)
    return None if free >= min(physical, _SMALL_MACHINE) else max(1, free)


class Threads:
    """Watches the processor time that goes to anything but the server with this process id."""

    def __init__(self, server: int) -> None:
        self._server = psutil.Process(server)
        self._logical = psutil.cpu_count() or 1
        self._physical = psutil.cpu_count(logical=False) or self._logical
        self._mark = self._reading()
        self._count: int | None = None
        self._crowded_at: float | None = None
        self._quiet_spell = _FIRST_QUIET_SPELL

    def count(self) -> int | None:
        """Return the number of threads for the next call, or None for Ollama's choice."""
        if self._crowded_at is not None and monotonic() - self._mark[0] < _SHORTEST_WINDOW:
            return self._count
        (then, before), (now, after) = self._mark, self._reading()
        self._mark = (now, after)
        wanted = threads_for((after - before) / (now - then), self._logical, self._physical)
        more = (wanted or math.inf) > (self._count or math.inf)
        if more and self._crowded_at is not None:
            if now - self._crowded_at < self._quiet_spell:
                return self._count
            self._quiet_spell *= 2
        self._count, self._crowded_at = wanted, now
        return wanted

    def _reading(self) -> tuple[float, float]:
        machine = psutil.cpu_times()
        others = machine.user + machine.nice + machine.system
        with contextlib.suppress(psutil.Error):
            for process in (self._server, *self._server.children(recursive=True)):
                own = process.cpu_times()
                others -= own.user + own.system + own.children_user + own.children_system
        return monotonic(), others
