"""Results and samples as a terminal shows them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from orlog.proof import printable
from orlog.questions.claim import Claim
from orlog.readings import messages, readings
from orlog.running.explain import claim_proof, shortened
from orlog.running.result import Result
from orlog.running.session import Session
from orlog.tables import bound_names, text_table

_MOST_ROWS = 50
_MOST_QUESTIONS = 20
_LONGEST_REPLY = 2_000


def result_text(result: Result) -> str:
    """Return the answers as a table with grades, then what they assume and what is undecided."""
    answers = result.answers[:_MOST_ROWS]
    names = bound_names(answers)
    if names and not any(answer.residue for answer in answers):
        rows = [[*(shortened(answer[name]) for name in names), answer.grade] for answer in answers]
        lines = [text_table([*names, "grade"], rows)]
        if more := len(result.answers) - len(answers):
            lines.append(f"... and {more:,} more answers, in _.answers")
        lines += result.caveats()
    else:
        lines = [result.text(_MOST_ROWS)]
    return "\n".join(lines + [f"({result.usage})"] * bool(result.usage.calls))


def samples_text(session: Session, claims: Sequence[Claim], first: int = 1) -> Iterator[str]:
    """Yield the lines that show every reply behind each claim, numbering those from `first`."""
    for number, claim in enumerate(claims[:_MOST_QUESTIONS], first):
        proof = claim_proof(claim)
        yield printable(f"{number}. {proof.text}  [{proof.note}]")
        for reading in readings(session, claim):
            sample = reading.sample
            reply = sample.text[:_LONGEST_REPLY] + "..." * (len(sample.text) > _LONGEST_REPLY)
            yield printable(f"   sample {sample.index}: {reply!r} -> {reading.outcome}")
        for reason in claim.certificate.get("reasons", ()):
            yield printable(f"   told on retry: {reason}")
    if len(claims) > _MOST_QUESTIONS:
        yield f"... and {len(claims) - _MOST_QUESTIONS:,} more: give a number to see one."


def prompt_text(session: Session, claim: Claim, index: int | None) -> Iterator[str]:
    """Yield the lines of the exact prompt of one sample: by default, the first that stands."""
    for sample in session.ledger.samples(claim):
        if sample.index == index or (index is None and not sample.withdrawn):
            yield f"\nThe prompt of sample {sample.index}:"
            for message in messages(session, claim, sample):
                yield f"[{message['role']}]"
                yield from (f"  {printable(line)}" for line in message["content"].split("\n"))
            return
    if index is not None:
        yield f"There is no sample {index}."
