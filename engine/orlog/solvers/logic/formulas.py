"""Build Z3 formulas from the parse tree of the logic language."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

import z3
from lark import Tree

from orlog.errors import Rejected
from orlog.solvers import exact
from orlog.solvers.expressions import operation_of
from orlog.syntax import Node

_CONNECTIVES: dict[str, Any] = {
    "IFF": lambda *parts: reduce(lambda left, right: left == right, parts),
    "IMPLIES": lambda *parts: reduce(lambda then, given: z3.Implies(given, then), parts[::-1]),
    "XOR": lambda *parts: reduce(z3.Xor, parts),
    "OR": z3.Or,
    "AND": z3.And,
}
"""From the loosest to the tightest."""

_VARIABLE = re.compile("[u-z][0-9]?")
_ORDERINGS = ("<", "<=", ">", ">=")

Scope = Mapping[str, Any]


class Translator:
    """Translates the lines of one input, which share their predicates and constants."""

    def __init__(self, tree: Node) -> None:
        self._numeric = any(map(_calculates, tree.iter_subtrees()))
        self._sort = z3.RealSort() if self._numeric else z3.DeclareSort("Thing")
        self._symbols: dict[tuple[str, int, bool], Any] = {}
        self._numerals: dict[Any, Any] = {}

    def line(self, line: Node) -> Any:
        """Return a closed formula. A free x is "any" in a rule, and otherwise "some"."""
        formula = line.children[0]
        free = sorted(name for name in _free(formula) if _VARIABLE.fullmatch(name))
        scope = {name: z3.FreshConst(self._sort) for name in free}
        body = self._formula(formula, scope)
        if not scope:
            return body
        is_rule = z3.is_implies(body) or (z3.is_eq(body) and z3.is_bool(body.arg(0)))
        quantify = z3.ForAll if is_rule or z3.is_not(body) else z3.Exists
        return quantify(list(scope.values()), body)

    def axioms(self) -> list[Any]:
        """Return what holds whatever the premises are: different numerals name different things."""
        return [z3.Distinct(*self._numerals.values())] if self._numerals else []

    def clash(self) -> str | None:
        """Return a predicate that is used with different numbers of arguments, if there is one."""
        names = [name for name, _, is_predicate in self._symbols if is_predicate]
        return next((name for name in names if names.count(name) > 1), None)

    def _formula(self, node: Node, scope: Scope) -> Any:
        if node.data == "formula":
            return self._chain(node.children, scope)
        if node.data == "atom" and len(node.children) == 3:
            left, relation, right = node.children
            return self._relation(operation_of(relation), left, right, scope)
        if node.data == "atom":
            return self._formula(node.children[0], scope)
        if node.data not in ("name", "application"):
            raise Rejected(f"Line {node.meta.line} has a value where a statement is needed.")
        name, *arguments = node.children
        if not arguments and name in scope:
            raise Rejected(f"Line {node.meta.line} uses the variable {name} as a statement.")
        if not arguments and name.lower() in ("true", "false"):
            return z3.BoolVal(name.lower() == "true")
        return self._apply(name, arguments, scope, is_predicate=True)

    def _chain(self, parts: Sequence[Any], scope: Scope) -> Any:
        """Translate literals that alternate with connectives."""
        operands, connectives, start = [], [], 0
        while start < len(parts):
            end = _reach(parts, start)
            operands.append(self._literal(parts[start].children, parts[start + 1 : end], scope))
            connectives += [connective.type for connective in parts[end : end + 1]]
            start = end + 1
        return _by_precedence(operands, connectives)

    def _literal(self, literal: Sequence[Node], rest: Sequence[Any], scope: Scope) -> Any:
        """Translate a literal whose first quantifier also covers the parts in `rest`."""
        first, *others = literal
        if not others:
            return self._formula(first, scope)
        if first.data == "negation":
            return z3.Not(self._literal(others, rest, scope))
        bound = {name: z3.FreshConst(self._sort) for name in sorted(_bound([first]))}
        body = self._chain([Tree("literal", others), *rest], {**scope, **bound})
        return (z3.ForAll if first.data == "universal" else z3.Exists)(list(bound.values()), body)

    def _relation(self, relation: str, left: Node, right: Node, scope: Scope) -> Any:
        if relation in ("<", ">"):
            # Under a quantifier, Z3 finds counter-examples for this form but not for a strict one.
            return z3.And([self._relation(r, left, right, scope) for r in (f"{relation}=", "!=")])
        if relation not in "∈∉":
            return exact.PLAIN[relation](self._term(left, scope), self._term(right, scope))
        if right.data == "collection":
            member = z3.Or([self._relation("==", left, item, scope) for item in right.children])
        else:
            member = self._apply("∈", [left, right], scope, is_predicate=True)
        return member if relation == "∈" else z3.Not(member)

    def _term(self, node: Node, scope: Scope) -> Any:
        first, *rest = node.children
        match node.data:
            case "name" if first in scope:
                return scope[first]
            case "name" | "application":
                return self._apply(first.strip("\"'"), rest, scope, is_predicate=False)
            case "collection":
                return self._apply("{}", node.children, scope, is_predicate=False)
            case "number":
                value = exact.literal(first.replace("$", ""))
                if self._numeric:
                    return z3.RealVal(str(value))
                return self._numerals.setdefault(value, z3.FreshConst(self._sort))
            case "term" | "product":
                return self._arithmetic(first, rest, scope)
            case "formula" | "literal" | "atom" if not rest:
                return self._term(first, scope)
        raise Rejected(f"Line {node.meta.line} has a statement where a value is needed.")

    def _arithmetic(self, first: Node, rest: Sequence[Any], scope: Scope) -> Any:
        result = self._term(first, scope)
        for operator, node in zip(rest[::2], rest[1::2], strict=True):
            operand = self._term(node, scope)
            if operator != "/":
                result = exact.PLAIN[operator](result, operand)
            elif z3.is_true(z3.simplify(operand != 0)):
                result = result / operand
            else:
                raise Rejected(f"Line {node.meta.line} divides by something that may be zero.")
        return result

    def _apply(
        self, name: str, arguments: Sequence[Node], scope: Scope, *, is_predicate: bool
    ) -> Any:
        key = (str(name), len(arguments), is_predicate)
        if key not in self._symbols:
            result = z3.BoolSort() if is_predicate else self._sort
            self._symbols[key] = z3.FreshFunction(*[self._sort] * len(arguments), result)
        return self._symbols[key](*(self._term(argument, scope) for argument in arguments))


def _calculates(node: Node) -> bool:
    if node.data == "atom" and len(node.children) == 3:
        return operation_of(node.children[1]) in _ORDERINGS
    return node.data in ("term", "product")


def _by_precedence(operands: Sequence[Any], connectives: Sequence[str]) -> Any:
    if not connectives:
        return operands[0]
    loosest = next(kind for kind in _CONNECTIVES if kind in connectives)
    cuts = [index for index, kind in enumerate(connectives) if kind == loosest]
    spans = zip([-1, *cuts], [*cuts, len(connectives)], strict=True)
    parts = [_by_precedence(operands[a + 1 : b + 1], connectives[a + 1 : b]) for a, b in spans]
    return _CONNECTIVES[loosest](*parts)


def _bound(nodes: Sequence[Node]) -> set[str]:
    """Return the variables of the quantifiers among `nodes`."""
    quantifiers = (node for node in nodes if node.data in ("universal", "existential"))
    return {str(name) for node in quantifiers for name in node.children[0].children}


def _reach(parts: Sequence[Any], start: int) -> int:
    """Return the end of the parts that the quantifiers of the literal at `start` cover."""
    covered, end, later = _bound(parts[start].children), start + 1, set[str]()
    for index in range(start + 2, len(parts) if covered else 0, 2):
        uses = _free(parts[index]) & covered - later
        later |= _bound(parts[index].children)
        if uses:
            covered, end, later = covered | later, index + 1, set()
    return end


def _free(node: Node) -> set[str]:
    """Return the names that no quantifier inside `node` binds."""
    if node.data == "name":
        return {str(node.children[0])}
    if node.data == "literal":
        return _free(node.children[-1]) - _bound(node.children)
    free, bound = set[str](), set[str]()
    for child in node.children:
        if not isinstance(child, str):
            free |= _free(child) - bound
            bound |= _bound(child.children) if child.data == "literal" else set()
    return free
