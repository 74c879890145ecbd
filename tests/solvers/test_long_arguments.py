import pytest

from orlog import Rejected, Task
from orlog.solvers import builtin_solver

CHAIN = "P0(a)\n" + "".join(f"all x. (P{n}(x) -> P{n + 1}(x))\n" for n in range(60))


def verdict(source):
    return builtin_solver("logic").solve(source, Task("", outputs={"V": None})).rows[0][0]


@pytest.mark.parametrize(
    ("conclusion", "expected"), [("P60(a)", "entailed"), ("-P60(a)", "refuted"), ("P60(b)", "open")]
)
def test_a_chain_of_sixty_rules_is_decided(conclusion, expected):
    assert verdict(CHAIN + conclusion) == expected


def test_a_long_contradiction_proves_nothing():
    with pytest.raises(Rejected, match="contradict"):
        verdict(CHAIN + "-P60(a)\nQ(a)")
