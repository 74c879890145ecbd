"""What is done about a verdict that will not do: conflicts, backtracking, and asking a person."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from orlog.bridges.direct import Judgement, Values
from orlog.claim import claims_of
from orlog.errors import Rejected, UsageError
from orlog.pipeline import Row, Verdict
from orlog.question import Question
from orlog.rulings import rule
from orlog.spec import shown_path
from orlog.terms import Term, Value, plain_text, prolog_text
from orlog.trace import Intervals
from orlog.wire import Wire, decode, encode

if TYPE_CHECKING:
    from orlog.oracles import Oracles

MOST_BACKTRACKS = 3
"""How often one answer may be withdrawn for the sake of a later one."""

_MOST_RESTARTS = 10_000


class Restart(Exception):
    """An answer that the query has used was withdrawn, so it must start again."""


class Recovery:
    """The recovery of one query."""

    def __init__(self, oracles: Oracles) -> None:
        self._oracles = oracles
        self._session = oracles.session
        self._used: set[int] = set()
        self._restarts = 0

    def refutation(self, question: Question, rows: Sequence[Row]) -> str | None:
        """Return why stated or confirmed facts rule out an answer, if they do."""
        found = self._session.spec.worker.call(
            ["refuted", _answer(question, rows)], self._oracles.handle
        )
        if not found:
            return None
        body, where = found
        return (
            "A person has denied that answer."
            if where == "none"
            else f"That breaks {_constraint(body, where)}."
        )

    def consistent(self, question: Question, verdict: Verdict) -> Verdict:
        """Return `verdict` if it breaks no constraint together with other answers.

        If it does, all of them are asked once more with the reason, and then left undecided.
        """
        oracles, store = self._oracles, self._session.store
        if not verdict.rows and not verdict.reason and (why := self.refutation(question, [])):
            return Verdict(reason=f'the vote was "no". {why}', question=verdict.question)
        conflict = self._settle(question, verdict)
        if conflict is None:
            self._used.add(verdict.question)
            return verdict
        numbers, reason = conflict
        others = [number for number in numbers if number != verdict.question]
        stale = not self._used.isdisjoint(numbers)
        if not oracles.offline and not self._withdrawals(verdict.question, "conflict"):
            for number, other in self._questions(others):
                if other.oracle.guard == "none" and not self._withdrawals(number, "conflict"):
                    store.withdraw(number, other, "conflict", reason)
                    again = oracles.verdict(other, constrained=True)
                    again.question = number
                    self._settle(other, again)
            store.withdraw(verdict.question, question, "conflict", reason)
            if stale:
                self._restart()
            return self.consistent(question, oracles.verdict(question, constrained=True))
        store.set_conflicting(numbers, reason)
        if stale:
            self._restart()
        return Verdict(reason=reason, certificate=verdict.certificate, question=verdict.question)

    def backtrack(self, question: Question, verdict: Verdict, path: Intervals) -> str | None:
        """Withdraw the answer that `backtrack_to` names, and restart. Else say what prevents it."""
        trace, target = self._oracles.trace, question.oracle.settings.backtrack_to
        on_path = (
            number
            for low, high in sorted(path, reverse=True)
            for number in range(high, low - 1, -1)
        )
        for number in on_path:
            event = trace[number]
            if (
                event.question
                and (earlier := trace.question(event)).oracle.site.predicate == target
            ):
                break
        else:
            return None
        if (
            self._oracles.offline
            or self._withdrawals(event.question, "backtrack") >= MOST_BACKTRACKS
        ):
            return None
        if obstacle := self._oracles.actions.undo_since(number):
            return obstacle
        rows: Any = decode(event.rows)
        answer = "; ".join(prolog_text(value)[:400] for row in rows for value in row)
        reason = (
            f"An earlier reply{f', {answer},' if answer else ''} left a later step "
            f"({question.oracle.site.predicate}) stuck: {verdict.certificate['reasons'][-1]}"
        )
        with self._session.store.database:
            self._session.store.withdraw(event.question, earlier, "backtrack", reason)
            self._session.store.withdraw(verdict.question, question, "backtrack", None)
        self._restart()

    def ask_person(self, question: Question, verdict: Verdict) -> tuple[int, Sequence[Row]] | None:
        """Put an undecided question to `on_undecided`. Return the ruling's number and its rows."""
        if self._session.on_undecided is None:
            return None
        *_, claim = claims_of(
            question, [], None, verdict.reason, verdict.certificate, verdict.question
        )
        reply = self._session.on_undecided(claim)
        if reply is None:
            return None
        rows = person_rows(question, reply)
        goal = question.claim(rows[0] if rows else None)
        number = rule(self._session, goal, bool(rows), "on_undecided", None)
        self._session.refresh()
        return number, rows

    def _restart(self) -> NoReturn:
        self._restarts += 1
        if self._restarts > _MOST_RESTARTS:
            raise UsageError(
                f"The query was restarted {_MOST_RESTARTS:,} times. Run it again to go on."
            )
        self._used.clear()
        raise Restart

    def _settle(self, question: Question, verdict: Verdict) -> tuple[list[int], str] | None:
        rows = None if verdict.reason and not verdict.rows else verdict.rows
        request = ["settle", verdict.question, _answer(question, rows)]
        found = self._session.spec.worker.call(request, self._oracles.handle)
        if not found:
            return None
        numbers, body, where = found
        return (
            numbers,
            f"The answers cannot all be right: together they break {_constraint(body, where)}.",
        )

    def _questions(self, numbers: Sequence[int]) -> list[tuple[int, Question]]:
        found = self._session.ledger.questions(f"id IN ({', '.join('?' * len(numbers))})", numbers)
        return [(number, question) for number, question, *_ in found]

    def _withdrawals(self, number: int, kind: str) -> int:
        return sum(each == kind for each, _ in self._session.store.notes(number))


def person_rows(question: Question, reply: Any) -> Sequence[Row]:
    """Read a person's answer: True or False, a value, a dict of the outputs, or typed text."""
    oracle = question.oracle
    if reply is False and "boolean" not in oracle.types.values():
        return []
    if isinstance(reply, dict):
        reply = "\n".join(
            f"{name}: {plain_text(decode(encode(value)))}" for name, value in reply.items()
        )
    elif isinstance(reply, str) and len(oracle.types) > 1:
        reply = re.sub(r"; *(?=\w+ ?[:=])", "\n", reply)
    bridge = Values(oracle) if oracle.types else Judgement(oracle)
    try:
        return bridge.read(plain_text(decode(encode(reply))), question).rows or []
    except Rejected as error:
        raise UsageError(f"That does not answer {prolog_text(question.claim())}. {error}") from None


def _answer(question: Question, rows: Sequence[Row] | None) -> Wire:
    claims: list[Value] = [Term("-", [question.claim(row), "true"]) for row in rows or ()]
    if rows is not None and not rows:
        claims = [Term("-", [question.claim(), "false"])]
    text = question.oracle.text
    return encode(Term("answer", [question.claim(), text, claims]))


def _constraint(body: str, where: Wire) -> str:
    _, file, line = where
    return f"the constraint at {shown_path(file).rpartition('/')[2]}:{line} (never: {body})"
