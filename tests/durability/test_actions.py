"""Each action happens once, and never past an undecided branch."""

from pathlib import Path

import pytest

from orlog import QueryError, UsageError

SPEC = """
animal(X) :- @("'X' is an animal").
plant(X) :- @("'X' is a plant").
name(N) :- @("'N' is a name", [N : atom]).
log(Line) :- open(log, append, S), writeln(S, Line), close(S).
logged(Line) :- exists_file(log), read_file_to_string(log, T, []), sub_atom(T, _, _, _, Line).
act(Key) :- action(Key, log(Key), []).
"""
CRASH = "action(k, (log(k), atom_length(_, _)), [])"


def log():
    return Path("log").read_text().split() if Path("log").exists() else []


def crash(engine, goal=CRASH):
    with pytest.raises(QueryError):
        engine.query(goal)


def test_an_action_runs_once_and_its_result_is_reused(start):
    goal = "member(_, [1, 2]), action(k, (log(k), random(X)), [])"
    found = {answer["X"] for _ in range(2) for answer in start(SPEC).query(goal).answers}
    assert (len(found), log()) == (1, ["k"])


def test_a_failed_action_is_not_tried_again_until_it_is_forgotten(start):
    engine, goal = start(SPEC), "action(k, (log(k), fail), [])"
    assert ([engine.query(goal).status for _ in range(2)], log()) == (["false"] * 2, ["k"])
    assert engine.forget("action(k)") == 1
    assert (engine.query(goal).status, log()) == ("false", ["k", "k"])


@pytest.mark.parametrize(
    "goal",
    [
        "animal(x), act(a)",
        "(animal(x) -> act(a) ; act(b))",
        "(animal(x), act(a) ; act(b))",
        "(animal(x) ; true), act(a)",
        r"\+ animal(x), act(a)",
        "findall(X, (member(X, [x]), animal(X)), _), act(a)",
        "catch(animal(x), _, true), act(a)",
        "forall(member(X, [x, y]), (animal(X) -> true ; act(X)))",
        "ignore(animal(x)), G = act(a), call(G)",
        "freeze(X, act(a)), ignore((animal(x), X = 1)), X = 2",
        "action(k, (animal(x) -> log(a) ; log(b)), []) ; act(c)",
    ],
)
def test_no_action_runs_past_an_undecided_branch(start, goal):
    result = start(SPEC).query(goal)
    assert not result.complete
    assert log() == []


def test_outcome_lets_an_action_handle_the_undecided(start):
    assert start(SPEC).query("outcome(animal(x), unknown), act(tell)").status == "true"
    assert log() == ["tell"]


def test_the_scout_why_audit_and_offline_run_no_action(start):
    engine = start(SPEC, {1: "yes", 2: "yes", 3: "no"}, concurrency=8)
    goal = "forall(between(1, 4, N), (animal(N), act(N)))"
    result = engine.query(goal)
    assert (result.status, log()) == ("false", ["1", "2"])
    engine.forget("action(2)")
    result.why()
    engine.audit()
    assert "offline" in engine.query(goal, offline=True).unknowns[0].reason
    assert engine.query("act(1)", offline=True).status == "true"
    assert log() == ["1", "2"]


def test_an_interrupted_action_is_unknown_and_stops_the_rest(start):
    crash(start(SPEC))
    result = start(SPEC).query("act(k) ; act(other)")
    assert (result.status, log()) == ("unknown", ["k"])
    assert "interrupted" in result.unknowns[0].reason


@pytest.mark.parametrize("first", [CRASH, "action(k, atom_length(_, _), [])"])
def test_done_says_whether_an_interrupted_action_happened(start, first):
    engine = start(SPEC)
    crash(engine, first)
    result = engine.query("action(k, log(k), [done(logged(k))])")
    assert (result.status, log(), engine.ledger.undecided()) == ("true", ["k"], [])
    assert all(claim.truth for claim in result.claims)


