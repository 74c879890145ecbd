"""`orlog audit` re-checks every committed fact, and names any that fails."""

import pytest

from orlog import LedgerError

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


def test_facts_of_a_reworded_oracle_are_counted_apart(engine, start):
    found = start(SPEC.replace("divides", "is a factor of")).audit()
    assert (bool(found), found.checked, found.retired) == (True, 2, 1)


def test_a_damaged_index_fails_the_audit(engine, start, sql, ledger):
    ((key,),) = sql("SELECT key FROM questions LIMIT 1")
    engine.close()
    ledger.write_bytes(ledger.read_bytes().replace(key, bytes(16), 1))
    with pytest.raises(LedgerError, match="damaged"):
        start(SPEC).audit()
