"""The Python half of action/3. See prolog/action.pl."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from orlog.grades import DERIVED, GRADES, RANK
from orlog.ledger.journal import Action, interrupted
from orlog.running.trace import Event
from orlog.terms import prolog_text
from orlog.wire import Wire, decode
from orlog.worker.process import Fault, Message, Overdue

if TYPE_CHECKING:
    from orlog.running.oracles import Oracles


class Actions:
    """The actions of one query."""

    def __init__(self, oracles: Oracles) -> None:
        self._oracles = oracles
        self._journal = oracles.session.journal
        self._trace: object = None
        self._keys: dict[str, tuple[Wire, int]] = {}

    @property
    def _met(self) -> dict[str, tuple[Wire, int]]:
        """The key of each action that this run has met, and how many events came before its end."""
        if self._trace is not self._oracles.trace:
            self._trace, self._keys = self._oracles.trace, {}
        return self._keys

    def intend(self, mode: str, key: Wire, checkable: int) -> Message:
        """Say what is known of an action, and if it is to run, journal the intent."""
        oracles, journal = self._oracles, self._journal
        action = journal.entry(key)
        if mode == "scout":
            return [action.state, 0, action.result] if _ended(action) else ["blocked", 0]
        self._met.setdefault(repr(key), (key, len(oracles.trace)))
        if not _ended(action) and mode == "real" and not oracles.offline:
            # The lock is held until `acted`, or until the query ends.
            if not journal.acquire(oracles.budget.seconds_left):
                raise Overdue
            if journal.entry(key).state == "intended":
                if checkable:
                    return ["interrupted"]
                oracles.recovery.ask_about_action(interrupted(key))
            if (action := journal.entry(key)).state is None:
                journal.record(key, "intended")
                if not checkable:  # until it ends, any restart would leave it half done
                    self._met[repr(key)] = (key, sys.maxsize)
                return ["new"]
            journal.release()
        if action.state is None:
            return self._blocked(key, "it has not run, and the engine is offline")
        if action.state == "intended":
            return self._blocked(key, "it was interrupted. Add done(Check), or confirm or deny it")
        if action.grade < RANK[oracles.options.require]:
            return self._blocked(key, f"its result is only {GRADES[action.grade]}")
        reason = None if action.grade == DERIVED else "its goal used an oracle's answer"
        event = Event(
            "action", ["action", key], action.grade, reason, {"truth": action.state == "done"}
        )
        return [action.state, oracles.trace.add(event), action.result]

    def acted(self, key: Wire, truth: str, goal: Wire, undos: Wire, since: int) -> Message:
        """Journal the result of an action whose goal began after the event `since`."""
        trace = self._oracles.trace
        state, grade = (
            "done" if truth == "true" else "failed",
            trace.grade([(since + 1, len(trace))]),
        )
        self._journal.record(key, state, goal, grade, undos[1] if len(undos) > 1 else None)
        self._met.pop(repr(key), None)
        self._met[repr(key)] = (key, len(trace))
        self._journal.release()
        return [trace.add(Event("action", ["action", key], certificate={"truth": state == "done"}))]

    def any_since(self, events: int) -> bool:
        """Tell whether the run first met some action after that many events."""
        return any(before > events for _, before in self._met.values())

    def undo_since(self, event: int) -> str | None:
        """Undo the actions after an event, latest first. If one cannot be, undo none and say so."""
        keys = [key for key, before in reversed(self._met.values()) if before >= event]
        if not keys:
            return None
        with self._journal.held(self._oracles.budget.seconds_left) as taken:
            if not taken:
                raise Overdue
            actions = [(key, self._journal.entry(key)) for key in keys]
            for key, action in actions:
                if action.state == "intended":
                    return f"going back would cross {_named(key)}, which has not finished"
                if action.state == "done" and action.undo is None:
                    return f"going back would cross {_named(key)}, which has no undo"
            for key, action in actions:
                if action.state == "done" and (failure := self._undo(key, action)):
                    return f"the undo of {_named(key)} {failure}"
                if action.undo is not None:  # a failure with no undo may have left its mark
                    self._journal.record(key, None)
        return None

    def _undo(self, key: Wire, action: Action) -> str | None:
        # If the undo does not finish, it is no longer known whether the action stands.
        self._journal.record(key, "intended")
        worker = self._oracles.session.spec.worker
        try:
            return None if worker.call(["undo", action.undo], self._oracles.handle) else "failed"
        except Fault as fault:
            return f"raised an error: {fault.args[0][1]}"

    def _blocked(self, key: Wire, reason: str) -> Message:
        return ["blocked", self._oracles.trace.add(Event("open", ["action", key], reason=reason))]


def _ended(action: Action) -> bool:
    return action.state in ("done", "failed")


def _named(key: Wire) -> str:
    return f"the action {prolog_text(decode(key))}"
