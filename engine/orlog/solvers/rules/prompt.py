"""What the model is told when it writes clauses."""

from collections.abc import Sequence

from orlog.clauses import Indicator, arguments, indicator, variables
from orlog.prompt import Prompt
from orlog.solvers.base import Task
from orlog.terms import Term, Value, Var, prolog_text

_INSTRUCTIONS = (
    "Write Prolog clauses that define the predicate. Write general rules, never the answer. "
    "Call the given predicates, and do not redefine them. State any other fact that the task "
    "gives. Use no cut and no input or output. Reply with clauses only."
)
_FROM_TEXT = (
    "Task: Years is the age of Ida. Tom is 7, and Ida is 3 years older than Tom.\n"
    "Define: age(Person, Years)",
    "age(tom, 7).\nage(ida, Years) :- age(tom, T), Years is T + 3.",
)
_EXAMPLES = (
    (
        "Given: price(A, B), holds(A, B)\n"
        "Task: The sum of the prices of the items in b1\nDefine: cost(X, Total)",
        "cost(X, Total) :- findall(P, (holds(X, I), price(I, P)), Ps), sum_list(Ps, Total).",
    ),
    (
        "Given: flight(A, B)\n"
        "Task: The list of airports from lhr to syd, following flight\n"
        "Define: trip(X, Y, Stops)",
        "trip(X, X, [X]).\ntrip(X, Y, [X|Stops]) :- flight(X, Z), trip(Z, Y, Stops).",
    ),
    (
        "Given: part_of(A, B)\nTask: v2 is inside e7, at any depth\nDefine: inside(X, Y)",
        "inside(X, Y) :- part_of(X, Y).\ninside(X, Y) :- part_of(X, Z), inside(Z, Y).",
    ),
    (
        "Given: reports_to(A, B)\n"
        "Task: The list of staff from s3 up to s8, each reporting to the next\n"
        "Define: chain(X, Y, Chain)",
        "chain(X, X, [X]).\nchain(X, Y, [X|Chain]) :- reports_to(X, Z), chain(Z, Y, Chain).",
    ),
)


def clauses_prompt(task: Task, goal: Value, given: Sequence[Indicator]) -> Prompt:
    """Return the prompt that asks for the clauses of `goal`."""
    calls = (_call(name, [Var(_letter(place)) for place in range(arity)]) for name, arity in given)
    lines = [f"Given: {', '.join(calls)}"] if given else []
    lines += [f"Task: {task.text}", f"Define: {_signature(task, goal)}"]
    examples = _EXAMPLES if given else (*_EXAMPLES, _FROM_TEXT)
    return Prompt(_INSTRUCTIONS, examples, "\n".join(lines), max_tokens=400)


def _signature(task: Task, goal: Value) -> str:
    """Name the goal's arguments without showing a value: the text shows those that may be seen."""
    unused, names = dict(task.inputs), []
    for place, value in enumerate(arguments(goal), 1):
        name = next((name for name, each in unused.items() if each == value), f"Arg{place}")
        unused.pop(name, None)
        names.append(value if any(variables(value)) else Var(name))
    return _call(indicator(goal)[0], names)


def _call(name: str, parts: Sequence[Value]) -> str:
    return prolog_text(Term(name, parts) if parts else name)


def _letter(place: int) -> str:
    return chr(ord("A") + place % 26) * (1 + place // 26)
