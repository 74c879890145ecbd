"""Distill does not climb a slope in steps."""

import random

import pytest

from orlog.refine.features import Feature
from orlog.refine.search import search
from orlog.terms import Var


@pytest.mark.parametrize(
    ("truth", "has_rules"),
    [
        (lambda a, b: a + 2 * b < 150, False),
        (lambda a, b: a * b < 2_000, False),
        (lambda a, b: a < 50 and b < 75, True),
    ],
    ids=["sum", "product", "two thresholds"],
)
@pytest.mark.parametrize("seed", range(2))
def test_two_numbers_give_rules_only_if_they_do_not_trade_off(truth, has_rules, seed):
    draw = random.Random(seed)
    columns = [[draw.randrange(100) for _ in range(200)] for _ in "AB"]
    features = [Feature("number", (), Var(f"N{n}"), range(100), columns[n]) for n in (0, 1)]
    labels = list(map(int, map(truth, *columns)))
    assert bool(search(features, list(map(str, range(200))), labels, 0)) == has_rules
