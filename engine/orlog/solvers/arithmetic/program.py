"""Run the statements of the arithmetic language."""

from __future__ import annotations

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from orlog.errors import Rejected
from orlog.solvers import exact
from orlog.solvers.expressions import Evaluator, operation_of
from orlog.syntax import Node, parse

_LIST_CALL = re.compile(r"\b(?:min|max|sum)\(.*")


@dataclass(frozen=True, slots=True)
class Question:
    """What is wanted of a program."""

    outputs: tuple[str, ...]
    yes_or_no: bool
    nudged: Fraction | None = None
    """A number to read as one more than it is, to see what depends on it."""


class NeedsAlgebra(Exception):
    """A name is used before it has a value, so the statements are equations."""


def read(source: str) -> Node:
    """Parse `source`. A comma groups digits, except in `min(100,200)` and its like."""
    spaced = _LIST_CALL.sub(lambda m: m[0] if ", " in m[0] else m[0].replace(",", ", "), source)
    return parse("arithmetic", spaced)


def literals(tree: Node) -> set[Fraction]:
    """Return the numbers that are written in a program."""
    return {exact.literal(str(node.children[0])) for node in tree.find_data("number")}


class Program(Evaluator):
    """Statements in which every name has a value before it is used."""

    def __init__(self, question: Question) -> None:
        super().__init__()
        self.question = question
        self._percentages: set[str] = set()

    def run(self, tree: Node) -> list[Any]:
        """Return the value of each output, or the one truth value of a yes or no question."""
        *earlier, last = tree.children
        for statement in earlier:
            self.premise(statement)
        result = self._last(last)
        names = {name.lower(): value for name, value in self.names.items()}
        if len(self.question.outputs) < 2:
            results = [names["answer"] if "answer" in names else self.unnamed(result, names)]
        elif missing := [name for name in self.question.outputs if name.lower() not in names]:
            raise Rejected(f"Nothing is assigned to {missing[0]}.")
        else:
            results = [names[name.lower()] for name in self.question.outputs]
        return self.settle(results)

    def premise(self, statement: Node) -> Any:
        """Run a statement that gives something rather than asks it."""
        return self.value(statement)

    def unnamed(self, last: Any, names: dict[str, Any]) -> Any:
        """Return the result of a program with no `answer`, given its last statement's value."""
        return last

    def settle(self, results: list[Any]) -> list[Any]:
        """Check that the results are of the kind that was asked for."""
        if self.question.yes_or_no and not isinstance(results[0], bool):
            raise Rejected("The question is yes or no, so end with a comparison.")
        if not self.question.yes_or_no and not all(isinstance(r, Fraction) for r in results):
            raise Rejected("The result must be a number, not a comparison or a list.")
        return results

    def require(self, condition: Any) -> None:
        """Take an equation as given."""
        if condition is not True:
            raise Rejected("The statements contradict each other.")

    def as_equation(self, value: Any) -> Any:
        """Return a condition as it is. To SymPy, a bare expression is equal to zero."""
        return value if isinstance(value, bool) else self.operate("==", value, Fraction(0))

    def equate(self, left: Node, value: Any, others: list[Any]) -> Any:
        """Take `left`, whose value is `value`, as equal to `others`. Return what that states."""
        for other in others:
            self.require(self.operate("==", value, other))
        return value

    def on_statement(self, left: Node, *rights: Node) -> Any:
        others = [self.value(right) for right in rights]
        if rights and self._assigns(left, rights[0]):
            name = str(left.children[0])
            self.names[name] = others.pop(0)
            if self._is_percentage(rights[0]):
                self._percentages.add(name)
            else:
                self._percentages.discard(name)
        return self.equate(left, self.value(left), others)

    def on_update(self, name: str, operator: str, change: Node) -> Any:
        old = self.on_name(name)
        self.names[name] = self._combine(operator[0], old, name in self._percentages, change)
        return self.names[name]

    def on_name(self, name: str) -> Any:
        return self.names[name] if name in self.names else self.on_unknown(name)

    def on_unknown(self, name: str) -> Any:
        raise NeedsAlgebra

    def on_number(self, text: str) -> Fraction:
        number = exact.literal(text)
        return number + 1 if number == self.question.nudged else number

    def on_percent(self, amount: Node) -> Any:
        return self.operate("/", self.value(amount), Fraction(100))

    def on_sum(self, first: Node, *rest: Any) -> Any:
        total, all_percentages = self.value(first), self._is_percentage(first)
        for sign, part in zip(rest[::2], rest[1::2], strict=True):
            total = self._combine(operation_of(sign), total, all_percentages, part)
            all_percentages = all_percentages and self._is_percentage(part)
        return total

    def on_equation(self, left: Node, right: Node) -> Any:
        return self.on_comparison(left, "==", right)

    def on_root(self, equations: Node, *rest: Node) -> Any:
        for equation in self.on_items(equations):
            self.require(self.as_equation(equation))
        wanted = rest[-2] if len(rest) > 1 and rest[-1].data == "number" else rest[-1]
        return self.value(wanted)

    def on_substitution(self, expression: Node, unknown: Node, root: Node) -> Any:
        self.require(self.on_equation(unknown, root))
        return self.value(expression)

    def _last(self, statement: Node) -> Any:
        if not self.question.yes_or_no:
            return self.premise(statement)
        if statement.data == "statement":
            left, *rights = statement.children
            assignment = left.data == "name" and left.children[0] not in self.names
            if len(rights) == 1 and not assignment:
                return self.on_equation(left, rights[0])
        return self.value(statement)

    def _assigns(self, left: Node, right: Node) -> bool:
        """Tell an assignment, or an update such as `n = n + 1`, from an equation."""
        if left.data != "name":
            return False
        name = left.children[0]
        if name not in self.names:
            return True
        return isinstance(self.names[name], Fraction) and left in right.find_data("name")

    def _combine(self, operation: str, total: Any, is_percentage: bool, part: Node) -> Any:
        amount = self.value(part)
        if operation in "+-" and not is_percentage and self._is_percentage(part):
            amount = self.operate("*", total, amount)
        return self.operate(operation, total, amount)

    def _is_percentage(self, node: Node) -> bool:
        if node.data in ("sum", "signed"):
            return all(self._is_percentage(p) for p in node.children if not isinstance(p, str))
        if node.data == "name":
            return node.children[0] in self._percentages
        return node.data == "percent"
