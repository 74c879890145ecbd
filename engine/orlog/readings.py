"""The samples behind a claim, read again: what each said, and what it was shown."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from orlog.asking.asker import Asker
from orlog.asking.bridges.base import Bridge
from orlog.asking.pipeline import Row, label
from orlog.errors import Rejected
from orlog.ledger.views import Sample
from orlog.models.base import Outage
from orlog.options import Options
from orlog.questions.claim import Claim
from orlog.questions.kinds import vote_key
from orlog.questions.question import Question
from orlog.running.session import Session
from orlog.terms import Term
from orlog.wire import decode
from orlog.worker.process import countdown

_SECONDS = 60.0


@dataclass(frozen=True, slots=True)
class Reading:
    """One sample, and what came of it."""

    sample: Sample
    rows: Sequence[Row] | None
    """The answers that it gives. None if it gives no verdict at all."""
    outcome: str


def readings(session: Session, claim: Claim) -> list[Reading]:
    """Return each sample behind `claim` as the vote read it. Solvers run again; guards do not."""
    with session.lock:
        samples = session.ledger.samples(claim)
        if not samples:
            return []
        question, bridge = _bridge(session, claim)
        known: dict[str, tuple[Sequence[Row] | None, str]] = {}
        found = []
        for sample in samples:
            if sample.withdrawn or sample.fault:
                outcome = "withdrawn" if sample.withdrawn else f"discarded: {sample.fault}"
                found.append(Reading(sample, None, outcome))
                continue
            if sample.text not in known:
                known[sample.text] = _read(sample.text, question, bridge, claim)
            found.append(Reading(sample, *known[sample.text]))
        return found


def messages(session: Session, claim: Claim, sample: Sample) -> list[dict[str, str]]:
    """Return the chat that `sample` replied to."""
    with session.lock:
        question, bridge = _bridge(session, claim)
        return bridge.prompt(question, sample.index).messages(sample.feedback)


def _bridge(session: Session, claim: Claim) -> tuple[Question, Bridge]:
    # The ledger's question, since an emulated solver's differs from the claim's.
    ((_, question, *_),) = session.ledger.questions("id = ?", [claim.id])
    arguments: Any = decode(claim.certificate.get("arguments", [0]))
    name = claim.certificate.get("solver", "emulated")
    asker = Asker(
        session.store, session.roster, session.solvers, session.spec, Options(),
        countdown(_SECONDS), writes=False,
    )  # fmt: skip
    solver = None if name == "emulated" else Term(name, arguments)
    return question, asker.bridge(question.oracle, solver)


def _read(
    text: str, question: Question, bridge: Bridge, claim: Claim
) -> tuple[Sequence[Row] | None, str]:
    try:
        rows = bridge.read(text, question).rows
    except (Rejected, Outage) as rejection:
        return None, f"discarded: {rejection}"
    oracle = question.oracle
    said = label(rows, bool(oracle.types))
    counted = vote_key(said) in [vote_key(name) for name, _ in claim.candidates]
    won = claim.truth and rows and question.claim(rows[0]) == claim.goal
    single = len(oracle.types) <= 1 and not oracle.settings.many
    if rows and single and claim.certificate.get("discarded") and not (counted or won):
        return rows, f"discarded: a guard or a constraint rejected {said}"
    return rows, said
