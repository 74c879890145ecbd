"""Cells that bind an oracle's output or input, DataFrames, and results that are read twice."""

import datetime

import pandas
import pytest

from orlog import DataError, UsageError

SPEC = """
kind(tea, 'Drink').
kind(Text, Kind) :- @("'Kind' is the type of 'Text'", [Kind : oneof([meal, travel])]).
claim(Text, Kind) :- atom(Text), kind(Text, Kind).
inline(Text, Kind) :- atom(Text), @("'Kind' is the sort of 'Text'", [Kind : oneof([meal, travel])]).
agrees(Text, Kind) :- kind(Text, Found), Found == Kind.
or_other(Text, Kind) :- ( kind(Text, Kind) ; other(Kind) ).
other(other).
approved(Amount, Text) :- ( Amount < 10 -> true ; @("'Text' is a good reason") ).
"""


@pytest.fixture
def asked():
    return []


@pytest.fixture
def engine(load, asked):
    def model(request):
        asked.append(text := request.inputs["Text"])
        if "reason" in request.messages[-1]["content"]:
            return "yes"
        return "travel" if text == "taxi" else "meal"

    return load(SPEC, model)


def statuses(results):
    return [each.status for each in results]


@pytest.mark.parametrize("name", ["kind", "claim", "inline", "agrees", "or_other"])
def test_a_label_is_read_by_its_type(engine, name):
    rows = [("lunch", "Meal"), ("lunch", "TRAVEL"), ("taxi", "Travel")]
    assert statuses(engine.map(f"{name}(Text, Kind)", rows)) == ["true", "false", "true"]


def test_a_label_that_can_never_fit_is_a_bad_row_and_is_not_paid_for(engine, asked):
    bad, stated = engine.map("claim(Text, Kind)", [("lunch", "snack"), ("tea", "Drink")])
    assert "not one of: meal, travel" in bad.error and "lunch" not in asked
    assert stated.status == "true"
    assert statuses(engine.map("or_other(Text, Kind)", [("lunch", "other")])) == ["true"]


def test_a_column_of_labels_that_is_all_empty_is_filled_in(engine, tmp_path):
    (file := tmp_path / "rows.csv").write_text("text,kind\nlunch,\ntaxi,\n")
    frame = engine.map("claim(Text, Kind)", file).to_pandas()
    assert (list(frame.Kind), list(frame.status)) == (["meal", "travel"], ["true", "true"])


def test_a_gap_never_passes_a_check(engine, asked):
    gap, given = engine.map("claim(Text, Kind)", [("lunch", ""), ("taxi", "travel")])
    assert (gap.status, given.status) == ("unknown", "true") and "lunch" not in asked
    goal = "( kind(Text, Kind) -> Verdict = approve ; Verdict = review )"
    (row,) = engine.map(goal, [{"text": "lunch", "kind": ""}])
    assert row.answers[0]["Verdict"] == "review"


def test_a_cell_that_facts_may_match_keeps_its_type(load):
    spec = """order(1234).  ref(T, N) :- @("'N' is the reference in 'T'", [N : atom])."""
    assert all(load(spec).map("( order(N) -> true ; ref(T, N) )", [{"n": 1234, "t": "a"}]))


@pytest.mark.parametrize("concurrency", [1, 8])
def test_a_model_is_not_asked_about_an_empty_cell(engine, asked, concurrency):
    goal, rows = "approved(Amount, Text)", [(5, ""), (50, ""), (50, "client")]
    results = list(engine.map(goal, rows, concurrency=concurrency))
    assert statuses(results) == ["true", "unknown", "true"] and set(asked) == {"client"}
    assert results[1].error.startswith("row 2") and "--ask-empty" in results[1].error
    assert all(engine.map(goal, rows, ask_empty=True))


FRAME = pandas.DataFrame(
    {
        "text": ["lunch", None, "taxi"],
        "amount": [150, None, 1.5],
        "day": pandas.to_datetime(["2024-01-01", None, "2024-01-03"]),
    },
    index=[7, 3, 3],
)


@pytest.mark.parametrize(
    "rows", [FRAME, FRAME.amount, FRAME.to_dict("records"), list(FRAME.amount)]
)
def test_a_missing_value_is_the_same_in_every_container(engine, tmp_path, rows):
    assert statuses(engine.map("Amount > 100", rows)) == ["true", "unknown", "false"]
    assert engine.map("Amount > 100", rows).to_pandas().select_dtypes("float").shape == (3, 1)
    engine.map("Amount > 100", rows).save(tmp_path / "out.csv")
    assert not (tmp_path / "out.csv").read_text().splitlines()[2].partition("unknown")[0].strip(",")


@pytest.mark.parametrize("rows", [FRAME, FRAME.text, FRAME.text.rename("note").rename_axis("id")])
def test_results_keep_the_index(engine, asked, rows):
    frame = engine.map("kind(Text, Kind)", rows).to_pandas()
    assert frame.index.identical(rows.index) and set(asked) == {"lunch", "taxi"}
    assert list(frame.Kind.fillna("")) == ["meal", "", "travel"]


def test_a_frames_columns_come_back_as_they_were(engine):
    assert engine.map("atom(Text)", FRAME).to_pandas()[list(FRAME)].equals(FRAME)


def test_the_named_index_of_a_series_is_a_column(engine):
    sales = pandas.DataFrame({"item": ["tea", "tea"], "n": [1.0, 2.0]}).groupby("item")
    for name, series in {"sold": sales.n.sum(), "seen": sales.item.count()}.items():
        engine.add_facts(name, series)
    assert engine.query("sold(tea, 3), seen(tea, 2)").status == "true"


def test_a_time_of_day_in_a_frame_is_not_compared_as_text(engine):
    rows = pandas.DataFrame({"day": [datetime.datetime(2024, 3, 25, 14, 30)]})
    with pytest.raises(DataError, match=r"time of day.*dt\.date"):
        engine.map("Day @> date(2024, 1, 1)", rows)


def test_results_can_be_saved_again_for_nothing(engine, tmp_path):
    results, out = engine.map("kind(Text, Kind)", FRAME), tmp_path / "out.csv"
    next(results)
    results.save(out)
    first, calls = out.read_text(), engine.usage.calls
    results.save(out)
    assert out.read_text() == first and len(first.splitlines()) == 4
    assert len(results.to_pandas()) == 3 and engine.usage.calls == calls


@pytest.mark.parametrize(("goal", "rows"), [("atom(X)", iter("ab")), ("assertz(p(X))", ["a"])])
def test_results_that_cannot_be_run_again_leave_the_file_alone(engine, tmp_path, goal, rows):
    results, out = engine.map(goal, rows), tmp_path / "out.csv"
    results.save(out)
    first = out.read_text()
    with pytest.raises(UsageError, match="read already"):
        results.save(out)
    assert out.read_text() == first
