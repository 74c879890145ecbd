"""What the steps share: one budget, one way to ask for candidates, and the gate."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from orlog.asking.budget import Budget, Usage
from orlog.engine import Engine
from orlog.errors import Rejected
from orlog.gate import compare
from orlog.gate.scratch import ScratchStore
from orlog.gate.tally import counted
from orlog.ledger.journal import Journal
from orlog.ledger.views import Ledger
from orlog.options import Options
from orlog.prompt import Prompt
from orlog.refine.target import Target, targets
from orlog.refine.version import Version
from orlog.running.query import running, solve
from orlog.running.result import Result
from orlog.solvers.base import Solution, Solver, Task
from orlog.terms import Term, Value
from orlog.wire import decode, encode

_PROPOSAL = """
proposal(Step, Subject, Number) :-
    @("'Number' is how to 'Step' this: 'Subject'", [Number : integer, solver(refinement)]).
"""
_MOST_QUERIES = 2_000
"""How many of the ledger's latest queries are run again."""


@dataclass(frozen=True, slots=True)
class Passed:
    """A spec that has come through the gate."""

    text: str
    verdict: str
    evidence: str
    """Starts with the verdict."""
    behaviour: str
    """Candidates with the same behaviour vote together."""


@dataclass(slots=True)
class _Proposals:
    """The solver whose input is a candidate, and whose check is the gate."""

    asking: Prompt
    judge: Callable[[str], Passed]
    passed: list[Passed] = field(default_factory=list)
    rejected: dict[str, Rejected] = field(default_factory=dict)
    name: str = "refinement"
    purpose: str = "a refinement of a spec"
    ahead_by: int = 2

    def prompt(self, task: Task) -> Prompt:
        return self.asking

    def solve(self, source: str, task: Task) -> Solution:
        if source not in self.rejected:
            try:
                self.passed.append(self.judge(source))
                return Solution([[len(self.passed) - 1]], key=self.passed[-1].behaviour)
            except Rejected as reason:
                self.rejected[source] = reason
        raise self.rejected[source]

    def recheck(self, source: str, task: Task, solution: Solution) -> bool:
        return False  # a proposal is kept in no ledger


