"""One question, from samples to a verdict. No I/O: the caller supplies whatever is yielded for.

The verdict is a function of the samples in index order and of the guards, so running this over
stored samples gives the same verdict again, or asks for just the samples that are missing.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Generator, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from orlog.bridges.base import Bridge, Candidate
from orlog.errors import Rejected
from orlog.grades import ASSUMED, DERIVED, VERIFIED
from orlog.kinds import NONE, vote_key
from orlog.ledger.store import Entry
from orlog.models.base import Reply, Request
from orlog.question import Question
from orlog.terms import Value, plain_text
from orlog.vote import Tally, clear_leader

Row: TypeAlias = Sequence[Value]

_MAX_REASON = 1_500
_MAX_REASONS = 3
_STALL = 3


@dataclass(slots=True)
class Verdict:
    """What a question came to."""

    rows: Sequence[Row] = ()
    grade: int = DERIVED
    reason: str | None = None
    """Why it is undecided, or with rows, why there may be more."""
    certificate: dict[str, Any] = field(default_factory=dict)
    partial: bool = False
    """True if failing back into the answer assumes that there is no other."""
    stalled: bool = False
    lasting: bool = True
    """False if the reason will pass, as an outage does."""
    question: int = 0
    """The ledger's number for the question."""
    entry: Entry | None = None
    """Where to write the verdict. None if it was read from there."""


@dataclass(slots=True)
class Case:
    """All that one verdict depends on."""

    question: Question
    bridge: Bridge
    samples: dict[int, Reply]
    margin: int
    cap: int
    start: int = 0
    """Samples before this index were withdrawn."""
    notes: Sequence[str] = ()
    """Why they were."""
    guarded: bool = False
    logprobs: bool = False
    stated: Sequence[Row] = ()
    may_stall: bool = False


@dataclass(slots=True)
class Need:
    """Yielded for samples. The caller adds them to the case."""

    requests: Sequence[Request]


@dataclass(slots=True)
class Guard:
    """Yielded for a guard. The caller sends None to accept, or the reason to reject."""

    row: Row


Steps: TypeAlias = Generator[Need | Guard, Any, Verdict]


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


