"""`orlog audit` re-checks every committed fact, and names any that fails."""

import shutil
from pathlib import Path

import pytest

from orlog import Engine, LedgerError

SPEC = """
total(R, A) :- @("'A' is the total of 'R'", [A : number, solver(arithmetic)]).
factor(N, F) :- @("'F' divides 'N'", [F : integer, verify((F > 1, N mod F =:= 0))]).
root(Square, R) :-
    N is Square,
    @("'R' is the root of 'N'", [R : integer, check(R > 0), verify(R * R =:= N)]).
age(X, A) :- @("'A' is the age of 'X'", [A : integer]).
"""
REPLIES = {"6 at 7": "6 * 7", 15: "5", 81: "9", "tree": "77"}


@pytest.fixture
def engine(start):
    engine = start(SPEC, REPLIES)
    assert engine.query("total('6 at 7', _), factor(15, _), root(81, _), age(tree, _)")
    engine.asked.clear()
    return engine


def test_sound_facts_pass_with_no_model(engine, orlog):
    assert engine.audit()
    assert engine.asked == []
    assert orlog("audit", "spec.pl") == (0, "3 facts checked, 0 failed\n")


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("answers = replace(answers, '42', '41')", "total('6 at 7', 41)"),
        ("certificate = replace(certificate, '6 * 7', '6 + 7')", "total('6 at 7', 42)"),
        ("certificate = json_remove(certificate, '$.arguments')", "total('6 at 7', 42)"),
        ("answers = replace(answers, '5', '4')", "factor(15, 4)"),
        ("answers = '[0]' WHERE answers LIKE '%5%'", "factor(15, F)"),
        ("inputs = replace(inputs, '15', '16')", "factor(16, 5)"),
        ("answers = replace(answers, '9', '8')", "'R' = 8"),
        ("inputs = replace(inputs, '81', '82')", "'N' = 82"),
        ("certificate = json_remove(certificate, '$.guard')", "'R' = 9"),
        ("certificate = json_replace(certificate, '$.guard', 'true')", "'R' = 9"),
        ("grade = 2 WHERE grade = 0", "age(tree, 77)"),
    ],
)
def test_a_tampered_fact_is_named(engine, sql, orlog, change, named):
    sql(f"UPDATE questions SET {change}")
    status, printed = orlog("audit", "spec.pl")
    failure, summary = printed.splitlines()
    assert (status, summary.endswith("1 failed")) == (1, True)
    assert named in failure


def test_a_fact_that_a_changed_guard_rejects_is_named(engine, start):
    found = start(SPEC.replace("F > 1", "F > 5").replace("R > 0", "R > 10")).audit()
    assert (found.checked, len(found.failures)) == (3, 2)


@pytest.mark.parametrize(
    "before",
    ["", "atom(R), ", "Seen = [1], "],
)
def test_a_solved_fact_that_its_check_now_rejects_is_named(start, before):
    outer = ", check(\\+ member(A, Seen))" * ("Seen" in before)
    spec = f"""cap(_, 100).
    total(R, A) :- {before}@("'A' is the total of 'R'",
        [A : number, solver(arithmetic){outer}, check((cap(R, Cap), A < Cap))]).
    """
    engine = start(spec, REPLIES)
    assert engine.query("total('6 at 7', 42)") and engine.audit()
    found = start(spec.replace("_, 100", "'6 at 7', 40")).audit()
    assert [why for _, why in found.failures] == ["its check rejects it"]


def test_a_ledger_that_is_named_must_exist(start, orlog):
    start(SPEC)
    assert orlog("audit", "spec.pl") == (0, "0 facts checked, 0 failed\n")
    for command in (["audit", "spec.pl"], ["compare", "spec.pl", "spec.pl"]):
        status, printed = orlog(*command, "--ledger", "typo")
        assert (status, printed) == (2, "error: There is no ledger typo. Check its name.\n")


@pytest.mark.parametrize("declared", [":- dynamic stock/1.", ""])
def test_a_failure_names_the_data_that_a_program_may_have_added(start, orlog, declared):
    spec = """pick(N, I) :- @("'I' is for 'N'", [I : atom, verify(stock(I))])."""
    engine = start(f"{declared}\n{spec}", "nut")
    engine.add_facts("stock", [("nut",)])
    assert engine.query("pick(bolt, _)") and engine.audit()
    status, printed = orlog("audit", "spec.pl")
    assert status == 1 and "Nothing is stated for stock/1. If a program supplies" in printed


def test_a_project_that_has_moved_is_checked_against_its_own_files(tmp_path):
    pytest.importorskip("up_fast_downward")

    def model(request):
        return "(:init (courier_at a) (road a b)) (:goal (courier_at b))"

    model.model_id = "m"
    old, new = tmp_path / "old", tmp_path / "new"
    shutil.copytree(Path(__file__).parents[2] / "examples/courier", old)
    with Engine(old / "courier.pl", model=model, ledger=old / "ledger") as engine:
        assert engine.query("whole_plan(trip, _)")
    old.rename(new)
    with Engine(new / "courier.pl", ledger=new / "ledger") as engine:
        assert str(engine.audit()) == "1 facts checked, 0 failed"


def test_facts_of_a_reworded_oracle_are_counted_apart(engine, start):
    found = start(SPEC.replace("divides", "is a factor of")).audit()
    assert (bool(found), found.checked, found.retired) == (True, 2, 1)


def test_a_damaged_index_fails_the_audit(engine, start, sql, ledger):
    ((key,),) = sql("SELECT key FROM questions LIMIT 1")
    engine.close()
    ledger.write_bytes(ledger.read_bytes().replace(key, bytes(16), 1))
    with pytest.raises(LedgerError, match="damaged"):
        start(SPEC).audit()
