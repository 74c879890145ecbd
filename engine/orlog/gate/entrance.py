"""`compare`: checks its arguments, tries a proof, and then tests."""

from __future__ import annotations

import contextlib
import dataclasses
import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

from orlog.audit import need_named_ledger
from orlog.engine import Engine
from orlog.errors import QueryError, SpecError, UsageError
from orlog.gate.comparison import Comparison, Counterexample
from orlog.gate.goals import read_goal
from orlog.gate.prover import attempt
from orlog.gate.scratch import ScratchSession
from orlog.gate.shapes import general_goal, name_of
from orlog.gate.tally import behaviour_digest, counted
from orlog.gate.testing import Testing
from orlog.options import Options, suggestion
from orlog.questions.claim import Claim
from orlog.running.session import Session
from orlog.solvers import SOLVERS
from orlog.terms import Term, prolog_text

Source: TypeAlias = str | os.PathLike[str] | Engine

SECONDS = 300.0
"""How long a comparison that asks no model may take, unless it is given a timeout."""

_BROKEN = "The stated facts break this constraint: "


class _Refuted(Exception):
    """The child is refuted before any goal runs. The arguments are the reason and what shows it."""


def compare(
    parent: Source,
    child: Source,
    *,
    predicates: Iterable[str | tuple[str, int]] | None = None,
    ask: bool = False,
    tolerance: float = 0.0,
    held_out: Iterable[str | Term | Claim] | None = None,
    **keywords: Any,
) -> Comparison:
    """Tell whether `child` refines `parent`. Each is a path or an engine. See docs/compare.md.

    `keywords` are those of `Engine`, or only the options if `parent` is one already.
    """
    if not isinstance(tolerance, int | float) or not 0 <= tolerance < 1:
        raise UsageError(f"tolerance={tolerance!r} must be a share: 0 or more, and below 1.")
    started = time.monotonic()
    with contextlib.ExitStack() as stack:
        if not isinstance(parent, Engine):
            unnamed = not ask and keywords.keys().isdisjoint(("model", "models", "base_url"))
            parent, keywords = stack.enter_context(Engine(parent, **keywords)), {}
            if not ask:
                need_named_ledger(parent.session)
            if unnamed:
                parent.session.use_recorded_model()
        options, lender = _options(parent, keywords, ask=ask), parent.session
        stack.enter_context(lender.lock)
        if lender.closed:
            raise UsageError("The parent's engine is closed.")
        lender.roster.concurrency = options.concurrency
        old = stack.enter_context(contextlib.closing(ScratchSession(lender, *_source(parent))))
        judged = _judged(_keys(old), predicates)
        goals = (
            None if held_out is None else [read_goal(old.spec, goal) for goal in _each(held_out)]
        )
        try:
            new = stack.enter_context(contextlib.closing(_child(lender, child)))
            shared = _shared(old, new, judged)
        except _Refuted as refuted:
            reason, shown = refuted.args
            return Comparison("refuted", reason, 0, shown, behaviour=behaviour_digest([shown]))
        # A solver of the user's, or one that `auto` picks, may look at any predicate.
        literal = bool(options.solver or lender.solvers.keys() & {*SOLVERS, "emulated"})
        tried = attempt(old.spec, new.spec, shared, judged, literal=literal)
        if not tried.unproved:
            subject = counted(len(judged), "predicate")
            reason = f"with helpers unfolded, the clauses of {subject} are the same."
            return Comparison("proved", reason, behaviour=behaviour_digest([]))
        comparison = Testing(old, new, tried).run(options, tolerance, goals, ask=ask)
        comparison.usage.seconds = time.monotonic() - started
        lender.usage.add(comparison.usage)
        return comparison


def _options(parent: Engine, keywords: dict[str, Any], *, ask: bool) -> Options:
    options = parent.options.updated(keywords)
    unlimited = options.timeout is None and not ask
    return dataclasses.replace(options, timeout=SECONDS) if unlimited else options


def _child(lender: Session, child: Source) -> ScratchSession:
    try:
        return ScratchSession(lender, *_source(child))
    except (SpecError, QueryError) as error:
        if _BROKEN not in str(error):
            raise
        body = str(error).partition(_BROKEN)[2].partition("\n")[0].removesuffix(".")
        shown = Counterexample(body, "false", "true")
        raise _Refuted("the child breaks a constraint.", shown) from None


def _shared(old: ScratchSession, new: ScratchSession, judged: list[str]) -> set[str]:
    shared = set(_keys(old)).intersection(_keys(new))
    if lost := [key for key in judged if key not in shared]:
        shown = Counterexample(prolog_text(general_goal(lost[0])), "defined", "not defined")
        raise _Refuted(f"the child lacks {', '.join(lost)}.", shown)
    return shared


def _source(spec: Source) -> tuple[Path, str]:
    if isinstance(spec, Engine):
        return spec.session.spec.path, spec.text
    path = Path(spec).expanduser().resolve()
    try:
        return path, path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise SpecError(f"The spec {path} cannot be read as UTF-8 text: {error}.") from None


def _keys(session: ScratchSession) -> list[str]:
    return [f"{name}/{arity}" for name, arity in session.spec.indicators()]


def _each(values: Any) -> Iterable[Any]:
    return [values] if isinstance(values, str | Term | Claim) else values


def _judged(keys: list[str], predicates: Iterable[str | tuple[str, int]] | None) -> list[str]:
    """Return the keys that `predicates` names, as Name/Arity, as a bare name or as a pair."""
    if predicates is None:
        return keys
    judged = []
    for each in _each(predicates):
        name = "{}/{}".format(*each) if isinstance(each, tuple) else str(each)
        found = [key for key in keys if name in (key, name_of(key))]
        if not found:
            raise UsageError(f"The parent has no predicate {name}.{suggestion(name, keys)}")
        judged += found
    if not judged:
        raise UsageError("predicates is empty. Name at least one, or leave it out to judge all.")
    return list(dict.fromkeys(judged))
