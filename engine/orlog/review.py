"""Showing an undecided question to a person, and taking their typed answer."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orlog.claim import Claim
from orlog.errors import Rejected, UsageError
from orlog.explain import shortened
from orlog.kinds import read_truth
from orlog.proof import printable
from orlog.recovery import person_rows

if TYPE_CHECKING:
    from orlog.engine import Engine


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
    if claim.question is None:
        try:
            goal, holds = claim.goal, read_truth(reply) == "true"
        except Rejected as rejection:
            raise UsageError(str(rejection)) from None
    else:
        rows = person_rows(claim.question, reply)
        goal, holds = claim.question.claim(rows[0] if rows else None), bool(rows)
    (engine.confirm if holds else engine.deny)(Claim(goal, None, None), by=by)