class _Ballot:
    """Draws and reads samples. A subclass says how many are wanted, and counts them."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.index = case.start
        self.reasons: list[str] = []
        self.judged: dict[str, str | None] = {}
        self.verifies = case.question.oracle.guard == "verify"
        # A rejected sample's retry continues its chain, and a chain casts one vote.
        self.chains: deque[list[str]] = deque()

    def wanted(self) -> int:
        """Return the fewest further samples that could decide the question."""
        raise NotImplementedError

    def count(self, candidate: Candidate, reply: Reply) -> Generator[Guard, Any, Verdict | None]:
        raise NotImplementedError

    def undecided(self) -> Verdict:
        raise NotImplementedError

    def run(self) -> Steps:
        case = self.case
        end = case.start + case.cap
        while self.index < end:
            size = self.wanted()
            if size > end - self.index and self.index > case.start:
                break
            indexes = range(self.index, min(self.index + size, end))
            batch = [(n, self.chains.popleft() if self.chains else []) for n in indexes]
            if missing := [self._request(n, chain) for n, chain in batch if n not in case.samples]:
                yield Need(missing)
            for index, chain in batch:
                self.index = index + 1
                reply = case.samples[index]
                try:
                    if reply.fault:
                        raise Rejected(reply.fault)
                    verdict = yield from self.count(
                        case.bridge.read(reply.text, case.question), reply
                    )
                except Rejected as rejection:
                    self._reject(str(rejection), chain)
                    continue
                if verdict:
                    return self._certified(verdict)
            recent = self.reasons[-_STALL:]
            if case.may_stall and len(recent) == _STALL and len(set(recent)) == 1:
                break
        verdict = self.undecided()
        verdict.stalled = bool(self.reasons)
        return self._certified(verdict)

    def _reject(self, reason: str, chain: list[str]) -> None:
        if len(reason) > _MAX_REASON:
            reason = f"{reason[: _MAX_REASON // 2]} ... {reason[-_MAX_REASON // 2 :]}"
        self.reasons.append(reason)
        self.chains.append([*(each for each in chain if each != reason), reason][-_MAX_REASONS:])

    def _request(self, index: int, chain: Sequence[str]) -> Request:
        case = self.case
        feedback = [*case.notes[-1:], *chain]
        prompt = case.bridge.prompt(case.question, index)
        return Request(
            prompt.messages(feedback),
            case.question.inputs,
            index,
            feedback,
            prompt.max_tokens,
            prompt.pattern,
            case.logprobs and index == case.start,
        )

    def _certified(self, verdict: Verdict) -> Verdict:
        verdict.certificate["samples"] = self.index - self.case.start
        if self.reasons:
            verdict.certificate["discarded"] = len(self.reasons)
            verdict.certificate["reasons"] = list(dict.fromkeys(self.reasons))[-_MAX_REASONS:]
        return verdict

    def rejection(self, row: Row) -> Generator[Guard, Any, str | None]:
        """Return why the guards reject `row`, or None."""
        if not self.case.guarded:
            return None
        key = repr(row)
        if key not in self.judged:
            self.judged[key] = yield Guard(row)
        return self.judged[key]

    def passing(self, rows: Sequence[Row]) -> Generator[Guard, Any, list[Row]]:
        """Return the rows that pass the guards. Raise `Rejected` if there are some and none does."""
        kept, reason = [], None
        for row in rows:
            if (reason := (yield from self.rejection(row))) is None:
                kept.append(row)
        if rows and not kept:
            raise Rejected(reason)
        return kept

    def shortfall(self, votes: Sequence[Sequence[Any]]) -> Verdict:
        drawn = self.index - self.case.start
        counts = ", ".join(f"{label} {count}" for label, count in votes)
        if votes:
            reason = f"no answer was ahead by {self.case.margin} after {drawn} samples ({counts})"
        else:
            reason = (
                f"all {drawn} samples were discarded" if drawn > 1 else "the sample was discarded"
            )
        if self.reasons:
            reason += f"; the last reason: {self.reasons[-1]}"
        return Verdict(reason=reason, certificate={"votes": votes})


class _Vote(_Ballot):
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
        if self.whole.lead < case.margin:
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
        if not case.bridge.labels or not reply.logprobs:
            return None
        if not (found := clear_leader(reply.logprobs, case.bridge.labels, case.margin)):
            return None
        rows = case.bridge.read(case.bridge.labels[found[0]], case.question).rows or []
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


class _First(_Ballot):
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
            if self.nothing.lead < self.case.margin or self.nothing.leader != candidate.keys[0]:
                return None
            return Verdict(
                [], candidate.grade, None, {"votes": self._votes(), **_solver_input(candidate)}
            )
        rows = yield from self.passing(candidate.rows)
        grade = VERIFIED if self.verifies else ASSUMED
        return Verdict(rows, grade, None, _solver_input(candidate), partial=True)

    def _votes(self) -> list[list[Any]]:
        return [[NONE, count] for count in self.nothing.counts.values()]

    def undecided(self) -> Verdict:
        return self.shortfall(self._votes())


class _Many(_Ballot):
    """Each value is voted on: a list that names it is for it, and one that omits it is against."""

    def __init__(self, case: Case) -> None:
        super().__init__(case)
        self.most = case.question.oracle.settings.many or 1
        self.rows: dict[Hashable, Row] = {}
        self.leads: dict[Hashable, int] = {}
        self.accepted: list[Hashable] = []
        self.lists = 0
        self.repeats = 0
        self.stated = {vote_key(list(row)) for row in case.stated}
        self.margin = 1 if self.verifies or not case.bridge.votable else case.margin

    def wanted(self) -> int:
        return self.margin if self.index == self.case.start else 1

    def count(self, candidate: Candidate, reply: Reply) -> Generator[Guard, Any, Verdict | None]:
        offered = {vote_key(list(row)): row for row in candidate.rows or ()}
        fresh = [row for key, row in offered.items() if key not in self.stated]
        named = {vote_key(list(row)): row for row in (yield from self.passing(fresh))}
        self.repeats = self.repeats + 1 if named.keys() <= set(self.accepted) else 0
        for key, row in named.items():
            self.rows.setdefault(key, row)
            self.leads.setdefault(key, 0 if self.margin == 1 else -self.lists)
        for key in self._open():
            self.leads[key] += 1 if key in named else 0 if candidate.partial else -1
            if self.leads[key] >= self.margin:
                self.accepted.append(key)
        self.lists += not candidate.partial
        finished = self.lists >= (self.margin if self.accepted else self.case.margin)
        if len(self.accepted) >= self.most or (
            not self._open() and (finished or self.repeats >= self.case.margin)
        ):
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


def label(rows: Sequence[Row] | None, valued: bool = True) -> str:
    """Return a few words for an answer."""
    if rows is None:
        return "open"
    if not valued:
        return "yes" if rows else "no"
    text = "; ".join(", ".join(map(plain_text, row)) for row in rows) if rows else NONE
    return text if len(text) <= 120 else f"{text[:117]}..."


def _solver_input(candidate: Candidate) -> dict[str, Any]:
    if candidate.source is None:
        return {}
    return {"source": candidate.source, "evidence": candidate.evidence}
