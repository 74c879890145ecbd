"""`compare`: checks its arguments, tries a proof, and then tests."""

from __future__ import annotations

import contextlib
import dataclasses
import os
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from orlog.claim import Claim
from orlog.engine import Engine
from orlog.errors import QueryError, SpecError, UsageError
from orlog.gate import goals
from orlog.gate.comparison import Comparison, Counterexample
from orlog.gate.domains import Domains
from orlog.gate.prover import CONSTRAINTS, Attempt, attempt
from orlog.gate.scratch import ScratchSession
from orlog.gate.search import Over, Search
from orlog.gate.shapes import key_of, lettered, names
from orlog.gate.tally import Tally, behaviour_digest, counted
from orlog.gate.trial import Side
from orlog.options import Options, suggestion
from orlog.solvers import SOLVERS
from orlog.terms import Term, Value, Var, prolog_text

Source: TypeAlias = str | os.PathLike[str] | Engine

SECONDS = 300.0
"""How long a comparison that asks no model may take, unless it is given a timeout."""

_GOALS_FOR_CHANGED, _GOALS_FOR_CALLERS = 400, 100
_BROKEN = "The stated facts break this constraint: "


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
    if (
        isinstance(tolerance, bool)
        or not isinstance(tolerance, int | float)
        or not 0 <= tolerance < 1
    ):
        raise UsageError(f"tolerance={tolerance!r} must be a share: 0 or more, and below 1.")
    started = time.monotonic()
    with contextlib.ExitStack() as stack:
        if not isinstance(parent, Engine):
            parent, keywords = stack.enter_context(Engine(parent, **keywords)), {}
        options, lender = parent.options.updated(keywords), parent.session
        if options.timeout is None and not ask:
            options = dataclasses.replace(options, timeout=SECONDS)
        stack.enter_context(lender.lock)
        if lender.closed:
            raise UsageError("The parent's engine is closed.")
        lender.roster.concurrency = options.concurrency
        old = stack.enter_context(contextlib.closing(ScratchSession(lender, *_source(parent))))
        judged = _judged(_keys(old), predicates)
        try:
            new = stack.enter_context(contextlib.closing(ScratchSession(lender, *_source(child))))
        except (SpecError, QueryError) as error:
            if _BROKEN not in str(error):
                raise
            body = str(error).partition(_BROKEN)[2].partition("\n")[0].removesuffix(".")
            return _refuted("the child breaks a constraint.", Counterexample(body, "false", "true"))
        kept = set(_keys(new))
        if lost := [key for key in judged if key not in kept]:
            name, _, arity = lost[0].rpartition("/")
            goal = (
                lettered(Term(name, map(Var, map(str, range(int(arity)))))) if int(arity) else name
            )
            shown = Counterexample(prolog_text(goal), "defined", "not defined")
            return _refuted(f"the child lacks {', '.join(lost)}.", shown)
        # A solver of the user's, or one that `auto` picks, may look at any predicate.
        literal = bool(options.solver or lender.solvers.keys() & {*SOLVERS, "emulated"})
        tried = attempt(old.spec, new.spec, kept & set(_keys(old)), judged, literal=literal)
        if not tried.unproved:
            reason = f"with helpers unfolded, the clauses of {counted(len(judged), 'predicate')} are the same."
            return Comparison("proved", reason, behaviour=behaviour_digest([]))
        listed = (
            None
            if held_out is None
            else [goals.read_goal(old.spec, each) for each in _each(held_out)]
        )
        comparison = _tested(old, new, tried, judged, options, Tally(tolerance), listed, ask)
        comparison.usage.seconds = time.monotonic() - started
        lender.usage.add(comparison.usage)
        return comparison


