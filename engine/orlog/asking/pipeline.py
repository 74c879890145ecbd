"""One question, from samples to a verdict. No I/O: the caller supplies whatever is yielded for.

The verdict is a function of the samples in index order and of the guards, so running this over
stored samples gives the same verdict again, or asks for just the samples that are missing.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from orlog.asking.bridges.base import Bridge, Candidate
from orlog.errors import Rejected
from orlog.grades import DERIVED
from orlog.ledger.store import Entry
from orlog.models.base import Reply, Request
from orlog.questions.kinds import NONE
from orlog.questions.question import Question
from orlog.terms import Value, plain_text
from orlog.wire import well_formed

Row: TypeAlias = Sequence[Value]

_MAX_REASON = 1_500
_MAX_REASONS = 3
_STALL = 3
_MOST_CAPS = 3
"""However often its guard changes, a question gets at most this many times its cap."""
_FIGURES = re.compile(r"\b(?=\w*\d)\w+")
"""Times and addresses, which make one reason read differently from run to run."""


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
    heard: Mapping[int, Sequence[str]] = field(default_factory=dict)
    """The feedback that stored samples were given."""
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


class Ballot:
    """Draws and reads samples. A subclass says how many are wanted, and counts them."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.index = case.start
        self.reasons: list[str] = []
        self.refused = 0
        """How many samples gave a value that the guards rejected. Each is against "no value fits"."""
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
                    end = min(end + self._misled(index, chain), case.start + _MOST_CAPS * case.cap)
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

    def _misled(self, index: int, chain: Sequence[str]) -> bool:
        """Tell whether a stored retry heard another guard's reason. It does not use up the cap."""
        heard = self.case.heard.get(index)
        if not (self.case.guarded and heard and chain):
            return False
        return _FIGURES.sub("", heard[-1]) != _FIGURES.sub("", well_formed(chain[-1]))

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
            self.refused += bool(rows[0])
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


def label(rows: Sequence[Row] | None, valued: bool = True) -> str:
    """Return a few words for an answer."""
    if rows is None:
        return "open"
    if not valued:
        return "yes" if rows else "no"
    text = "; ".join(", ".join(map(plain_text, row)) for row in rows) if rows else NONE
    return text if len(text) <= 120 else f"{text[:117]}..."
