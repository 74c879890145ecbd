"""`engine.map` and `orlog map`."""

import csv
import gc
import itertools
import json
import subprocess
import sys
import threading
import weakref

import pandas
import pytest

from loopback import Loopback, question_of
from orlog import DataError, Engine, ModelError, QueryError, UsageError
from orlog.models.base import Reply

SPEC = """
is_a(dog, animal).
is_a(Item, Category) :- @("'Item' is a kind of 'Category'").
legs(Item, N) :- @("'Item' has 'N' legs", [N : integer]).
walker(Item) :- is_a(Item, animal), legs(Item, N), N > 0.
half(N, H) :- H is N / 2.
spin(N) :- ( N =:= 2 -> repeat, fail ; true ).
"""
EXCLUSIVE = SPEC + "false :- is_a(X, animal), is_a(X, plant)."


def zoologist(request):
    item = str(request.inputs["Item"])
    if "Category" not in request.inputs:
        return "4"
    return "yes" if item == "coral" or item.startswith("cat") else "no"


zoologist.model_id = "zoologist"


def cats(count):
    return [f"cat{number}" for number in range(count)]


def test_results_come_in_order_with_their_rows(load):
    rows = [{"id": 1, "ITEM": "cat"}, {"id": 2, "ITEM": "oak"}, {"id": 3, "ITEM": "dog"}]
    results = load(SPEC, zoologist).map("is_a(Item, C)", rows, C="animal")
    assert results.inputs == {"Item": "ITEM"}
    assert [(each.row, each.status, each.grade, each.usage.calls) for each in results] == [
        (rows[0], "true", "assumed", 3),
        (rows[1], "false", "assumed", 3),
        (rows[2], "true", "derived", 0),
    ]


@pytest.mark.parametrize(
    ("rows", "inputs"),
    [
        ([4, 6], None),
        ([(4,), (6,)], None),
        (iter([{"n": 4}, {"N": 6}]), None),
        ([{"n": 4, "h": 0}, {"n": 6, "h": 0}], ["n"]),
        ([("x", 4), ("y", 6)], {"N": "column2"}),
        (pandas.DataFrame({"size": [4, 6]}), "N=Size"),
    ],
)
def test_every_kind_of_row_binds_the_goal(load, rows, inputs):
    results = load(SPEC).map("half(N, H)", rows, inputs=inputs)
    assert [result.answers[0]["H"] for result in results] == [2, 3]


@pytest.mark.parametrize(
    ("goal", "keywords", "error", "message"),
    [
        ("half(X, H)", {}, DataError, r"No column of the list \(n\).*--inputs"),
        ("half(N, ", {}, QueryError, "goal:"),
        ("half(N, H)", {"inputs": ["M"]}, UsageError, "no unbound variable M"),
        ("half(N, H)", {"max_call": 1}, UsageError, "Did you mean max_calls"),
    ],
)
def test_a_mistake_in_the_call_is_raised_at_once(load, goal, keywords, error, message):
    with pytest.raises(error, match=message):
        load(SPEC).map(goal, [{"n": 1}], **keywords)


def test_a_variable_that_misses_its_column_does_not_pass_for_an_output(load):
    engine = load("route(_, Tier, Team) :- ( Tier == gold -> Team = vip ; Team = other ).")
    rows = [{"Body": "help", "Customer Tier": "gold"}]
    (missed,) = engine.map("route(Body, Tier, Team)", rows)
    assert missed.status == "unknown"
    assert "Tier=Customer Tier" in missed.error
    (named,) = engine.map("route(Body, Tier, Team)", rows, inputs="Body,Tier=Customer Tier")
    assert named.found("Team") == ["vip"]


def test_a_sample_runs_no_action(load):
    with pytest.raises(UsageError, match="side effects"):
        load("save(Id) :- action(Id, true, []).").map("save(Id)", [{"Id": 1}]).sample(1)


def test_a_misspelt_goal_is_not_a_bad_row(load):
    with pytest.raises(QueryError, match="Did you mean half/2"):
        next(load(SPEC).map("halve(N, H)", [1]))