class Bench:
    """One run of `refine`. It works on a copy of the ledger: only paid-for samples reach the original."""

    def __init__(self, engine: Engine, options: Options, *, tolerance: float, search: bool) -> None:
        self.options = dataclasses.replace(options, limit=None, require="assumed")
        self.tolerance, self.search, self.offline = tolerance, search, options.offline
        self.budget = Budget(options)
        lender = copy.copy(engine)
        lender.options = self.options
        lender.session = session = copy.copy(engine.session)
        session.store = ScratchStore(session.store)
        session.on_undecided, session.usage = None, Usage()
        if self.offline:
            session.use_recorded_model()
        session.ledger = Ledger(session.store, session.lock, lambda: session.roster.ids)
        session.journal = Journal(session.store)
        self.queries = session.ledger.queries()[-_MOST_QUERIES:]
        self.first = self.version = Version(lender, engine.text)

    def close(self) -> None:
        self.first.close()
        self.version.close()
        self.first.engine.session.store.database.close()

    @property
    def small(self) -> bool:
        """True for a local model, which is asked for an outline and not for clauses."""
        return self.version.engine.session.roster.cascade(())[0][0].id.startswith("local:")

    @property
    def spent(self) -> bool:
        """True if the budget allows no further call."""
        return not self.budget.allows(1, 0) or not self.budget.seconds_left()

    def adopt(self, text: str) -> None:
        """Go on from `text`."""
        old, self.version = self.version, Version(self.version.engine, text)
        if old is not self.first:
            old.close()

    def propose(
        self, step: str, subject: str, prompt: Prompt, judge: Callable[[str], Passed]
    ) -> Passed:
        """Return the candidate that wins the vote. What `judge` rejects is fed back to the model."""
        proposals = _Proposals(prompt, judge)
        bindings = {"Step": step, "Subject": subject}
        (result,) = self.ask(_PROPOSAL, "proposal(Step, Subject, N)", [bindings], [proposals])
        if result.status == "false":
            raise Rejected("The model has nothing to propose.")
        if result.status == "unknown" and proposals.passed:
            count = counted(len(proposals.passed), "candidate")
            raise Rejected(f"{count} passed the gate, and none won the vote. Try ahead_by=1.")
        if result.status == "unknown":
            raise Rejected(f"No candidate passed: {result.unknowns[0].reason}")
        number: int = result.answers[0]["N"]
        return proposals.passed[number]

    def ask(
        self,
        spec: str,
        goal: str,
        rows: Iterable[Mapping[str, Any]],
        solvers: Iterable[Solver] = (),
    ) -> list[Result]:
        """Put a goal to a spec of refine's own, for each row, with the user's models."""
        if self.offline:
            raise Rejected("This step needs a model, and the engine is offline.")
        lender = self.version.engine.session
        with Engine(text=spec, solvers=solvers, progress=lender.progress) as own:
            own.session.roster = lender.roster
            return self.run(own, goal, rows, dataclasses.replace(self.options, solver=None))

    def run(
        self,
        engine: Engine,
        goal: str,
        rows: Iterable[Mapping[str, Any]],
        options: Options | None = None,
    ) -> list[Result]:
        """Run a goal for each row, within the budget of the whole run."""
        with running(engine.session, options or self.options, budget=self.budget) as oracles:
            return [solve(oracles, goal, row) for row in rows]

    def need_evidence(self, target: Target) -> None:
        """Raise `Rejected`, before any call is paid for, if nothing could judge a candidate."""
        if not target.cases and not self.version.spec.call(["examples"]):
            raise Rejected(
                "There is no settled answer and no example to judge a candidate by. "
                "Run some queries, or add examples."
            )

    def gate(
        self, target: Target, edit: Callable[[str], str], *, ask: bool, settled_only: bool
    ) -> Passed:
        """Return the spec that `edit` writes, given the words for its evidence, or raise `Rejected`.

        With `ask`, its new oracles are asked. `settled_only` is for a rule or a guard, which is
        meant to change what happens to questions that were never asked.
        """
        with self.version.trial(edit("untested")) as child:
            comparison = compare(
                self.version.engine,
                child.engine,
                ask=ask,
                tolerance=self.tolerance,
                held_out=self._settled_goals(target) if settled_only else None,
                **self._left(),
            )
            old = {each.oracle_text for each in targets(self.version)}
            new = [each for each in targets(child) if each.oracle_text not in old]
            answers = {claim.id for each in new for claim in each.claims if claim.truth is not None}
        self.budget.usage.add(comparison.usage)
        if not comparison:
            raise Rejected(f"The gate's verdict is {comparison}")
        evidence = f"{comparison.verdict} on {counted(comparison.count, 'goal')}"
        evidence = "proved" if comparison.verdict == "proved" else evidence
        if new:
            # Most goals are settled by rules, and say nothing of a new oracle.
            evidence += f", with {counted(len(answers), 'answer')} from the new oracle{'s' * (len(new) > 1)}"
        if comparison.tolerated:
            evidence += f", overruling {counted(comparison.tolerated, 'assumed answer')}"
        return Passed(edit(evidence), comparison.verdict, evidence, comparison.behaviour)

    def _settled_goals(self, target: Target) -> list[Any]:
        goals: list[Value] = list(map(target.goal, target.cases)) * target.written.site.fallback
        for asked in self.queries:
            if self.version.replay(asked.goal, asked.bindings) is not None:
                request = ["read", asked.goal, encode(asked.bindings)]
                goals.append(decode(self.version.spec.call(request)[0]))
        return [goal for goal in goals if isinstance(goal, str | Term)]

    def _left(self) -> dict[str, Any]:
        """Return the options that hold the gate to what is left of the budget."""
        usage, options = self.budget.usage, self.options
        left = {
            "max_calls": options.max_calls and options.max_calls - usage.calls,
            "max_cost": options.max_cost and options.max_cost - (usage.cost or 0),
            "timeout": options.timeout and self.budget.seconds_left(),
        }
        return {name: max(value, 0) for name, value in left.items() if value is not None}
