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


def values(engine, goal):
    return [(answer["K"], answer.grade) for answer in engine.query(goal)]


@pytest.mark.parametrize("above", ["topic(a, other).", "topic(T, other) :- member(T, [a])."])
def test_a_confirmed_value_replaces_what_the_clauses_give(load, above):
    engine = load(above + SPEC)
    engine.confirm("topic(a, billing)")
    assert (
        values(engine, "topic(a, K)") == values(engine, "topic(_, K)") == [("billing", "derived")]
    )
    result = engine.query("topic(a, other)")
    assert (result.status, len(result.confirmed)) == ("false", 1)


HIDDEN = """kind(_Id, _, Text, K) :- @("'K' is the kind of 'Text'", [K : oneof([a, b])])."""


def relenting(request):
    return "b" if request.feedback else "a"


def test_a_person_can_answer_a_question_with_hidden_arguments(load):
    engine = load(HIDDEN, lambda request: "", on_undecided=lambda claim: "b")
    assert values(engine, "kind(1, 2, x, K)") == [("b", "derived")]
    engine.on_undecided = None
    assert values(engine, "kind(3, 4, x, K)") == [("b", "derived")]
    engine.confirm("kind(_, _, x, a)")
    assert values(engine, "kind(_, _, x, K)") == [("a", "derived")]
    with pytest.raises(UsageError, match="give every argument a value"):
        engine.confirm("kind(1, 2, _, a)")


@pytest.mark.parametrize(("ruling", "grade"), [("confirm", "derived"), ("deny", "assumed")])
def test_a_ruling_that_names_a_hidden_argument_is_about_that_goal_alone(load, ruling, grade):
    engine = load(HIDDEN.replace("_Id", "_"), relenting)
    assert values(engine, "kind(1, 2, x, K)") == [("a", "assumed")]
    getattr(engine, ruling)(f"kind(1, 2, x, {'b' if ruling == 'confirm' else 'a'})")
    both = "member(I, [2, 1, 3]), kind(I, 2, x, K)"
    assert values(engine, both) == [("a", "assumed"), ("b", grade), ("a", "assumed")]


def test_a_denial_with_a_hidden_argument_cannot_get_round_a_constraint(load):
    spec = HIDDEN + """\nfar(P) :- @("'P' is far").\nfalse :- kind(_, _, x, a), far(p)."""
    engine = load(spec, lambda request: "yes" if "P" in request.inputs else relenting(request))
    engine.deny("kind(1, 1, x, a)")
    assert values(engine, "kind(2, 2, x, K), kind(1, 1, x, _), far(p)") == [("b", "assumed")]
