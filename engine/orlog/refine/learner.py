"""Rules from cases, with no model: trees suggest them, and each is then cut back to its evidence.

A rule must never reach past what the cases show, since whatever it leaves goes to the oracle.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from orlog.refine.features import MISSING, Feature
from orlog.refine.holdout import LUCK

Mask: TypeAlias = NDArray[np.bool_]

_TREES = 40
_DEPTH = 5
_LEAST_CASES = 3
_LEAST_SHARE = 0.015
_MOST_RULES = 12
_LENGTH_COST = 0.8
"""A rule with one more condition must cover a quarter more cases to be preferred."""
_NEIGHBOURS = 16
"""How many cases past a threshold show whether the answer changes sharply there."""
_WHOLE = 0.9
"""Rules that cover this share of the cases are taken to be the whole truth."""
_LEAST_AGREEING = 0.6
"""Short of that, no threshold counts as sharp: at least this share is taken to agree past it."""


@dataclass(frozen=True, slots=True, order=True)
class Condition:
    """A test of one feature, against ranks in its domain."""

    feature: int
    test: Literal["at_most", "at_least", "among", "not_among"]
    ranks: tuple[int, ...]


@dataclass(frozen=True, slots=True, order=True)
class Box:
    """A rule: where all its conditions hold, the answer is the one numbered `label`."""

    label: int
    conditions: tuple[Condition, ...]


class Learner:
    """Learns from some of the cases. `labels` numbers the answer to each."""

    def __init__(
        self,
        features: Sequence[Feature],
        labels: Sequence[int],
        seen: Sequence[int],
        tolerance: float = 0,
    ) -> None:
        self._features, self._tolerance = features, tolerance
        self._columns = np.array([feature.ranks for feature in features])[:, list(seen)]
        self._labels = np.array(labels)[list(seen)]
        self._least = max(_LEAST_CASES, round(_LEAST_SHARE * len(seen)))
        self._masks: dict[Condition, Mask] = {}

    def rules(self) -> list[Box]:
        """Return a few short rules that between them cover as many cases as they safely can."""
        sound = {self._shortened(box) for box in set(self._suggested()) if self._sound(box)}
        chosen = self._cover(sorted(box for box in sound if box.conditions))
        return list(self._cautious(self._tightened(chosen)).values())

    def covers(self, box: Box) -> Mask:
        """Tell for each case whether the rule applies to it."""
        mask = np.ones(len(self._labels), dtype=bool)
        for condition in box.conditions:
            mask = mask & self._holds(condition)
        return mask

    def refitted(self, boxes: Sequence[Box]) -> dict[Box, Box]:
        """Return each rule that was learnt from fewer cases, with its thresholds fitted to these."""
        wider = {self._stretched(box): box for box in boxes}
        fitted = self._cautious(self._tightened(list(wider)))
        return {wider[box]: final for box, final in fitted.items()}

    def _cautious(self, rules: Mapping[Box, Box]) -> dict[Box, Box]:
        """Draw each threshold back from a grey zone, and drop the rules that this leaves empty."""
        masks = {box: self.covers(box) for box in rules.values()}
        whole = np.any([*masks.values()], axis=0).mean() >= _WHOLE
        kept = {}
        for key, box in rules.items():
            # Steps along a slope explain each other's edges too, but leave much between them.
            alike = [each for each in masks if each.label == box.label] if whole else [box]
            rest = ~np.any([masks[each] for each in alike], axis=0)
            least = 0 if whole else _LEAST_AGREEING
            drawn = [self._drawn_back(box, each, rest, least) for each in box.conditions]
            if self._sound(final := Box(box.label, tuple(drawn))):
                kept[key] = final
        return kept

    def _drawn_back(self, box: Box, condition: Condition, rest: Mask, least: float) -> Condition:
        """Give up the last cases before a threshold, as many as could have agreed by luck.

        If half of the `rest` just past it agree with the rule, a run of seven shows nothing.
        """
        if condition.test not in ("at_most", "at_least"):
            return condition
        column = self._columns[condition.feature]
        outward = 1 if condition.test == "at_most" else -1
        past = rest & self.covers(_without(box, condition)) & (column != MISSING)
        nearest = self._labels[past][np.argsort(outward * column[past])[:_NEIGHBOURS]]
        share = max(least, int((nearest == box.label).sum()) / (len(nearest) + 1))
        if not share:
            return condition
        inward = sorted(column[self.covers(box)].tolist(), reverse=outward > 0)
        run = math.ceil(math.log(LUCK, share))
        rank = inward[run] if run < len(inward) else inward[-1] - outward
        return replace(condition, ranks=(rank,))

    def _tightened(self, boxes: Sequence[Box]) -> dict[Box, Box]:
        """Move each bound to the last case that no other rule could explain.

        A return refused at 45 days for being damaged says nothing of where the time limit is.
        """
        widest = {box: self._widest(box) for box in boxes}
        tight = {}
        for box in sorted(widest, key=lambda box: int(self._agrees(box).sum())):
            own = self._agrees(box)
            for other, mask in widest.items():
                if other != box and other.label == box.label:
                    own &= ~mask
            if own.any():
                tight[box] = self._fitted(box, own)
            else:
                del widest[box]
        return {box: tight[box] for box in boxes if box in tight}

    def _holds(self, condition: Condition) -> Mask:
        if condition not in self._masks:
            column, ranks = self._columns[condition.feature], condition.ranks
            match condition.test:
                case "at_most":
                    mask = column <= ranks[0]
                case "at_least":
                    mask = column >= ranks[0]
                case _:
                    mask = np.isin(column, ranks, invert=condition.test == "not_among")
            self._masks[condition] = mask & (column != MISSING)
        return self._masks[condition]

    def _agrees(self, box: Box) -> Mask:
        agrees: Mask = self.covers(box) & (self._labels == box.label)
        return agrees

    def _sound(self, box: Box) -> bool:
        labels = self._labels[self.covers(box)]
        right = int((labels == box.label).sum())
        return right >= self._least and len(labels) - right <= self._tolerance * len(labels)

    def _suggested(self) -> Iterator[Box]:
        """Yield the path to each node of a forest, with the answer that is commonest there."""
        from sklearn.ensemble import RandomForestClassifier

        splits = [
            (number, rank)
            for number, feature in enumerate(self._features)
            for rank in ([None] if feature.kind == "number" else range(len(feature.domain)))
        ]
        table = [
            self._columns[n] if rank is None else self._columns[n] == rank for n, rank in splits
        ]
        forest = RandomForestClassifier(
            _TREES, criterion="entropy", max_depth=_DEPTH, max_features=0.6, random_state=0
        ).fit(np.array(table).T, self._labels)
        for estimator in forest.estimators_:
            tree = estimator.tree_
            pending: list[tuple[int, tuple[Condition, ...]]] = [(0, ())]
            while pending:
                node, path = pending.pop()
                yield Box(int(forest.classes_[tree.value[node].argmax()]), tuple(sorted(path)))
                if tree.children_left[node] >= 0:
                    number, rank = splits[int(tree.feature[node])]
                    left, right = self._sides(number, rank, tree.threshold[node])
                    pending.append((tree.children_left[node], (*path, left)))
                    pending.append((tree.children_right[node], (*path, right)))

    def _sides(self, number: int, rank: int | None, threshold: Any) -> tuple[Condition, Condition]:
        if rank is None:
            below = int(np.floor(threshold))
            return Condition(number, "at_most", (below,)), Condition(
                number, "at_least", (below + 1,)
            )
        return Condition(number, "not_among", (rank,)), Condition(number, "among", (rank,))

    def _shortened(self, box: Box) -> Box:
        """Drop each condition that the rule is sound without, and stretch those that stay."""
        while shorter := [
            rest for dropped in box.conditions if self._sound(rest := _without(box, dropped))
        ]:
            box = max(shorter, key=lambda each: int(self.covers(each).sum()))
        excluded: dict[int, tuple[int, ...]] = {}
        for each in box.conditions:
            if each.test == "not_among":
                box = _without(box, each)
                excluded[each.feature] = (*excluded.get(each.feature, ()), *each.ranks)
        merged = [Condition(number, "not_among", ranks) for number, ranks in excluded.items()]
        return self._stretched(Box(box.label, tuple(sorted([*box.conditions, *merged]))))

    def _stretched(self, box: Box) -> Box:
        """Move each threshold in turn, the costliest first, up to the first case against the rule."""
        box = self._fitted(box, self._agrees(box), thresholds_only=True)
        pending = [each for each in box.conditions if each.test in ("at_most", "at_least")]
        while pending:
            tried = {each: _swapped(box, each, self._loosest(box, each)) for each in pending}
            best = max(pending, key=lambda each: int(self.covers(tried[each]).sum()))
            pending.remove(best)
            box = self._fitted(tried[best], self._agrees(tried[best]), thresholds_only=True)
        return box

    def _loosest(self, box: Box, condition: Condition) -> Condition:
        column = self._columns[condition.feature]
        beyond = self.covers(_without(box, condition)) & ~self._holds(condition)
        against = column[beyond & (self._labels != box.label) & (column != MISSING)]
        size = len(self._features[condition.feature].domain)
        if condition.test == "at_most":
            return replace(condition, ranks=(int(against.min(initial=size)) - 1,))
        if condition.test == "at_least":
            return replace(condition, ranks=(int(against.max(initial=-1)) + 1,))
        return Condition(condition.feature, "not_among", tuple(set(against.tolist())))

    def _widest(self, box: Box) -> Mask:
        """Return the cases that the rule might cover, for all that is known."""
        return self.covers(Box(box.label, tuple(self._loosest(box, c) for c in box.conditions)))

    def _fitted(self, box: Box, cases: Mask, *, thresholds_only: bool = False) -> Box:
        conditions = []
        for each in box.conditions:
            ranks = sorted(set(self._columns[each.feature][cases].tolist()))
            if each.test in ("at_most", "at_least"):
                each = replace(each, ranks=(ranks[-1 if each.test == "at_most" else 0],))
            elif not thresholds_only:
                each = Condition(each.feature, "among", tuple(ranks))
            conditions.append(each)
        return Box(box.label, tuple(conditions))

    def _cover(self, boxes: Sequence[Box]) -> list[Box]:
        """Choose rules one by one, each for the most cases that are still left."""
        masks = {box: self._agrees(box) for box in boxes if self._sound(box)}
        worth = {
            box: _LENGTH_COST ** sum(self._features[c.feature].length for c in box.conditions)
            for box in masks
        }
        chosen: list[Box] = []
        left = np.ones(len(self._labels), dtype=bool)
        while len(chosen) < _MOST_RULES:
            gains = {box: int((mask & left).sum()) for box, mask in masks.items()}
            useful = [box for box, gain in gains.items() if gain >= self._least]
            if not useful:
                break
            chosen.append(max(useful, key=lambda box: gains[box] * worth[box]))
            left &= ~masks[chosen[-1]]
        return chosen


def _without(box: Box, condition: Condition) -> Box:
    return Box(box.label, tuple(each for each in box.conditions if each != condition))


def _swapped(box: Box, old: Condition, new: Condition) -> Box:
    return Box(box.label, tuple(new if each == old else each for each in box.conditions))
