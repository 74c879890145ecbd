"""Answers that break a constraint. See prolog/constraints.pl, which finds them."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from orlog.asking.pipeline import Row, Verdict
from orlog.files import shown_path
from orlog.questions.claim import Claim
from orlog.questions.question import Question
from orlog.terms import Term, Value
from orlog.wire import Wire, encode

if TYPE_CHECKING:
    from orlog.running.oracles import Oracles

_FREE_SECONDS = 0.25


class Conflicts:
    """The conflicts of one query. Questions go by their numbers in the ledger."""

    def __init__(self, oracles: Oracles, restart: Callable[[], Exception]) -> None:
        self._oracles, self._restart = oracles, restart
        self._session, self._store = oracles.session, oracles.session.store
        self._trace: object = None
        self._uses: dict[int, int] = {}
        self._disputed: dict[int, str] = {}
        self._version = self._session.spec.knows
        self._affordable_at = time.monotonic() - _FREE_SECONDS

    @property
    def _used(self) -> dict[int, int]:
        """For each answer that this run has used, how many events came before its first use."""
        if self._trace is not self._oracles.trace:
            self._trace, self._uses = self._oracles.trace, {}
        return self._uses

    def refutation(self, question: Question, rows: Sequence[Row]) -> str | None:
        """Return why stated or confirmed facts rule out an answer, if they do."""
        claims = (Claim(question.claim(row), True, None, question=question) for row in rows)
        if any(map(self._session.denials.overrule, claims)):
            return "A person has denied that answer."
        found = self._call("refuted", _answer(question, rows))
        return f"That breaks {_constraint(*found)}." if found else None

    def consistent(self, question: Question, verdict: Verdict) -> Verdict:
        """Return `verdict` if it breaks no constraint together with other answers.

        If it does, all of them are asked once more with the reason, and then left undecided.
        """
        self._catch_up()
        verdict = self._resolved(question, verdict)
        if verdict.rows or not verdict.reason:
            self._used.setdefault(verdict.question, len(self._oracles.trace))
        return verdict

    def admit_ruling(self, question: Question, number: int, rows: Sequence[Row]) -> bool:
        """Get ready for a person's answer. Tell whether it conflicts with one already used."""
        self._disputed.clear()
        conflict = self._settle(question, number, rows) if self._used else None
        return conflict is not None and not self._used.keys().isdisjoint(conflict[0])

    def _resolved(self, question: Question, verdict: Verdict) -> Verdict:
        own = verdict.question
        rows = None if verdict.reason and not verdict.rows else verdict.rows
        conflict = self._settle(question, own, rows)
        if conflict is None and own not in self._disputed:
            return verdict
        numbers, reason = conflict or ([], self._disputed[own])
        fresh = [number for number in numbers if number not in self._disputed]
        since = min((self._used[number] for number in fresh if number in self._used), default=None)
        # Other answers could lead to other actions, on top of those that the first ones led to.
        held = since is not None and self._oracles.actions.any_since(since)
        if own in fresh and not (held or self._oracles.offline or self._was_retried(own)):
            failure = self._ask_others(question, own, fresh, reason)
            if since is not None:
                raise self._restart()
            verdict = failure or self._oracles.verdict(question, constrained=True)
            return self._resolved(question, verdict) if verdict.lasting else verdict
        self._disputed |= dict.fromkeys(fresh, reason)
        self._store.set_conflicting({own, *fresh}, reason, for_good=held)
        if since is not None:
            raise self._restart()
        return Verdict(reason=reason, certificate=verdict.certificate, question=own)

    def _ask_others(
        self, question: Question, own: int, numbers: Sequence[int], reason: str
    ) -> Verdict | None:
        """Withdraw a conflicting set, and ask all but `own` again. Return any outage."""
        # A guard runs only in its clause, so such an oracle has its turn when it is next reached.
        others = {
            number: other
            for number in numbers
            if number != own and not self._was_retried(number)
            for _, other, *_ in self._session.ledger.questions("id = ?", [number])
            if other.oracle.guard == "none"
        }
        withdrawn = others | {own: question}
        self._oracles.driver.finish(patiently=True)  # what the scout has settled is out of date
        with self._store.database:
            for number, each in withdrawn.items():
                self._store.withdraw(number, each, "conflict", reason)
        for number, each in withdrawn.items():
            self._settle(each, number, None)
        for other in others.values():
            again = self._oracles.verdict(other, constrained=True)
            if not again.lasting:
                return Verdict(reason=f"{reason} Asked again, {again.reason}", lasting=False)
            self._resolved(other, again)
        return None

    def _catch_up(self) -> None:
        """Share this answer with other processes and read theirs, in at most half of the time."""
        self._store.flush()
        version, started = self._store.database.rows("PRAGMA data_version"), time.monotonic()
        if version == self._version or started < self._affordable_at:
            return
        self._version = version
        if any(oracle.constrained for oracle in self._session.spec.oracles):
            self._session.spec.knows = None
            self._session.refresh()
            self._session.spec.knows = None  # a restart would roll it back
            undone = self._store.database.rows("SELECT id FROM questions WHERE grade IS NULL")
            spent = time.monotonic() - started
            self._affordable_at = max(self._affordable_at, started - _FREE_SECONDS) + 2 * spent
            if any(number in self._used for (number,) in undone):
                raise self._restart()

    def _settle(
        self, question: Question, number: int, rows: Sequence[Row] | None
    ) -> tuple[list[int], str] | None:
        found = self._call("settle", number, _answer(question, rows))
        if not found:
            return None
        numbers, body, where = found
        subject = "The answers cannot all be right: together they break"
        if len(numbers) == 1:
            subject = "The answer breaks"
        return numbers, f"{subject} {_constraint(body, where)}."

    def _was_retried(self, number: int) -> bool:
        return self._store.withdrawals(number, "conflict") > 0

    def _call(self, *request: Wire) -> Wire:
        return self._session.spec.worker.call(list(request), self._oracles.handle)


def _answer(question: Question, rows: Sequence[Row] | None) -> Wire:
    claims: list[Value] = [Term("-", [question.claim(row), "true"]) for row in rows or ()]
    if rows is not None and not rows:
        claims = [Term("-", [question.claim(), "false"])]
    return encode(Term("answer", [question.oracle.text, claims]))


def _constraint(body: str, where: Wire) -> str:
    _, file, line = where
    return f"the constraint at {shown_path(file).rpartition('/')[2]}:{line} (never: {body})"
