"""Build Z3 formulas from the parse tree of the logic language."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from datetime import date
from fractions import Fraction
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

_VARIABLE = re.compile("[u-zU-Z][0-9]?")
_CALLED_CONNECTIVE = re.compile("and|or|xor|if|iff|implies|equivalent|all|forall|exists", re.I)
_TRUTHS = {"true": True, "false": False}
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
        """Return the formula of a line, in which every name with no quantifier is a constant."""
        return self._formula(line.children[0], {})

    def letters(self) -> dict[str, Any]:
        """Return the constants that are spelt as variables are."""
        return {
            name: symbol()
            for (name, arity, is_predicate), symbol in self._symbols.items()
            if not arity and not is_predicate and _VARIABLE.fullmatch(name)
        }

    def axioms(self) -> list[Any]:
        """Return what holds whatever the premises are: different numerals name different things."""
        return [z3.Distinct(*self._numerals.values())] if self._numerals else []

    def clash(self) -> str | None:
        """Say how one predicate is used in two ways, which hides a proof, if one is."""
        names = [name for name, _, is_predicate in self._symbols if is_predicate]
        for name, arity, is_predicate in self._symbols:
            if is_predicate and names.count(name) > 1:
                return f"{name} is used with different numbers of arguments."
            if is_predicate and arity and (name, arity, False) in self._symbols:
                return f"{name} is used both as a statement and as a value."
        return None

    def _formula(self, node: Node, scope: Scope) -> Any:
        if node.data == "formula":
            return self._chain(node.children, scope)
        if node.data == "atom" and len(node.children) > 1:
            sides, relations = node.children[::2], list(map(operation_of, node.children[1::2]))
            if len(relations) > 1 and not set(relations) <= {"==", *_ORDERINGS}:
                raise Rejected(f"Line {node.meta.line} has an unclear chain. Compare pair by pair.")
            links = zip(relations, sides, sides[1:], strict=False)
            return z3.And([self._relation(*link, scope) for link in links])
        if node.data == "atom":
            return self._formula(node.children[0], scope)
        if node.data not in ("name", "application"):
            raise Rejected(f"Line {node.meta.line} has a value where a statement is needed.")
        name, *arguments = node.children
        if not arguments and name in scope:
            raise Rejected(f"Line {node.meta.line} uses the variable {name} as a statement.")
        if _is_truth(node):
            return z3.BoolVal(_TRUTHS[name.lower()])
        if len(arguments) > 1 and _CALLED_CONNECTIVE.fullmatch(name):
            raise Rejected(f"{name} is not a predicate. Write as in: all x. (P(x) & Q(x) -> R(x))")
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
        variables = list(bound.values())
        if first.data != "unique":
            return (z3.ForAll if first.data == "universal" else z3.Exists)(variables, body)
        only = [z3.FreshConst(self._sort) for _ in variables]
        same = z3.And([one == other for one, other in zip(variables, only, strict=True)])
        return z3.Exists(only, z3.ForAll(variables, body == same))

    def _relation(self, relation: str, left: Node, right: Node, scope: Scope) -> Any:
        if relation in ("<", ">"):
            # Under a quantifier, Z3 finds counter-examples for this form but not for a strict one.
            return z3.And([self._relation(r, left, right, scope) for r in (f"{relation}=", "!=")])
        if relation in ("==", "!=") and (_is_truth(left) or _is_truth(right)):
            return exact.PLAIN[relation](self._formula(left, scope), self._formula(right, scope))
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
            case "number" | "date":
                value = _day(first) if node.data == "date" else _number(first)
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
    if node.data == "atom":
        return any(operation_of(relation) in _ORDERINGS for relation in node.children[1::2])
    return node.data in ("term", "product")


def _is_truth(node: Node) -> bool:
    return node.data == "name" and node.children[0].lower() in _TRUTHS


def _number(text: str) -> Fraction:
    return exact.literal(text.replace("$", "").rstrip("%")) / (100 if text[-1] == "%" else 1)


def _day(text: str) -> Fraction:
    """Return a date as a count of days, so that dates compare and subtract."""
    try:
        return Fraction(date.fromisoformat(text).toordinal())
    except ValueError:
        raise Rejected(
            f"{text[:40]} is unclear. Write a date as 2024-03-01, and a subtraction as 5 - 3."
        ) from None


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
    quantifiers = (node for node in nodes if node.data in ("universal", "existential", "unique"))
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
