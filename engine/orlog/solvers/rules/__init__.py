"""The `rules` solver: the model writes Horn clauses, and the answers are the goal's under them."""

from __future__ import annotations

from collections.abc import Sequence

from orlog.clauses import Indicator, arguments, indicator, parse_clauses, variables
from orlog.errors import Rejected, SpecError
from orlog.prompt import Prompt
from orlog.solvers.base import Solution, Task
from orlog.solvers.rules.program import Program
from orlog.solvers.rules.run import run
from orlog.terms import Term, Value, Var, prolog_text

_INSTRUCTIONS = (
    "Write Prolog clauses that define the predicate. Write general rules, never the answer. "
    "Call the given predicates, and do not redefine them. State any other fact that the task "
    "gives. Use no cut and no input or output. Reply with clauses only."
)
_EXAMPLES = (
    (
        "Task: Years is the age of Ida. Tom is 7, and Ida is 3 years older than Tom.\n"
        "Define: age(Person, Years)",
        "age(tom, 7).\nage(ida, Years) :- age(tom, T), Years is T + 3.",
    ),
    (
        "Given: price/2, in_basket/2\n"
        "Task: Total is the sum of the prices of the items in basket b1.\n"
        "Define: cost(Basket, Total)",
        "cost(B, Total) :- findall(P, (in_basket(B, I), price(I, P)), Ps), sum_list(Ps, Total).",
    ),
    (
        "Given: part_of/2\nTask: The valve is inside the engine, at any depth.\n"
        "Define: inside(Part, Whole)",
        "inside(X, Y) :- part_of(X, Y).\ninside(X, Y) :- part_of(X, Z), inside(Z, Y).",
    ),
    (
        "Given: reports_to/2\n"
        "Task: Chain lists the people from ann up to zoe, where each reports to the next.\n"
        "Define: chain(Low, High, Chain)",
        "chain(X, X, [X]).\nchain(X, Y, [X|Rest]) :- reports_to(X, Z), chain(Z, Y, Rest).",
    ),
)


class Rules:
    """Runs a model's clauses, tabled, in a worker process."""

    name = "rules"
    purpose = "what follows from the spec's own facts by general or recursive rules, such as a path"

    def prompt(self, task: Task) -> Prompt:
        given = ", ".join(f"{prolog_text(name)}/{arity}" for name, arity in _given(task))
        lines = [f"Given: {given}"] if given else []
        lines += [f"Task: {task.text}", f"Define: {_signature(task)}"]
        return Prompt(_INSTRUCTIONS, _EXAMPLES, "\n".join(lines), max_tokens=512)

    def solve(self, source: str, task: Task) -> Solution:
        goal = _goal(task)
        program = Program(parse_clauses(source, skip_directives=True), set(_given(task)))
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


def _signature(task: Task) -> str:
    """Name the goal's arguments without showing a value: the text shows those that may be seen."""
    goal, unused = _goal(task), dict(task.inputs)
    names = []
    for place, value in enumerate(arguments(goal), 1):
        name = next((name for name, each in unused.items() if each == value), f"Arg{place}")
        unused.pop(name, None)
        names.append(value if any(variables(value)) else Var(name))
    return prolog_text(Term(indicator(goal)[0], names) if names else goal)
