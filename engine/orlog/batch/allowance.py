"""The budget of a map, and each row's share of what was spent."""

from __future__ import annotations

import dataclasses
import time
from collections.abc import Iterable

from orlog.asking.budget import Budget, Spent, Usage
from orlog.ledger.store import Entry
from orlog.models.base import Reply
from orlog.options import Options


class Allowance(Budget):
    """Cost, and calls that the user limits, count over all rows. The timeout is each row's own."""

    def __init__(self, options: Options, *, calls_for_each_row: bool) -> None:
        self._each = options.max_calls if calls_for_each_row else None
        super().__init__(dataclasses.replace(options, max_calls=None) if self._each else options)
        self._row_started = self.started
        self._ceiling: int | None = None
        self._unclaimed: dict[int, Reply] = {}
        self._owed: dict[int, Usage] = {}

    def begin(self, rows: int = 1) -> None:
        """Start the clock, and the default limit on calls, for some rows."""
        self._row_started = time.monotonic()
        self._ceiling = self._each and self.usage.calls + self._each * rows
        self._unclaimed.clear()

    def restart_clock(self) -> None:
        self._row_started = time.monotonic()

    def seconds_left(self) -> float:
        timeout = self._options.timeout
        return 1e6 if timeout is None else max(self._row_started + timeout - time.monotonic(), 0.0)

    def allows(self, calls: int, in_flight: int) -> bool:
        return not self._past_ceiling(calls) and super().allows(calls, in_flight)

    def affords(self, calls: int) -> bool:
        """Tell whether the limits on the whole map leave room for this many calls."""
        return super().allows(calls, 0)

    def exhausted(self) -> Spent:
        if self._past_ceiling(1):
            return Spent(
                f"this row has made {self._each:,} calls. To allow more, give max_calls "
                "(--max-calls), which counts all rows: what was paid for is kept"
            )
        return super().exhausted()

    def note(self, reply: Reply) -> None:
        super().note(reply)
        self._unclaimed[id(reply)] = reply

    def charge(self, entry: Entry) -> None:
        """Put down to a question the replies that came for it ahead of its row."""
        for reply in entry.samples.values():
            if self._unclaimed.pop(id(reply), None):
                used = Usage(1, reply.input_tokens, reply.output_tokens, 0.0, reply.cost)
                self._owed.setdefault(entry.id, Usage()).add(used)

    def collect(self, questions: Iterable[int]) -> Usage:
        """Return what was put down to these questions. The first row that needs one pays."""
        total = Usage()
        for number in questions if self._owed else ():
            total.add(self._owed.pop(number, Usage()))
        return total

    def forgive(self) -> None:
        """Drop the charges that no row has collected. They stay in `usage`."""
        self._owed.clear()

    def _past_ceiling(self, calls: int) -> bool:
        return self._ceiling is not None and self.usage.calls + calls > self._ceiling
