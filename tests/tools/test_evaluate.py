"""`orlog test`, and the models of `orlog.testing`."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loopback import Loopback
from orlog import OrlogError, Request
from orlog.evaluate import evaluate
from orlog.evaluate.scores import interval
from orlog.testing import noisy, scripted
from orlog.voting.reliability import margin_for

SPEC = """\
is_a(Item, Category) :- @("'Item' is a kind of 'Category'").
kind(Receipt, Kind) :- @("'Kind' is the type of 'Receipt'", [Kind : oneof([meal, travel])]).
total(Receipt, Amount) :- @("'Amount' is the cost in 'Receipt'", [Amount : number, solver(arithmetic)]).
pet(X) :- is_a(X, animal).
"""


def request(value, index=0, question=""):
    return Request([{"role": "user", "content": question}], {"X": value}, index)


def test_a_script_replies_by_input_index_and_wording():
    model = scripted({"a": ["no", "yes"]}, when="fond", otherwise=scripted({"a": 7}))
    assert [model(request("a", n, "is fond of")) for n in range(3)] == ["no", "yes", "yes"]
    assert model(request("a")) == 7
    with pytest.raises(OrlogError, match="no reply for 'b'"):
        model(request("b"))


def test_a_scripted_exception_is_an_outage(load):
    engine = load(SPEC, scripted({("cat", "animal"): OSError("down")}))
    assert engine.query("is_a(cat, animal)").status == "unknown"


def test_noise_has_its_rate_and_depends_on_the_seed_alone():
    def make(seed):
        return noisy(lambda request: "yes", 0.2, malformed=0.1, seed=seed)

    requests = [request(n // 3, n % 3) for n in range(3_000)]
    replies = list(map(make(1), requests))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(make(1), requests[::-1]))[::-1] == replies
    assert list(map(make(2), requests)) != replies
    assert replies.count("no") == pytest.approx(600, abs=70)
    assert replies.count("") == pytest.approx(300, abs=55)


def test_the_error_rate_of_a_noisy_model_is_recovered(load):
    model = noisy(lambda request: "meal", 0.2, wrong=["travel"], malformed=0.1)
    rows = [{"receipt": f"r{n}", "KIND": "meal"} for n in range(400)]
    found = evaluate(load(SPEC, model), rows, reliability=0.99, steps=1_000)
    score = found.scores["kind/2"]
    assert score.error_rate == pytest.approx(0.2 / 0.9, abs=0.04)
    assert score.cases == score.questions == 400 and score.usage.calls == found.usage.calls
    assert score.wrong + score.undecided == len(found.failures) < 40
    assert found.to_dict()["predicates"]["kind/2"]["ahead_by"] == margin_for(
        0.99, 1_000, score.error_rate
    )


def test_a_unanimous_wrong_vote_is_told_from_a_split_and_an_undecided_one(load):
    replies = {"bat": "no", "eel": ["yes", "no"], "ant": "perhaps", "cat": "yes"}
    model = scripted({(name, "animal"): reply for name, reply in replies.items()})
    found = evaluate(load(SPEC, model), [{"Item": name} for name in replies], goal="pet(Item)")
    score = found.scores["pet/1"]
    assert (score.right, score.wrong, score.undecided) == (1, 2, 1) and not found
    assert [each.goal for each in found.failures if each.unanimous] == ["pet(bat)"]
    assert "pet(bat) is false, expected true (unanimous and wrong)" in str(found)
    assert found.scores["is_a/2"].questions == 4 and found.scores["is_a/2"].error_rate is None


def test_a_misspelt_label_column_is_an_error_and_not_a_pass(load):
    engine, rows = load(SPEC, lambda request: "meal"), [{"receipt": "r1", "knid": "travel"}]
    with pytest.raises(OrlogError, match="has no column Kind"):
        evaluate(engine, rows, goal="kind(Receipt, Kind)")
    assert evaluate(engine, rows, goal="kind(Receipt, _Kind)")


@pytest.mark.parametrize("column", ["Expected result", "expect", "EXPECTED"])
def test_the_column_of_statuses_has_several_names(load, column):
    rows = [{"receipt": "tea", "kind": "Meal", column: False}]
    (failure,) = evaluate(load(SPEC, lambda request: "meal"), iter(rows)).failures
    assert failure.goal == "kind(tea, meal)"


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"correct": "FALSE"}, "Nothing uses the column correct.*--columns receipt,kind"),
        ({"What we expect": "a pass"}, "Nothing uses the column What we expect"),
        ({"kind": "snack", "expected": False}, "row 1, column kind.*not one of"),
        ({"kind": ""}, "row 1 has no kind"),
        ({"receipt": None}, "row 1: it has no receipt"),
    ],
)
def test_a_case_that_would_test_nothing_is_an_error(load, cells, message):
    with pytest.raises(OrlogError, match=message):
        evaluate(load(SPEC, lambda request: "meal"), [{"receipt": "tea", "kind": "meal"} | cells])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "kind,receipt\nmeal,tea\nmeal\n"),
        ("a.jsonl", '\n{"kind": "meal", "receipt": "tea"}\n{"kind": "meal", "reciept": "bun"}\n'),
    ],
)
def test_a_case_that_lacks_a_cell_is_an_error(load, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(OrlogError, match="line 3 has no receipt"):
        evaluate(load(SPEC, lambda request: "meal"), tmp_path / name)


def labelled(column, cells):
    return [{"item": "cat", "category": "animal", column: cell} for cell in cells.split()]


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("x", "Y N"),
        ("x", "T F"),
        ("x", "WAHR FALSCH"),
        ("x", "pass fail"),
        ("x", "yes no ?"),
        ("label", "tak nie"),
        ("label", "positive negative"),
        ("correct", "N N"),
    ],
)
def test_an_unused_column_of_verdicts_is_an_error(load, column, cells):
    with pytest.raises(OrlogError, match=f"Nothing uses the column {column}"):
        evaluate(load(SPEC, lambda request: "yes"), labelled(column, cells))


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        *(("x", cells) for cells in ("M F F", "0 1 2", "N S E", "Y Y")),
        ("sex", "F F"),
        ("lang", "no ja en"),
        ("lang", "no ja"),
        ("sentiment", "positive negative"),
        ("label", "case1 case2"),
    ],
)
def test_an_unused_column_of_other_things_is_ignored(load, column, cells):
    assert evaluate(load(SPEC, lambda request: "yes"), labelled(column, cells))


@pytest.mark.parametrize("cells", ["Y N", "T F", "WAHR FALSCH"])
def test_the_expected_status_has_several_spellings(load, cells):
    found = evaluate(load(SPEC, lambda request: "yes"), labelled("expected", cells))
    assert [(each.place, each.expected) for each in found.failures] == [("row 2", "false")]


def test_a_case_that_spoils_an_oracles_type_is_named(load):
    spec = """pick(Max, N) :- @("'N' is best", [N : between(1, Max)])."""
    with pytest.raises(OrlogError, match=r"row 2: .*No number is between"):
        evaluate(load(spec, lambda request: "2"), [{"max": n, "n": 2} for n in (5, 0)])


def test_other_columns_can_be_left_out(load):
    engine, row = load(SPEC, lambda request: "meal"), {"id": 0, "receipt": "tea", "kind": "meal"}
    assert evaluate(engine, [row | {"note": "easy"}])
    assert evaluate(engine, [row | {"paid": False}], columns=["receipt", "kind"])


def test_the_command_takes_the_option_that_it_advises(tmp_path):
    (tmp_path / "s.pl").write_text("late(Day) :- Day @> date(2024, 6, 1).\n")
    (tmp_path / "c.csv").write_text("day\n01/07/2024\n")
    command = [sys.executable, "-m", "orlog", "test", "s.pl", "c.csv", "--goal", "late(Day)"]
    assert b"--dates dmy" in subprocess.run(command, cwd=tmp_path, capture_output=True).stderr
    assert subprocess.run([*command, "--dates", "dmy"], cwd=tmp_path).returncode == 0


def test_samples_are_judged_by_the_solvers_result(load):
    model = scripted({"2 at 4.10": ["2 + 4.10", "2 * 4.10"], "1 and 3": "1 + 3"})
    rows = [{"receipt": "2 at 4.10", "amount": 8.2}, {"receipt": "1 and 3", "amount": 4}]
    found = evaluate(load(SPEC, model), rows)
    assert found and found.scores["total/2"].errors == [pytest.approx(1 / 3), 0]


def test_cases_are_asked_concurrently_within_one_budget(load):
    rows = [{"goal": f"is_a(x{n}, animal)"} for n in range(12)]
    with Loopback(latency=0.1) as server:
        engine = load(SPEC, "scripted", base_url=server.url, concurrency=9)
        found = evaluate(engine, rows, max_calls=30)
    assert server.peak > 3 and len(server.requests) == 30
    assert 0 < found.scores["is_a/2"].right <= 10 and not found.scores["is_a/2"].wrong


@pytest.mark.parametrize(
    ("name", "text", "status", "words"),
    [
        (None, "", 0, "1 of 1 passed"),
        ("cases.pl", ":- example(p(2), true).", 1, "FAIL cases.pl:1: p(2) is false, expected true"),
        ("cases.pl", ":- example(q(1), true).", 1, "UNDECIDED cases.pl:1"),
        ("cases.pl", ":- example(q(1), unknown).", 0, "1 of 1 passed"),
        ("cases.pl", ":- example(pp(1), true).", 2, "cases.pl:1: Unknown predicate pp/1"),
        ("cases.pl", "", 2, "has no cases"),
        ("cases.csv", "Goal;Expected\np(1);TRUE\np(2);no\n", 0, "2 of 2 passed"),
        ("cases.csv", "goal,expected\np(1),maybe\n", 2, "Write true, false or unknown"),
        ("cases.csv", "a,b\n1,2\n", 2, "fit no oracle"),
        ("cases.jsonl", '{"goal": "p(2)", "expected": false}', 0, "1 of 1 passed"),
    ],
)
def test_the_exit_status_suits_ci(tmp_path, name, text, status, words):
    (tmp_path / "s.pl").write_text("p(1).\nq(X) :- @(\"'X' is odd\").\n:- example(p(1), true).\n")
    if name:
        (tmp_path / name).write_text(text)
    command = [sys.executable, "-m", "orlog", "test", "--offline", "s.pl", *[name] * bool(name)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == status and words in done.stdout + done.stderr


def test_json_is_one_object(tmp_path):
    (tmp_path / "s.pl").write_text(":- example(writeln(noise), false).\n")
    command = [sys.executable, "-m", "orlog", "test", "s.pl", "--json", "--steps", "7"]
    record = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True).stdout)
    assert not record["passed"] and record["target"] == {"reliability": 0.95, "steps": 7}


def test_wilsons_interval_has_its_known_values():
    assert interval(0.5, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert interval(0, 10) == pytest.approx((0, 0.2775), abs=1e-4)


@given(st.floats(0, 1), st.integers(1, 10**6))
def test_an_interval_holds_its_share_and_narrows(share, count):
    (low, high), (later_low, later_high) = interval(share, count), interval(share, 4 * count)
    assert 0 <= low <= share <= high <= 1 and later_high - later_low < high - low
