import pytest

from orlog import Term, UsageError

SPEC = """
born(T, D) :- @("'D' is the birth date in 'T'", [D : date]).
topic(T, K) :- @("'K' is the topic of 'T'", [K : oneof([billing, other])]).
"""


@pytest.mark.parametrize("day", ["1990-04-03", "'3 April 1990'", "date(1990, 4, 3)"])
def test_a_confirmed_value_is_read_by_its_type(load, day):
    engine = load(SPEC)
    engine.confirm(f"born(a, {day})")
    assert engine.query("born(a, D)").answers[0]["D"] == Term("date", [1990, 4, 3])


def test_a_value_outside_its_type_cannot_be_ruled_on(load):
    with pytest.raises(UsageError, match="not one of: billing, other"):
        load(SPEC).confirm("topic(a, biling)")


def test_why_says_that_an_action_failed_and_how_to_run_it_again(load):
    assert "it failed; forget it" in load("").query("action(k, fail, [])").why()
