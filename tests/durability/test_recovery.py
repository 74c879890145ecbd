"""Retries, `backtrack_to`, and the defences against systematic error."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from orlog import Engine
from orlog.running.recovery import MOST_BACKTRACKS

SPEC = r"""
:- dynamic picked/1.
pick(Key, N) :- @("'N' is a number for 'Key'", [N : integer]).
half(N, H) :- @("'H' is half of 'N'", [H : integer, verify(halves(N, H)), backtrack_to(pick/2)]).
halves(N, H) :- ( N =:= 2 * H -> true ; reject("Twice that is not the number.") ).
log(Line) :- open(log, append, S), writeln(S, Line), close(S).
undoable(Key) :- action(Key, log(do:Key), [undo(log(undo:Key))]).
"""


def model(request):
    """Picks an odd number, which has no half, until it is told so."""
    if "Key" in request.inputs:
        return "8" if request.feedback else "7"
    return str(request.inputs["N"] // 2)


def log():
    return Path("log").read_text().split()


def test_a_retry_sees_the_reasons_and_the_prompt_stays_bounded(start):
    spec = """guess(N) :- @("'N' is the secret", [N : integer, verify(secret(N)), max_samples(60)]).
              secret(N) :- N < 50 -> format(string(R), "~w is low~*c", [N, 9000, 0'!]), reject(R) ; true."""
    engine = start(spec, lambda request: str(request.index))
    assert engine.query("guess(N)").answers[0]["N"] == 50
    prompts = [request.messages[-1]["content"] for request in engine.asked]
    assert "49 is low" in prompts[50]
    assert max(map(len, prompts)) < 5_000


def test_a_stall_withdraws_the_earlier_answer_and_says_why(start):
    engine, goal = start(SPEC, model), "pick(a, N), half(N, H)"
    result = engine.query(goal)
    assert (dict(result.answers[0]), result.usage.calls) == ({"N": 8, "H": 4}, 3 + 3 + 3 + 1)
    assert all(part in engine.asked[6].feedback[0] for part in ("7", "half/2", "Twice that"))
    assert list(map(str, engine.ledger.assumptions())) == ["pick(a, 8)"]
    assert [record.kind for record in engine.ledger.history()] == ["backtrack"]
    assert engine.query(goal, offline=True).answers == result.answers


def test_without_the_option_no_settled_answer_is_asked_again(start):
    engine = start(SPEC.replace(", backtrack_to(pick/2)", ""), model)
    assert engine.query("pick(a, N), half(N, _)").status == "unknown"
    assert engine.query("pick(a, N), N > 7").status == "false"
    assert sum("Key" in request.inputs for request in engine.asked) == 3


@pytest.mark.parametrize("between", ["true", "assertz(picked(B))"])
def test_only_the_latest_call_on_the_proof_path_is_withdrawn(start, between):
    goal = f"pick(a, A), pick(b, B), {between}, (pick(c, _), fail ; half(B, _))"
    engine = start(SPEC, model)
    assert dict(engine.query(goal).answers[0]) == {"A": 7, "B": 8}
    assert [str(record.goal) for record in engine.ledger.history()] == ["pick(b, N)"]


def test_backtracking_rolls_back_the_database_and_the_answers_found(start):
    engine = start(SPEC, model)
    result = engine.query("pick(a, N), assertz(picked(N)), (true ; half(N, _))")
    assert {answer["N"] for answer in result.answers} == {8}
    assert [answer["N"] for answer in engine.query("picked(N)").answers] == [8]


def test_backtracking_is_bounded_across_runs_and_then_goes_to_a_person(start):
    engine = start(SPEC, lambda request: "7")
    results = [engine.query("pick(a, N), half(N, _)") for _ in range(2)]
    assert ([result.status for result in results], results[1].usage.calls) == (["unknown"] * 2, 0)
    assert len(engine.ledger.history()) == MOST_BACKTRACKS
    assert [str(claim.goal) for claim in engine.ledger.undecided()] == ["half(7, H)"]


def test_a_person_s_answer_is_not_withdrawn_nor_an_earlier_one_for_it(start):
    engine = start(SPEC, model)
    engine.confirm("pick(b, 9)")
    assert engine.query("pick(a, _), pick(b, N), half(N, _)").status == "unknown"
    assert [record.kind for record in engine.ledger.history()] == ["confirm"]


@pytest.mark.parametrize("replies", [ConnectionError("down"), ["", *["1", "2"] * 8]])
def test_an_outage_or_a_split_vote_withdraws_nothing(start, replies):
    engine = start(SPEC.replace("verify(halves(N, H)), ", ""), {"a": "7", 7: replies})
    assert engine.query("pick(a, N), half(N, _)").status == "unknown"
    assert engine.ledger.history() == []


def test_actions_are_undone_latest_first_and_no_further_back_than_needed(start):
    goal = "undoable(a), pick(a, N), undoable(b), undoable(a), undoable(N), half(N, _)"
    assert start(SPEC, model).query(goal).status == "true"
    assert log() == ["do:a", "do:b", "do:7", "undo:7", "undo:b", "do:b", "do:8"]


@pytest.mark.parametrize(
    ("between", "why", "lines"),
    [
        ("action(k, log(k), []), undoable(b)", "k, which has no undo", ["k", "do:b"]),
        ("action(k, log(k), [undo(fail)])", "undo of the action k failed", ["k"]),
        ("action(k, log(k), [undo(atom_length(_, _))])", "raised an error", ["k"]),
    ],
)
def test_an_action_that_cannot_be_undone_sends_the_question_to_a_person(start, between, why, lines):
    engine, goal = start(SPEC, model), f"pick(a, N), {between}, half(N, _)"
    assert why in engine.query(goal).unknowns[0].reason
    assert why in engine.ledger.undecided()[-1].reason
    assert (engine.query(goal).status, log()) == ("unknown", lines)


def test_backtracking_does_not_leave_an_action_half_way(start):
    engine = start(SPEC, model)
    result = engine.query("pick(a, N), action(k, (log(k), half(N, _)), [])")
    assert "has not finished" in result.unknowns[0].reason
    assert engine.ledger.history() == []


def test_a_failed_action_with_no_undo_is_not_run_again(start):
    goal = "pick(a, N), ignore(action(k, (log(k), fail), [])), half(N, _)"
    assert (start(SPEC, model).query(goal).status, log()) == ("true", ["k"])


def test_a_taste_for_the_first_label_cannot_win_a_vote(start):
    spec = """kind(K) :- @("'K' is the type", [K : oneof([meal, travel, hotel])])."""
    engine = start(spec, lambda r: r.messages[-1]["content"].split("one of: ")[1].split(",")[0])
    (unknown,) = engine.query("kind(_)").unknowns
    assert {label for label, _ in unknown.candidates} == {"meal", "travel", "hotel"}


@pytest.mark.parametrize(("second", "status"), [("yes", "true"), ("no", "unknown")])
def test_a_vote_across_models_needs_them_to_agree(start, second, status):
    spec = """sure(X) :- @("'X' holds", [model(vote([a, b]))])."""
    asked = []
    models = {
        name: lambda request, name=name, reply=reply: asked.append(name) or reply
        for name, reply in [("a", "yes"), ("b", second)]
    }
    assert start(spec, models=models).query("sure(x)").status == status
    assert set(asked) == {"a", "b"}


def test_the_builder_backtracks_when_the_tests_are_wrong(tmp_path):
    example = shutil.copytree(Path(__file__).parents[2] / "examples" / "builder", tmp_path / "spec")
    code = """import dataclasses
Item = dataclasses.make_dataclass("Item", ["name", "price", "count"])
Item.total = lambda self: self.price * self.count"""

    def writer(request):
        if "Tests" in request.inputs:
            return code
        if request.index == 0:
            return "Sure, here are some tests!"
        total = 6 if "stuck" in request.feedback[0] else 5
        return f"def test_total():\n    assert Item('pen', 2, 3).total() == {total}"

    project = tmp_path / "shop"
    with Engine(example / "builder.pl", model=writer) as engine:
        assert engine.query("build(Folder)", Folder=str(project), limit=1).status == "true"
        assert [record.kind for record in engine.ledger.history()] == ["backtrack"]
        assert engine.query("build(Folder)", Folder=str(example)).status == "false"
    assert {file.name for file in project.iterdir()} == {
        "pyproject.toml",
        "model.py",
        "test_model.py",
    }
    subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=project, check=True)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("pick(a, N), assertz(picked(N)), tabled(_)", "findall(_X, tabled(_X), L)", [8]),
        ("pick(a, N), flag(k, _F, _F + N)", "get_flag(k, _X), L = [_X]", [8]),
        ("action(k, assertz(picked(0)), []), pick(a, N)", "findall(_X, picked(_X), L)", [0]),
        ("action(k, retract(stock(1)), []), pick(a, N)", "findall(_X, stock(_X), L)", [2]),
        ("action(k, nb_setval(g, [1]), []), pick(a, N)", "nb_getval(g, L)", [1]),
        ("action(k, pick(a, N), [undo(true)])", "L = [N]", [8]),
    ],
)
def test_a_restart_leaves_what_one_run_without_the_bad_answer_would(start, before, after, expected):
    more = ":- table tabled/1. tabled(X) :- picked(X).  :- dynamic stock/1. stock(1). stock(2)."
    engine = start(SPEC + more, model)
    assert engine.query(f"{before}, half(N, _), {after}").answers[0]["L"] == expected


