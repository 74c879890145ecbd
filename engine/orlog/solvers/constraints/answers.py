"""Answer what a constraints problem asks, in the shape of the oracle's outputs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from orlog.errors import Rejected
from orlog.solvers.base import Solution, Task
from orlog.solvers.constraints.problem import Problem
from orlog.solvers.constraints.solutions import Column, column, survey
from orlog.solvers.results import asks_yes_or_no, labels_of, list_item_type, truth_rows
from orlog.solvers.smt import Search, number, python_value
from orlog.terms import Term, Value, plain_text

_STATED = "That only states a result. Write the domains and the constraints that give it."


def answer(source: str, task: Task) -> Solution:
    """Solve `source`, in either form. This runs in a worker."""
    labels = [label for kind in task.outputs.values() for label in labels_of(kind)]
    problem = Problem(source, [plain_text(label).lower() for label in labels])
    search, wants_any = Search(task.seconds), bool(task.args)
    if not problem.variables:
        raise Rejected("There are no variables. Declare each with its domain, as in: x in 1..9.")
    for name, statement in problem.unused.items():
        # It may be meant as a rule about a misspelt or undeclared variable.
        if name.lower() not in ("answer", *map(str.lower, task.outputs)):
            raise Rejected(f"{name[:40]} has no domain, and nothing uses it: {statement[:120]}")
    if problem.options:
        _check_multiple_choice(problem, task)
    search.require(*problem.domains)
    switches = search.switches([rule.condition for rule in problem.rules])
    if not search.possible(*switches):
        rules = list(dict.fromkeys(problem.rules[at].text for at in search.conflict(switches)))
        if not wants_any:
            raise Rejected(f"These constraints contradict each other: {'; '.join(rules)[:500]}")
        if len(problem.rules) == 1 and len(problem.variables) == 1:
            raise Rejected(_STATED)
        evidence = "\n".join(["These rules cannot all hold:", *rules])
        return Solution(truth_rows(False, task) if asks_yes_or_no(task) else [], evidence)
    search.require(*switches)
    evidence = ""
    if problem.objective is not None:
        search.require(problem.objective == number(search.least(problem.objective)))
        evidence = "No solution is better on the objective."
    if wants_any and asks_yes_or_no(task):
        return Solution(truth_rows(True, task), "The constraints have a solution.")
    if problem.options:
        if problem.stated.issuperset(problem.variables):
            raise Rejected(_STATED)
        return Solution(_rows([("", _option(problem, search))], task), evidence)
    asked = _asked(problem, task)
    if any(problem.stated.issuperset(names) for names in (problem.variables, dict(asked))):
        raise Rejected(_STATED)
    columns = [(label, column(problem, search, value)) for label, value in asked]
    if not wants_any:
        return Solution(_rows(_agreed(search, columns), task), evidence)
    order = sorted(range(len(asked)), key=lambda at: asked[at][0].lower() * _names_values(task))
    values, key = survey(search, [columns[at][1] for at in order])
    chosen = [(label, values[order.index(at)]) for at, (label, _) in enumerate(asked)]
    if _names_values(task):
        key += repr([asked[at][0].lower() for at in order])
    return Solution(_rows(chosen, task), evidence, key, one_of_many=True)


def _asked(problem: Problem, task: Task) -> list[tuple[str, Any]]:
    """Return what to find: by default `answer`, or the outputs by name, or every variable."""
    known = {name.lower(): name for name in problem.names}

    def named(names: Iterable[str]) -> list[tuple[str, Any]]:
        return [(name, problem.on_name(name)) for name in names]

    if len(task.outputs) > 1 and all(name.lower() in known for name in task.outputs):
        return named(known[name.lower()] for name in task.outputs)
    if problem.asked:
        return problem.asked
    is_list = list_item_type(task) is not None
    for name in ("answer", *(() if is_list else task.outputs)):
        if name.lower() in known:
            return named([known[name.lower()]])
    if len(problem.variables) == 1 or task.args or is_list:
        return named(problem.variables)
    raise Rejected("Say what is asked, as in: find x")


def _check_multiple_choice(problem: Problem, task: Task) -> None:
    """Raise `Rejected` if the options may be rules, which would go unenforced."""
    wants_label = len(task.outputs) == 1 and not asks_yes_or_no(task) and not list_item_type(task)
    if problem.asked or len(problem.options) < 2 or not wants_label:
        raise Rejected(
            f"{next(iter(problem.options))[:40]}: marks an option, but this is no choice "
            "between options. Write each constraint with no label."
        )


def _option(problem: Problem, search: Search) -> str:
    certain = [label for label, holds in problem.options.items() if not search.possible(~holds)]
    if len(certain) != 1:
        which = f"options {' and '.join(certain)} all follow" if certain else "no option follows"
        raise Rejected(f"From these constraints, {which}. Exactly one should.")
    return certain[0]


def _agreed(search: Search, columns: Sequence[tuple[str, Column]]) -> list[tuple[str, Value]]:
    terms = [column.term for _, column in columns]
    search.possible()
    values = search.found(terms)
    agreed = []
    for (label, asked), ours, theirs in zip(
        columns, values, search.rival(terms, values) or values, strict=True
    ):
        one, other = (asked.shown(Fraction(python_value(value))) for value in (ours, theirs))
        if one != other:
            either = " or ".join(sorted(map(plain_text, (one, other))))
            raise Rejected(f"The constraints do not settle {label}: it can be {either}.")
        agreed.append((label, one))
    return agreed


def _names_values(task: Task) -> bool:
    """Tell whether the one output is a list of pairs, such as `list(shift(atom, atom))`."""
    item = list_item_type(task)
    return isinstance(item, Term) and len(item.args) == 2 and item.name != "between"


def _rows(found: Sequence[tuple[str, Value]], task: Task) -> list[list[Value]]:
    values, item = [value for _, value in found], list_item_type(task)
    if asks_yes_or_no(task):
        if values not in (["true"], ["false"]):
            raise Rejected("The question is yes or no, so ask for one condition: find a < b")
        return truth_rows(values == ["true"], task)
    if isinstance(item, Term) and _names_values(task):
        return [[[Term(item.name, pair) for pair in found]]]
    if item is not None or (list(task.outputs.values()) == [None] and len(values) > 1):
        return [[values]]
    if len(values) != len(task.outputs):
        raise Rejected(f"Ask for one value for each of: {', '.join(task.outputs)}.")
    return [values]
