"""Running one goal on one side of a comparison."""

from __future__ import annotations

import dataclasses
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

from orlog.asking.asker import OpenGuard
from orlog.asking.pipeline import Row, Verdict
from orlog.errors import DataError, QueryError, SpecError, UsageError
from orlog.gate.scratch import ScratchSession
from orlog.gate.shapes import Number, lettered, names, variables
from orlog.gate.worlds import World, oracle_name
from orlog.grades import ASSUMED
from orlog.options import Options
from orlog.questions.question import Question, substituted
from orlog.running.actions import Actions
from orlog.running.conflicts import Conflicts
from orlog.running.explain import shortened
from orlog.running.oracles import Halt, Oracles
from orlog.running.query import solve
from orlog.running.recovery import Restart
from orlog.running.result import Result
from orlog.terms import String, Term, Value, Var, prolog_text
from orlog.wire import Wire, decode, encode
from orlog.worker.process import Message

MOST_ANSWERS = 100
NO_VALUE = "no value"
QUICK, PATIENT = 200_000, 10_000_000
"""The inferences allowed for a goal at first, and when its answer turns out to matter."""

_SECONDS = 40.0
_SHOWN = 4
_MANY_QUESTIONS = 50


class Ending(Enum):
    """Why a goal gave no further answers."""

    CLOSED = "there are none"
    ASSUMED = "it is assumed that there are none"
    CUT_OFF = "there are too many"
    UNDECIDED = "a question was asked and is undecided"
    UNASKED = "a question is not in the ledger, or an action has not run"
    THROWN = "the spec threw an exception of its own"
    ERROR = "it raised an error"
    TIMEOUT = "it did not finish"
    OUTSIDE = "it was about to reach outside the process"


class Asked(NamedTuple):
    """The oracle behind a question: its text, and all that its prompts depend on."""

    text: str
    name: str


@dataclass(slots=True)
class Outcome:
    """What one spec did with one goal."""

    goal: Value
    ending: Ending = Ending.CLOSED
    detail: str = ""
    answers: dict[str, Value] = field(default_factory=dict)
    """The goal's instances, by their text."""
    glimpsed: dict[str, Value] = field(default_factory=dict)
    """What came before a timeout. Those are goals to try, and not answers."""
    assumed: bool = False
    effects: list[tuple[str, str]] = field(default_factory=list)
    """Each action that it reached, and the facts of each predicate that it changed."""
    printed: str = ""
    settled: dict[str, Asked] = field(default_factory=dict)
    """The questions that the ledger answered, each with its oracle."""
    unasked: dict[str, Asked] = field(default_factory=dict)
    supposed: list[Value] = field(default_factory=list)
    invented: set[str] = field(default_factory=set)
    """The supposed questions that asked for a variable with no type."""
    given: set[tuple[str, str, str]] = field(default_factory=set)
    """An oracle's text, one of its variables, and what sort of value a question gave that."""

    @property
    def closed(self) -> bool:
        return self.ending in (Ending.CLOSED, Ending.ASSUMED)

    @property
    def actions(self) -> list[str]:
        return [text for key, text in self.effects if not key]

    @property
    def scans(self) -> bool:
        """True if it met so many questions that goals like it are slow."""
        return len(self.settled) + len(self.unasked) > _MANY_QUESTIONS

    @property
    def oracles(self) -> set[Asked]:
        return {*self.settled.values(), *self.unasked.values()}

    @property
    def status(self) -> str:
        return "true" if self.answers else "false" if self.closed else "unknown"

    def text(self, first: Sequence[str] = ()) -> str:
        """Return the outcome in a line, starting with the answers `first`."""
        order = list(dict.fromkeys([*first, *self.answers]))
        shown = [shortened(self.answers[key]) for key in order[:_SHOWN]]
        if not variables(self.goal):
            shown = ["true"] * len(shown)
        if len(order) > _SHOWN:
            shown.append("...")
        if self.detail:
            shown.append(self.detail)
        effects = "".join(
            f", leaving {text}" if key else f", after {text}" for key, text in self.effects[:_SHOWN]
        )
        printed = f", printing {shortened(String(self.printed))}" if self.printed else ""
        return ("; ".join(shown) or "false") + effects + printed


