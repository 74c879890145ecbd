"""The arithmetic solver: expressions, assignments and equations, in exact rationals."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from numbers import Real

from orlog.errors import Rejected
from orlog.prompt import Prompt
from orlog.solvers.arithmetic.program import NeedsAlgebra, Program, Question, literals
from orlog.solvers.arithmetic.prompts import prompt_for
from orlog.solvers.arithmetic.quantities import numbers_in
from orlog.solvers.arithmetic.reading import read
from orlog.solvers.base import Solution, Task
from orlog.solvers.exact import simplest
from orlog.solvers.isolated import GaveUp, isolated
from orlog.solvers.results import (
    asks_yes_or_no,
    check_outputs,
    question_of,
    solves_again,
    truth_rows,
)
from orlog.syntax import Node

_MAX_NUDGES = 8
_TYPES = ("number", "integer", "between", "atom", "string")


class Arithmetic:
    """The model writes a calculation, and the result is its one exact value."""

    name = "arithmetic"
    purpose = "a number to calculate: totals, prices, percentages, word problems, equations"

    def prompt(self, task: Task) -> Prompt:
        if not asks_yes_or_no(task):
            gives = "solver(arithmetic) gives a number"
            check_outputs(task, gives, _TYPES, lambda label: isinstance(label, Real))
        return prompt_for(replace(task, text=question_of(task)))

    def solve(self, source: str, task: Task) -> Solution:
        given = numbers_in(task.text).keys()
        tree = read(source, given)
        question = Question(tuple(task.outputs), asks_yes_or_no(task))
        results = _results(tree, question, task.seconds)
        if question.yes_or_no:
            if given and given.isdisjoint(literals(tree)):
                raise Rejected("The comparison uses none of the numbers in the question.")
            return Solution(truth_rows(bool(results[0]), task))
        if all(_only_stated(tree, question, task, *result) for result in enumerate(results)):
            raise Rejected("That only states a result. Write the calculation that gives it.")
        return Solution([[simplest(Fraction(result)) for result in results]])

    def recheck(self, source: str, task: Task, solution: Solution) -> bool:
        return solves_again(self, source, task, solution)


def _results(tree: Node, question: Question, seconds: float) -> list[Fraction | bool]:
    try:
        return Program(question).run(tree)
    except NeedsAlgebra:
        from orlog.solvers.arithmetic.equations import solve_equations

        return isolated(solve_equations, tree, question, seconds, seconds=seconds)


def _only_stated(
    tree: Node, question: Question, task: Task, index: int, result: Fraction | bool
) -> bool:
    """Tell whether a result is just a number that the model wrote and the question lacks.

    It is, however it is dressed up, if changing that number changes the result to match, and
    changing the question's numbers does not.
    """
    written = literals(tree)
    suspects = {Fraction(result * factor): factor for factor in (-100, 100, -1, 1)}
    if written.isdisjoint(suspects):
        return False

    def with_one_more(number: Fraction) -> Fraction | bool:
        try:
            return _results(tree, replace(question, nudged=number), task.seconds)[index]
        except GaveUp:
            raise
        except Rejected:
            return result

    given = written & numbers_in(task.text).keys()
    return any(
        with_one_more(number) * factor == number + 1
        for number, factor in suspects.items()
        if number in written - given
    ) and all(with_one_more(number) == result for number in sorted(given - {0, 1})[:_MAX_NUDGES])


SOLVER = Arithmetic()
