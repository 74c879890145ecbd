"""What the spec's plain predicates say about the inputs of an oracle's questions."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Literal, TypeAlias

from orlog.clauses import Indicator, arguments, variables
from orlog.questions.question import substituted
from orlog.terms import Term, Value, Var

MISSING = -1
MOST_SOLUTIONS = 50

_HOPS = 2
_MOST_NODES = 40
_MOST_FEATURES = 400
_MOST_LABELS = 30
_RECURS = 3

Lookup: TypeAlias = Callable[[Sequence[Value]], Sequence[Sequence[Value]] | None]
"""Returns the solutions of each goal, or None if the goals cannot be run that way round."""


@dataclass(frozen=True, slots=True)
class Feature:
    """A number, a label or a test, and what it comes to in each case."""

    kind: Literal["number", "label", "test"]
    path: tuple[Value, ...]
    """The goals that bind the variables of `subject`."""
    subject: Value
    """A variable, or for a test, a goal."""
    domain: Sequence[Value]
    """The values that occur: in order for a number, and False then True for a test."""
    ranks: Sequence[int]
    """For each case, the place of its value in `domain`, or `MISSING`."""
    length: float = 1
    """What it adds to a rule. Comparing two values fits by chance more often, so it adds more."""
    anchors: Mapping[Var, Value] = field(default_factory=dict)
    """For a variable, a goal that held in every case. Where it fails, the spec knows nothing."""


@dataclass(frozen=True, slots=True)
class _Node:
    """A variable that has at most one value in each case."""

    variable: Var
    path: tuple[Value, ...]
    values: Sequence[Value | None]
    hops: int = 0
    source: tuple[Indicator, int] | None = None

    @property
    def present(self) -> list[Value]:
        return [value for value in self.values if value is not None]

    @property
    def numeric(self) -> bool:
        return sum(map(_is_number, self.present)) * 2 > len(self.present)


def find_features(
    inputs: Mapping[str, Sequence[Value]],
    predicates: Sequence[Indicator],
    lookup: Lookup,
    names: Mapping[tuple[Indicator, int], str],
) -> list[Feature]:
    """Return the features that tell some cases from others. `names` suggests variable names."""
    found: dict[Any, Feature] = {}
    explorer = _Explorer(inputs, predicates, lookup, names)
    for feature in explorer.features():
        if len(set(feature.ranks) - {MISSING}) > 1:
            found.setdefault((feature.kind, tuple(feature.ranks)), feature)
    return [replace(each, anchors=explorer.anchors) for each in found.values()][:_MOST_FEATURES]


class _Explorer:
    """Follows each input through the predicates that take it, breadth first."""

    def __init__(
        self,
        inputs: Mapping[str, Sequence[Value]],
        predicates: Sequence[Indicator],
        lookup: Lookup,
        names: Mapping[tuple[Indicator, int], str],
    ) -> None:
        self._nodes = [_Node(Var(name), (), values) for name, values in inputs.items()]
        self._predicates, self._lookup, self._names = predicates, lookup, names
        self._count = itertools.count()
        self.anchors: dict[Var, Value] = {}
        self._related: list[tuple[_Node, Term, int, list[set[str]]]] = []

    def features(self) -> Iterator[Feature]:
        roots = list(self._nodes)
        for node in self._nodes:  # the list grows
            yield from _own_features(node)
            self._take_apart(node)
            for called in self._predicates:
                for place in range(called[1] if node.hops < _HOPS else called[1] == 1):
                    if node.source != (called, place):
                        yield from self._follow(node, called, place)
        for name, arity in self._predicates:
            for chosen in itertools.permutations(roots, arity) if 1 < arity <= 3 else ():
                goals = [Term(name, row) for row in zip(*(n.values for n in chosen), strict=True)]
                if solutions := self._lookup(goals):
                    goal = Term(name, [node.variable for node in chosen])
                    yield _test((), goal, list(map(bool, solutions)))
        for first, second in itertools.combinations(self._nodes, 2):
            yield from _comparisons(first, second)
        for (node, goal, place, found), other in itertools.product(self._related, self._nodes):
            if other is not node:
                pairs = zip(node.values, other.values, found, strict=True)
                truths = [None if None in (a, b) else repr(b) in own for a, b, own in pairs]
                yield _test(
                    (*node.path, *other.path), _only(goal, node, place, other.variable), truths
                )

    def _fresh(self, name: str) -> Var:
        return Var(f"{name}#{next(self._count)}")

    def _add(self, node: _Node) -> None:
        if len(self._nodes) < _MOST_NODES and all(node.values != n.values for n in self._nodes):
            self._nodes.append(node)

    def _take_apart(self, node: _Node) -> None:
        first = node.present[0]
        if not isinstance(first, Term) or not first.name.isidentifier():
            return
        called = (first.name, len(first.args))
        goal = Term("=", (node.variable, self._open_goal(called)))
        rows = [
            value.args
            if isinstance(value, Term) and (value.name, len(value.args)) == called
            else None
            for value in node.values
        ]
        for place, variable in enumerate(goal.args[1].args):
            values = [row[place] if row else None for row in rows]
            self._add(_Node(variable, (*node.path, goal), values, node.hops))

    def _open_goal(self, called: Indicator) -> Term:
        name, arity = called
        own = name.title().replace("_", "") if name.isidentifier() else "Value"
        return Term(name, [self._fresh(self._names.get((called, n), own)) for n in range(arity)])

    def _follow(self, node: _Node, called: Indicator, place: int) -> Iterator[Feature]:
        """Yield what one predicate says of a node, when it is the argument at `place`."""
        opened = self._open_goal(called)
        goal = Term(
            called[0], [node.variable if n == place else v for n, v in enumerate(opened.args)]
        )
        distinct = {repr(value): value for value in node.present}
        goals = [substituted(_only(goal, node), {node.variable.name: v}) for v in distinct.values()]
        solutions = self._lookup(goals)
        if not solutions or not any(solutions):
            return
        if all(solutions):
            self.anchors.setdefault(node.variable, _only(goal, node))
        by_value = dict(zip(distinct, solutions, strict=True))
        rows = [by_value.get(repr(value)) for value in node.values]
        yield _test(node.path, _only(goal, node), [r if r is None else bool(r) for r in rows])
        if any(len(each) > MOST_SOLUTIONS or any(variables(list(each))) for each in solutions):
            return
        for other in (n for n in range(called[1]) if n != place):
            found = [{repr(v := arguments(s)[other]): v for s in row or ()} for row in rows]
            self._related.append((node, goal, other, list(map(set, found))))
            if single := all(len(values) <= 1 for values in found):
                values = [next(iter(values.values()), None) for values in found]
                path = (*node.path, goal)
                self._add(_Node(goal.args[other], path, values, node.hops + 1, (called, other)))
            if not (single and all(found)):
                known = {key: value for values in found for key, value in values.items()}
                for key, count in Counter(itertools.chain(*found)).most_common(_MOST_LABELS):
                    if count >= _RECURS and not _is_number(known[key]):
                        pairs = zip(rows, found, strict=True)
                        truths = [None if row is None else key in own for row, own in pairs]
                        yield _test(node.path, _only(goal, node, other, known[key]), truths)


def _only(goal: Term, node: _Node, place: int = -1, value: Value = "") -> Term:
    """Return `goal` with the node's variable, `value` at `place`, and `_` elsewhere."""
    return Term(
        goal.name,
        [
            value if n == place else each if each == node.variable else Var("_")
            for n, each in enumerate(goal.args)
        ],
    )


