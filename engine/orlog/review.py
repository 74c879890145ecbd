"""Showing an undecided question to a person, and taking their typed answer."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orlog.audit import as_written
from orlog.proof import printable
from orlog.questions.claim import Claim
from orlog.running.explain import shortened
from orlog.running.recovery import person_rows, person_truth
from orlog.running.rulings import rule, rule_on_question

if TYPE_CHECKING:
    from orlog.engine import Engine


def queue(engine: Engine) -> list[Claim]:
    """Return what waits for a person, less the questions of oracles that the spec no longer has."""
    claims = {
        repr(claim.goal): claim
        for claim in engine.ledger.undecided()
        if claim.question is None or as_written(engine.session.spec, claim.question.oracle) != []
    }
    return list(claims.values())


def described(claim: Claim) -> str:
    """Return the question, its candidates and the reasons why it is open."""
    lines = [shortened(claim.goal), *(f"  {line}" for line in (claim.text or "").splitlines())]
    lines += [f"  candidate: {label} ({count})" for label, count in claim.candidates]
    lines += [f"  discarded: {reason}" for reason in claim.certificate.get("reasons", ())]
    return "\n".join(map(printable, [*lines, f"  undecided: {claim.reason}"]))


def hint(claim: Claim) -> str:
    """Return what to type."""
    if claim.question is None:
        return "Did it happen? yes or no"
    kinds = claim.question.oracle.kinds
    wanted = "; ".join(f"{name}: {kind.description}" for name, kind in kinds.items())
    return f"{wanted}; or none" if kinds else "yes or no"


def settle(engine: Engine, claim: Claim, reply: str, *, by: str | None = None) -> None:
    """Record what a person typed. Raises `UsageError` if it does not answer the question."""
    with engine.session.lock:
        if claim.question is None:
            rule(engine.session, claim.goal, person_truth(reply), by, None)
        else:
            rule_on_question(engine.session, claim.question, person_rows(claim.question, reply), by)
