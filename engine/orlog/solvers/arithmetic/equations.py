"""Solve a program that has unknowns, and check that its result is the only one."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

import z3

from orlog.errors import Rejected
from orlog.solvers.arithmetic.program import Program, Question
from orlog.solvers.smt import Search, SymbolicEvaluator, python_value, term_of, truth
from orlog.syntax import Node

_UNSAID = object()


def solve_equations(tree: Node, question: Question, seconds: float) -> list[Fraction | bool]:
    """Return the results of `tree`. This runs in a worker."""
    return _Equations(question, Search(seconds, incremental=False)).run(tree)


class _Equations(Program, SymbolicEvaluator):
    def __init__(self, question: Question, search: Search) -> None:
        super().__init__(question)
        self._search = search
        self._unknowns: dict[str, Any] = {}

    def on_unknown(self, name: str) -> Any:
        return self._unknowns.setdefault(name.strip("\"'"), z3.Real(name.strip("\"'")))

    def on_name(self, name: str) -> Any:
        return self.names.setdefault(str(name), super().on_name(name))

    def require(self, condition: Any) -> None:
        self._search.require(truth(condition))

    def as_equation(self, value: Any) -> Any:
        return value if z3.is_bool(value) else super().as_equation(value)

    def equate(self, value: Any, others: list[Any], *, assigned: bool) -> Any:
        super().equate(value, others, assigned=assigned)
        return _UNSAID if others and not assigned else value

    def premise(self, statement: Node) -> Any:
        """Take a comparison that stands alone, such as `x > 0`, as given."""
        value = super().premise(statement)
        if len(statement.children) == 1 and (isinstance(value, bool) or z3.is_bool(value)):
            self.require(value)
            return _UNSAID
        return value

    def unnamed(self, last: Any, names: dict[str, Any]) -> Any:
        if last is not _UNSAID:
            return last
        if self.question.outputs and self.question.outputs[0].lower() in names:
            return names[self.question.outputs[0].lower()]
        if len(unknowns := [value for value in names.values() if z3.is_arith(value)]) == 1:
            return unknowns[0]
        raise Rejected("Say which unknown is wanted, as in: answer = x")

    def settle(self, results: list[Any]) -> list[Any]:
        terms = [term_of(result) for result in results]
        self._search.require(*self.defined())
        if not self._search.possible():
            raise Rejected("The equations have no solution.")
        values = self._search.found(terms)
        if self._search.rival(terms, values) is not None:
            unknowns = ", ".join(self._unknowns)[:100]
            raise Rejected(f"More than one result fits. The unknowns are {unknowns}.")
        return super().settle([python_value(value) for value in values])
