"""The three ways in which samples are counted: a vote, the first to pass, and a list."""

from __future__ import annotations

from collections.abc import Generator, Hashable
from typing import Any

from orlog.asking.bridges.base import NO_VALUE, Candidate
from orlog.asking.pipeline import Ballot, Case, Guard, Row, Steps, Verdict, label
from orlog.errors import Rejected
from orlog.grades import ASSUMED, VERIFIED
from orlog.models.base import Reply
from orlog.questions.kinds import NONE, label_key
from orlog.questions.replies import bare
from orlog.terms import Value
from orlog.voting.vote import Tally, clear_leader


def decide(case: Case) -> Steps:
    """Return the verdict on a question."""
    oracle = case.question.oracle
    if (
        oracle.settings.many
        and oracle.types
        and not case.bridge.margin
        and case.bridge.grade == ASSUMED
    ):
        return _Many(case).run()
    if oracle.guard == "verify" or not case.bridge.votable:
        return _First(case).run()
    return _Vote(case).run()


class _Vote(Ballot):
    """The first answer to be ahead by the margin wins, field by field if there are several."""

    def __init__(self, case: Case) -> None:
        super().__init__(case)
        self.whole = Tally()
        self.fields: list[Tally] = []
        self.examples: dict[Hashable, Candidate] = {}
        self.values: dict[Hashable, Value] = {}

    def wanted(self) -> int:
        if self.case.logprobs and self.index == self.case.start:
            return 1
        lead = self.whole.lead
        if self.fields and self.whole.leader == "record":
            lead = min(lead, *(tally.lead for tally in self.fields))
        return max(1, -((lead - self.case.margin) // self.case.bridge.top_weight))

    def count(self, candidate: Candidate, reply: Reply) -> Generator[Guard, Any, Verdict | None]:
        if len(candidate.keys) > 1:
            return (yield from self._count_record(candidate))
        case = self.case
        rows = candidate.rows
        if rows and case.guarded:
            rows = yield from self.passing(rows)
        if (
            reply.logprobs
            and self.index == case.start + 1
            and (verdict := (yield from self._by_odds(reply)))
        ):
            return verdict
        key = ("value", candidate.keys[0])
        self.whole.add(key, candidate.weight)
        winner = self.examples.setdefault(key, candidate)
        if (
            self.whole.leader != key
            or self.whole.lead - self.refused * (winner is NO_VALUE) < case.margin
        ):
            return None
        if winner.rows is None:
            reason = "the solver's input settles nothing either way"
            return Verdict(reason=reason, certificate=self._certificate(winner))
        # Where spellings differ, a spec is likeliest to use the one in lower case.
        if not (rows and winner.source is None and str(rows).islower()):
            rows = yield from self.passing(winner.rows)
        return Verdict(rows, winner.grade, None, self._certificate(winner), winner.partial)

    def _by_odds(self, reply: Reply) -> Generator[Guard, Any, Verdict | None]:
        case = self.case
        if not case.logprobs or not reply.logprobs:
            return None
        if not (found := clear_leader(reply.logprobs, case.bridge.labels, case.margin)):
            return None
        # A first token that only happens to start a label, as "no" does "none", says nothing of it.
        leader = case.bridge.labels[found[0]]
        if label_key(bare(reply.text)) != label_key(leader):
            return None
        rows = case.bridge.read(leader, case.question).rows or []
        if rows and (yield from self.rejection(rows[0])) is not None:
            return None
        return Verdict(rows, ASSUMED, None, {"odds": round(found[1])})

    def _count_record(self, candidate: Candidate) -> Generator[Guard, Any, Verdict | None]:
        self.fields = self.fields or [Tally() for _ in candidate.keys]
        self.whole.add("record")
        (row,) = candidate.rows or ()
        for number, (tally, key) in enumerate(zip(self.fields, candidate.keys, strict=True)):
            if tally.lead < self.case.margin:
                tally.add(key)
            self.values.setdefault((number, key), row[number])
        if self.whole.leader != "record" or any(
            t.lead < self.case.margin for t in (self.whole, *self.fields)
        ):
            return None
        record = [self.values[number, tally.leader] for number, tally in enumerate(self.fields)]
        if (reason := (yield from self.rejection(record))) is not None:
            self.whole, self.fields = Tally(), []
            raise Rejected(reason)
        return Verdict([record], ASSUMED, None, {"votes": self._votes()})

    def _votes(self) -> list[list[Any]]:
        names = list(self.case.question.oracle.types)
        votes = [
            [label(self.examples[key].rows, bool(names)), count]
            for key, count in self.whole.counts.items()
            if key != "record"
        ]
        for number, tally in enumerate(self.fields):
            for key, count in tally.counts.items():
                votes.append([f"{names[number]} = {label([[self.values[number, key]]])}", count])
        return votes if self.fields else sorted(votes, key=lambda vote: -vote[1])

    def _certificate(self, winner: Candidate) -> dict[str, Any]:
        return {"votes": self._votes(), **_solver_input(winner)}

    def undecided(self) -> Verdict:
        return self.shortfall(self._votes())


class _First(Ballot):
    """The first candidate to pass its guards wins. "No value fits" still needs a vote."""

    def __init__(self, case: Case) -> None:
        super().__init__(case)
        self.nothing = Tally()

    def wanted(self) -> int:
        return 1

    def count(self, candidate: Candidate, reply: Reply) -> Generator[Guard, Any, Verdict | None]:
        if candidate.rows is None:
            raise Rejected("That input settles nothing either way.")
        if not candidate.rows:
            self.nothing.add(candidate.keys[0], candidate.weight)
            if (
                self.nothing.lead - self.refused < self.case.margin
                or self.nothing.leader != candidate.keys[0]
            ):
                return None
            return Verdict(
                [], candidate.grade, None, {"votes": self._votes(), **_solver_input(candidate)}
            )
        rows = yield from self.passing(candidate.rows)
        grade = VERIFIED if self.verifies else ASSUMED
        return Verdict(rows, grade, None, _solver_input(candidate), self.verifies)

    def _votes(self) -> list[list[Any]]:
        return [[NONE, count] for count in self.nothing.counts.values()]

    def undecided(self) -> Verdict:
        return self.shortfall(self._votes())


class _Many(Ballot):
    """Each value is voted on: a list that names it is for it, and one that omits it is against."""

    def __init__(self, case: Case) -> None:
        super().__init__(case)
        self.most = case.question.oracle.settings.many or 1
        self.rows: dict[Hashable, Row] = {}
        self.leads: dict[Hashable, int] = {}
        self.accepted: list[Hashable] = []
        self.lists = 0
        self.repeats = 0
        self.nothing = 0
        self._key = case.question.oracle.vote_key
        self.stated = {self._key(list(row)) for row in case.stated}
        self.margin = 1 if self.verifies or not case.bridge.votable else case.margin

    def wanted(self) -> int:
        return self.margin if self.index == self.case.start else 1

    def count(self, candidate: Candidate, reply: Reply) -> Generator[Guard, Any, Verdict | None]:
        offered = {self._key(list(row)): row for row in candidate.rows or ()}
        fresh = [row for key, row in offered.items() if key not in self.stated]
        named = {self._key(list(row)): row for row in (yield from self.passing(fresh))}
        self.repeats = self.repeats + 1 if named.keys() <= set(self.accepted) else 0
        for key, row in named.items():
            self.rows.setdefault(key, row)
            self.leads.setdefault(key, 0 if self.margin == 1 else -self.lists)
        for key in self._open():
            self.leads[key] += 1 if key in named else 0 if candidate.partial else -1
            if self.leads[key] >= self.margin:
                self.accepted.append(key)
        self.lists += not candidate.partial
        self.nothing += -1 if named else 1
        if self.accepted:
            finished = self.lists >= self.margin or self.repeats >= self.case.margin
        else:
            finished = self.nothing - self.refused >= self.case.margin
        if len(self.accepted) >= self.most or (finished and not self._open()):
            return self._verdict(None)
        return None

    def _open(self) -> list[Hashable]:
        return [key for key, lead in self.leads.items() if abs(lead) < self.margin]

    def _verdict(self, reason: str | None) -> Verdict:
        rows = [self.rows[key] for key in self.accepted[: self.most]]
        votes = [[label([self.rows[key]]), lead] for key, lead in self.leads.items()]
        grade = VERIFIED if self.verifies and rows else ASSUMED
        return Verdict(
            rows, grade, reason, {} if grade == VERIFIED else {"votes": votes}, partial=True
        )

    def undecided(self) -> Verdict:
        votes = [[label([self.rows[key]]), self.leads[key]] for key in self._open()]
        return self._verdict(
            self.shortfall(votes).reason if votes or not self.accepted else "the list did not end"
        )


def _solver_input(candidate: Candidate) -> dict[str, Any]:
    if candidate.source is None:
        return {}
    return {"source": candidate.source, "evidence": candidate.evidence}
