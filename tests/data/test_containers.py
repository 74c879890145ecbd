"""Rows in JSON, arrays, databases and DataFrames, and results as DataFrames."""

import datetime
import json
import sqlite3
from contextlib import closing

import pandas
import pytest

from orlog import DataError
from orlog.data.facts import row_facts
from orlog.data.frames import answers_frame

FRAME = pandas.DataFrame({"id": [1, 2], "text": ["lunch", "taxi"]})
RECORDS = FRAME.to_dict("records")
ROWS = [(1, "lunch"), (2, "taxi")]


def values(rows, **options):
    return [fact.args for fact in row_facts("row", rows, **options).terms]


@pytest.mark.parametrize(
    "text",
    [
        *(FRAME.to_json(orient=form) for form in ("columns", "index", "split", "table", "records")),
        json.dumps({"data": RECORDS}, indent=2),
        json.dumps({"count": 2, "results": RECORDS}),
        json.dumps({"data": RECORDS, "hasMore": False, "next_cursor": None}),
        json.dumps({"receipts": RECORDS}),
        FRAME.to_json(orient="records", lines=True),
    ],
)
def test_a_table_saved_as_json_gives_its_rows(tmp_path, text):
    (path := tmp_path / "rows.json").write_text(text)
    assert values(path, columns=["id", "text"]) == ROWS


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", FRAME.set_index("text").to_json()),
        ("a.json", json.dumps(FRAME.to_dict("list"))),
        ("a.json", json.dumps({"order": 7, "lines": RECORDS})),
        ("a.json", json.dumps({"ok": True, "data": {"items": RECORDS}})),
        ("a.json", json.dumps({"count": 0, "results": []})),
        ("a.json", json.dumps({"patient": "Ann", "id": 7, "results": RECORDS})),
        ("a.json", json.dumps({"patient": "Ann", "data": []})),
        ("a.json", json.dumps({"data": RECORDS, "results": RECORDS})),
        ("a.jsonl", FRAME.to_json()),
    ],
)
def test_json_that_may_hold_a_table_is_not_taken_for_one_row(tmp_path, name, text):
    (path := tmp_path / name).write_text(text)
    with pytest.raises(DataError, match=f"{name}.*array of rows"):
        values(path)


def test_a_plain_object_is_one_row(tmp_path):
    (path := tmp_path / "a.json").write_text(json.dumps({"id": 1, "tags": ["a"]}, indent=2))
    assert values(path) == [(1, ["a"])]


def test_json_lines_may_hold_numbered_objects(tmp_path):
    (path := tmp_path / "a.jsonl").write_text('{"scores": {"0": 0.1}}\n{"scores": {"0": 0.3}}\n')
    assert values(path) == [({"0": 0.1},), ({"0": 0.3},)]


def test_spaces_in_a_list_are_taken_as_they_are(load):
    assert values([" ", "\n"]) == [(" ",), ("\n",)]
    engine = load("""ok(Id, Text) :- @("'Text' is fine for 'Id'").""", lambda request: "yes")
    (joined,) = engine.map("atom_concat(A, B, C)", [("a", " ")])
    (blank,) = engine.map("ok(Id, Text)", [("a", " ")])
    assert joined.found("C") == ["a "] and "was not asked" in blank.error


def test_arrays_and_database_rows_have_a_cell_for_each_column():
    assert values(FRAME.values) == values(FRAME.to_records(index=False)) == ROWS
    assert values(FRAME.id.values) == [(1,), (2,)]
    days = pandas.DataFrame({"day": ["2024-03-25"]}).astype("datetime64[ns]")
    assert values(days.values) == values(days.to_records(index=False)) == values(days)
    with closing(sqlite3.connect(":memory:")) as database:
        database.row_factory = sqlite3.Row
        assert values(database.execute("select 1 a, 2 b"), columns=["b", "a"]) == [(2, 1)]
        assert values(database.execute("select 1 id, 2 id")) == [(1, 2)]


STAMPS = [datetime.datetime(2024, 6, 1), datetime.datetime(2024, 6, 1, 10)]


@pytest.mark.parametrize("rows", [STAMPS, pandas.DataFrame({"created": STAMPS})])
def test_midnight_among_timestamps_is_a_timestamp(load, rows):
    assert values(rows) == [("2024-06-01T00:00:00",), ("2024-06-01T10:00:00",)]
    results = list(load("").map("atom(Created)", rows))
    assert all(results) and [next(iter(each.row.values())) for each in results] == STAMPS


@pytest.mark.parametrize("rows", [["a", " \t"], pandas.DataFrame({"text": ["a", "\xa0"]})])
def test_a_cell_of_spaces_is_empty(load, rows):
    engine = load("""ok(Text) :- @("'Text' is fine").""", lambda request: "yes")
    _, blank = engine.map("ok(Text)", rows)
    assert blank.error.startswith("row 2 has no") and engine.usage.calls == 3


@pytest.mark.parametrize("other", ["", 0.5])
@pytest.mark.parametrize("long", [1234567890123456789, 10**30 + 1])
def test_long_integers_keep_their_digits_in_a_frame(load, long, other):
    engine, rows = load(""), [{"n": 1, "ref": long}, {"n": 2, "ref": other}]
    engine.add_facts("t", rows)
    assert int(engine.map("integer(N)", rows).to_pandas().ref[0]) == long
    assert int(engine.query("t(_, Ref)").to_pandas().Ref[0]) == long


def test_a_frame_of_no_answers_has_the_variables_as_columns():
    assert list(answers_frame([], ["Id", "Ref"])) == ["Id", "Ref", "grade"]


def test_a_result_with_no_answers_still_has_its_columns(load):
    frame = load("").query("member(Name-Size-_Other, [])").to_pandas()
    assert (list(frame), len(frame)) == (["Name", "Size", "grade"], 0)
