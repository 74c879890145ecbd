"""Not knowing is never "no"."""

import pytest

SPEC = """
:- dynamic log/1.
down :- @("down").
yes :- @("yes").
no :- @("no").
pick(X) :- member(X, [1, 2]), ( X == 1 -> down ; yes ).
safe :- down, !, fail.
safe.
commit :- down, !.
commit :- assertz(log(rollback)).
either :- ( down ; yes ), !.
woken(X) :- freeze(X, down).
matched(a) => down.
stored(down).
"""


def model(request):
    word = request.messages[-1]["content"].split()[-1]
    if word == "down":
        raise ConnectionError("outage")
    return word


@pytest.mark.parametrize(
    "goal",
    [
        "\\+ down",
        "( down -> true ; true )",
        "( down *-> true ; true )",
        "safe",
        "once(pick(X))",
        "findall(X, pick(X), L)",
        "aggregate_all(count, pick(_), N)",
        "setof(X, pick(X), L)",
        "forall(member(G, [yes, down]), G)",
        "exclude(call, [down], L)",
        "catch(\\+ down, _, true)",
        "catch(commit, _, true)",
        "ignore(down)",
        "limit(1, pick(X))",
        "distinct(K, ( K = a, pick(X) )), X == 2",
        "\\+ catch(concurrent_forall(true, down), _, fail)",
        "catch(first_solution(_, [yes], []), _, true)",
        "format(atom(_), '~@', [ignore(down)])",
        "with_output_to(string(S), ignore(down))",
        "\\+ ( woken(X), X = 1 )",
        "catch(( woken(X), X = 1 ), _, true)",
        "\\+ matched(a)",
        "stored(G), \\+ G",
        "assertz((late :- down)), \\+ late",
        "term_to_atom(G, down), \\+ G",
        "phrase(( \\+ { down } ), [])",
    ],
)
def test_unknown_spreads(load, goal):
    result = load(SPEC, model).query(goal)
    assert result.status == "unknown"
    assert result.unknowns


@pytest.mark.parametrize(
    ("goal", "status", "complete"),
    [
        ("down ; yes", "true", False),
        ("either", "true", True),
        ("\\+ ( down ; yes )", "false", True),
        ("once(pick(_))", "true", True),
        ("forall(member(X, [1, 2]), ( X == 1 -> down ; no ))", "false", True),
        ("catch(( down ; yes ), _, fail)", "true", False),
        ("no, down", "false", True),
    ],
)
def test_a_branch_that_needs_no_open_question_still_decides(load, goal, status, complete):
    result = load(SPEC, model).query(goal)
    assert (result.status, result.complete) == (status, complete)


@pytest.mark.parametrize(
    "goal",
    [
        "commit",
        "( down ; assertz(log(x)) )",
        "( down -> true ; assertz(log(x)) )",
        "catch(down, _, true) ; assertz(log(x))",
        "forall(member(G, [down, yes]), ( G -> assertz(log(G)) ; true ))",
        "( down ; format('x'), assertz(log(x)) )",
    ],
)
def test_an_outage_triggers_no_side_effect(load, capsys, goal):
    engine = load(SPEC, model)
    assert engine.query(goal).status == "unknown"
    assert engine.query("log(_)").status == "false"
    assert capsys.readouterr().out == ""


def test_answers_before_the_stop_stand(load):
    result = load(SPEC, model).query("member(G, [yes, down, yes]), G, assertz(log(G))")
    assert (len(result.answers), result.complete) == (1, False)


@pytest.mark.parametrize(
    "goal",
    [
        "\\+ no",
        "( no -> fail ; true )",
        "catch(( no, _ is foo + 1 ; true ), _, fail)",
        "findall(x, no, [])",
        "( yes, assertz(log(x)), fail ; log(x) )",
        "( no, assertz(log(x)) ; \\+ log(x) )",
    ],
)
def test_a_no_is_an_assumption_too(load, goal):
    result = load(SPEC, model).query(goal)
    assert (result.status, result.grade) == ("true", "assumed")


def test_an_answer_does_not_rest_on_other_branches(load):
    answers = load(SPEC, model).query("yes ; no ; true").answers
    assert [answer.grade for answer in answers] == ["assumed", "derived"]