def test_an_actions_facts_are_made_again_only_after_a_restart(start):
    engine = start(SPEC, model)
    for _ in range(2):
        engine.query("action(k, assertz(picked(0)), []), pick(a, N), half(N, _)")
    assert len(engine.query("picked(X)").answers) == 1


def test_a_corrected_guard_gets_its_retries_and_an_unchanged_one_no_more(start):
    spec = """n(N) :- @("'N' is a number", [N : integer, verify((N > 9 ; reject(%s)))])."""

    def obedient(request):
        return "10" if "bigger" in request.feedback else "3"

    assert [start(spec % "no", obedient).query("n(N)").usage.calls for _ in "ab"] == [15, 0]
    assert [start(spec % "bad", obedient).query("n(N)").usage.calls for _ in "ab"] == [14, 0]
    result = start(spec % "bigger", obedient).query("n(N)")
    assert (result.status, result.usage.calls) == ("true", 1)


def test_with_no_restart_a_caught_error_and_a_spent_budget_undo_no_counter_or_action(start):
    engine = start(SPEC, model)
    assert engine.query("catch(action(k, (assertz(picked(1)), throw(x)), []), x, true), picked(1)")
    engine.query("flag(count, _, 5), pick(a, _)", max_calls=1)
    assert engine.query("get_flag(count, 5)")


def test_a_reason_that_varies_from_run_to_run_does_not_lift_the_cap(start):
    spec = """n(N) :- @("'N' is a number", [N : integer, verify(late(N)), max_samples(3)]).
              late(N) :- get_time(T), reject(late(N, T))."""
    assert [start(spec, "1").query("n(N)").usage.calls for _ in "ab"] == [3, 0]
