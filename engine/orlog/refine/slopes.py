"""Numbers that trade off against each other, as in a sum or a product.

Thresholds can only climb such a slope in steps, and each step's corner sticks out of it.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from orlog.refine.features import MISSING, Feature

_FITS = 0.97
_GAIN = 0.02
"""The share of the cases that the second number must put right."""


def on_slopes(
    features: Sequence[Feature], labels: Sequence[int], among: Collection[int]
) -> set[int]:
    """Return those `among` the features that explain the answers only together with another."""
    numbers = [n for n, feature in enumerate(features) if feature.kind == "number"]
    ranks = np.array([feature.ranks for feature in features])
    answers = np.array(labels)
    found = set()
    for own in set(among).intersection(numbers):
        least = max(_FITS, _fit(ranks[[own]], answers) + _GAIN)
        if any(_fit(ranks[[own, other]], answers) >= least for other in numbers if other != own):
            found.add(own)
    return found


def _fit(ranks: NDArray[np.int_], answers: NDArray[np.int_]) -> float:
    """Return the share of the answers that a smooth boundary gets right."""
    from sklearn.linear_model import LogisticRegression

    counts = ranks.T - MISSING + 1
    # At this scale the penalty on weights hardly counts, so the boundary can be sharp.
    table = 100 * np.hstack([counts / counts.max(axis=0), np.log(counts)])
    model = LogisticRegression(solver="newton-cholesky")
    return float(model.fit(table, answers).score(table, answers))