@pytest.mark.parametrize("happened", [True, False])
@pytest.mark.parametrize("way", ["ruling", "callback", "review"])
def test_a_person_says_whether_an_interrupted_action_happened(start, orlog, way, happened):
    engine = start(SPEC, on_undecided=(lambda claim: happened) if way == "callback" else None)
    crash(engine)
    if way == "ruling":
        (engine.confirm if happened else engine.deny)("action(k)")
    elif way == "review":
        assert "action(k)" in orlog("review", "spec.pl", typed="yes\n" if happened else "no\n")[1]
    assert (engine.query("act(k)").status, len(log())) == ("true", 1 if happened else 2)


def test_an_action_under_way_or_finished_is_not_open_to_review(start):
    engine, other, queues = start(SPEC), start(SPEC), []
    engine.register(lambda: queues.append(other.ledger.undecided()) or True, "look")
    engine.query("action(k, look, [])")
    assert queues == [[]]
    with pytest.raises(UsageError, match="has finished"):
        other.deny("action(k)")


def test_a_reused_result_keeps_the_grade_of_the_answers_in_it(start):
    engine, goal = start(SPEC, "rex"), "action(k, (name(N), log(N)), [])"
    assert [engine.query(goal).grade for _ in range(2)] == ["assumed", "assumed"]
    assert engine.query(goal, require="solved").status == "unknown"


def test_answers_that_led_to_an_action_go_to_a_person_when_they_conflict(start):
    spec = SPEC + "false :- animal(X), plant(X)."
    engine = start(spec, lambda request: "no" if request.feedback else "yes")
    goal = "(animal(x) -> act(pay) ; act(refuse)), plant(x)"
    assert [engine.query(goal).status for _ in range(2)] == ["unknown", "unknown"]
    assert (log(), len(engine.ledger.undecided())) == (["pay"], 2)


@pytest.mark.parametrize(
    ("goal", "message"),
    [("action(_, true, [])", "must name one action"), ("action(k, true, [unod(x)])", "unod")],
)
def test_a_malformed_action_is_a_clear_error(start, goal, message):
    with pytest.raises(QueryError, match=message):
        start(SPEC).query(goal)


def test_a_reused_result_keeps_its_dicts_and_its_outputs_though_an_input_differs(load):
    engine = load("reply(_, _{id: 42, tags: [_{a: 1}]}).")
    for time in (1, 2):
        goal = "action(k, reply(T, _D), []), _D = _{id: Id, tags: [_{a: A}]}"
        answer = engine.query(goal, T=time).answers[0]
        assert (answer["Id"], answer["A"]) == (42, 1)


@pytest.mark.parametrize(
    "goal", ["page(X)", "notify(X)", "(animal(X), notify(X))", "forall(animal(X), notify(X))"]
)
def test_a_proof_does_not_call_an_actions_python_function_again(start, goal):
    engine, sent = start(SPEC + "notify(X) :- page(X).", "yes"), []
    engine.register(lambda name: sent.append(name) or True, "page")
    result = engine.query(f"X = cat, action(k, {goal}, [])")
    assert "action(k)" in result.why()
    result.to_dict(proof=True)
    assert sent == ["cat"]


HALF = """
pick(N) :- @("'N' is a number", [N : integer]).
half(N, H) :- @("'H' is half of 'N'", [H : integer, verify(N =:= 2 * H), backtrack_to(pick/1)]).
"""


def odd_then_even(request):
    return str(request.inputs["N"] // 2) if request.inputs else "8" if request.feedback else "7"


@pytest.mark.parametrize(
    "goal", ["pick(N), action(k, half(N, _), [undo(true)])", "action(k, (pick(N), half(N, _)), [])"]
)
def test_going_back_never_leaves_an_action_half_done(start, goal):
    engine = start(HALF, odd_then_even)
    assert "the action k, which has not finished" in engine.query(goal).unknowns[0].reason
    assert engine.ledger.history() == []


def test_going_back_within_an_action_that_can_tell_whether_it_happened(start):
    result = start(HALF, odd_then_even).query("action(k, (pick(N), half(N, _)), [done(fail)])")
    assert result.answers[0]["N"] == 8