def test_a_bad_row_does_not_stop_the_rest(load):
    rows = [{"n": 2}, {"n": "two"}, {"m": 1}, {"n": ""}, {"n": object()}, {"n": 8}]
    results = list(load(SPEC).map("half(N, H)", rows))
    assert [result.status for result in results] == ["true", *["unknown"] * 4, "true"]
    assert [result.error[:5] for result in results[1:-1]] == ["row 2", "row 3", "row 4", "row 5"]
    assert "two" in results[1].error and "two" in results[1].why()


PICK = """pick(Text, Max, N) :- @("'N' is best for 'Text'", [N : between(1, Max)])."""


@pytest.mark.parametrize("concurrency", [1, 8])
def test_a_cell_that_spoils_an_oracles_type_is_its_rows_error(load, concurrency):
    rows = [("a", "n/a"), ("b", "n/a"), ("c", 5), ("d", 0), ("e", 4)]
    results = load(PICK, lambda request: "2").map("pick(T, M, N)", rows, concurrency=concurrency)
    first, _, good, empty, last = results
    assert good.found("N") == last.found("N") == [2]
    assert first.error.startswith("row 1") and "between(1, 'n/a')" in first.error
    assert empty.error.startswith("row 4") and "No number is between(1, 0)" in empty.error


def test_rows_after_a_spoilt_type_still_go_out_together(load):
    barrier = threading.Barrier(6, timeout=10)

    def model(request):
        barrier.wait()
        return "2"

    rows = [("a", "n/a"), ("b", 5), ("c", 5)]
    results = load(PICK, model).map("pick(T, M, N)", rows, concurrency=6)
    assert [each.status for each in results] == ["unknown", "true", "true"]


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize(
    "rule",
    [
        "go(M, N) :- pick(a, M, N).",
        "go(M, N) :- pick(a, 3, _), maplist(pick(a), [M], [N]).",
        """go(M, N) :- findall(X, member(X-a, [M]), Xs), @("'N' is best", [N : oneof(Xs)]).""",
        """go(M, N) :- atom_length(M, L), K is L - 3, @("'N' is best", [N : atom, ahead_by(K)]).""",
    ],
)
def test_an_option_that_a_row_spoils_never_stops_the_map(load, rule, count):
    results = load(f"{PICK}\n{rule}", lambda request: "2").map("go(M, N)", ["n/a"] * count)
    assert ["must be written" in each.error for each in results] == [True] * count


@pytest.mark.parametrize("rows", [[3], [3, 4]])
@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("go(M, N) :- pick(M, 0, N).", "No number is between"),
        ("""go(M, N) :- K = 0, @("'N' is best", [N : between(1, M), ahead_by(K)]).""", "ahead_by"),
        ("""go(M, N) :- G = "no.lark", @("'N' is best for 'M'", [N : grammar(G)]).""", "no.lark"),
    ],
)
def test_a_computed_option_that_is_always_bad_is_named_in_every_row(load, rule, message, rows):
    results = load(f"{PICK}\n{rule}", lambda request: "2").map("go(M, N)", rows)
    assert [message in each.error for each in results] == [True] * len(rows)


def test_a_number_can_be_quoted_from(load):
    spec = """code(Text, Q) :- @("'Q' is the code in 'Text'", [Q : quote(Text)])."""
    results = load(spec, lambda request: "404").map("code(Text, Q)", [404, "Got 404"])
    assert [each.found("Q")[0].args for each in results] == [("404", 0, 3), ("404", 4, 7)]


@pytest.mark.parametrize("goal", ["spin(N)", "spin(N), is_a(cat, animal)"])
def test_the_timeout_is_each_rows_own(load, goal):
    results = load(SPEC, zoologist).map(goal, [1, 2, 3], timeout=0.4)
    assert [result.status for result in results] == ["true", "unknown", "true"]


def test_a_model_that_cannot_be_used_stops_the_map(load):
    def refuse(request):
        raise ModelError("The key is wrong.")

    with pytest.raises(ModelError):
        list(load(SPEC, refuse).map("is_a(Item, animal)", cats(3)))


