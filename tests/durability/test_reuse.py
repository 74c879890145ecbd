"""An answer is reused only while it still stands."""

import pytest

KIND = """kind(R, K) :- @("'K' is the type of 'R'", [K : oneof([meal, travel])])."""
FACTOR = """factor(N, F) :- @("'F' divides 'N'", [F : integer, verify((F > 1, N mod F =:= 0))])."""
TOTAL = """total(R, A) :- @("'A' is the total of 'R'", [A : number])."""


def test_editing_unrelated_lines_costs_nothing(start):
    assert start(KIND, "meal").query("kind(r, K)").usage.calls == 3
    result = start(f"other(1).\n\n{KIND}\nmore :- other(_).").query("kind(r, K)")
    assert (result.answers[0]["K"], result.usage.calls) == ("meal", 0)


@pytest.mark.parametrize(
    ("edit", "model_id"),
    [
        (("total of", "sum of"), "m"),
        (("number", "integer"), "m"),
        (("number", "number, solver(arithmetic)"), "m"),
        (("number", "number, examples([total(x, 1)])"), "m"),
        (("", ""), "another"),
    ],
)
def test_another_text_type_solver_example_or_model_asks_again(start, edit, model_id):
    start(TOTAL, "12").query("total('6 at 7', A)")
    reply = "6 * 7" if "solver" in edit[1] else "42"
    result = start(TOTAL.replace(*edit), reply, model_id).query("total('6 at 7', A)")
    assert (result.answers[0]["A"], result.usage.calls) == (42, 3)


def test_editing_a_domain_file_asks_again(start, tmp_path):
    spec = """way(S, Plan) :- @("'S'", [solver(planner("d.pddl")), ahead_by(1)])."""
    domain = """(define (domain d) (:predicates (off ?x) (on ?x))
        (:action NAME :parameters (?x) :precondition (off ?x) :effect (on ?x)))"""
    for name, calls in [("press", 1), ("press", 0), ("flip", 1)]:
        (tmp_path / "d.pddl").write_text(domain.replace("NAME", name))
        engine = start(spec, "(:objects lamp) (:init (off lamp)) (:goal (on lamp))")
        result = engine.query("way(light, Plan), Plan = [Step]")
        assert (str(result.answers[0]["Step"]), result.usage.calls) == (f"{name}(lamp)", calls)


def test_a_wider_margin_tops_up_the_stored_votes(start):
    engine = start(KIND, "meal")
    calls = [engine.query("kind(r, K)", ahead_by=margin).usage.calls for margin in (3, 5, 2, 5)]
    assert calls == [3, 2, 0, 0]
    assert sorted(request.index for request in engine.asked) == [0, 1, 2, 3, 4]


def test_a_changed_guard_or_rule_checks_the_stored_answer_again(start):
    spec = FACTOR.replace("F > 1", "least(L), F > L")
    assert start(f"{spec}\nleast(1).", "3").query("factor(15, F)").answers[0]["F"] == 3
    assert start(f"{spec}\nleast(2).").query("factor(15, F)").answers[0]["F"] == 3
    engine = start(f"{spec}\nleast(3).", "5")
    assert engine.query("factor(15, F)").answers[0]["F"] == 5
    assert [str(fact) for fact in engine.ledger.facts()] == ["factor(15, 5)"]


def test_a_guard_that_is_added_and_removed_judges_the_same_samples(start):
    start(KIND, "meal").query("kind(r, K)")
    checked = start(KIND.replace("])]", r"]), check(K \== meal)]"), "travel")
    assert checked.query("kind(r, K)").answers[0]["K"] == "travel"
    assert start(KIND).query("kind(r, K)").answers[0]["K"] == "meal"


def test_a_new_constraint_checks_the_stored_answer_again(start):
    start(KIND, "meal").query("kind(r, K)")
    engine = start(f"{KIND}\nticket(r).\nfalse :- ticket(R), kind(R, meal).", "travel")
    assert engine.query("kind(r, meal)").status == "false"
    assert engine.query("kind(r, K)").answers[0]["K"] == "travel"


def test_an_outage_is_never_stored(start):
    engine = start(KIND)
    assert engine.query("kind(r, K)").status == "unknown"
    assert engine.ledger.undecided() == engine.ledger.assumptions() == []
    assert start(KIND, "meal").query("kind(r, K)").usage.calls == 3


def test_a_function_with_no_id_leaves_no_answers(start, sql):
    first = start(KIND, "meal", model_id=None)
    assert [first.query("kind(r, K)").usage.calls for _ in range(2)] == [3, 0]
    first.close()
    assert sql("SELECT count(*) FROM samples") == [(0,)]


def test_offline_replays_exactly_and_the_rest_is_unknown(start):
    replies = {"a": ["meal", "travel", "meal"], "split": ["meal", "travel"] * 8, 15: ["4", "5"]}
    goal = "factor(15, F), member(R, [a, split]), kind(R, K)"
    live = start(KIND + "\n" + FACTOR, replies).query(goal)
    offline = start(KIND + "\n" + FACTOR, offline=True)
    replay = offline.query(goal)
    assert (live.status, live.complete) == ("true", False)
    assert {**replay.to_dict(), "usage": 0} == {**live.to_dict(), "usage": 0}
    assert replay.why() == live.why()
    assert "offline" in offline.query(r"\+ kind(new, meal)").unknowns[0].reason
    assert offline.asked == []


def test_a_spent_budget_keeps_what_it_paid_for(start):
    engine, goal = start(KIND, "meal"), "forall(between(1, 4, R), kind(R, _))"
    assert engine.query(goal, max_calls=7).status == "unknown"
    assert engine.query(goal).status == "true"
    assert len(engine.asked) == 12