def _tested(
    old: ScratchSession,
    new: ScratchSession,
    tried: Attempt,
    judged: Sequence[str],
    options: Options,
    tally: Tally,
    held_out: Sequence[Value] | None,
    ask: bool,
) -> Comparison:
    before, after = tried.parent.predicates, tried.child.predicates
    differing = {key for key in {*before, *after} if before.get(key) != after.get(key)}
    olds, news = (
        goals.clauses(old.spec, sorted(before), differing),
        goals.clauses(new.spec, sorted(after), differing),
    )
    every = list((olds | news).values())
    edited = [clause for text, clause in (olds | news).items() if (text in olds) != (text in news)]
    domains = Domains(every, [*before, *after])
    wanted = {key.rpartition("/")[0] for key in tried.unproved}
    absent = {key.rpartition("/")[0] for key in before} - {key.rpartition("/")[0] for key in after}
    examples = [each for each in goals.examples(old.spec) if not names(each.goal) & absent]
    for example in examples:
        domains.read(example.goal)
    with contextlib.ExitStack() as stack:
        parent, child = (
            stack.enter_context(
                contextlib.closing(
                    Side(session, options, sees_unknown="outcome" in names(list(own.values())))
                )
            )
            for session, own in ((old, olds), (new, news))
        )
        search = Search(
            parent, child, tried, judged, domains, tally, ask=ask and not options.offline
        )
        with contextlib.suppress(Over):
            proved = {key.rpartition("/")[0] for key in judged} - wanted
            for example in examples:
                if names(example.goal) & wanted or not names(example.goal) & proved:
                    search.check_example(example)
            if tally.refutations:
                raise Over
            if held_out is None:
                known = goals.ledger_goals(old, domains, wanted)
                search.check_all((goal for goal in known if not names(goal) & absent), listed=True)
            else:
                tally.notes["The verdict rests on held-out answers, and on the examples."] = None
                search.check_all(held_out, listed=True)
            _check_constraints(
                search, tally, tried, domains, list(olds.values()), list(news.values())
            )
            if held_out is None:
                for key in sorted(tried.unproved, key=lambda key: key not in tried.changed):
                    count = (
                        _GOALS_FOR_CHANGED
                        if key in (tried.changed or judged)
                        else _GOALS_FOR_CALLERS
                    )
                    search.explore(goals.Generator(key, domains, every, edited), count)
                if not tally.doubts:
                    search.suppose()
    return dataclasses.replace(tally.comparison(tried.changed), usage=child.asking.budget.usage)


def _check_constraints(
    search: Search,
    tally: Tally,
    tried: Attempt,
    domains: Domains,
    olds: list[Term],
    news: list[Term],
) -> None:
    kept = [clause.args[1] for clause in news if key_of(clause.args[0]) == CONSTRAINTS]
    for clause in olds:
        body = clause.args[1]
        if key_of(clause.args[0]) != CONSTRAINTS:
            continue
        if "$oracle" not in names(body):
            generator = goals.Generator(CONSTRAINTS, domains, [clause], [])
            drawn = [lettered(body), *(generator.draw() for _ in range(_GOALS_FOR_CALLERS))]
            for goal in {prolog_text(goal): goal for goal in drawn}.values():
                search.check_constraint(goal)
        used = [key for key in tried.child.predicates if key.rpartition("/")[0] in names(body)]
        asks = "$oracle" in names(body) or CONSTRAINTS in tried.child.below(used)
        if asks and not any(goals.same_constraint(body, other) for other in kept):
            reason = f"the child lacks the constraint against {prolog_text(lettered(body))}, so its oracles could break it."
            tally.doubts.append((reason, None))


def _refuted(reason: str, shown: Counterexample) -> Comparison:
    return Comparison("refuted", reason, 0, shown, behaviour=behaviour_digest([shown]))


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
        found = [key for key in keys if name in (key, key.rpartition("/")[0])]
        if not found:
            raise UsageError(f"The parent has no predicate {name}.{suggestion(name, keys)}")
        judged += found
    if not judged:
        raise UsageError("predicates is empty. Name at least one, or leave it out to judge all.")
    return list(dict.fromkeys(judged))