class _Rehearsed(Actions):
    """Actions that never run. The journal's results stand, and a world supposes the rest."""

    _oracles: _Watched

    def intend(self, mode: str, key: Wire, checkable: int) -> Message:
        state, *known = super().intend("replay", key, checkable)
        oracles, subject = self._oracles, f"action {key}"
        if state == "blocked":
            oracles.outcome.unasked[subject] = Asked("", "action")
            if oracles.world:
                worked = oracles.world.chance(subject)[1]
                return ["done" if worked else "failed", known[0], encode(Var("_"))]
        return [state, *known]

    def undo_since(self, event: int) -> str | None:
        return "a comparison undoes no action" if self.any_since(event - 1) else None


class _Watched(Oracles):
    """Oracles that note what a goal rests on, and answer from a world what the ledger cannot."""

    outcome: Outcome
    world: World | None = None

    def __init__(self, session: ScratchSession, options: Options) -> None:
        super().__init__(session, options)
        self.actions = _Rehearsed(self)
        self._handlers |= {
            "intend": self.actions.intend,
            "effect": self._effect,
            "spent": lambda: setattr(self.outcome, "ending", Ending.TIMEOUT),
            "printed": self._printed,
            "thrown": self._thrown,
            "outside": self._outside,
        }

    def verdict(self, question: Question, *, constrained: bool, **how: Any) -> Verdict:
        verdict = super().verdict(question, constrained=constrained, **how)
        name = oracle_name(question.oracle)
        noted = self.outcome.settled if verdict.lasting else self.outcome.unasked
        subject = self.world.subject(question) if self.world else f"{name} {question.wire}"
        noted[subject] = Asked(question.oracle.text, name)
        self.outcome.given.update(_given(question))
        if verdict.lasting or not self.world:
            return verdict
        if "any" in question.oracle.types.values():
            self.outcome.invented.add(subject)
        if self.world.splits(question):
            self.outcome.supposed.append(Term("outcome", [question.claim(), "unknown"]))
            return Verdict(reason="it is undecided")
        rows: list[Row] = []
        tried = False
        try:
            for row in self.world.candidates(question):
                tried = True
                if row not in rows and self._guard(question, row, constrained) is None:
                    rows.append(row)
                    if len(rows) >= min(question.oracle.settings.many or 1, 2):
                        break
        except OpenGuard:
            return Verdict(reason="a guard is undecided")
        if tried and not rows:
            return Verdict(reason="no reply passes the guards")
        if constrained and self._conflicts(question, rows):
            return Verdict(reason="that answer would conflict with settled ones")
        claims = [question.claim(row) for row in rows]
        self.outcome.supposed += claims or [Term("\\+", [question.claim()])]
        return Verdict(rows, ASSUMED)

    def _conflicts(self, question: Question, rows: Sequence[Row]) -> bool:
        settle = Conflicts(self, Restart)._settle
        conflict = settle(question, -1, rows)
        settle(question, -1, None)
        return conflict is not None

    def _effect(self, key: str, wire: Wire) -> None:
        self.outcome.effects.append((key, prolog_text(lettered(decode(wire)))))

    def _printed(self, text: str) -> None:
        self.outcome.printed = re.sub(r"\b_G?\d+", "_", text)  # a variable prints as its address

    def _thrown(self, wire: Wire) -> None:
        ball = prolog_text(lettered(decode(wire)))
        self.outcome.ending, self.outcome.detail = Ending.THROWN, f"throws {ball}"

    def _outside(self, goal: str) -> Message:
        self.outcome.ending, self.outcome.detail = Ending.OUTSIDE, f"not run: it calls {goal}"
        raise Halt(self.outcome.detail)


def _given(question: Question) -> Iterator[tuple[str, str, str]]:
    oracle = question.oracle
    for name, value in question.inputs.items():
        spelt = isinstance(value, str) and re.fullmatch(r"-?\d+(\.\d+)?", value)
        yield oracle.text, name, "a number" if spelt or isinstance(value, Number) else "text"
    # Beside an output with a type, a variable without one is meant to be given.
    untyped = [name for name, declared in oracle.types.items() if declared == "any"]
    if len(untyped) < len(oracle.types):
        yield from ((oracle.text, name, NO_VALUE) for name in untyped)


