"""Running cases, and judging each sample by what its case expects."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from orlog.asking.budget import Usage
from orlog.asking.pipeline import Row
from orlog.batch.empty import RowAsker, solve_row, watch
from orlog.data.reading import OPTIONS, Reading
from orlog.engine import Engine
from orlog.errors import DataError, QueryError, SpecError
from orlog.evaluate.cases import Case, read_cases
from orlog.evaluate.scores import Evaluation, Failure, Score
from orlog.options import Options
from orlog.questions.claim import Claim
from orlog.questions.question import Question, substituted, unifiable
from orlog.readings import readings
from orlog.running.explain import shortened
from orlog.running.query import running
from orlog.running.result import Result
from orlog.running.session import Session
from orlog.terms import Term, Value, Var, exact
from orlog.wire import decode, encode

_SCOUTED_TOGETHER = 64


def evaluate(
    engine: Engine,
    cases: Any = None,
    *,
    goal: str | None = None,
    reliability: float = 0.95,
    steps: int = 100,
    ask_empty: bool = False,
    **keywords: Any,
) -> Evaluation:
    """Run the spec's examples, or `cases`: a Prolog file of examples, or a table.

    `reliability` and `steps` are the target for which a margin is worked out. The other keywords
    are those of a query, whose budget all the cases share, and those that say how to read a table.
    """
    Options().updated({"reliability": reliability, "steps": steps, "error_rate": 0})
    reading = Reading.of({name: keywords.pop(name) for name in OPTIONS if name in keywords})
    session, options = engine.session, engine.options.updated(keywords)
    with session.lock:
        session.need_idle()
        listed = read_cases(session, cases, goal, reading)
    watched = [() if ask_empty else case.empty for case in listed]
    with running(session, options, make_asker=RowAsker) as oracles:
        tally = _Tally(session, Evaluation(reliability, steps, oracles.budget.usage))
        goals = [_goal(session, case) for case in listed]
        for number, case in enumerate(listed):
            if not (number % _SCOUTED_TOGETHER or options.offline or options.concurrency == 1):
                coming = goals[number : number + _SCOUTED_TOGETHER]
                watch(oracles, max(watched[number : number + _SCOUTED_TOGETHER]))
                with suppress(SpecError):  # its own case meets it again, and is named
                    oracles.scout_rows("Goal", [encode({"Goal": each}) for each in coming])
            try:
                result = solve_row(oracles, case.goal, case.bindings, watched[number])
            except (DataError, QueryError, SpecError) as error:
                raise type(error)(f"{case.place}: {error}") from None
            tally.add(case, goals[number], result)
    return tally.evaluation


def _goal(session: Session, case: Case) -> Value:
    return decode(session.spec.call(["read", case.goal, encode(case.bindings)], goal=case.goal)[0])


class _Tally:
    """Adds results to an evaluation, counting each question once."""

    def __init__(self, session: Session, evaluation: Evaluation) -> None:
        self._session, self.evaluation = session, evaluation
        self._paid: set[int] = set()
        self._judged: set[int] = set()

    def add(self, case: Case, goal: Value, result: Result) -> None:
        claims = {claim.id: claim for claim in result.claims if claim.id and claim.question}
        for claim in claims.values():
            self._pay(claim)
        name = f"{goal.name}/{len(goal.args)}" if isinstance(goal, Term) else f"{goal}/0"
        score = self._score(name if name[0].isalpha() else "other goals")
        if len(claims) == 1:
            self._judge(next(iter(claims.values())), case, goal, result)
        if result.status == case.expected:
            score.right += 1
            return
        score.undecided += result.status == "unknown"
        score.wrong += result.status != "unknown"
        unanimous = result.status != "unknown" != case.expected and bool(claims)
        self.evaluation.failures.append(
            Failure(
                case.place, shortened(goal), case.expected, result.status,
                unanimous and all(map(_unanimous, claims.values())),
                result.unknowns[:5] or list(claims.values())[:5],
            )
        )  # fmt: skip

    def _score(self, predicate: str) -> Score:
        return self.evaluation.scores.setdefault(predicate, Score())

    def _pay(self, claim: Claim) -> None:
        if claim.question and claim.id not in self._paid:
            self._paid.add(claim.id)
            score = self._score(claim.question.oracle.site.predicate)
            score.questions += 1
            score.discarded += claim.certificate.get("discarded", 0)
            for sample in self._session.ledger.samples(claim):
                score.usage.add(
                    Usage(1, sample.input_tokens, sample.output_tokens, cost=sample.cost)
                )

    def _judge(self, claim: Claim, case: Case, goal: Value, result: Result) -> None:
        """Note how many of a question's samples were wrong, if the case shows its right answer."""
        question = claim.question
        if claim.id in self._judged or not (question and _shows_answer(question, case, goal)):
            return
        found = [each for each in readings(self._session, claim) if each.rows is not None]
        won = [
            each.rows for each in found if each.rows and question.claim(each.rows[0]) == claim.goal
        ]
        # Other goals in the clause may have had a say.
        agrees = _holds(question, won[0] if won else [], goal) == (result.status == "true")
        if not question.oracle.site.fallback and (result.status == "unknown" or not agrees):
            return
        # Later samples are drawn only after a disagreement, so they would bias the rate.
        wrong = [
            _holds(question, each.rows or [], goal) != (case.expected == "true")
            for each in found[: claim.certificate.get("ahead_by", 1)]
        ]
        if wrong:
            self._judged.add(claim.id)
            self._score(question.oracle.site.predicate).errors.append(sum(wrong) / len(wrong))


def _shows_answer(question: Question, case: Case, goal: Value) -> bool:
    """Tell whether a case says what the one right reply to `question` is."""
    oracle = question.oracle
    given: dict[str, Value] = {}
    if case.expected == "unknown" or oracle.guard == "verify" or oracle.settings.many:
        return False
    if not unifiable(question.head(), goal, given) or not given.keys() >= oracle.types.keys():
        return False
    # True must name every output. False must name none, and so say that no value fits.
    return all(isinstance(given[name], Var) == (case.expected == "false") for name in oracle.types)


def _holds(question: Question, rows: Sequence[Row], goal: Value) -> bool:
    heads = (
        substituted(question.head(), dict(zip(question.oracle.types, row, strict=True)))
        for row in rows
    )
    return any(unifiable(exact(head), exact(goal)) for head in heads)


def _unanimous(claim: Claim) -> bool:
    """Tell whether a vote had no rival, so that no larger margin is likely to change it."""
    outputs = len(claim.question.oracle.types) if claim.question else 0
    return "odds" in claim.certificate or 0 < len(claim.candidates) <= max(outputs, 1)
