"""The Python half of action/3. See prolog/action.pl."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orlog.terms import prolog_text
from orlog.trace import Event
from orlog.wire import Wire, decode
from orlog.worker.process import Message, Overdue

if TYPE_CHECKING:
    from orlog.oracles import Oracles


class Actions:
    """The actions of one query."""

    def __init__(self, oracles: Oracles) -> None:
        self._oracles = oracles
        self._journal = oracles.session.journal

    def intend(self, mode: str, key: Wire) -> Message:
        """Say what is known of an action, and if it is to run, journal the intent."""
        state, result, _ = self._journal.entry(key)
        if state not in ("done", "failed") and mode == "real" and not self._oracles.offline:
            if not self._journal.acquire(self._oracles.budget.seconds_left()):
                raise Overdue
            state, result, _ = self._journal.entry(key)
            if state is None:
                self._journal.record(key, "intended")
                return ["new"]
            if state == "intended":
                name = prolog_text(decode(["action", key]))
                return [
                    "interrupted",
                    self._open(
                        key, f"it was interrupted. Add done(Check), or confirm or deny {name}"
                    ),
                ]
            self._journal.release()
        if state == "done":
            return ["done", result]
        if state == "failed":
            return ["failed"]
        return [
            "blocked",
            0 if mode == "scout" else self._open(key, "it has not run, and the engine is offline"),
        ]

    def acted(self, key: Wire, truth: str, goal: Wire, undo: Wire) -> Message:
        self._journal.record(key, "done" if truth == "true" else "failed", goal, undo)
        self._journal.release()
        return []

    def undo_since(self, first: int) -> str | None:
        """Undo the actions after an event, latest first. If one cannot be, undo none and say so."""
        trace = self._oracles.trace
        events = (trace[number] for number in range(len(trace), first, -1))
        keys = {repr(event.subject): event.subject[1] for event in events if event.kind == "action"}
        entries = [(key, *self._journal.entry(key)) for key in keys.values()]
        for key, state, _, undo in entries:
            if state == "done" and len(undo or ()) < 2:
                return f"going back would cross the action {prolog_text(decode(key))}, which has no undo"
        for key, state, _, undo in entries:
            if state == "done":
                self._journal.acquire(self._oracles.budget.seconds_left())
                self._journal.record(key, "intended")
                if (
                    self._oracles.session.spec.worker.call(["undo", undo[1]], self._oracles.handle)
                    != "done"
                ):
                    return f"the undo of the action {prolog_text(decode(key))} failed"
            self._journal.record(key, None)
        return None

    def _open(self, key: Wire, reason: str) -> int:
        return self._oracles.trace.add(Event("open", ["action", key], reason=reason))
