"""Questions for which the model writes a solver's input."""

from __future__ import annotations

import dataclasses
import re
import reprlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from orlog.asking.bridges.base import Candidate, Example, no_value, own_examples
from orlog.errors import Rejected, UsageError
from orlog.grades import RANK
from orlog.prompt import Prompt
from orlog.questions.kinds import BadOption, says_none
from orlog.questions.question import Oracle, Question
from orlog.questions.replies import json_value, payload
from orlog.questions.scalars import Computed
from orlog.solvers.base import Solution, Solver, SpecView, Task
from orlog.terms import Term, Value
from orlog.wire import decode, encode
from orlog.wording import worded_for_solver

SOLVER_SECONDS = 10.0

_INLINE_CODE = re.compile(r"(`+)([^`]+)\1\.?")


class Solved:
    """Votes on what a solver makes of each input."""

    votable = True
    labels: Sequence[str] = ()

    def __init__(
        self,
        oracle: Oracle,
        solver: Solver,
        args: Sequence[Value],
        spec: SpecView | None = None,
        seconds_left: Callable[[], float] = lambda: SOLVER_SECONDS,
        *,
        pure: bool = False,
    ) -> None:
        """A `pure` solver's result depends only on its input and its task, not on the spec."""
        self._pure = pure
        self.oracle, self.solver, self.args, self.spec = oracle, solver, args, spec
        self.seconds_left = seconds_left
        self.margin: int | None = getattr(solver, "ahead_by", None)
        self.top_weight: int = getattr(solver, "top_weight", 1)
        self.grade = RANK[getattr(solver, "grade", "solved")]
        self.examples = own_examples(oracle)
        self._solved: dict[tuple[str, object], Candidate | Rejected] = {}
        if any(isinstance(each, Example) for each in self.examples):
            raise BadOption('With a solver, an example is "question" - "solver input".', "examples")

    def task(self, question: Question) -> Task:
        """Return `question` as the solver sees it."""
        oracle = self.oracle
        head: Any = question.head() if oracle.site.fallback else "true"
        return Task(
            worded_for_solver(oracle.text, question.inputs, oracle.types),
            question.inputs,
            {
                name: None if declared == "any" else declared
                for name, declared in oracle.types.items()
            },
            self.args,
            head,
            oracle.folder,
            self.spec,
            min(SOLVER_SECONDS, self.seconds_left()),
        )

    def files(self, question: Question) -> Sequence[Path]:
        files = getattr(self.solver, "files", None)
        return list(files(self.task(question))) if files else []

    def prompt(self, question: Question, index: int) -> Prompt:
        prompt = self.solver.prompt(self.task(question))
        if not isinstance(prompt, Prompt):
            raise self._slip("prompt", f"{reprlib.repr(prompt)}, not a Prompt")
        own = [each for each in self.examples if isinstance(each, tuple)]
        return dataclasses.replace(prompt, examples=[*prompt.examples, *own]) if own else prompt

    def read(self, reply: str, question: Question) -> Candidate:
        source = payload(reply)
        match json_value(source):
            case dict(fields) if len(fields) == 1 and isinstance(
                inner := next(iter(fields.values())), str
            ):
                source = inner
        if code := _INLINE_CODE.fullmatch(source):
            source = code[2]
        if self.oracle.types and says_none(source):
            return no_value(self.oracle, source)
        # Each use of a question is another object, so an impure result lasts for one vote.
        key = (source, repr(question.wire) if self._pure else question)
        if key not in self._solved:
            if len(self._solved) >= 256:
                self._solved.clear()
            try:
                solution = self.solver.solve(source, self.task(question))
                self._solved[key] = self._candidate(source, solution)
            except Rejected as rejection:
                self._solved[key] = rejection
        if isinstance(outcome := self._solved[key], Rejected):
            raise outcome.with_traceback(None)
        return outcome

    def _candidate(self, source: str, solution: Solution) -> Candidate:
        if fault := _fault(solution):
            raise self._slip("solve", fault)
        rows = None if solution.rows is None else [self._typed(row) for row in solution.rows]
        key = (
            "solved",
            solution.key or (None if rows is None else self.oracle.vote_key(list(rows))),
        )
        weight, evidence = solution.weight, solution.evidence
        return Candidate(rows, [key], self.grade, weight, source, evidence, solution.one_of_many)

    def _slip(self, method: str, returned: str) -> UsageError:
        return UsageError(f"The {method} method of solver {self.solver.name} returned {returned}.")

    def _typed(self, row: Sequence[Value]) -> list[Value]:
        if len(row) != len(self.oracle.types):
            raise Rejected(f"The result has {len(row)} values, not {len(self.oracle.types)}.")
        values: Any = decode(encode(row))
        typed: Any = [
            value if _as_it_is(self.oracle.types[name]) else kind.read(_computed(value))
            for (name, kind), value in zip(self.oracle.kinds.items(), values, strict=True)
        ]
        return list(map(decode, encode(typed)[1:]))


def _computed(value: Value) -> Value:
    match value:
        case str():
            return Computed(value)
        case list():
            return list(map(_computed, value))
        case Term(name, args):
            return Term(name, map(_computed, args))
    return value


def _fault(solution: object) -> str | None:
    """Say what is wrong with a value that a user's solver returned, if anything is."""
    if not isinstance(solution, Solution):
        return f"{reprlib.repr(solution)}. Return a Solution, or raise Rejected"
    rows: object = [] if solution.rows is None else solution.rows
    if not (isinstance(rows, list | tuple) and all(isinstance(row, list | tuple) for row in rows)):
        return f"the rows {reprlib.repr(rows)}. Each answer is a list: write Solution([[42]])"
    if not (isinstance(solution.evidence, str) and isinstance(solution.key, str | None)):
        return "a Solution whose evidence or key is not a str"
    if not (isinstance(solution.weight, int) and solution.weight >= 1):
        return f"the weight {reprlib.repr(solution.weight)}, not a whole number of 1 or more"
    return None


def _as_it_is(declared: Value) -> bool:
    """A solver's result needs no type, and its terms, such as a plan's actions, stay terms."""
    return declared == "any" or declared == Term("list", ["any"])
