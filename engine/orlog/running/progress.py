"""One live line on the terminal while a long query runs."""

from __future__ import annotations

import sys
import time

from orlog.asking.budget import Usage

_DELAY = 0.5
_INTERVAL = 0.1


class Progress:
    """Shows steps, calls, discarded samples and cost."""

    def __init__(self, usage: Usage, *, enabled: bool) -> None:
        self._usage, self._enabled = usage, enabled
        self._started = time.monotonic()
        self._due = self._started + _DELAY
        self._steps = self._discarded = self._width = 0

    def step(self, discarded: int) -> None:
        self._steps += 1
        self._discarded += discarded
        self.tick()

    def tick(self) -> None:
        if self._enabled and (now := time.monotonic()) >= self._due:
            self._due = now + _INTERVAL
            self._usage.seconds = now - self._started
            self._show(f"{self._steps:,} steps, {self._discarded:,} discarded, {self._usage}")

    def clear(self) -> None:
        if self._width:
            self._show("")

    def _show(self, line: str) -> None:
        # The cursor goes back to the start, so whatever the spec prints next replaces the line.
        sys.stderr.write(f"\r{line:{self._width}}\r")
        sys.stderr.flush()
        self._width = len(line)
