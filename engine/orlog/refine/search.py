"""The search for rules with no model: learn from some cases, and judge on the others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from orlog.clauses import BUILT_IN, arguments, indicator, variables
from orlog.refine.features import Feature
from orlog.refine.holdout import LEAST_HELD_OUT, LUCK, Score, luck, splits
from orlog.refine.learner import Box, Condition, Learner
from orlog.refine.slopes import on_slopes
from orlog.terms import Term, Value, Var

_OPPOSITE = {"=<": ">", "==": "\\=="}
_UNEXPLAINED = 0.2
_NEARLY_ALL = 0.98


@dataclass(frozen=True, slots=True)
class Found:
    """A rule that the held-out answers bore out."""

    goals: Sequence[Value]
    label: int
    tested: frozenset[int]
    """The numbers of the features in its conditions."""
    held_out: Score
    cases: frozenset[int]


def search(
    features: Sequence[Feature], keys: Sequence[str], labels: Sequence[int], tolerance: float
) -> list[Found]:
    """Return the rules of the fold that did best, or none if no fold's beat chance."""
    if not features:
        return []
    everything = Learner(features, labels, range(len(labels)), tolerance)

    def said(box: Box) -> dict[int, int]:
        return dict.fromkeys(everything.covers(box).nonzero()[0].tolist(), box.label)

    folds = []
    for seen, held in splits(keys, labels):
        boxes = Learner(features, labels, seen, tolerance).rules()
        folds.append((held, {box: Score.of(said(box), labels, held) for box in boxes}))
    # A kind of rule that fails in one fold, or that only one finds, passed the others by luck.
    refuted = {_shape(b) for _, each in folds for b in each if each[b].refuted(tolerance)}
    proposed = Counter(shape for _, each in folds for shape in set(map(_shape, each)))
    best: list[Found] = []
    for held, scores in folds:
        if luck(list(map(said, scores)), labels, held) > LUCK:
            continue
        passed = [
            box
            for box, score in scores.items()
            if len(score.right) >= LEAST_HELD_OUT
            and _shape(box) not in refuted
            and proposed[_shape(box)] > 1
        ]
        found = [
            Found(
                _goals(final, features),
                box.label,
                frozenset(each.feature for each in final.conditions),
                scores[box],
                frozenset(said(final)),
            )
            for box, final in everything.refitted(passed).items()
        ]
        best = max(best, _beyond_luck(found, labels), key=lambda rules: _worth(rules, len(labels)))
    if len(frozenset().union(*(rule.cases for rule in best))) < _NEARLY_ALL * len(labels):
        sloping = on_slopes(features, labels, {number for rule in best for number in rule.tested})
        best = [rule for rule in best if sloping.isdisjoint(rule.tested)]
    return sorted(best, key=lambda rule: (rule.label, -len(rule.cases)))


def _beyond_luck(rules: Sequence[Found], labels: Sequence[int]) -> list[Found]:
    """Drop the rules that only nibble at cases which nothing explains, where runs occur by chance."""
    unexplained = set(range(len(labels))).difference(*(rule.cases for rule in rules))
    if len(unexplained) < _UNEXPLAINED * len(labels):
        return list(rules)
    kept: list[Found] = []
    for rule in sorted(rules, key=lambda rule: -len(rule.cases)):
        own = rule.cases.difference(*(each.cases for each in kept))
        rivals = own | unexplained
        share = sum(labels[case] == rule.label for case in rivals) / len(rivals)
        if share ** len(own) <= LUCK:
            kept.append(rule)
    return kept


def _shape(box: Box) -> Hashable:
    """Return all of a rule but its thresholds."""
    return box.label, frozenset(
        each if each.test == "among" and not each.ranks[1:] else (each.feature, each.test)
        for each in box.conditions
    )


def _worth(rules: Sequence[Found], cases: int) -> float:
    """Each goal must pay for itself, since a longer rule that fits as well is likelier to be wrong."""
    covered = len(frozenset().union(*(rule.cases for rule in rules)))
    return covered / cases - 0.005 * sum(len(rule.goals) for rule in rules)


def _goals(box: Box, features: Sequence[Feature]) -> list[Value]:
    ordered = sorted(box.conditions, key=lambda each: (each.feature, each.test))
    goals = [goal for each in ordered for goal in _condition_goals(each, features[each.feature])]
    anchored: list[Value] = []
    for goal in goals:
        if isinstance(goal, Term) and goal.name == "\\+":
            # That the spec does not say so is no evidence about a thing that it has never met.
            for variable in variables(goal):
                anchor = features[0].anchors.get(variable)
                if anchor and not any(_introduces(each, variable) for each in goals):
                    anchored.append(anchor)
        anchored.append(goal)
    return list({repr(goal): goal for goal in anchored}.values())


def _introduces(goal: Value, variable: Var) -> bool:
    """Tell whether `goal` holds only of an input that the spec has facts about."""
    return (
        "#" not in variable.name and indicator(goal) not in BUILT_IN and variable in arguments(goal)
    )


def _condition_goals(condition: Condition, feature: Feature) -> Iterator[Value]:
    """Yield the goals that test a condition."""
    yield from feature.path
    subject, values = feature.subject, [feature.domain[rank] for rank in condition.ranks]
    if feature.kind == "number":
        yield Term("number", [subject])
        yield Term("=<" if condition.test == "at_most" else ">=", (subject, values[0]))
    elif feature.kind == "label":
        yield Term("memberchk", (subject, values)) if values[1:] else Term("==", (subject, *values))
    elif values[0]:
        yield subject
    elif isinstance(subject, Term) and subject.name in _OPPOSITE:
        yield Term(_OPPOSITE[subject.name], subject.args)
    else:
        yield Term("\\+", [subject])
