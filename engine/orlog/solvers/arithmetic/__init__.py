"""The arithmetic solver: expressions, assignments and equations, in exact rationals."""

from __future__ import annotations

from fractions import Fraction

from orlog.errors import Rejected
from orlog.prompt import Prompt
from orlog.solvers.arithmetic.program import NeedsAlgebra, Program, Question, literals, read
from orlog.solvers.arithmetic.prompts import prompt_for
from orlog.solvers.arithmetic.quantities import numbers_in
from orlog.solvers.base import Solution, Task
from orlog.solvers.exact import simplest
from orlog.solvers.isolated import GaveUp, isolated
from orlog.solvers.results import asks_yes_or_no, solves_again, truth_rows
from orlog.solvers.syntax import Node


class Arithmetic:
    """The model writes a calculation, and the result is its one exact value."""

    name = "arithmetic"
    purpose = "a number to calculate: totals, prices, percentages, word problems, equations"

    def prompt(self, task: Task) -> Prompt:
        return prompt_for(task)

    def solve(self, source: str, task: Task) -> Solution:
        tree = read(source)
        question = Question(tuple(task.outputs), asks_yes_or_no(task))
        results = _results(tree, question, task.seconds)
        if question.yes_or_no:
            given = numbers_in(task.text).keys()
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

    It is, however it is dressed up, if changing that number changes the result to match.
    """
    written = literals(tree)
    for factor in (1, -1, 100, -100):
        number = Fraction(result * factor)
        if number in written and number not in numbers_in(task.text):
            nudged = Question(question.outputs, question.yes_or_no, nudged=number)
            try:
                if _results(tree, nudged, task.seconds)[index] * factor == number + 1:
                    return True
            except GaveUp:
                raise
            except Rejected:
                continue
    return False


SOLVER = Arithmetic()
