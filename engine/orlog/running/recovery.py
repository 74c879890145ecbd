"""What is done about a verdict that will not do: conflicts, backtracking, and asking a person."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from orlog.asking.bridges.direct import Judgement, Values
from orlog.asking.pipeline import Row, Verdict
from orlog.errors import Rejected, UsageError
from orlog.questions.claim import Claim, claims_of
from orlog.questions.question import Question
from orlog.questions.scalars import read_truth
from orlog.running.conflicts import Conflicts
from orlog.running.rulings import indicator, rule, rule_on_question
from orlog.running.trace import Intervals
from orlog.terms import plain_text, prolog_text
from orlog.wire import decode, encode

if TYPE_CHECKING:
    from orlog.running.oracles import Oracles

MOST_BACKTRACKS = 3
"""How often one answer may be withdrawn for the sake of a later one."""

_MOST_RESTARTS = 10_000
_MOST_QUOTED = 400


class Restart(Exception):
    """An answer that the query has used was withdrawn, so it must start again."""


class Recovery:
    """The recovery of one query."""

    def __init__(self, oracles: Oracles) -> None:
        self._oracles, self._session = oracles, oracles.session
        self._restarts = _Restarts()
        self._conflicts = Conflicts(oracles, self._restarts.another)
        self._skipped: set[int] = set()
        self.refutation, self.consistent = self._conflicts.refutation, self._conflicts.consistent

    def backtrack(self, question: Question, verdict: Verdict, path: Intervals) -> str | None:
        """Withdraw the answer that `backtrack_to` names, and restart. Else say what prevents it."""
        trace, store, found = self._oracles.trace, self._session.store, verdict.certificate
        # A vote that is merely split says nothing against an earlier answer.
        if self._oracles.offline or 2 * found["discarded"] <= found["samples"]:
            return None
        if (number := self._latest_call(question.oracle.settings.backtrack_to, path)) is None:
            return None
        event = trace[number]
        if store.withdrawals(event.question, "backtrack") >= MOST_BACKTRACKS:
            return None
        if obstacle := self._oracles.actions.undo_since(number):
            return obstacle
        rows: Any = decode(event.rows)
        answer = "; ".join(prolog_text(value) for row in rows for value in row)[:_MOST_QUOTED]
        reason = (
            f"An earlier reply{f', {answer},' if answer else ''} left a later step "
            f"({question.oracle.site.predicate}) stuck: {found['reasons'][-1]}"
        )
        with store.database:
            store.withdraw(event.question, trace.question(event), "backtrack", reason)
            store.withdraw(verdict.question, question, "backtrack", None)
        raise self._restarts.another()

    def ask_person(self, question: Question, verdict: Verdict) -> tuple[int, Sequence[Row]] | None:
        """Put an undecided question to `on_undecided`. Return the ruling's number and its rows."""
        session, callback = self._session, self._session.on_undecided
        if callback is None or verdict.question in self._skipped:
            return None
        *_, claim = claims_of(
            question, [], None, verdict.reason, verdict.certificate, verdict.question
        )
        if (reply := callback(claim)) is None:
            self._skipped.add(verdict.question)
            return None
        rows = person_rows(question, reply)
        stale = self._conflicts.admit_ruling(question, verdict.question, rows)
        number = rule_on_question(session, question, rows, _author(callback))
        if stale:
            raise self._restarts.another()
        return number, rows

    def ask_about_action(self, claim: Claim) -> bool:
        """Let `on_undecided` say whether an interrupted action happened. Tell whether it did say."""
        callback = self._session.on_undecided
        if callback is None or (reply := callback(claim)) is None:
            return False
        rule(self._session, claim.goal, person_truth(reply), _author(callback), None)
        return True

    def _latest_call(self, predicate: str | None, path: Intervals) -> int | None:
        """Return the event of the last answer to `predicate` on a path, if a model gave it."""
        trace = self._oracles.trace
        for low, high in sorted(path, reverse=True):
            for number in range(high, max(low, 1) - 1, -1):
                event = trace[number]
                if event.kind == "ruling" and indicator(decode(event.subject)) == predicate:
                    return None
                if event.question > 0 and trace.question(event).oracle.site.predicate == predicate:
                    return number
        return None


class _Restarts:
    """Counts a query's restarts, so that they end."""

    def __init__(self) -> None:
        self._count = 0

    def another(self) -> Restart:
        self._count += 1
        if self._count > _MOST_RESTARTS:
            raise UsageError(
                f"The query was restarted {_MOST_RESTARTS:,} times. Run it again to go on."
            )
        return Restart()


def person_rows(question: Question, reply: Any) -> Sequence[Row]:
    """Read a person's answer: True or False, a value, a dict of the outputs, or typed text."""
    oracle = question.oracle
    if reply is False and "boolean" not in oracle.types.values():
        return []
    if isinstance(reply, dict):
        reply = "\n".join(f"{name}: {_text(value)}" for name, value in reply.items())
    elif isinstance(reply, str) and len(oracle.types) > 1:
        reply = re.sub(r"; *(?=\w+ ?[:=])", "\n", reply)
    bridge = Values(oracle) if oracle.types else Judgement(oracle)
    try:
        return bridge.read(_text(reply) if oracle.types else _yes_or_no(reply), question).rows or []
    except Rejected as error:
        raise UsageError(f"That does not answer {prolog_text(question.claim())}. {error}") from None


def person_truth(reply: Any) -> bool:
    """Read a person's yes or no."""
    try:
        return read_truth(_yes_or_no(reply)) == "true"
    except Rejected as error:
        raise UsageError(str(error)) from None


def _text(value: Any) -> str:
    return plain_text(decode(encode(value)))


def _yes_or_no(reply: Any) -> str:
    text = _text(reply)
    return {"y": "yes", "n": "no"}.get(text.lower(), text)


def _author(callback: Any) -> str | None:
    author: str | None = getattr(callback, "by", "on_undecided")
    return author