def test_dependent_questions_of_many_rows_go_out_together(load):
    # Each call waits for calls about other rows, so rows that took turns would break the barrier.
    barrier = threading.Barrier(12, timeout=10)

    def model(request):
        barrier.wait()
        return zoologist(request)

    results = load(SPEC, model).map("walker(Item)", cats(8), concurrency=12)
    assert [(result.status, result.usage.calls) for result in results] == [("true", 6)] * 8


def test_a_limit_keeps_later_answers_from_being_asked_for(load):
    goal = "member(C, [animal, pet, mammal]), is_a(Item, C)."
    results = load(SPEC, zoologist).map(goal, cats(4), inputs="Item", limit=1)
    assert [len(result.answers) for result in results] == [1] * 4
    assert results.usage.calls == 12


def test_max_calls_holds_for_the_whole_map_and_a_second_run_resumes(tmp_path):
    with Engine(text=SPEC, model=zoologist, ledger=tmp_path / "ledger") as engine:
        results = list(engine.map("walker(Item)", cats(50), max_calls=60))
        assert [result.status for result in results] == ["true"] * 10 + ["unknown"] * 40
        assert "max_calls=60" in results[-1].reason and engine.usage.calls == 60
    with Engine(text=SPEC, model=zoologist, ledger=tmp_path / "ledger") as engine:
        assert all(engine.map("walker(Item)", cats(50))) and engine.usage.calls == 240


def test_max_cost_holds_for_the_whole_map(load):
    engine = load(SPEC, lambda request: Reply("yes", cost=0.25))
    statuses = [each.status for each in engine.map("is_a(Item, animal)", cats(50), max_cost=7.5)]
    assert (statuses.count("true"), engine.usage.cost) == (10, 7.5)


def test_the_default_limit_on_calls_is_for_each_row(load):
    results = load(SPEC, zoologist).map("is_a(Item, animal)", cats(35), ahead_by=300)
    assert all(results) and results.usage.calls == 10_500


def test_rows_stream_and_the_engine_is_free_between_them(load):
    engine, source, seen = load(SPEC), itertools.count(), []
    for result in itertools.islice(engine.map("half(N, H)", source), 2_000):
        seen.append(weakref.ref(result))
        if len(seen) % 500 == 0:
            assert engine.query("half(N, H)", N=result.row["N"]).answers == result.answers
    gc.collect()
    assert next(source) < 2_600 and sum(each() is not None for each in seen) < 10


@pytest.mark.parametrize("way", ["list", "frame", "file"])
def test_a_later_conflict_withdraws_an_earlier_answer(load, tmp_path, way):
    rows = [("coral", "animal"), *((cat, "animal") for cat in cats(200)), ("coral", "plant")]
    results = load(EXCLUSIVE, zoologist).map("is_a(Item, Category)", rows)
    if way == "list":
        first = next(results)
        assert first.status == "true"
        found = [(result.status, result.reason) for result in [first, *list(results)]]
    elif way == "frame":
        found = list(results.to_pandas()[["status", "reason"]].itertuples(index=False))
    else:
        assert results.save(tmp_path / "out.jsonl") == {"true": 200, "unknown": 2}
        lines = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
        found = [(line["status"], line.get("reason")) for line in lines]
    assert [status for status, _ in found] == ["unknown", *["true"] * 200, "unknown"]
    assert "constraint" in found[0][1]


def test_a_frame_has_the_input_the_outputs_and_the_verdict(load):
    rows = pandas.DataFrame({"N": [2, 0], "status": ["new", "old"]})
    frame = load("").map("between(1, N, X)", rows).to_pandas()
    assert list(frame) == ["N", "status", "X", "result_status", "grade", "reason"]
    assert (list(frame.X), list(frame.result_status)) == ([[1, 2], None], ["true", "false"])


