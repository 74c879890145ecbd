"""A claim: something that an oracle or a person has settled, or left open."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from orlog.grades import GRADES, Grade
from orlog.questions.question import Question
from orlog.terms import Term, Value, prolog_text
from orlog.wording import worded


@dataclass(frozen=True, slots=True, repr=False)
class Claim:
    """One fact, assumption, ruling or open question."""

    goal: Value
    """The head of a fallback clause, or @(Text, Bindings). `confirm` and `deny` take it."""
    truth: bool | None
    """None if it is undecided."""
    grade: Grade | None
    reason: str | None = None
    """Why it is undecided, or what is assumed of it."""
    certificate: Mapping[str, Any] = field(default_factory=dict)
    """How it was settled: votes, solver, source, evidence; or by, note and time."""
    question: Question | None = None
    id: int = 0
    """The ledger's number for the question."""

    @property
    def text(self) -> str | None:
        """The question in words."""
        if self.question is None:
            return None
        oracle = self.question.oracle
        return worded(oracle.text, self.question.inputs, oracle.types)

    @property
    def candidates(self) -> Sequence[Sequence[Any]]:
        """Each answer that got votes, with their number."""
        votes: Sequence[Sequence[Any]] = self.certificate.get("votes", ())
        return votes

    @property
    def literal(self) -> Value:
        """The goal, negated if it is false."""
        return Term("\\+", [self.goal]) if self.truth is False else self.goal

    def __str__(self) -> str:
        goal = prolog_text(self.literal)
        return f"{goal}: {self.reason}" if self.reason else goal

    def __repr__(self) -> str:
        return f"<{self.grade or 'undecided'} {self}>"

    def to_dict(self) -> dict[str, Any]:
        """Return the claim as JSON data."""
        record = {"goal": prolog_text(self.goal), "truth": self.truth, "grade": self.grade}
        optional = {"reason": self.reason, "question": self.text, "certificate": self.certificate}
        return record | {name: value for name, value in optional.items() if value}


def claims_of(
    question: Question,
    rows: Sequence[Sequence[Value]],
    grade: int | None,
    reason: str | None,
    certificate: Mapping[str, Any],
    number: int,
) -> Iterator[Claim]:
    """Yield the claims of one verdict: one for each answer, then one for a "no" or an unknown."""
    if grade is not None:
        for row in rows:
            yield Claim(
                question.claim(row), True, GRADES[grade], None, certificate, question, number
            )
    if reason is not None or grade is None:
        yield Claim(question.claim(), None, None, reason, certificate, question, number)
    elif not rows:
        yield Claim(question.claim(), False, GRADES[grade], None, certificate, question, number)
