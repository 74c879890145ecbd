"""A question's way through the ledger and its models: identity, cascades, `auto` and `emulated`."""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

from orlog.asking.ballots import decide
from orlog.asking.bridges.base import Bridge
from orlog.asking.bridges.direct import Judgement, Values
from orlog.asking.bridges.meta import (
    Choice,
    choice_question,
    emulation_question,
    input_question,
    is_choice,
)
from orlog.asking.bridges.solved import Solved
from orlog.asking.pipeline import Case, Guard, Need, Row, Verdict
from orlog.errors import SpecError
from orlog.grades import ASSUMED, GRADES, RANK, VERIFIED
from orlog.ledger.store import Entry, Store, digest
from orlog.models.base import Model, Outage, Request
from orlog.models.roster import Roster
from orlog.options import Options
from orlog.questions.question import Oracle, Question
from orlog.solvers import SOLVERS, builtin_solver
from orlog.solvers.base import Solver, SpecView
from orlog.terms import Term
from orlog.voting.reliability import cap_for
from orlog.voting.vote import DEFAULT_MARGIN, SAMPLES_PER_MARGIN
from orlog.wire import decode, encode

_MOST_ORACLES = 1_000


@dataclass(slots=True)
class Fetch:
    """Yielded for model calls. The caller adds the replies to the entry, or throws `Outage`."""

    entry: Entry
    calls: Sequence[tuple[Model, Request]]


Steps: TypeAlias = Generator[Fetch | Guard, Any, Verdict]


class OpenGuard(Exception):
    """Thrown into the steps when a guard is undecided."""


@dataclass(slots=True)
class _Plan:
    """What the questions to one oracle with one solver share."""

    bridge: Bridge
    stages: Sequence[tuple[str, Sequence[Model]]]
    identity: bytes | None = None


