"""What the report says of a ledger. SQLite does the counting, and only the latest rows are read."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from orlog.grades import ASSUMED
from orlog.ledger.views import Sample
from orlog.questions.claim import Claim
from orlog.running.session import Session
from orlog.running.spec import Written
from orlog.terms import plain_text

MOST_ORACLES = 30
MOST_LISTED = 100
_RECENT = 1_000
_MOST_SAMPLES = 15

_COMMITTED, _ASSUMED, _OPEN = f"grade > {ASSUMED}", f"grade = {ASSUMED}", "reason IS NOT NULL"
_TOTALS = f"""
    SELECT predicate, sum(questions), sum(committed), sum(assumed), sum(undecided),
           sum(calls), sum(tokens), sum(cost)
    FROM oracles JOIN (
        SELECT oracle, count(*) AS questions, count(*) FILTER (WHERE {_COMMITTED}) AS committed,
               count(*) FILTER (WHERE {_ASSUMED}) AS assumed,
               count(*) FILTER (WHERE {_OPEN}) AS undecided,
               sum(calls) AS calls, sum(tokens) AS tokens, sum(cost) AS cost
        FROM (SELECT question, count(*) AS calls, sum(input_tokens + output_tokens) AS tokens,
                     sum(cost) AS cost FROM samples GROUP BY question)
        JOIN questions ON questions.id = question GROUP BY oracle
    ) ON oracles.id = oracle
    GROUP BY predicate ORDER BY sum(calls) DESC, predicate
"""


@dataclass(slots=True)
class Figures:
    """The questions that one predicate's oracles were asked."""

    predicate: str
    questions: int
    committed: int
    assumed: int
    undecided: int
    calls: int
    tokens: int
    cost: float | None
    split: float = 0.0
    """The share of its recent questions on which the samples disagreed."""
    discarded: float = 0.0
    """The share of their samples that cast no vote."""
    written: Sequence[Written] = ()

    @property
    def need(self) -> float:
        """Its answers that nothing checked, weighted up by disagreement."""
        return (self.assumed + self.undecided) * (1 + self.split)

    @property
    def advice(self) -> str:
        solvers = [each.settings.solver for each in self.written if each.settings.solver]
        types = [declared for each in self.written for declared in each.types.values()]
        for solver in solvers:
            if solver.name == "emulated":
                wanted = " ".join(map(plain_text, solver.args))
                return f"The model plays this solver. Write a real one: {wanted}"
        if not self.written:
            return "The spec no longer has this oracle."
        if not self.assumed:
            return "Its answers are checked, but some never settled. See why, under review."
        if not solvers and any(declared in ("number", "integer") for declared in types):
            return "It asks for a number. If that is worked out, add solver(arithmetic)."
        if self.split >= 0.2:
            return (
                "The model is unsure. Reword it, split it into smaller questions, or add a guard."
            )
        return "The model is consistent, which is no proof. Try orlog refine to turn it into rules."


@dataclass(slots=True)
class Listing:
    """The latest claims of one kind, each with its first samples, and how many there are."""

    count: int
    rows: list[tuple[Claim, Sequence[Sample]]] = field(default_factory=list)


def oracle_figures(session: Session) -> list[Figures]:
    """Return the figures of each predicate, most calls first."""
    found = [Figures(*row) for row in session.store.database.rows(_TOTALS)]
    for figures in found[:MOST_ORACLES]:
        name = figures.predicate
        figures.written = [each for each in session.spec.oracles if each.site.predicate == name]
        own = "certificate IS NOT NULL AND oracle IN (SELECT id FROM oracles WHERE predicate = ?)"
        recent = [
            (question, session.store.parsed(certificate))
            for _, question, *_, certificate in session.ledger.questions(
                *_latest(session, own, _RECENT, name)
            )
        ]
        split = sum(
            not question.oracle.settings.many
            and len(certificate.get("votes", ())) > max(len(question.oracle.types), 1)
            for question, certificate in recent
        )
        drawn, discarded = (
            sum(certificate.get(key, 0) for _, certificate in recent)
            for key in ("samples", "discarded")
        )
        figures.split, figures.discarded = split / max(len(recent), 1), discarded / max(drawn, 1)
    return found


def total(oracles: Sequence[Figures]) -> Figures:
    """Return the figures of all the oracles together."""
    names = ("questions", "committed", "assumed", "undecided", "calls", "tokens")
    costs = [each.cost for each in oracles if each.cost is not None]
    sums: dict[str, Any] = {name: sum(getattr(each, name) for each in oracles) for name in names}
    return Figures("", **sums, cost=sum(costs) if costs else None)


def ranking(oracles: Sequence[Figures]) -> list[Figures]:
    """Return the oracles that need a real solver or rules, the neediest first."""
    needy = (each for each in oracles[:MOST_ORACLES] if each.need)
    return sorted(needy, key=lambda each: -each.need)


def listings(session: Session, oracles: Sequence[Figures]) -> dict[str, Listing]:
    """Return the facts, the assumptions, what awaits review, and people's rulings."""
    ledger, counts = session.ledger, total(oracles)

    def listing(claims: Sequence[Claim], asked: int) -> Listing:
        # A short list is complete, and so leaves out what a person has ruled on.
        count = max(asked, len(claims)) if asked > MOST_LISTED else len(claims)
        shown = itertools.islice(claims, MOST_LISTED)
        return Listing(count, [(each, ledger.samples(each)[-_MOST_SAMPLES:]) for each in shown])

    def settled(condition: str) -> list[Claim]:
        claims = ledger.claims(*_latest(session, condition, MOST_LISTED))
        return [claim for claim in claims if claim.truth is not None]

    return {
        "facts": listing(settled(_COMMITTED), counts.committed),
        "assumptions": listing(settled(_ASSUMED), counts.assumed),
        "review": listing(ledger.undecided(MOST_LISTED), counts.undecided),
        "rulings": listing(ledger.rulings()[::-1], 0),
    }


def models(session: Session) -> list[str]:
    """Return the models that answered the latest questions, the latest first."""
    rows = session.store.database.rows("SELECT model FROM questions ORDER BY id DESC LIMIT 100000")
    return list(dict.fromkeys(model for (model,) in rows))[:10]


def query_count(session: Session) -> int:
    return sum(count for (count,) in session.store.database.rows("SELECT count(*) FROM queries"))


def _latest(
    session: Session, condition: str, most: int, *parameters: str
) -> tuple[str, Sequence[int]]:
    """Return a condition for the last `most` questions that meet `condition`."""
    rows = session.store.database.rows(
        f"SELECT id FROM questions WHERE {condition} ORDER BY id DESC LIMIT {most}", parameters
    )
    return f"id IN ({', '.join('?' * len(rows))})", [number for (number,) in rows]
