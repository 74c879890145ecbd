"""The meaning of the expressions that the arithmetic and constraints languages share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

from orlog.errors import Rejected
from orlog.solvers import exact
from orlog.syntax import Node

_SPELLINGS = {
    spelling: operation
    for operation, spellings in {
        "-": "− –",
        "*": r"× · x of \times \cdot",
        "/": r"÷ \div",
        "//": "div",
        "%": "mod",
        "==": "=",
        "!=": r"≠ \= <>",
        "<=": "≤ =<",
        ">=": "≥",
        "ceil": "ceiling",
    }.items()
    for spelling in spellings.split()
}
_ARITIES = {"round": (1, 2), "pow": (2,)} | dict.fromkeys(
    ("abs", "floor", "ceil", "int", "sqrt"), (1,)
)
_FOLDS = {"min": "min", "max": "max", "sum": "+"}


def operation_of(spelling: str) -> str:
    """Return the one name of an operator or a function that has several spellings."""
    plain = spelling.lstrip("#").lower()
    return _SPELLINGS.get(plain, plain)


def flattened(values: Iterable[Any]) -> list[Any]:
    """Return `values` with each list among them replaced by its items."""
    return [item for value in values for item in (value if isinstance(value, list) else [value])]


class Evaluator:
    """Evaluates a parse tree to a `Fraction`, a `bool` or a list, with a method for each rule."""

    def __init__(self) -> None:
        self.names: dict[str, Any] = {}

    def value(self, node: Node) -> Any:
        """Return the value of an expression."""
        return getattr(self, f"on_{node.data}")(*node.children)

    def operate(self, operation: str, *operands: Any) -> Any:
        """Apply a numeric operation or a comparison. A condition counts as 1 or 0."""
        if not all(isinstance(operand, Fraction | bool) for operand in operands):
            raise Rejected(f"{operation} needs numbers.")
        return exact.calculate(operation, *map(Fraction, operands))

    def connect(self, connective: str, conditions: Sequence[Any]) -> Any:
        """Apply `and`, `or` or `not`."""
        if not all(isinstance(condition, bool) for condition in conditions):
            raise Rejected(f"{connective} needs conditions, such as comparisons.")
        return all(conditions) if connective == "and" else any(conditions) ^ (connective == "not")

    def on_number(self, text: str) -> Any:
        return exact.literal(text)

    def on_items(self, *items: Node) -> list[Any]:
        return flattened(map(self.value, items))

    def on_sum(self, first: Node, *rest: Any) -> Any:
        result, operation, after_operand = self.value(first), "*", True
        for part in rest:
            if isinstance(part, str):
                operation = operation_of(part)
            elif after_operand and operation != "*":
                raise Rejected("A division such as 6 / 2x can be read two ways. Add brackets.")
            else:
                result = self.operate(operation, result, self.value(part))
            after_operand = not isinstance(part, str)
        return result

    on_product = on_sum

    def on_signed(self, sign: str, operand: Node) -> Any:
        return self.operate(operation_of(sign), Fraction(0), self.value(operand))

    def on_power(self, base: Node, exponent: Node) -> Any:
        return self.operate("pow", self.value(base), self.value(exponent))

    def on_comparison(self, *parts: Any) -> Any:
        sides = [self.value(side) for side in parts[::2]]
        relations = [operation_of(relation) for relation in parts[1::2]]
        if relations.count("!=") > 1:
            raise Rejected("A chain of != is unclear. Compare each pair by itself.")
        links = zip(relations, sides, sides[1:], strict=False)
        return self.connect("and", [self.operate(*link) for link in links])

    def on_condition(self, *parts: Node) -> Any:
        return self.connect("or", [self.value(part) for part in parts])

    def on_conjunction(self, *parts: Node) -> Any:
        return self.connect("and", [self.value(part) for part in parts])

    def on_negated(self, part: Node) -> Any:
        return self.connect("not", [self.value(part)])

    def on_call(self, name: str, *arguments: Node) -> Any:
        function, operands = operation_of(name), self.on_items(*arguments)
        if function in _FOLDS:
            return self.fold(_FOLDS[function], operands)
        if function not in _ARITIES:
            known = ", ".join(sorted({*_ARITIES, *_FOLDS}))
            raise Rejected(f"There is no function {name[:40]}. The numeric ones are {known}.")
        if len(operands) not in _ARITIES[function]:
            raise Rejected(f"{name} cannot take {len(operands)} arguments.")
        return self.operate(function, *operands)

    def fold(self, operation: str, operands: Sequence[Any]) -> Any:
        """Combine one or more numbers, two at a time."""
        first = self.operate("+", Fraction(0), operands[0])
        return reduce(lambda left, right: self.operate(operation, left, right), operands[1:], first)
