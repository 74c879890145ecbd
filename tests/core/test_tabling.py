import pytest

from orlog import QueryError, SpecError

SPEC = """
:- table is_a/2.
is_a(rex, dog).
is_a(animal, organism).
is_a(X, Z) :- is_a(X, Y), is_a(Y, Z).
is_a(X, Y) :- @("'X' is a kind of 'Y'").
"""


def knowing(*pairs, down=()):
    def model(request):
        pair = (request.inputs["X"], request.inputs["Y"])
        model.asked.add(pair)
        return None if pair in down else "yes" if pair in pairs else "no"

    model.asked = set()
    return model


def test_left_recursion_through_an_oracle_terminates(load):
    model = knowing(("dog", "animal"))
    result = load(SPEC, model).query("is_a(rex, animal)")
    assert (result.status, result.grade, len(result.answers)) == ("true", "assumed", 1)
    assert model.asked == {("rex", "animal"), ("dog", "animal")}
    assert "is_a(rex, dog)  [stated" in result.why()


def test_rules_that_suffice_ask_nothing(load):
    engine = load("is_a(dog, animal).\n" + SPEC)
    assert engine.query("is_a(rex, organism)").grade == "derived"
    result = engine.query("is_a(rex, C)")
    assert sorted(answer["C"] for answer in result) == ["animal", "dog", "organism"]
    assert (result.grade, result.complete) == ("derived", True)


def test_a_tabled_no_is_assumed_and_an_open_one_is_unknown(load):
    result = load(SPEC, knowing()).query("is_a(rex, plant)")
    assert (result.status, result.grade) == ("false", "assumed")
    assert (
        load(SPEC, knowing(down=[("dog", "plant")])).query("\\+ is_a(rex, plant)").status
        == "unknown"
    )


def test_another_fallback_can_prove_an_undecided_call(load):
    model = knowing(("dog", "animal"), down=[("rex", "animal")])
    assert load(SPEC, model).query("is_a(rex, animal)").status == "true"


def test_a_cyclic_graph_with_judged_edges(load):
    spec = """:- table path/2.
        road(a, b). road(b, c). road(c, a). road(c, d).
        edge(X, Y) :- road(X, Y), @("'X' to 'Y' is open").
        path(X, Y) :- path(X, Z), edge(Z, Y).
        path(X, Y) :- edge(X, Y)."""
    result = load(spec, knowing(("a", "b"), ("b", "c"), ("c", "a"))).query("path(a, Y)")
    assert {answer["Y"]: len(answer.assumptions) for answer in result} == {"b": 1, "c": 2, "a": 3}


def test_tabling_shares_work(load):
    spec = """:- table fib/2.
        fib(0, 0) :- @("zero").
        fib(1, 1).
        fib(N, F) :- N > 1, A is N - 1, B is N - 2, fib(A, FA), fib(B, FB), F is FA + FB."""
    assert (
        load(spec, lambda request: "yes").query("fib(90, F)").answers[0]["F"] == 2880067194370816120
    )


def test_recursion_through_negation_is_an_error(load):
    with pytest.raises(QueryError, match="through a negation"):
        load(""":- table p/0.  p :- \\+ p, @("x").""").query("p")


def test_what_is_undefined_is_unknown(load):
    assert load(":- table p/0, q/0.  p :- tnot(q).  q :- tnot(p).").query("p").status == "unknown"


def test_a_moded_table_cannot_reach_an_oracle(load):
    with pytest.raises(SpecError, match="modes"):
        load(""":- table p(_, min).  p(X, 1) :- atom(X), @("'X'").""")


@pytest.mark.parametrize(
    "step", ["once(s(M, A)), once(s(M, B))", "findall(X, s(M, X), [A]), once(s(M, B))"]
)
@pytest.mark.parametrize(
    ("reply", "answers", "status"), [("yes", [2**60], "true"), ("", [], "unknown")]
)
def test_calls_under_a_condition_or_a_collection_are_tabled_too(load, step, reply, answers, status):
    spec = f"""
        o :- @("it holds").
        :- table s/2.
        s(0, 1) :- o.
        s(N, S) :- N > 0, M is N - 1, ( {step}, S is A + B ; once(s(M, _)), fail ).
    """
    result = load(spec, lambda _: reply).query("s(60, S)")
    assert ([answer["S"] for answer in result], result.status) == (answers, status)


def test_a_reused_table_passes_on_what_its_failure_rests_on(load):
    spec = """
        o :- @("it holds").
        :- table inner/0, outer/1.
        inner :- o.
        outer(first) :- inner.
        outer(second) :- \\+ inner.
    """
    result = load(spec, lambda _: "no").query("outer(X) ; X = apart")
    assert [(a["X"], a.grade) for a in result] == [("second", "assumed"), ("apart", "derived")]
