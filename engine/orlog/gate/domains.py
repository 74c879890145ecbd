"""The values worth trying at each place: constants, and numbers around each threshold.

Places that share a variable in some clause share a domain, as in type inference.
"""

from __future__ import annotations

import datetime
import itertools
import math
from collections.abc import Hashable, Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from random import Random

from orlog.gate.shapes import Number, key_of, parts, subterms
from orlog.terms import String, Term, Value, Var

_ITEM, _SIZE = "item", "size"
_ARITHMETIC = {"is", "<", ">", "=<", ">=", "=:=", "=\\=", "between", "succ", "plus", "in", "abs"}
_ARITHMETIC |= {"#=", "#\\=", "#<", "#>", "#=<", "#>="}
_ALIKE = {"=", "\\=", "==", "\\==", "dif", "@<", "@>", "@=<", "@>=", "append", "reverse", "sort"}
_ALIKE |= {"msort", "subtract", "intersection", "union", "subset", "permutation"}
_SPLICING = {"sub_atom", "sub_string", "atom_concat", "string_concat"}
_CONVERTING = {"downcase_atom", "upcase_atom", "string_lower", "string_upper", "atom_string"}
_READING = {"atom_chars", "atom_codes", "string_chars", "string_codes", "split_string"}
_MAPPING = {"maplist", "convlist", "include", "exclude", "partition", "foldl"}
_FIRST_DAY = datetime.date(2024, 1, 1)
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
        self.numeric = self.fractional = self.textual = False
        self.days: list[int] = []
        """For a date as text, the days after the first that are worth trying."""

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
            own.textual |= other.textual
            own.days = own.days or other.days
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
        if own.days and random.random() < 0.8:
            days = random.choice([0, random.choice(own.days) + random.choice([-1, 0, 1])])
            return (_FIRST_DAY + datetime.timedelta(days)).isoformat()
        value = own._drawn(random, hints, depth)
        if own.textual and isinstance(value, str) and random.random() < 0.25:
            text = str.__str__(value)
            texts = [f"x{text}", f"{text}x", f"{text}1", f" {text}", text.title(), text.swapcase()]
            return type(value)(random.choice(texts))
        return value

    def _drawn(self, random: Random, hints: Sequence[Value], depth: int) -> Value:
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

    def __init__(self, clauses: Sequence[Term], own: Iterable[str]) -> None:
        self.goals, self._oracles, self._own = Domain(), Domain(), set(own)
        self._clauses = clauses
        scopes = [self.read(clause) for clause in clauses]
        # Beside a fee of 4.99, a total that is compared with 50 need not be whole either.
        for clause, scope in zip(clauses, scopes, strict=True):
            if scope and any(isinstance(each, float | Fraction) for each in subterms(clause)):
                for domain in scope.values():
                    domain.root.fractional = True

    @cached_property
    def _days(self) -> list[int]:
        """The numbers in the rules, each as a count of days, hours, weeks or seconds."""
        found = (part for clause in self._clauses for part in subterms(clause.args[1]))
        numbers = {each for each in found if isinstance(each, int)}
        days = {each for n in numbers for each in (n, n // 24, n * 7, n // 86_400)}
        return sorted(each for each in days | {1} if 0 < each < 40_000)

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
            case Term(name, (closure, *rest)) if name in _MAPPING:
                lists, state = (rest[:-2], rest[-2:]) if name == "foldl" else (rest, [])
                items = [Var(f"{len(scope)}.{index}") for index in range(len(lists))]
                if name in ("include", "exclude", "partition"):
                    items = items[:1] * len(lists)
                for item, each in zip(items, lists, strict=True):
                    holding([item], each)
                holding(*state)
                self.read(_applied(closure, [*dict.fromkeys(items), *state]), scope)
            case Term("call", (closure, *extra)):
                self.read(_applied(closure, extra), scope)
            case Term(name, args) if name in _SPLICING | _CONVERTING:
                holding(*args[:: 4 if len(args) == 5 else 1]).textual = True
            case Term(name, (text, *_)) if name in _READING:
                holding(text).textual = True
            case Term("parse_time", (text, *_)):
                holding(text).days = self._days
            case _:
                for part in parts(goal):
                    self.read(part, scope)
        return scope


def _applied(closure: Value, arguments: Sequence[Value]) -> Value:
    """Return the goals that call a closure, or a lambda, with `arguments`."""
    match closure:
        case Term(">>", (Term("/", (_, list(parameters))) | list(parameters), body)):
            bound = [Term("=", pair) for pair in zip(parameters, arguments, strict=False)]
            return [*bound, _applied(body, arguments[len(parameters) :])]
        case Term(name, _) | str(name) if arguments:
            return Term(name, [*parts(closure), *arguments])
    return closure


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
