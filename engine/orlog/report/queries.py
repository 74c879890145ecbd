"""The latest queries, run again from the ledger for their proofs."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

from orlog.errors import OrlogError
from orlog.ledger.views import Asked
from orlog.models.base import Outage, Request
from orlog.models.roster import Roster
from orlog.options import Options
from orlog.report.fragments import Shown, shown
from orlog.running.query import replay
from orlog.running.session import Session
from orlog.worker.process import countdown

MOST_QUERIES = 25
_MOST_ANSWERS = 200
_PROVED_ANSWERS = 20
_SECONDS_EACH = 3.0
_SECONDS = 15.0
_STEPS = 5_000


@dataclass(frozen=True, slots=True)
class Replayed:
    """A query as it was recorded, and what the ledger makes of it now."""

    asked: Asked
    now: Shown | None = None
    remark: str = ""


@dataclass(frozen=True, slots=True)
class _Recorded:
    """Stands for a model whose answers are in the ledger."""

    model_id: str

    def __call__(self, request: Request) -> str:
        raise Outage("a report asks no model")


def replayed(session: Session, options: Options, models: Sequence[str]) -> list[Replayed]:
    """Return the latest queries, newest first. `models`, if any, replace the engine's meanwhile."""
    roster = session.roster
    if models:
        session.use_roster(Roster(list(map(_Recorded, models)), {}, None))
    try:
        latest = session.ledger.queries(MOST_QUERIES)[::-1]
        seconds_left = countdown(_SECONDS)
        steps = _STEPS // max(len(latest), 5)
        return [_replayed(session, options, each, seconds_left(), steps) for each in latest]
    finally:
        session.use_roster(roster)


def _replayed(
    session: Session, options: Options, asked: Asked, seconds: float, steps: int
) -> Replayed:
    if seconds <= 0:
        return Replayed(asked, remark="There was no time left to replay it.")
    timeout = min(seconds, _SECONDS_EACH)
    options = dataclasses.replace(options, timeout=timeout, limit=_MOST_ANSWERS)
    try:
        result = replay(session, asked.goal, asked.bindings, options)
        now = shown(result, _PROVED_ANSWERS, steps, countdown(timeout))
    except OrlogError as error:
        return Replayed(asked, remark=f"It cannot be replayed with this spec: {error}")
    if result.status != asked.status:
        return Replayed(asked, now, f"It was {asked.status}. Replayed now, it is {result.status}.")
    stopped = len(result.answers) == _MOST_ANSWERS
    return Replayed(asked, now, f"The replay stopped at {_MOST_ANSWERS} answers." * stopped)
