"""The values worth trying at each place: constants, and numbers around each threshold.

Places that share a variable in some clause share a domain, as in type inference.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Hashable, Iterable, Sequence
from fractions import Fraction
from random import Random

from orlog.gate.shapes import Number, key_of, parts, subterms
from orlog.terms import String, Term, Value, Var

_ITEM, _SIZE = "item", "size"
_ARITHMETIC = {"is", "<", ">", "=<", ">=", "=:=", "=\\=", "between", "succ", "plus", "in", "abs"}
_ARITHMETIC |= {"#=", "#\\=", "#<", "#>", "#=<", "#>="}
_ALIKE = {"=", "\\=", "==", "\\==", "dif", "@<", "@>", "@=<", "@>=", "append", "reverse", "sort"}
_ALIKE |= {"msort", "subtract", "intersection", "union", "subset", "permutation"}
_MOST_SEEN = 200


class Domain:
    """What can stand at some places."""

    def __init__(self) -> None:
        self._merged: Domain | None = None
        self.constants: dict[str, Value] = {}
        self.seen: dict[str, Value] = {}
        """Values from the ledger and from answers."""
        self.inside: dict[Hashable, Domain] = {}
        """By (name, arity, index) for a compound, and for a list its items and its size."""
        self.numeric = self.fractional = False

    @property
    def root(self) -> Domain:
        domain = self
        while domain._merged:
            domain = domain._merged
        if domain is not self:
            self._merged = domain
        return domain

    def at(self, place: Hashable) -> Domain:
        return self.root.inside.setdefault(place, Domain()).root

    def within(self, term: Value, index: int) -> Domain:
        """Return the domain of a part of `term`, which is in this domain."""
        if isinstance(term, Term) and term.name != "[|]":
            return self.at((term.name, len(term.args), index))
        return self.root if isinstance(term, Term) and index else self.at(_ITEM)

    def along(self, term: Value, path: Sequence[int]) -> Domain:
        return self.within(term, path[0]).along(parts(term)[path[0]], path[1:]) if path else self

    def merge(self, other: Domain) -> None:
        own, other = self.root, other.root
        if own is not other:
            other._merged = own
            own.constants |= other.constants
            own.seen |= other.seen
            own.numeric |= other.numeric
            own.fractional |= other.fractional
            for place, inner in list(other.inside.items()):
                own.root.inside.setdefault(place, inner).merge(inner)

    def add(self, value: Value, scope: dict[str, Domain] | None = None) -> None:
        """Put a term here: one from a clause with its variables in `scope`, or else one seen."""
        own = self.root
        if isinstance(value, Var):
            if scope is not None:
                scope.setdefault(value.name, own).merge(own)
        elif isinstance(value, Term | list):
            if isinstance(value, list):
                own.at(_ITEM)
            for index, part in enumerate(parts(value)):
                own.within(value, index).add(part, scope)
        elif scope is not None or len(own.seen) < _MOST_SEEN:
            (own.seen if scope is None else own.constants)[repr((type(value), value))] = value
            own.numeric |= isinstance(value, Number)
            own.fractional |= isinstance(value, float | Fraction)

    def numbers(self) -> list[Number]:
        values = self.root.constants.values()
        return [each for each in values if isinstance(each, Number) and -1e300 < each < 1e300]

    def draw(self, random: Random, hints: Sequence[Value] = (), depth: int = 3) -> Value:
        """Return a value: often one of `hints`, or a number next to one."""
        own = self.root
        pools = [list(own.constants.values())] * 3 + [list(own.seen.values())] + [list(hints)] * 5
        pools = [pool for pool in pools if pool]
        shapes = [place for place in own.inside if place == _ITEM or _first_argument(place)]
        if _SIZE in own.inside and random.random() < 0.5:
            size = own.at(_SIZE).draw(random, depth=0)
            if isinstance(size, int) and 0 <= size <= 300:
                return own._list(random, size, depth) if _ITEM in shapes else "x" * size
        if shapes and depth and (not pools or random.random() < 0.6):
            shape = random.choice(shapes)
            if not isinstance(shape, tuple):
                return own._list(random, random.randrange(4), depth)
            name, arity, _ = shape
            inner = (own.at((name, arity, index)) for index in range(arity))
            return Term(name, [each.draw(random, depth=depth - 1) for each in inner])
        if pools and random.random() < 0.88:
            value = random.choice(random.choice(pools))
            return own.near(value, random) if isinstance(value, Number) else value
        if own.numeric:
            return random.choice([0, 1, 2, 3, -1, random.randrange(30)])
        if _ITEM in shapes:
            return []
        fresh = random.choice(["something", "another"])
        return String(fresh) if pools and isinstance(pools[0][0], String) else fresh

    def near(self, number: Number, random: Random) -> Number:
        """Return the number itself or a neighbour. Fractions appear only where some already do."""
        steps: list[Number] = [0, 0, 1, -1]
        if self.root.fractional:
            steps += [Fraction(1, 128), Fraction(-1, 128)]
        return number + step if (step := random.choice(steps)) else number

    def _list(self, random: Random, size: int, depth: int) -> Value:
        return [self.at(_ITEM).draw(random, depth=max(depth - 1, 0)) for _ in range(size)]


def _first_argument(place: Hashable) -> bool:
    return isinstance(place, tuple) and place[2] == 0


class Domains:
    """The domains of the arguments of predicates, and of the variables of oracles."""

    def __init__(self, clauses: Iterable[Term], own: Iterable[str]) -> None:
        self.goals, self._oracles, self._own = Domain(), Domain(), set(own)
        for clause in clauses:
            self.read(clause)

    def of_oracle(self, text: Value, name: Value) -> Domain:
        return self._oracles.at((str(text), str(name)))

    def read(self, goal: Value, scope: dict[str, Domain] | None = None) -> dict[str, Domain]:
        """Learn from a clause or a goal, and return the domains of its variables."""
        scope = {} if scope is None else scope

        def holding(*values: Value) -> Domain:
            domain = Domain()
            for value in values:
                domain.add(value, scope)
            return domain.root

        match goal:
            case Term() if key_of(goal) in self._own:
                self.goals.add(goal, scope)
            case Term("$oracle", (text, options, seen)):
                for pair in parts(seen):
                    self.of_oracle(text, parts(pair)[0]).add(parts(pair)[1], scope)
                self.read(options, scope)
            case Term("typed", (_, output, fresh, declared)):
                _declare(holding(output, fresh), declared, scope)
            case Term(name, args) if name in _ARITHMETIC:
                leaves = [each for each in subterms(goal) if isinstance(each, Var | Number)]
                holding(*leaves, *_combined(leaves)).numeric = True
            case Term(name, args) if name in _ALIKE:
                holding(*args)
            case Term("member" | "memberchk" | "select", (item, items, *rest)):
                holding([item], items, *rest)
            case Term("last" | "sum_list" | "sumlist" | "max_list" | "min_list", (items, item)):
                holding([item], items)
            case Term("nth0" | "nth1", (index, items, item)):
                holding([item], items).at(_SIZE).add(index, scope)
            case Term("length" | "atom_length" | "string_length" as name, (whole, size)):
                holding(whole, *[[]] * (name == "length")).at(_SIZE).add(size, scope)
                holding(size).numeric = True
            case Term("findall" | "bagof" | "setof", (item, inner, items)):
                holding([item], items)
                self.read(inner, scope)
            case Term("maplist" | "include" | "exclude" as name, (str() | Term() as first, *lists)):
                items = [Var(f"{len(scope)}.{index}") for index in range(len(lists))]
                items = items if name == "maplist" else items[:1] * len(lists)
                for item, each in zip(items, lists, strict=True):
                    holding([item], each)
                called = first.name if isinstance(first, Term) else first
                self.read(Term(called, [*parts(first), *dict.fromkeys(items)]), scope)
            case Term("sub_atom" | "sub_string" | "atom_concat" | "string_concat", args):
                holding(*args[:: 4 if len(args) == 5 else 1])
            case _:
                for part in parts(goal):
                    self.read(part, scope)
        return scope


def _declare(domain: Domain, declared: Value, scope: dict[str, Domain]) -> None:
    match declared:
        case "integer" | "number":
            domain.root.numeric = True
            domain.root.fractional |= declared == "number"
        case "boolean":
            _declare(domain, Term("oneof", [["true", "false"]]), scope)
        case "date":
            domain.add(Term("date", [2024, 6, 15]), scope)
        case Term("oneof", (labels,)):
            for label in parts(labels):
                domain.add(label, scope)
        case Term("between", bounds):
            _declare(domain, Term("oneof", [list(bounds)]), scope)
        case Term("optional", (inner,)):
            _declare(domain, inner, scope)
        case Term("list" | "set", (inner,)):
            _declare(domain.at(_ITEM), inner, scope)
        case Term(name, args) if name not in ("quote", "grammar"):
            for index, inner in enumerate(args):
                _declare(domain.within(declared, index), inner, scope)


def _combined(leaves: Sequence[Value]) -> list[Value]:
    """Return where a comparison such as 2 * X + 5 > 50 could turn."""
    numbers = [each for each in leaves if isinstance(each, Number) and 0 < each < 1e15][:3]
    return [
        value
        for small, large in itertools.combinations(sorted(numbers), 2)
        for value in (large - small, math.floor(large / small))
    ]
