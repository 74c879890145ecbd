"""What a query asserts from an oracle's answer is no stronger in the next query."""

import contextlib

import pytest

from orlog import QueryError

SPEC = """
:- dynamic seen/1, log/1.
seen(stated).
plain(1).
pet(X) :- @("'X' is a pet").
half(N, H) :- @("'H' is half of 'N'", [H : integer, verify(H * 2 =:= N)]).
known(X) :- seen(X).
drop(X) :- retract(seen(X)).
holds(Goal) :- call(Goal).
"""


@pytest.fixture
def engine(load):
    return load(SPEC, lambda request: "3" if "N" in request.inputs else "yes")


@pytest.mark.parametrize(
    ("change", "reading"),
    [
        ("assertz(seen(cat))", "seen(cat)"),
        ("assertz(seen(cat))", "findall(X, known(X), [_, _])"),
        ("assertz(seen(cat))", "clause(seen(cat), true)"),
        ("assertz(seen(cat))", "retract(seen(cat))"),
        ("assertz(seen(cat))", "holds(seen(cat))"),
        ("assertz(brand_new(cat))", "brand_new(cat)"),
        ("assertz(pet(dog))", "pet(dog)"),
        ("retract(seen(stated))", "seen(stated)"),
        ("retractall(seen(_))", "\\+ known(_)"),
        ("nb_setval(best, cat)", "nb_getval(best, cat)"),
        ("flag(pets, _, 1)", "flag(pets, 1, 1)"),
        ("recordz(pets, cat)", "recorded(pets, cat)"),
        ("(pet(dog) -> true ; assertz(seen(dog)))", "\\+ seen(dog)"),
        ("(pet(dog) -> true ; assertz((seen(dog) :- true)))", "\\+ seen(dog)"),
        ("(pet(dog) -> true ; drop(stated))", "seen(stated)"),
    ],
)
def test_a_change_that_rests_on_an_assumption_is_assumed_when_read(engine, change, reading):
    engine.query(f"pet(cat), {change}")
    assert engine.query(reading, require="solved").status == "unknown"
    result = engine.query(reading)
    assert result.grade == "assumed"
    assert "an earlier query could change it, and rested on pet(cat)" in str(result.assumptions[0])
    assert engine.query("plain(1), \\+ log(_), \\+ nb_current(other, _)").grade == "derived"


def test_the_proof_shows_it_and_a_copy_inherits_it(engine):
    engine.query("pet(cat), assertz(seen(cat))")
    assert "rested on pet(cat)" in engine.query("known(cat)").why()
    engine.query("forall(seen(X), assertz(log(X)))")
    assert engine.query("log(cat)").grade == "assumed"


def test_the_weakest_grade_stays_until_a_reload(engine):
    engine.query("assertz(seen(0))")
    assert engine.query("seen(0)").grade == "derived"
    engine.query("half(6, H), assertz(seen(H))", limit=1)
    assert engine.query("seen(3)").grade == "verified"
    engine.query("pet(cat), assertz(seen(cat))")
    engine.query("half(6, H), assertz(seen(H))", limit=1)
    assert engine.query("seen(cat)").grade == "assumed"
    engine.reload()
    assert engine.query("seen(stated)").grade == "derived"


def test_a_query_that_was_cut_short_still_marks_what_it_changed(engine):
    engine.query("pet(cat), assertz(seen(cat)), pet(dog)", max_calls=3)
    assert engine.query("seen(cat)").grade == "assumed"


def test_a_claim_that_such_a_fact_refutes_is_only_assumed_false(load):
    engine = load(
        SPEC + """wild(X) :- @("'X' is wild").  false :- seen(X), wild(X).""", lambda _: "yes"
    )
    engine.query("pet(cat), assertz(seen(cat))")
    result = engine.query("wild(cat)")
    assert (result.status, result.grade, result.usage.calls) == ("false", "assumed", 0)


def test_an_open_goal_that_changed_nothing_marks_nothing(engine):
    engine.query("holds(pet(cat))")
    assert engine.query("holds(seen(stated))").grade == "derived"


@pytest.mark.parametrize("constraint", ["", "false :- pet(stone)."])
@pytest.mark.parametrize("change", ["assertz(log(X))", "action(k(X), assertz(log(X)), [])"])
def test_a_spent_budget_keeps_the_changes_behind_the_answers_so_far(load, constraint, change):
    engine = load(SPEC + constraint, lambda request: "yes")
    result = engine.query(f"member(X, [a, b, c]), pet(X), {change}", max_calls=6)
    assert [answer["X"] for answer in result] == ["a", "b"]
    logged = engine.query("log(X)")
    assert ([answer["X"] for answer in logged], logged.grade) == (["a", "b"], "assumed")
    engine.query(f"member(X, [a, b]), pet(X), {change}")
    assert len(engine.query("log(X)").answers) == (2 if "action" in change else 4)


@pytest.mark.parametrize("ending", ["throw(oops)", "repeat, fail"])
def test_an_error_or_a_timeout_keeps_changes_in_their_order(load, ending):
    engine = load(SPEC + "false :- pet(stone).", lambda request: "yes")
    changes = "assertz(seen(b)), asserta(seen(a)), assertz(seen(c)), retract(seen(stated))"
    with contextlib.suppress(QueryError):
        engine.query(
            f"pet(cat), {changes}, assertz(seen(d)), retract(seen(c)), {ending}", timeout=2
        )
    assert [answer["X"] for answer in engine.query("seen(X)")] == ["a", "b", "d"]


def test_a_query_that_is_stopped_keeps_very_many_changes(load):
    engine = load(SPEC + "false :- pet(stone).", lambda request: "yes")

    @engine.register
    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        engine.query("pet(a), forall(between(1, 300000, N), assertz(log(N))), interrupt")
    assert engine.query("aggregate_all(count, log(_), N)").answers[0]["N"] == 300_000


def test_a_kept_retraction_takes_the_same_clause(load):
    engine = load(SPEC + "log(1). log(_). false :- pet(stone).", lambda request: "yes")
    with pytest.raises(QueryError):
        engine.query("pet(a), retract(log(2)), throw(oops)")
    assert engine.query("findall(X, log(X), L)").answers[0]["L"] == [1]
