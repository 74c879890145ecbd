"""Run the statements of the arithmetic language."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Any

from orlog.errors import Rejected
from orlog.solvers import exact
from orlog.solvers.expressions import Evaluator, operation_of
from orlog.syntax import Node

_CONNECTIVES = ("condition", "conjunction", "negated")


@dataclass(frozen=True, slots=True)
class Question:
    """What is wanted of a program."""

    outputs: tuple[str, ...]
    yes_or_no: bool
    nudged: Fraction | None = None
    """A number to read as one more than it is, to see what depends on it."""


class NeedsAlgebra(Exception):
    """A name is used before it has a value, so the statements are equations."""


def literals(tree: Node) -> set[Fraction]:
    """Return the numbers that are written in a program."""
    return {exact.literal(str(node.children[0])) for node in tree.find_data("number")}


class Program(Evaluator):
    """Statements in which every name has a value before it is used."""

    def __init__(self, question: Question) -> None:
        super().__init__()
        self.question = question
        self._percentages: set[str] = set()
        self._factors = {Fraction(1)}
        """1, and what adding percentages has made of it, as in `1 + 15% + 20%`."""

    def run(self, tree: Node) -> list[Any]:
        """Return the value of each output, or the one truth value of a yes or no question."""
        *earlier, last = tree.children
        for statement in earlier:
            self.premise(statement)
        result = self._last(last)
        names = {name.lower(): value for name, value in self.names.items()}
        if len(self.question.outputs) < 2:
            results = [names["answer"] if "answer" in names else self.unnamed(result, names)]
            if "answer" not in names and (output := self._idle_output(tree)):
                raise Rejected(f"Both {output} and the last line could be meant. Assign to answer.")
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
            raise Rejected(
                "The statements contradict each other. Give each name one value, "
                "and leave the working out to the calculator."
            )

    def as_equation(self, value: Any) -> Any:
        """Return a condition as it is. To SymPy, a bare expression is equal to zero."""
        return value if isinstance(value, bool) else self.operate("==", value, Fraction(0))

    def equate(self, value: Any, others: list[Any], *, assigned: bool) -> Any:
        """Take `value` as equal to `others`, and return what that states."""
        for other in others:
            self.require(self.operate("==", value, other))
        return value

    def on_statement(self, left: Node, *rights: Node) -> Any:
        is_assignment = len(rights) == 1 and self._assigns(left, rights[0])
        if rights and not is_assignment and any(map(_holds, (left, *rights))):
            return self._chain(left, *rights)
        others = [self.value(right) for right in rights]
        if assigned := bool(rights) and self._assigns(left, rights[0]):
            name = str(left.children[0])
            self.names[name] = others.pop(0)
            if self._is_percentage(rights[0]):
                self._percentages.add(name)
            else:
                self._percentages.discard(name)
        value = self.value(left)
        if others and (assigned or left.data != "name") and _is_rounding(rights[-1], value):
            others.pop()
        return self.equate(value, others, assigned=assigned)

    def on_update(self, name: str, operator: str, change: Node) -> Any:
        old = self.on_name(name)
        amount = self.value(change)
        if operator[0] in "+-" and name not in self._percentages and self._is_percentage(change):
            new = self._adjusted(old, operator[0], amount, [old])
        else:
            new = self.operate(operator[0], old, amount)
        self.names[str(name)] = new
        return new

    def on_name(self, name: str) -> Any:
        return self.names[str(name)] if str(name) in self.names else self.on_unknown(name)

    def on_unknown(self, name: str) -> Any:
        raise NeedsAlgebra

    def on_number(self, text: str) -> Fraction:
        number = exact.literal(text)
        return number + 1 if number == self.question.nudged else number

    def on_percent(self, amount: Node) -> Any:
        return self.operate("/", self.value(amount), Fraction(100))

    def on_sum(self, first: Node, *rest: Any) -> Any:
        total, adjusted = self.value(first), False
        amounts = [] if self._is_percentage(first) else [total]
        for sign, part in zip(map(operation_of, rest[::2]), rest[1::2], strict=True):
            value, is_percentage = self.value(part), self._is_percentage(part)
            if not (amounts and is_percentage):
                total = self.operate(sign, total, value)
                amounts += [] if is_percentage else [value]
            elif adjusted and not self._is_factor(total):
                raise Rejected(
                    "Two percentages can be of the same amount, or one on top of the other. "
                    "Write 80 * (1 + 5% + 10%), or 80 * (1 + 5%) * (1 + 10%)."
                )
            else:
                total, adjusted = self._adjusted(total, sign, value, amounts), True
        return total

    def on_call(self, name: str, *arguments: Node) -> Any:
        if name.lower() in ("min", "max", "sum") and len(arguments) == 1:
            values = self.value(arguments[0])
            if not isinstance(values, list):
                raise Rejected(f"{name} needs several values, as in: {name}(100, 200).")
            return self.fold("+" if name.lower() == "sum" else name.lower(), values)
        return super().on_call(name, *arguments)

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
            if len(rights) == 1 and not assignment and not any(map(_holds, statement.children)):
                return self.on_equation(left, rights[0])
        return self.value(statement)

    def _assigns(self, left: Node, right: Node) -> bool:
        """Tell an assignment, or an update such as `n = n + 1`, from an equation."""
        if left.data != "name":
            return False
        name = str(left.children[0])
        if name not in self.names:
            return True
        return isinstance(self.names[name], Fraction) and name in _names(right)

    def _idle_output(self, tree: Node) -> str | None:
        """Return the output's name, if it is assigned before the last line and never used."""
        earlier = [name for statement in tree.children[:-1] for name in _names(statement)]
        for output in set(self.question.outputs) - set(_names(tree.children[-1])):
            if earlier.count(output) == 1 and isinstance(self.names.get(output), Fraction):
                return output
        return None

    def _chain(self, *parts: Node) -> Any:
        """Return the truth of `80 * 3 = 240 > 200`, in which each `=` is a step of working."""
        if any(part.data in _CONNECTIVES for part in parts):
            raise Rejected("Beside and, or and not, write == to compare.")
        sides = [part.children if part.data == "comparison" else [part] for part in parts]
        for before, after in pairwise(sides):
            self.on_statement(before[-1], after[0])
        return self.connect("and", [self.value(part) for part in parts if _holds(part)])

    def _adjusted(self, total: Any, sign: str, rate: Any, amounts: list[Any]) -> Any:
        """Add a percentage to `total`, the sum of `amounts`, or take it off."""
        if self._is_factor(total):
            factor = self.operate(sign, total, rate)
            self._factors |= {factor} if isinstance(factor, Fraction) else set()
            return factor
        if all(isinstance(amount, Fraction) and abs(amount) <= 1 for amount in amounts):
            raise Rejected(
                "A number below 1 beside a percentage can be a rate or an amount. "
                "Write 20% + 15%, or 0.2 * (1 + 15%)."
            )
        return self.operate(sign, total, self.operate("*", total, rate))

    def _is_factor(self, value: Any) -> bool:
        return isinstance(value, Fraction) and value in self._factors

    def _is_percentage(self, node: Node) -> bool:
        if node.data in ("sum", "signed"):
            return all(self._is_percentage(p) for p in node.children if not isinstance(p, str))
        if node.data == "name":
            return str(node.children[0]) in self._percentages
        return node.data == "percent"


def _names(node: Node) -> list[str]:
    return [str(name.children[0]) for name in node.find_data("name")]


def _holds(node: Node) -> bool:
    """Tell whether `node` is written as a condition."""
    return node.data == "comparison" or node.data in _CONNECTIVES


def _is_rounding(node: Node, value: Any) -> bool:
    """Tell whether `node` is `value` cut to some decimal places, as in `80 / 3 = 26.67`."""
    places = node.children[0].partition(".")[2] if node.data == "number" else ""
    if not (places.isdigit() and isinstance(value, Fraction)):
        return False
    return abs(exact.literal(node.children[0]) - value) < Fraction(1, 10 ** len(places))