def _is_number(value: Value | None) -> bool:
    return isinstance(value, int | Fraction) or (isinstance(value, float) and math.isfinite(value))


def _own_features(node: _Node) -> Iterator[Feature]:
    if node.numeric:
        numbers: list[Any] = [value if _is_number(value) else None for value in node.values]
        ordered = sorted(set(numbers) - {None})
        places = {number: rank for rank, number in enumerate(ordered)}
        ranks = [places.get(number, MISSING) for number in numbers]
        yield Feature("number", node.path, node.variable, ordered, ranks)
        return
    labels = dict(sorted({repr(value): value for value in node.present}.items()))
    if len(labels) <= min(_MOST_LABELS, len(node.present) / _RECURS):
        places = {key: rank for rank, key in enumerate(labels)}
        ranks = [places.get(repr(value), MISSING) for value in node.values]
        yield Feature("label", node.path, node.variable, list(labels.values()), ranks)


def _comparisons(first: _Node, second: _Node) -> Iterator[Feature]:
    path, sides = (*first.path, *second.path), (first.variable, second.variable)
    pairs: list[Any] = list(zip(first.values, second.values, strict=True))
    if first.numeric and second.numeric:
        path += tuple(Term("number", [side]) for side in sides)
        for order in (1, -1):
            rows = [pair[::order] for pair in pairs]
            truths = [a <= b if _is_number(a) and _is_number(b) else None for a, b in rows]
            yield _test(path, Term("=<", sides[::order]), truths, 2)
    else:
        truths = [None if None in pair else repr(pair[0]) == repr(pair[1]) for pair in pairs]
        yield _test(path, Term("==", sides), truths)


def _test(
    path: tuple[Value, ...], goal: Value, truths: Sequence[bool | None], length: float = 1
) -> Feature:
    ranks = [MISSING if truth is None else int(truth) for truth in truths]
    return Feature("test", path, goal, (False, True), ranks, length)
