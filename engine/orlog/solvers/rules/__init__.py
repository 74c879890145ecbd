"""The `rules` solver: the model writes Horn clauses, and the answers are the goal's under them."""

from __future__ import annotations

from collections.abc import Sequence

from orlog.clauses import Indicator, variables
from orlog.errors import Rejected, SpecError
from orlog.prompt import Prompt
from orlog.solvers.base import Solution, Task
from orlog.solvers.rules.program import Program
from orlog.solvers.rules.prompt import clauses_prompt
from orlog.solvers.rules.run import run
from orlog.terms import Term, Value, Var, prolog_text


class Rules:
    """Runs a model's clauses, tabled, in a worker process."""

    name = "rules"
    purpose = "what follows from the spec's own facts by general or recursive rules, such as a path"

    def prompt(self, task: Task) -> Prompt:
        return clauses_prompt(task, _goal(task), _given(task))

    def solve(self, source: str, task: Task) -> Solution:
        goal = _goal(task)
        program = Program(source, set(_given(task)))
        program.check_derives(goal)
        query = Term("-", ([Var(name) for name in task.outputs], program.tag(goal)))
        rows = run(program.tagged(), query, task.spec, seconds=task.seconds)
        if any(variables(rows)):
            raise Rejected(f"The clauses leave {' or '.join(task.outputs)} without a value.")
        return Solution(rows)

    def recheck(self, source: str, task: Task, solution: Solution) -> bool:
        try:
            rows = self.solve(source, task).rows
        except Rejected:
            return False
        return solution.rows is not None and rows == [list(row) for row in solution.rows]


SOLVER = Rules()


def _given(task: Task) -> Sequence[Indicator]:
    """Return the spec's predicates that the clauses may call: all, or those in `rules(List)`."""
    plain = [(name, arity) for name, arity in task.spec.predicates()] if task.spec else []
    match task.args:
        case []:
            return plain
        case [list(wanted)]:
            known = {Term("/", each): each for each in plain}
            for each in wanted:
                if not isinstance(each, Term) or each not in known:
                    raise SpecError(
                        f"{prolog_text(each)} in solver(rules(...)) is not the Name/Arity of a "
                        "predicate of the spec that reaches no oracle and changes nothing."
                    )
            return [known[each] for each in wanted]
    raise SpecError("Write solver(rules), or solver(rules([Name/Arity, ...])).")


def _goal(task: Task) -> Value:
    """Return the clause's head, or answer(Inputs..., Outputs...) if the head lacks an output."""
    outputs = [Var(name) for name in task.outputs]
    if task.goal != "true" and set(outputs) <= set(variables(task.goal)):
        return task.goal
    parts = [*task.inputs.values(), *outputs]
    return Term("answer", parts) if parts else "answer"
