"""Build a Z3 problem from the parse tree of the constraints language."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import z3

from orlog.errors import Rejected
from orlog.solvers import exact
from orlog.solvers.constraints.places import Order
from orlog.solvers.expressions import flattened
from orlog.solvers.smt import SymbolicEvaluator, number, truth
from orlog.syntax import Node, parse, written

MAX_VARIABLES = 500

_ALL_DIFFERENT = ("all_different", "alldifferent", "all_distinct", "distinct")
_DASHED = re.compile(r"[0-9]+ ?- ?[0-9]+")
_OPTION = re.compile(r"option .*|\(?[A-Za-z]\)? *:")


@dataclass(frozen=True, slots=True)
class Choice:
    """A named value, or a variable that ranges over named values."""

    term: Any
    names: tuple[str, ...]
    """What it can be, in the order written."""


@dataclass(frozen=True, slots=True)
class Rule:
    """A condition, with the statement and the comment that it came from."""

    text: str
    condition: Any


class Problem(SymbolicEvaluator):
    """The domains, the rules and the question of one input."""

    def __init__(self, source: str, labels: Collection[str] = ()) -> None:
        """`labels` are the values that the output may have, in lower case."""
        super().__init__()
        self.variables: dict[str, Any] = {}
        self.domains: list[Any] = []
        self.rules: list[Rule] = []
        self.objective: Any = None
        """A term to make as small as possible."""
        self.asked: list[tuple[str, Any]] = []
        self.options: dict[str, Any] = {}
        self.stated: set[str] = set()
        """The names whose value is simply written down."""
        self.unused: dict[str, str] = {}
        """The statement that defines each name that nothing goes on to use."""
        self._codes: dict[str, int] = {}
        self._orders: dict[str, Order] = {}
        self._bits: set[int] = set()
        """The Z3 identifiers of the variables that can only be 0 or 1."""
        self._counted: set[str] = set()
        self._source, self._labels = source, labels
        tree: Node = parse("constraints", source)
        for self._statement in tree.children:
            try:
                self.value(self._statement)
            except Rejected as reason:
                raise Rejected(f"{reason} It is in: {self._text()[:120]}") from None
            self.rules += [Rule(self._text(), condition) for condition in self.defined()]

    def rank(self, choice: Choice, names: Sequence[str]) -> Any:
        """Return the position of a choice among `names`, as a term."""
        positions = enumerate(names)
        return z3.Sum([z3.If(choice.term == self._codes[name], at, 0) for at, name in positions])

    def on_declaration(self, *parts: Any) -> None:
        *names, domain = parts
        for name in names:
            if name in self.variables:
                self._rule(self._within(self.on_name(name), domain))
            elif domain.data == "interval":
                self._declare_interval(name, *self._constants(domain.children))
            else:
                self._declare_choices(name, domain)

    def on_order(self, *names: str) -> None:
        for name in names:
            self._declare_interval(name, Fraction(1), Fraction(len(names)))
        places = {str(name): self.names[name] for name in names}
        self._orders |= dict.fromkeys(places, Order(places))
        self._rule(z3.Distinct(*(self.names[name] for name in names)))

    def on_constraint(self, node: Node) -> None:
        left, *rest = node.children
        if node.data == "member" and (names := _names_in(left)):
            return self.on_declaration(*names, *rest)
        if node.data == "comparison" and len(rest) == 2 and rest[0].lstrip("#") in ("=", "=="):
            for name, other in (left, rest[1]), (rest[1], left):
                if name.data == "name" and self._is_literal(other):
                    self.stated.add(name.children[0])
            if left.data == "name" and left.children[0] not in self.names:
                self.names[str(left.children[0])] = self.value(rest[1])
                self.unused[str(left.children[0])] = self._text()
                return None
        return self._rule(self.value(node))

    def on_minimize(self, node: Node) -> None:
        if self.objective is not None:
            raise Rejected("There can be only one objective.")
        self.objective = number(self.value(node))

    def on_maximize(self, node: Node) -> None:
        self.on_minimize(node)
        self.objective = -self.objective

    def on_find(self, *nodes: Node) -> None:
        for node in nodes:
            if node.data == "items":
                self.on_find(*node.children)
                continue
            self.asked.append((written(node, self._source), self.value(node)))
            if self._is_literal(node):
                self.stated.add(self.asked[-1][0])

    def on_option(self, label: str, node: Node) -> None:
        name = label.rstrip(": ").split()[-1].strip("()")
        if not _OPTION.fullmatch(label) and name.lower() not in self._labels:
            raise Rejected(f"{name[:40]} could label a rule or an option. Write rule: or A: there.")
        if name in self.options:
            raise Rejected(f"There are two options called {name}.")
        self.options[name] = self._condition(node)

    def on_name(self, name: str) -> Any:
        if _unquoted(name) not in self.names:
            raise Rejected(f"{name[:40]} has no domain. Declare it first, as in: x in 1..9.")
        if order := self._orders.get(_unquoted(name)):
            order.use(None)
        self.unused.pop(_unquoted(name), None)
        return self.names[_unquoted(name)]

    def on_equivalence(self, left: Node, right: Node) -> Any:
        return self._condition(left) == self._condition(right)

    def on_exclusion(self, left: Node, right: Node) -> Any:
        return self._condition(left) != self._condition(right)

    def on_implication(self, given: Node, then: Node) -> Any:
        return z3.Implies(self._condition(given), self._condition(then))

    def on_member(self, item: Node, domain: Node) -> Any:
        return self.connect("and", [self._within(self.value(item), domain), *self.defined()])

    def on_nonmember(self, item: Node, domain: Node) -> Any:
        return self.connect("not", [self.on_member(item, domain)])

    def on_placed(self, item: Node, *words: str) -> Any:
        if words[0] == "not" and len(words) > 1:
            return self.connect("not", [self.on_placed(item, *words[1:])])
        if item.data != "name" or (name := str(item.children[0])) not in self._orders:
            raise Rejected("Only a variable of an order has a place. Write: order a, b, c.")
        return self._orders[name].condition(name, words)

    def on_call(self, name: str, *arguments: Node) -> Any:
        if name.lower() in _ALL_DIFFERENT:
            return z3.Distinct(*_alike(self.on_items(*arguments)))
        if name.lower() != "count":
            return super().on_call(name, *arguments)
        *items, last = map(self.value, arguments)
        if any(map(self._is_literal, arguments[:-1])):
            raise Rejected("Count one value among variables, as in: count([x, y], red).")
        if not items and self._is_literal(arguments[0]) and isinstance(last, Choice):
            items = [[value for value in self.variables.values() if isinstance(value, Choice)]]
            self._counted.update(last.names)
        is_value = self._is_literal(arguments[-1]) or (
            len(items) == 1 and isinstance(items[0], list) and not isinstance(last, list)
        )
        if is_value and items and not z3.is_bool(last):
            return self.fold("+", [self.operate("==", item, last) for item in flattened(items)])
        return self.fold("+", [truth(self._holds(item)) for item in flattened([*items, last])])

    def connect(self, connective: str, conditions: Sequence[Any]) -> Any:
        return super().connect(connective, [self._holds(each) for each in conditions])

    def operate(self, operation: str, *operands: Any) -> Any:
        if not any(isinstance(operand, Choice) for operand in operands):
            return super().operate(operation, *operands)
        if operation in ("==", "!="):
            terms = _alike(operands)
            if all(map(z3.is_int_value, terms)):
                return exact.PLAIN[operation](*(term.as_long() for term in terms))
            return exact.PLAIN[operation](*terms)
        if operation not in ("<", "<=", ">", ">="):
            raise Rejected("A named value is used as a number.")
        _alike(operands)
        shorter, longer = sorted((operand.names for operand in operands), key=len)
        if shorter != tuple(name for name in longer if name in shorter):
            raise Rejected("Named values are ordered only within one domain.")
        return exact.PLAIN[operation](*(self.rank(operand, longer) for operand in operands))

    def _condition(self, node: Node) -> Any:
        return truth(self._holds(self.value(node)))

    def _holds(self, value: Any) -> Any:
        """Return a variable over 0..1 or {true, false} as a condition, and all else as it is."""
        if isinstance(value, Choice) and {*map(str.lower, value.names)} <= {"true", "false"}:
            trues = [self._codes[name] for name in value.names if name.lower() == "true"]
            return z3.Or([value.term == code for code in trues])
        return value == 1 if z3.is_arith(value) and value.get_id() in self._bits else value

    def _within(self, value: Any, domain: Node) -> Any:
        members = self.on_items(*domain.children)
        if domain.data == "choices" and self._source[domain.meta.start_pos] == "[":
            _check_not_interval(members)
        if domain.data == "choices" and any(
            _DASHED.fullmatch(written(member, self._source)) for member in domain.children
        ):
            raise Rejected("1-9 could be an interval or a difference. Write 1..9.")
        if domain.data == "choices":
            return self.connect("or", [self.operate("==", value, member) for member in members])
        if len(members) != 2:
            raise Rejected("A list cannot be a bound.")
        bounds = [self.operate(">=", value, members[0]), self.operate("<=", value, members[1])]
        return self.connect("and", bounds)

    def _declare_interval(self, name: str, low: Fraction, high: Fraction) -> None:
        if low > high or low.denominator != 1 or high.denominator != 1:
            raise Rejected("An interval runs from a whole number up to a whole number.")
        variable = z3.FreshInt()
        self._declare(name, variable, z3.And(variable >= int(low), variable <= int(high)))
        if low >= 0 and high <= 1:
            self._bits.add(variable.get_id())
        if low == high:
            self.stated.add(name)

    def _declare_choices(self, name: str, domain: Node) -> None:
        members = [_unquoted(member) for member in _names_in(domain)]
        if late := self._counted.intersection(members):
            raise Rejected(f"Declare every variable before count({min(late)}).")
        if members and all(m in self._codes or m not in self.names for m in members):
            for member in members:
                code = self._codes.setdefault(member, len(self._codes))
                self.names[member] = Choice(z3.IntVal(code), (member,))
            variable: Any = Choice(z3.FreshInt(), tuple(dict.fromkeys(members)))
        elif all(value.denominator == 1 for value in self._constants(domain.children)):
            variable = z3.FreshInt()
            if set(self._constants(domain.children)) <= {0, 1}:
                self._bits.add(variable.get_id())
        else:
            variable = z3.FreshReal()
        self._declare(name, variable, self._within(variable, domain))
        if len({written(member, self._source) for member in domain.children}) == 1:
            self.stated.add(name)

    def _declare(self, name: str, variable: Any, domain: Any) -> None:
        if name in self.names:
            raise Rejected(f"The name {name[:40]} is already in use.")
        if len(self.variables) == MAX_VARIABLES:
            raise Rejected(f"There are more than {MAX_VARIABLES} variables.")
        self.names[str(name)] = self.variables[str(name)] = variable
        self.domains.append(domain)

    def _constants(self, nodes: Sequence[Node]) -> list[Fraction]:
        values = [self.value(node) for node in nodes]
        if not all(isinstance(value, Fraction) for value in values):
            raise Rejected("A domain holds fixed numbers, or else names that are not variables.")
        return values

    def _is_literal(self, node: Node) -> bool:
        if node.data == "signed":
            return self._is_literal(node.children[1])
        is_named = node.data == "name" and _unquoted(node.children[0]) in self._codes
        return is_named or node.data == "number"

    def _rule(self, condition: Any) -> None:
        if isinstance(condition, bool):
            raise Rejected("A constraint mentions no variable.")
        self.rules.append(Rule(self._text(), truth(condition)))

    def _text(self) -> str:
        """Return the current statement, with the comment beside it or else just above it."""
        start, end = self._statement.meta.start_pos, self._statement.meta.end_pos
        beside = self._source[end:].partition("\n")[0].strip(" .;\t")
        above = self._source[:start].rstrip().rpartition("\n")[2].strip()
        comment = next((f"  {line}" for line in (beside, above) if line.startswith("#")), "")
        return written(self._statement, self._source) + comment


def _check_not_interval(members: Sequence[Any]) -> None:
    """Raise `Rejected` if what stands in square brackets could be the ends of an interval."""
    if len(members) == 2 and not any(isinstance(member, Choice) for member in members):
        low, high = members
        if not all(isinstance(end, Fraction) for end in members) or high - low > 1:
            raise Rejected("[1, 9] could be an interval or two values. Write 1..9 or {1, 9}.")


def _unquoted(name: str) -> str:
    return name[1:-1] if name[0] in "\"'" else str(name)


def _names_in(node: Node) -> list[str]:
    """Return the names that `node` is or lists, or none if it holds anything else."""
    items = node.children if node.data in ("items", "choices") else [node]
    return [item.children[0] for item in items] if all(i.data == "name" for i in items) else []


def _alike(values: Sequence[Any]) -> list[Any]:
    """Return the terms of values that are all numbers or all named."""
    if all(isinstance(value, Choice) for value in values):
        return [value.term for value in values]
    return [number(value) for value in values]