class Asker:
    """Turns the questions of one query into steps."""

    def __init__(
        self,
        store: Store,
        roster: Roster,
        solvers: Mapping[str, Solver],
        spec: SpecView,
        options: Options,
        seconds_left: Callable[[], float],
        *,
        writes: bool = True,
    ) -> None:
        self._store, self._roster, self._solvers, self._spec = store, roster, solvers, spec
        self._options, self._seconds_left, self._writes = options, seconds_left, writes
        self._required = RANK[options.require]
        self._plans: dict[tuple[Oracle, Term | None], _Plan] = {}
        self._choices = cache(choice_question)
        self._outages: dict[bytes, str] = {}
        self.models: set[str] = set()

    def solver(self, name: str) -> Solver:
        if name not in self._solvers and name not in SOLVERS:
            raise SpecError(f"Unknown solver {name}. Pass it to the engine in solvers=.")
        return self._solvers.get(name) or builtin_solver(name)

    def bridge(self, oracle: Oracle, solver: Term | None) -> Bridge:
        if solver:
            chosen, pure = self.solver(solver.name), self._is_pure(solver)
            return Solved(oracle, chosen, solver.args, self._spec, self._seconds_left, pure=pure)
        if is_choice(oracle):
            return Choice(oracle)
        return Values(oracle) if oracle.types else Judgement(oracle)

    def steps(
        self,
        question: Question,
        *,
        guarded: bool = False,
        stated: Sequence[Row] = (),
        may_stall: bool = False,
    ) -> Steps:
        """Return the verdict on `question`. `guarded` says that a guard beyond its own applies."""
        oracle = question.oracle
        solver = oracle.settings.solver
        asked = question
        if solver is None and self._options.solver and oracle.guard != "verify":
            solver = Term("auto")
        if solver and solver.name in ("auto", "emulated") and solver.name not in self._solvers:
            if solver.name == "emulated" and self._required > ASSUMED and oracle.guard != "verify":
                return self._too_weak(ASSUMED)
            first = yield from self._stages(
                self._first_question(question, solver), None, False, (), False
            )
            if not first.reason:
                self.commit(first)
            # A split choice is no reason to leave the question itself open: no solver fits.
            if first.reason and (solver.name == "emulated" or not first.lasting):
                return Verdict(
                    reason=f"solver({solver.name}): {first.reason}", lasting=first.lasting
                )
            written = str(first.rows[0][0]) if first.rows else None
            if solver.name == "auto":
                solver = self._fitting(question, written)
            else:
                asked, solver = emulation_question(question, solver, written or "none"), None
        best = (
            VERIFIED if oracle.guard == "verify" else self._plan(asked.oracle, solver).bridge.grade
        )
        if best < self._required:
            return self._too_weak(best)
        guarded = guarded or oracle.guard != "none"
        verdict = yield from self._stages(asked, solver, guarded, stated, may_stall, question)
        if (most := oracle.settings.many) and len(verdict.rows) > most:
            verdict.rows, verdict.partial = verdict.rows[:most], True
        if asked is not question:
            verdict.certificate = verdict.certificate | {"solver": "emulated", "source": written}
        return self._too_weak(verdict.grade) if verdict.grade < self._required else verdict

    def _is_pure(self, solver: Term) -> bool:
        """`rules` reads the spec's facts. A user's solver may too, or may have been edited."""
        return solver.name != "rules" and solver.name not in self._solvers

    def _first_question(self, question: Question, solver: Term) -> Question:
        if solver.name == "emulated":
            return input_question(question, solver)
        names = [name for name in dict.fromkeys([*SOLVERS, *self._solvers]) if name != "planner"]
        return self._choices(
            question.oracle, tuple((name, self.solver(name).purpose) for name in names)
        )

    def _fitting(self, question: Question, name: str | None) -> Term | None:
        """Return the solver that `auto` chose, unless it cannot take the question."""
        if name is None or (name not in SOLVERS and name not in self._solvers):
            return None
        try:
            self._plan(question.oracle, Term(name)).bridge.prompt(question, 0)
        except SpecError:
            return None
        return Term(name)

    def _too_weak(self, grade: int) -> Verdict:
        reason = f'the answer would be {GRADES[grade]}, and require="{self._options.require}"'
        return Verdict(reason=reason, lasting=False)

    def _plan(self, oracle: Oracle, solver: Term | None) -> _Plan:
        plan = self._plans.get((oracle, solver))
        if plan is None:
            if len(self._plans) > _MOST_ORACLES:
                self._plans.clear()
            stages = [
                ("+".join(model.id for model in models), models)
                for models in self._roster.cascade(oracle.settings.models)
            ]
            self._roster.ids.update(name for name, _ in stages)
            plan = self._plans[oracle, solver] = _Plan(self.bridge(oracle, solver), stages)
        return plan

    def _stages(
        self,
        question: Question,
        solver: Term | None,
        guarded: bool,
        stated: Sequence[Row],
        may_stall: bool,
        settles: Question | None = None,
    ) -> Steps:
        """Ask each model in turn. The ledger files the replies under the question that it `settles`."""
        plan = self._plan(question.oracle, solver)
        plan.identity = plan.identity or identity(question, solver, plan.bridge)
        margin, cap = self._policy(question.oracle, plan.bridge)
        lasting = True
        for number, (name, models) in enumerate(plan.stages, 1):
            self.models.add(name)
            key = digest(plan.identity, name, question.wire)
            entry = self._store.entry(key, settles or question, name)
            if not guarded and not stated and (stored := self._standing(entry, margin, solver)):
                return stored
            self._store.load_samples(entry)
            case = Case(question, plan.bridge, entry.samples, margin, cap, entry.start)
            case.notes = [reason for _, reason in entry.notes]
            case.guarded, case.stated, case.heard = guarded, stated, entry.heard
            case.may_stall = may_stall and number == len(plan.stages)
            if self._options.logprobs and plan.bridge.labels and len(models) == 1:
                first = entry.samples.get(entry.start)
                case.logprobs = bool(first.logprobs) if first else models[0].gives_logprobs
            verdict = yield from self._sampled(case, entry, models)
            verdict.question = entry.id
            verdict.lasting = lasting = lasting and verdict.lasting
            verdict.certificate["model"] = name
            verdict.certificate["ahead_by"] = margin
            if solver:
                verdict.certificate["solver"] = solver.name
                verdict.certificate["arguments"] = encode(solver.args)
            verdict.entry = entry
            if verdict.reason is None:
                verdict.lasting = True
                break
        return verdict

    def _sampled(self, case: Case, entry: Entry, models: Sequence[Model]) -> Steps:
        steps = decide(case)
        reply = None
        try:
            while True:
                step = steps.send(reply)
                if isinstance(step, Need):
                    if self._options.offline:
                        raise Outage("it is not settled in the ledger, and the engine is offline")
                    if entry.key in self._outages:
                        raise Outage(self._outages[entry.key])
                    calls = [
                        (models[request.index % len(models)], request) for request in step.requests
                    ]
                    reply = yield Fetch(entry, calls)
                else:
                    reply = yield step
        except StopIteration as finished:
            verdict: Verdict = finished.value
            return verdict
        except Outage as outage:
            self._outages[entry.key] = str(outage)
            return Verdict(reason=str(outage), lasting=False)
        except OpenGuard:
            return Verdict(reason="a guard rests on an undecided question", lasting=False)

    def _policy(self, oracle: Oracle, bridge: Bridge) -> tuple[int, int]:
        options, settings = self._options, oracle.settings
        margin = settings.ahead_by or options.margin or bridge.margin or DEFAULT_MARGIN
        cap = SAMPLES_PER_MARGIN * margin
        if options.reliability and options.steps and options.error_rate is not None:
            cap = max(cap, cap_for(options.reliability, options.steps, options.error_rate))
        return margin, settings.max_samples or cap

    def _standing(self, entry: Entry, margin: int, solver: Term | None) -> Verdict | None:
        """Return the stored verdict, if nothing that it depends on can have changed."""
        if not entry.verdict or (solver and not self._is_pure(solver)):
            return None
        oracle, grade, answers, reason, stored = entry.verdict
        if (
            grade is None
            or reason
            or oracle != self._store.oracle_id(entry.question.oracle, create=False)
        ):
            return None
        certificate = self._store.parsed(stored)
        if certificate.get("ahead_by") != margin or certificate.get("guarded"):
            return None
        if "odds" in certificate and not self._options.logprobs:
            return None
        rows: Any = decode(self._store.parsed(answers))
        return Verdict(rows, grade, None, certificate, "partial" in certificate, question=entry.id)

    def commit(self, verdict: Verdict, *, guarded: bool = False) -> None:
        """Write a verdict to the ledger, unless it came from there or will not last."""
        if verdict.entry and verdict.entry.id and verdict.lasting and self._writes:
            marks = {"guarded": guarded, "partial": verdict.partial and verdict.grade != VERIFIED}
            certificate = verdict.certificate | {name: 1 for name, on in marks.items() if on}
            grade = None if verdict.reason and not verdict.rows else verdict.grade
            self._store.set_verdict(
                verdict.entry, grade, encode(verdict.rows), verdict.reason, certificate
            )


def identity(question: Question, solver: Term | None, bridge: Bridge) -> bytes:
    """Digest all that a sample depends on, other than the model and the values of the inputs."""
    oracle = question.oracle
    try:
        files = [path.read_bytes() for path in bridge.files(question)]
    except OSError as error:
        raise SpecError(
            f"{oracle.site.predicate} needs {error.filename}: {error.strerror}."
        ) from None
    # Guards and the vote's policy are left out: they only judge samples.
    parts = [str.__str__(oracle.text), oracle.input_names, dict(oracle.types), solver]
    return digest(encode([*parts, oracle.settings.examples, oracle.settings.many]), files)