def test_no_cell_is_written_as_a_formula(load, tmp_path):
    cells = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", " =A1", "\tx", "-0.5", "007"]
    load("").map("Y = X", [{"x": cell, "=h": 1} for cell in cells]).save(tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    safe = [f"'{cell}" for cell in cells[:6]] + cells[6:]
    assert (header[1], [row[0] for row in rows], [row[2] for row in rows]) == ("'=h", safe, safe)


def test_a_failed_run_leaves_the_old_output(load, tmp_path):
    def rows():
        yield from range(1_000)
        raise KeyboardInterrupt

    (out := tmp_path / "out.csv").write_text("good")
    with pytest.raises(KeyboardInterrupt):
        load(SPEC).map("half(N, H)", rows()).save(out)
    assert (out.read_text(), list(tmp_path.iterdir())) == ("good", [out])


def test_no_input_is_overwritten_under_any_name(load, tmp_path):
    for name in ("rows.csv", "facts.csv"):
        (tmp_path / name).write_text("n\n2\n")
    (tmp_path / "link.csv").symlink_to("rows.csv")
    engine = load(f'{SPEC} :- facts(f, "{tmp_path}/facts.csv").')
    for name in ("rows.csv", "link.csv", "facts.csv"):
        with pytest.raises(UsageError, match="is an input"):
            engine.map("half(N, H)", tmp_path / "rows.csv").save(tmp_path / name)
        assert (tmp_path / name).read_text() == "n\n2\n"


def test_a_file_given_to_add_facts_is_not_overwritten(load, tmp_path, monkeypatch):
    (path := tmp_path / "facts.csv").write_text("n\n2\n")
    engine = load(SPEC)
    monkeypatch.chdir(tmp_path)
    engine.add_facts("f", "facts.csv")
    monkeypatch.chdir(tmp_path.parent)
    engine.reload()
    with pytest.raises(UsageError, match="is an input"):
        engine.map("f(N)", [2]).save(path)
    assert path.read_text() == "n\n2\n"


def test_a_sample_projects_the_whole_and_is_not_paid_for_twice(load):
    engine = load(SPEC, lambda request: Reply("yes", cost=0.25))
    projection = engine.map("is_a(Item, animal)", cats(100)).sample(10)
    assert (projection.projected.calls, projection.projected.cost) == (300, 75)
    assert all(engine.map("is_a(Item, animal)", cats(100))) and engine.usage.calls == 300


def orlog_map(folder, *arguments):
    command = [sys.executable, "-m", "orlog", "map", "spec.pl", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_the_command_samples_writes_and_resumes(tmp_path):
    (tmp_path / "spec.pl").write_text(SPEC)
    (tmp_path / "rows.csv").write_text("\ufeffPets\n\nID;ITEM\n007;tabby\n1,50;oak\n3;a;b\n4;dog\n")
    with Loopback(lambda body: "yes" if "tabby" in question_of(body) else "no") as server:
        call = ["write(hi), is_a(Item, animal)", "rows.csv", "--model=m", "--base-url", server.url]
        sampled = orlog_map(tmp_path, *call, "--sample", "2", "-o", "out.csv")
        assert "Projected for all 4 rows" in sampled.stdout
        assert not (tmp_path / "out.csv").exists()
        first = orlog_map(tmp_path, *call, "-o", "out.csv")
        again = orlog_map(tmp_path, *call, "--max-calls", "0")
    assert first.returncode == again.returncode == 3
    assert "Bound Item to the column ITEM" in first.stderr
    assert "2 true, 1 false, 1 bad" in first.stderr
    with (tmp_path / "out.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["ID"], row["status"], row["grade"]) for row in rows] == [
        ("007", "true", "assumed"),
        ("1,50", "false", "assumed"),
        ("3", "unknown", ""),
        ("4", "true", "derived"),
    ]
    assert rows[2]["reason"].startswith("rows.csv, line 6")
    lines = list(map(json.loads, again.stdout.splitlines()))
    assert [line["status"] for line in lines] == [row["status"] for row in rows]
    assert lines[0]["row"] == {"ID": "007", "ITEM": "tabby"}
