"""One query's run, from its goal to its result."""

from __future__ import annotations

import dataclasses
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from threading import Event
from typing import Any

from orlog.asking.budget import Spent, Usage
from orlog.errors import UsageError
from orlog.grades import DERIVED
from orlog.options import Options
from orlog.questions.claim import Claim
from orlog.running.explain import Explainer, shortened
from orlog.running.oracles import Halt, Oracles
from orlog.running.recovery import Restart
from orlog.running.result import Answer, Result
from orlog.running.session import Session
from orlog.running.trace import Intervals, Trace
from orlog.wire import Wire, decode, encode, well_formed
from orlog.worker.process import Overdue


@contextmanager
def running(session: Session, options: Options, **how: Any) -> Iterator[Oracles]:
    """Hold the engine for one query, or for several that share a budget."""
    with session.lock:
        if session.closed:
            raise UsageError("This engine is closed.")
        if session.running:
            raise UsageError("This engine is in the middle of a query. Use another Engine here.")
        session.roster.concurrency = options.concurrency
        oracles = Oracles(session, options, **how)
        before, started = dataclasses.replace(oracles.budget.usage), time.monotonic()
        session.running = True
        finished = False
        try:
            yield oracles
            finished = True
        finally:
            session.running = False
            oracles.progress.clear()
            oracles.close()
            session.journal.release(fully=True)
            try:
                oracles.driver.finish(patiently=finished)
                session.store.flush()
            finally:
                oracles.budget.usage.seconds = time.monotonic() - oracles.budget.started
                session.usage.add(since(before, oracles.budget.usage, started))


def run_query(
    session: Session,
    goal: str,
    bindings: Mapping[str, Any],
    options: Options,
    cancelled: Event | None = None,
) -> Result:
    """Run a goal with a budget of its own. Another thread can end it by setting `cancelled`."""
    with running(session, options) as oracles:
        oracles.budget.cancelled = cancelled
        result = solve(oracles, goal, bindings)
    result.usage = oracles.budget.usage  # with the calls that were still out
    return result


def replay(session: Session, goal: str, bindings: Mapping[str, Any], options: Options) -> Result:
    """Run a goal from the ledger alone. Output is discarded, and any other side effect ends it."""
    with running(session, dataclasses.replace(options, offline=True), writes=False) as oracles:
        return solve(oracles, goal, bindings, dry=True)


def solve(oracles: Oracles, goal: str, bindings: Mapping[str, Any], *, dry: bool = False) -> Result:
    """Run a goal inside `running`."""
    session, options = oracles.session, oracles.options
    goal, wire = well_formed(goal), encode(dict(bindings))
    before, started = dataclasses.replace(oracles.budget.usage), time.monotonic()
    restartable = any(
        each.constrained or each.settings.backtrack_to for each in session.spec.oracles
    )
    scouting = "false" if options.offline or options.concurrency == 1 else "true"
    manner = "dry" if dry else "restartable" if restartable else "plain"
    request = ["query", goal, wire, options.limit or 0, manner, scouting]
    while True:
        trace = oracles.trace = Trace()
        oracles.unknowns, oracles.asking = [], None
        explainer = Explainer(session, options, goal, wire, trace)
        answers: list[Answer] = []
        oracles.on_answer = _collector(answers, explainer)
        try:
            stop = _attempt(oracles, request, goal)
            break
        except Restart:
            oracles.driver.finish(patiently=True)
            if oracles.watching:
                session.spec.call(["rewind"])
        finally:
            _carry(oracles)
    unknowns = [claim for claim in trace.distinct(oracles.unknowns) if claim.truth is None]
    if stop:
        asked = oracles.asking
        subject = asked.claim() if asked else decode(session.spec.call(["read", goal, wire])[0])
        unknowns.append(Claim(subject, None, None, stop, question=asked))
    result = Result(
        answers,
        unknowns,
        since(before, oracles.budget.usage, started),
        explainer,
        oracles.asker.models,
    )
    if len(trace) and not options.offline:
        session.store.add_query(
            goal, wire, result.status, result.grade, result.usage.calls, result.usage.cost
        )
    return result


def _attempt(oracles: Oracles, request: list[Any], goal: str) -> str | None:
    """Run the query once. Return why it was cut short, if that is not an undecided question."""
    spec = oracles.session.spec
    oracles.session.refresh()
    worker, knows = spec.worker, spec.knows
    worker.seconds_left = oracles.budget.seconds_left if oracles.budget.timed else None
    spec.knows = None
    try:
        ending = spec.call(request, oracles.handle, goal)
        # Only a query that ends by itself is sure to leave what Prolog knows of the ledger in place.
        spec.knows = spec.knows or knows
    except (Spent, Halt) as stop:
        return str(stop)
    except Overdue:
        return f"the timeout of {oracles.options.timeout} s has passed"
    finally:
        worker.seconds_left = None
    return (
        "replaying it would repeat a side effect"
        if ending == "stopped" and not oracles.unknowns
        else None
    )


def _carry(oracles: Oracles) -> None:
    """Keep what a query changed, with its grade, however the query ended."""
    watching, oracles.watching = oracles.watching, False
    spec, trace = oracles.session.spec, oracles.trace
    if not (watching and spec.alive):  # the changes are lost with the process
        return
    spec.call(["keep"])
    events = [(1, len(trace))]
    if (grade := trace.grade(events)) < DERIVED:
        weakest = trace.claims(next(trace.numbers(events, grade)))[0]
        spec.call(["carry", grade, well_formed(shortened(weakest.literal))])


def _collector(answers: list[Answer], explainer: Explainer) -> Any:
    def collect(names: list[str], wire: Wire, events: Intervals, proof: str) -> None:
        answers.append(Answer(names, wire, events, proof, explainer))

    return collect


def since(before: Usage, now: Usage, started: float) -> Usage:
    """Return what has been spent since `before`, which was at the time `started`."""
    return Usage(
        now.calls - before.calls,
        now.input_tokens - before.input_tokens,
        now.output_tokens - before.output_tokens,
        time.monotonic() - started,
        None if now.cost is None else now.cost - (before.cost or 0.0),
    )
