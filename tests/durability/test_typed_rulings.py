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


@pytest.mark.parametrize(
    ("options", "first", "denied", "second", "expected"),
    [
        ("X : number, solver(arithmetic)", "3 / 10", "0.3", "3 * 10", 30),
        ("X : atom", "Paris", "paris", "rome", "rome"),
    ],
)
def test_a_denial_covers_every_spelling_of_its_value(
    load, options, first, denied, second, expected
):
    spec = f"""p(T, X) :- @("'X' fits 'T'", [{options}])."""
    engine = load(spec, lambda request: second if request.feedback else first)
    engine.query("p('3 and 10', X)")
    engine.deny(f"p('3 and 10', {denied})")
    assert engine.ledger.facts() == engine.ledger.assumptions() == []
    assert engine.query("p('3 and 10', X)").answers[0]["X"] == expected


@pytest.mark.parametrize("goal", ["topic(a, other), topic(b, other)", "\\+ topic(a, other)"])
def test_a_ruling_on_a_control_construct_is_refused(load, goal):
    with pytest.raises(UsageError, match="one predicate"):
        load(SPEC).confirm(goal)
