"""What a query has spent, and may spend."""

from __future__ import annotations

import threading
import time
from dataclasses import dataclass

from orlog.errors import UsageError
from orlog.models.base import Reply
from orlog.options import Options


@dataclass(slots=True)
class Usage:
    """What was spent. `cost` is in US dollars, and None if no price is known."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0
    cost: float | None = None

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def add(self, other: Usage) -> None:
        self.calls += other.calls
        self.input_tokens += other.input_tokens
        self.output_tokens += other.output_tokens
        self.seconds += other.seconds
        if other.cost is not None:
            self.cost = (self.cost or 0.0) + other.cost

    def __str__(self) -> str:
        parts = [f"{self.calls:,} call{'s' * (self.calls != 1)}"]
        parts += [f"{self.tokens:,} tokens"] * bool(self.tokens)
        parts += [f"${self.cost:,.4f}"] if self.cost else []
        return ", ".join([*parts, f"{self.seconds:.1f} s"])


class Spent(Exception):
    """The query may make no more calls. The message says how to allow more."""


class Budget:
    """Counts calls before they are made, so that those in flight cannot overspend."""

    def __init__(self, options: Options) -> None:
        self.usage = Usage()
        self._options = options
        self._lock = threading.Lock()
        self._priced = 0
        self.started = time.monotonic()
        self.cancelled: threading.Event | None = None

    @property
    def timed(self) -> bool:
        """True if the query may have to end at any moment."""
        return self._options.timeout is not None or self.cancelled is not None

    def seconds_left(self) -> float:
        if self.cancelled and self.cancelled.is_set():
            return 0.0
        timeout = self._options.timeout
        return 1e6 if timeout is None else max(self.started + timeout - time.monotonic(), 0.0)

    def allows(self, calls: int, in_flight: int) -> bool:
        """Tell whether `calls` more could be made while others are still out."""
        most_calls, most_cost = self._options.max_calls, self._options.max_cost
        if most_calls is not None and self.usage.calls + calls > most_calls:
            return False
        if most_cost is None:
            return True
        spent = self.usage.cost or 0.0
        if not self._priced:
            return not in_flight and most_cost > 0  # the first reply will show what one costs
        return spent + spent / self._priced * (in_flight + calls) <= most_cost

    def spend(self, in_flight: int = 0) -> bool:
        """Count one call, if it is allowed."""
        with self._lock:
            allowed = self.allows(1, in_flight)
            self.usage.calls += allowed
            return allowed

    def note(self, reply: Reply) -> None:
        """Count what a reply used."""
        usage = self.usage
        usage.input_tokens += reply.input_tokens
        usage.output_tokens += reply.output_tokens
        if reply.cost is not None:
            usage.cost = (usage.cost or 0.0) + reply.cost
            self._priced += 1
        elif self._options.max_cost is not None and reply.input_tokens and not self._priced:
            raise UsageError(
                "This model's price is not known, so max_cost cannot hold. Use max_calls."
            )

    def exhausted(self) -> Spent:
        """Return the reason why no more calls are allowed."""
        options = self._options
        by_calls = options.max_calls is not None and self.usage.calls >= options.max_calls
        name, limit = (
            ("max_calls", options.max_calls) if by_calls else ("max_cost", options.max_cost)
        )
        return Spent(
            f"the budget of {name}={limit} is spent. Raise {name} (--{name.replace('_', '-')}) "
            "and run again: what was paid for is kept"
        )
