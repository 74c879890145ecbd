"""Answers what Prolog sends while a goal runs. See prolog/oracle.pl for the other side."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from orlog.asking.asker import Asker, Fetch, OpenGuard, Steps
from orlog.asking.budget import Budget
from orlog.asking.driver import Driver
from orlog.asking.lookahead import Lookahead, scout_reply
from orlog.asking.pipeline import Row, Verdict, label
from orlog.errors import QueryError, SpecError
from orlog.grades import ASSUMED, DERIVED, RANK, VERIFIED
from orlog.models.base import Outage
from orlog.options import Options
from orlog.questions.kinds import BadOption
from orlog.questions.question import Oracle, Question
from orlog.running.actions import Actions
from orlog.running.functions import Functions
from orlog.running.progress import Progress
from orlog.running.recovery import Recovery
from orlog.running.session import Session
from orlog.running.trace import Event, Intervals, Trace
from orlog.terms import Var
from orlog.wire import Wire, decode, encode, well_formed
from orlog.worker.process import Message

_MOST_UNKNOWNS = 100_000


class Halt(Exception):
    """The query cannot go on soundly. The message says why."""


class OptionError(SpecError):
    """An option that was computed while the goal ran is wrong."""


class _Unwound(Exception):
    """A guard threw, so Prolog no longer waits for this question."""


class Oracles:
    """The oracles of one query, or of the rows of one map."""

    def __init__(
        self,
        session: Session,
        options: Options,
        *,
        writes: bool = True,
        budget: Budget | None = None,
        make_asker: Callable[..., Asker] = Asker,
    ) -> None:
        self.session, self.options, self.offline = session, options, options.offline
        self.budget = budget or Budget(options)
        self.asker = make_asker(
            session.store, session.roster, session.solvers, session.spec, options,
            self.budget.seconds_left, writes=writes,
        )  # fmt: skip
        self.driver = Driver(session.store, self.budget, options.concurrency, self.asker.commit)
        self.progress = Progress(self.budget.usage, enabled=session.progress and writes)
        self.driver.tick = self.progress.tick
        self.actions, self.recovery = Actions(self), Recovery(self)
        self.on_answer: Callable[..., None] = lambda *answer: None
        self.trace = Trace()
        self.unknowns: list[int] = []
        self.asking: Question | None = None
        self.watching = False
        """True if the query may have changed facts or global variables. See prolog/carry.pl."""
        self._lookahead = Lookahead(self.driver)
        self._functions = Functions(
            session.functions, session.spec.path.parent, self.budget.seconds_left
        )
        self._tried: tuple[int, Row | None, Wire] = (0, None, None)
        self._handlers: dict[str, Callable[..., Message | None]] = {
            "ask": self._ask,
            "answer": lambda *answer: self.on_answer(*answer),
            "note": self._note,
            "unknown": self._unknown,
            "absorb": lambda count: self.unknowns.__delitem__(slice(count, None)),
            "speculate": self._lookahead.speculate,
            "scouted": self._lookahead.scouted,
            "intend": self.actions.intend,
            "acted": self.actions.acted,
            "python": self._python,
            "watching": lambda: setattr(self, "watching", True),
            "keeping": lambda: None,
            "halt": self._halt,
            "undefined": self._undefined,
        }

    def handle(self, message: Message) -> Message | None:
        return self._handlers[message[0]](*message[1:])

    def close(self) -> None:
        """Break the cycles through this object, so that a dropped engine ends at once."""
        self._handlers.clear()
        del self.actions, self.recovery, self.on_answer

    def scout_rows(self, goal: str, rows: Sequence[Wire]) -> int:
        """Start the questions that a goal leads to for each of `rows`. Return how many are new."""
        self._lookahead.begin(None)
        self.session.spec.call(["scout", goal, list(rows)], self.handle)
        return self._lookahead.found

    def verdict(
        self,
        question: Question,
        *,
        constrained: bool,
        stated: Sequence[Row] = (),
        may_stall: bool = False,
    ) -> Verdict:
        """Settle a question, with whatever calls that takes."""
        job = self._lookahead.take(question)
        if job and job.verdict and not stated:
            return job.verdict
        first = len(self.trace) + 1
        steps = self.asker.steps(question, guarded=constrained, stated=stated, may_stall=may_stall)
        outcome = self._advance(steps, question, constrained)
        while isinstance(outcome, Fetch):
            try:
                worth_it = self._lookahead.affordable(outcome)
                self.driver.fetch(outcome, partial(self._scout, question) if worth_it else None)
            except Outage as outage:
                outcome = self._advance(steps, question, constrained, outage)
            else:
                outcome = self._advance(steps, question, constrained)
        self._rest_on_guards(outcome, question, first)
        self.asker.commit(outcome, guarded=constrained)
        return outcome

    def _ask(
        self,
        mode: str,
        shape: str,
        inputs: Wire,
        constrained: int,
        wanted: Wire,
        stated: Wire,
        path: Intervals,
    ) -> Message | None:
        oracle = self.session.spec.shapes.get(shape) or self._described(shape)
        question = Question(oracle, inputs)
        earlier: Any = decode(stated)
        first = len(self.trace) + 1
        try:
            if constrained and (refuted := self._refuted(question, decode(wanted))):
                if mode == "scout":
                    return scout_reply(refuted)
                return self._reply(question, refuted, first)
            if mode == "scout":
                steps = self.asker.steps(question, guarded=bool(constrained), stated=earlier)
                advance = partial(self._advance, steps, question, bool(constrained))
                return self._lookahead.meet(question, steps, advance)
            self.asking = question
            reply = self._answer(question, bool(constrained), earlier, path)
            self.asking = None
            return reply
        except _Unwound:
            return None
        except BadOption as error:
            site = oracle.site
            text, word = error.args
            raise self.session.spec.placed(OptionError, text, site.file, site.line, word) from None

    def _answer(
        self, question: Question, constrained: bool, stated: Sequence[Row], path: Intervals
    ) -> Message:
        first = len(self.trace) + 1
        self._tried = (first, None, None)
        may_stall = question.oracle.settings.backtrack_to is not None
        verdict = self.verdict(
            question, constrained=constrained, stated=stated, may_stall=may_stall
        )
        if may_stall and verdict.stalled and verdict.lasting:
            if obstacle := self.recovery.backtrack(question, verdict, path):
                verdict.reason = f"{verdict.reason}; {obstacle}"
                self.asker.commit(verdict)
            else:
                verdict = self.verdict(question, constrained=constrained, stated=stated)
        if constrained and verdict.question and verdict.lasting:
            verdict = self.recovery.consistent(question, verdict)
        open_ = verdict.reason and verdict.lasting and not verdict.rows and not self.offline
        if open_ and (ruled := self.recovery.ask_person(question, verdict)):
            (event,) = self._note("ruling", ruled[0])
            return ["rows", event, event, encode(ruled[1]), "closed"]
        self.progress.step(verdict.certificate.get("discarded", 0))
        return self._reply(question, verdict, first)

    def _reply(self, question: Question, verdict: Verdict, first: int) -> Message:
        rows = encode(verdict.rows)
        grade = DERIVED if verdict.reason and not verdict.rows else verdict.grade
        reason = verdict.reason and well_formed(verdict.reason)
        event = self.trace.add(
            Event(
                "oracle",
                question.oracle.shape,
                grade,
                reason,
                verdict.certificate,
                question.wire,
                rows,
                verdict.question,
            )
        )
        since, row, _ = self._tried
        if _just_verified(question, verdict, row):
            return ["keep", since, event]
        then = "unknown" if reason else "open" if verdict.partial and verdict.rows else "closed"
        return ["rows", first, event, rows, then]

    def _advance(
        self, steps: Steps, question: Question, constrained: bool, error: Exception | None = None
    ) -> Fetch | Verdict:
        """Take `steps` as far as they go without a model."""
        try:
            step = steps.throw(error) if error else steps.send(None)
            while not isinstance(step, Fetch):
                try:
                    rejection = self._guard(question, step.row, constrained)
                except OpenGuard as undecided:
                    step = steps.throw(undecided)
                else:
                    step = steps.send(rejection)
        except StopIteration as finished:
            verdict: Verdict = finished.value
            return verdict
        return step

    def _guard(self, question: Question, row: Row, constrained: bool) -> str | None:
        if constrained and (refutation := self.recovery.refutation(question, [row])):
            return refutation
        if question.oracle.guard == "none":
            return None
        since = len(self.trace) + 1
        name, *detail = self.session.spec.worker.exchange(["try", encode(row)], self.handle)
        self._tried = (since, row if name == "accept" else None, detail and detail[0])
        if name == "unwound":
            raise _Unwound
        if name == "open":
            raise OpenGuard
        if name == "reject":
            return detail[0] or f"{label([row], bool(row))} failed the check."
        return None

    def _rest_on_guards(self, verdict: Verdict, question: Question, first: int) -> None:
        """A verdict is no stronger than the answers that its guards used."""
        if question.oracle.guard == "none":
            return
        since, row, goal = self._tried
        if _just_verified(question, verdict, row):
            first = since
            if goal != [0]:
                verdict.certificate["guard"] = goal
        if len(self.trace) >= first:
            span = [(first, len(self.trace))]
            verdict.grade = min(verdict.grade, self.trace.grade(span))
            bases = {self.trace[number].question for number in self.trace.numbers(span)} - {0}
            if verdict.question and not self.offline:
                self.session.store.add_bases(verdict.question, bases)

    def _refuted(self, question: Question, wanted: Any) -> Verdict | None:
        if any(isinstance(value, Var) for value in wanted):
            return None
        reason = self.recovery.refutation(question, [wanted])
        return Verdict(certificate={"refuted": reason}) if reason else None

    def _described(self, key: str) -> Oracle:
        shapes = self.session.spec.shapes
        if len(shapes) >= 1_000:
            shapes.clear()
        oracle = Oracle.of(self.session.spec.worker.exchange(["describe"])[1])
        if not isinstance(oracle.text, str):
            raise QueryError(
                f"The text of an oracle in {oracle.site.predicate} is {oracle.text}, which is not text."
            )
        shapes[key] = oracle
        return oracle

    def _scout(self, awaited: Question) -> None:
        started, tried = time.monotonic(), self._tried
        self._lookahead.begin(awaited)
        self.session.spec.worker.exchange(["scout"], self.handle)
        self._lookahead.seconds += time.monotonic() - started
        self._tried = tried

    def _python(self, mode: str, goal: Wire) -> Message:
        try:
            return self._functions.reply(goal)
        except TimeoutError as error:
            event = Event("open", goal, reason=str(error) or "it ran out of time")
            return ["unknown", self.trace.add(event) if mode in ("real", "replay") else 0]

    def _note(self, kind: str, subject: Wire) -> Message:
        """Record an event that needs no model. Its number is negated if it is too weak."""
        event = self._event(kind, subject)
        if event.grade < RANK[self.options.require]:
            reason = f'what is known of it is weaker than require="{self.options.require}"'
            return [-self.trace.add(Event("open", event.subject, reason=reason))]
        return [self.trace.add(event)]

    def _event(self, kind: str, subject: Wire) -> Event:
        if kind == "ruling":
            ruling = self.session.rulings[subject].claim()
            certificate = {**ruling.certificate, "truth": ruling.truth}
            return Event(kind, encode(ruling.goal), certificate=certificate, question=-subject)
        if kind == "verified":
            return Event(kind, subject, VERIFIED)
        if kind == "disputed":
            _, claim, body = subject
            reason = f"with settled answers, it breaks a constraint (never: {decode(body)})"
            return Event("open", claim, reason=reason)
        if kind == "carried":
            _, state, grade, earlier = subject
            reason = f"an earlier query could change it, and rested on {decode(earlier)}"
            return Event(kind, state, grade, reason)
        if kind == "others":
            subject = encode(self.trace.question(self.trace[subject]).claim())
        return Event("complete", subject, ASSUMED, "nothing else fits")

    def _unknown(self, event: int) -> None:
        self.unknowns.append(event)
        if len(self.unknowns) >= _MOST_UNKNOWNS:
            raise Halt(f"{_MOST_UNKNOWNS:,} questions are undecided")

    def _undefined(self, goal: Wire) -> None:
        reason = "it is undefined in the well-founded semantics"
        self._unknown(self.trace.add(Event("open", goal, reason=reason)))

    def _halt(self, reason: str) -> None:
        raise Halt(reason)


def _just_verified(question: Question, verdict: Verdict, tried: Row | None) -> bool:
    """Tell whether the one answer is the candidate that Prolog has just accepted."""
    single = question.oracle.guard == "verify" and not question.oracle.settings.many
    return single and tried is not None and not verdict.reason and list(verdict.rows) == [tried]