class Side:
    """The parent or the child."""

    def __init__(self, session: ScratchSession, options: Options, *, sees_unknown: bool) -> None:
        session.spec.extend(["confine"])
        self.session, self._options, self.sees_unknown = session, options, sees_unknown
        self._offline = _Watched(
            session, dataclasses.replace(options, offline=True, timeout=_SECONDS)
        )
        self.asking = _Watched(session, options)
        """Its budget is that of the whole comparison."""

    def close(self) -> None:
        for oracles in (self._offline, self.asking):
            oracles.close()
            oracles.driver.finish(patiently=False)

    def run(
        self,
        goal: Value,
        *,
        inferences: int = QUICK,
        world: World | None = None,
        ask: bool = False,
        first_only: bool = False,
        text: str | None = None,
    ) -> Outcome:
        """Run `goal`, whose variables are lettered. Only with `ask` can it call a model."""
        oracles = self.asking if ask else self._offline
        outcome = oracles.outcome = Outcome(goal)
        first_only = first_only or not variables(goal)
        oracles.world, self.session.spec.inferences = world, inferences
        oracles.options = dataclasses.replace(
            oracles.options, limit=1 if first_only else MOST_ANSWERS
        )
        # Each goal has a clock of its own, which is put forward to end with the comparison's.
        left = self.asking.budget.seconds_left()
        self._offline.budget.started = time.monotonic() - max(_SECONDS - left, 0)
        try:
            result = solve(oracles, text or prolog_text(goal), {})
        except (QueryError, SpecError, UsageError, DataError) as error:
            if outcome.ending is Ending.CLOSED:
                message = str(error).partition("\n")[0]
                outcome.ending, outcome.detail = Ending.ERROR, f"error: {message}"
                if outcome.unasked and not world:
                    outcome.ending = Ending.UNASKED
        else:
            if not oracles.budget.seconds_left():
                outcome.ending = Ending.TIMEOUT
            if outcome.ending is Ending.CLOSED:
                self._read(result, outcome, oracles, first_only)
            elif outcome.ending is Ending.TIMEOUT:
                outcome.glimpsed = _instances(goal, result)
        finally:
            if ask:
                oracles.driver.finish(patiently=True)
        if outcome.ending is Ending.THROWN and outcome.unasked and not world:
            outcome.ending = Ending.UNASKED
        if outcome.ending is Ending.TIMEOUT:
            outcome.detail = "it did not finish"
        return outcome

    def _read(self, result: Result, outcome: Outcome, oracles: _Watched, first_only: bool) -> None:
        outcome.answers = _instances(outcome.goal, result)
        outcome.assumed = result.grade == "assumed"
        unasked = not oracles.world and bool(outcome.unasked or oracles.asking)
        if unasked and (self.sees_unknown or "outcome" in names(outcome.goal)):
            outcome.answers = {}  # outcome/2 took a question that was never asked for undecided
            outcome.ending, outcome.detail = Ending.UNASKED, "unknown: a question was never asked"
        elif first_only and outcome.answers:
            return
        elif len(result.answers) >= MOST_ANSWERS:
            outcome.ending = Ending.CUT_OFF
        elif not result.complete:
            open_ = result.unknowns[-1 if oracles.asking else 0]
            reason = "never asked" if oracles.offline and unasked else open_.reason
            outcome.ending = Ending.UNASKED if unasked else Ending.UNDECIDED
            outcome.detail = f"unknown: {shortened(open_.goal)}: {reason}"
        elif any(oracles.trace[n + 1].kind == "complete" for n in range(len(oracles.trace))):
            outcome.ending, outcome.assumed = Ending.ASSUMED, True


def _instances(goal: Value, result: Result) -> dict[str, Value]:
    instances = (lettered(substituted(goal, answer)) for answer in result.answers)
    return {prolog_text(instance): instance for instance in instances}
