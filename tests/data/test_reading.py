"""Files as people save and type them."""

import csv
import datetime
import os
import threading

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orlog import DataError, OrlogError, SpecError, Term, UsageError
from orlog.data.facts import row_facts

CLEAN = 'id,amount,day,text\n007,1234.5,2024-03-25,"Café, lunch"\nr2,-12,2024-01-02,Taxi\n'
ROWS = [
    ("007", 1234.5, datetime.date(2024, 3, 25), "Café, lunch"),
    ("r2", -12, datetime.date(2024, 1, 2), "Taxi"),
]
GERMAN = "id;amount;day;text\n007;1.234,50;25.03.2024;Café, lunch\nr2;-12,00;02.01.2024;Taxi\n"


def spelled(*changes):
    text = CLEAN
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


SAME = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "windows": spelled("\n", "\r\n"),
    "old mac": spelled("\n", "\r"),
    "german": GERMAN,
    "tabs": GERMAN.replace(";", "\t"),
    "bars": GERMAN.replace(";", "|"),
    "sep line": "sep=;\n" + GERMAN,
    "title": "Expenses, March\n\n" + CLEAN,
    "padded title": "Expenses 2024,,,\n,,,\n" + CLEAN,
    "title with no gap": "Expenses\n" + GERMAN,
    "export details": "Exported,2024-04-01\nBy,Finance\n\n" + CLEAN,
    "group names": "Receipt,,Details,\n" + CLEAN,
    "empty rows": spelled("r2", "\n,,,\n  \nr2") + ",,,\n\n",
    "trailing separator": spelled("\n", ",\n"),
    "leading separator": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "spaces": spelled(",1234.5,", ", 1234.5 ,", ',"Caf', ', "Caf', "Taxi", "Taxi\xa0"),
    "decomposed accent": spelled("é", "e\u0301"),
    "thousands": spelled("1234.5", '"1,234.50"'),
    "thin spaces": spelled("1234.5", '"1\u202f234,5"'),
    "dollars": spelled("1234.5", '"$1,234.50"', "-12", "($12.00)"),
    "euros": GERMAN.replace(",50", ",50 €").replace(",00", ",00 €"),
    "exponent": spelled("1234.5", "1.2345E+03", "-12", "−12.0"),
    "trailing minus": spelled("-12", "12-"),
    "day first": spelled("2024-03-25", "25/03/2024", "2024-01-02", "02/01/2024"),
    "month first": spelled("2024-03-25", "3/25/24", "2024-01-02", "1/2/24"),
    "month names": spelled("2024-03-25", '"March 25, 2024"', "2024-01-02", "2-Jan-24"),
    "midnight": spelled("2024-03-25", "2024-03-25 00:00:00"),
    "dotted short years": spelled("2024-03-25", "25.03.24", "2024-01-02", "2.1.24"),
    "dashed short years": spelled("2024-03-25", "25-03-24", "2024-01-02", "02-01-24"),
    "twelve o'clock": spelled("2024-03-25", "3/25/2024 12:00:00 AM", "2024-01-02", "1/2/2024 0:00"),
    "weekdays": spelled("2024-03-25", '"Monday, March 25, 2024"', "2024-01-02", "Tue 2 Jan 24"),
    "midnight in a zone": spelled("2024-03-25", "2024-03-25T00:00:00.000Z"),
    "code fence": f"```csv\n{CLEAN}```\n",
}


@pytest.fixture
def read(tmp_path):
    def rows(text, name="rows.csv", **options):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return [fact.args for fact in row_facts("row", path, **options)[1]]

    return rows


@pytest.mark.parametrize("columns", [None, ["ID", "Amount", "day", "text"]])
@pytest.mark.parametrize("form", SAME)
def test_every_saved_form_gives_the_same_values(read, form, columns):
    assert repr(read(SAME[form], columns=columns)) == repr(ROWS)


@pytest.mark.parametrize(
    "text", ["007", "00.5", "+4420", "12E3", "1.2.3", "10.16.10.100", "1,2,3", "2024-13-01", "½"]
)
def test_a_code_stays_text(read, text):
    assert read(f'a,b\n"{text}",x\n') == [(text, "x")]


@pytest.mark.parametrize(
    ("text", "named", "option", "value"),
    [
        ('a,b\nx,7\ny,"1,234"\n', r'line 3, column b: "1,234"', {"decimal": "point"}, 1234),
        ("a;b\nx;7\ny;1.234\n", r'line 3, column b: "1.234"', {"decimal": ","}, 1234),
        ("a,b\nx,1/1/2024\ny,01/02/2024\n", "line 3.*01/02/2024", {"dates": "dmy"}, "2024-02-01"),
        ("a,b\nx,7\ny,8\nTotal,15\n", 'line 4: "Total"', {"footer": 1}, 8),
        ("a,Date\nx,45376\n", 'line 2.*"45376"', {"types": {"date": "date"}}, "2024-03-25"),
        ("a,b\nx,25.03.24\n", "line 2.*date or a code", {"types": {"b": "date"}}, "2024-03-25"),
        ("a,day\nx,2024-03-25 14:30\n", "time of day", {"types": {"day": "date"}}, "2024-03-25"),
        (
            "a,date\nx,3/25/24 12:00 PM\n",
            "time of day",
            {"types": {"date": "text"}},
            "3/25/24 12:00 PM",
        ),
        ("x,7\ny,8\n", 'line 1: "7" looks like data', {"header": 0}, 8),
        ("a,b\nx,café\n".encode("cp1252"), "not UTF-8", {"encoding": "cp1252"}, "café"),
    ],
)
def test_what_is_ambiguous_is_named_with_its_fix(read, text, named, option, value):
    with pytest.raises(DataError, match=f"{named}.*--{next(iter(option))} "):
        read(text)
    assert str(read(text, **option)[-1][1]) == str(value)


def test_another_cell_or_column_settles_the_convention(read):
    assert read("a;b\n1.234;0,5\n") == [(1234, 0.5)]
    assert read('a\n"1,234"\n12.5\n') == [(1234,), (12.5,)]
    assert read("a,b\n1.234,x\n") == [(1.234, "x")]


def test_a_column_that_is_not_used_may_be_ambiguous(read):
    assert read("a,b\nx,01/02/2024\n", columns=["a"]) == [("x",)]


def test_mixed_currencies_stay_text(read):
    assert read("a\n$5\n€5\n") == [("$5",), ("€5",)]
    with pytest.raises(DataError, match=r"line 2, column a: .* mixes \$ and €"):
        read("a\n$5\n€5\n", types={"a": "number"})


@pytest.mark.parametrize(
    "column", ["a 1.10.12 2.1.10", "Version 10.11.12", "sort_code 20-03-24", "a 20-03-24 40-47-84"]
)
def test_versions_and_codes_are_not_dates(read, column):
    assert read(column.replace(" ", "\n")) == [(cell,) for cell in column.split()[1:]]


def test_the_given_order_of_dates_holds_in_the_columns_that_are_used(read):
    text = "a,b\n01.02.2024,03/25/2024\n"
    assert read(text, columns=["a"]) == [(datetime.date(2024, 2, 1),)]
    assert read(text, columns=["a"], dates="dmy") == [(datetime.date(2024, 2, 1),)]
    assert read(text, dates="mdy") == [(datetime.date(2024, 1, 2), ROWS[0][2])]
    with pytest.raises(DataError, match=r"line 2, column b: .* order dmy"):
        read(text, dates="dmy")


def test_booleans_have_one_spelling(read):
    text = "paid,film\nTRUE,True\nFalse,Up\ntrue,Heat\n"
    assert read(text) == [("true", "True"), ("false", "Up"), ("true", "Heat")]
    assert read(text, types={"paid": "text"})[0][0] == "TRUE"


def test_declared_types_override_what_cells_look_like(read):
    types = {"Zip": "text", "n": "number", "day": "date"}
    assert read("zip,n,day\n1.10,007,45376\n", types=types) == [("1.10", 7, ROWS[0][2])]
    with pytest.raises(DataError, match='line 2, column n: "n/a" is not a number'):
        read("zip,n,day\n1,n/a,45376\n", types=types)


def test_the_header_of_a_narrow_or_sparse_table_is_found(read):
    assert read("item\ncat\nred oak\n") == [("cat",), ("red oak",)]
    assert read("a,b,c\nx,,\n\ny,z,w\n") == [("x", "", ""), ("y", "z", "w")]
    assert read(",a\n0,x\n1,y\n") == [(0, "x"), (1, "y")]
    assert read("Prices\n\nprice\n12,5\n7,25\n", columns=["price"]) == [(12.5,), (7.25,)]
    assert read("note\nsoup; bread\ntea; milk\n", columns=["note"])[0] == ("soup; bread",)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "is empty"),
        ("a,b\nx,soup, bread\ny,z\n", {}, 'line 2: "bread" is in column 3'),
        ('a,b\nx,"soup\ny,z\n', {}, "line 2: the row cannot be read by line 3"),
        ("a,b,c\n,kg,\nx,1,p\ny,2,q\n", {}, 'line 2: "kg" looks like a unit'),
        ("name,b\nx,y\n", {"columns": ["nmae"]}, "no column nmae. Did you mean name"),
        ("a,A\nx,y\n", {"columns": ["a"]}, "2 columns called a"),
        ("a\nx\n", {"decimel": ","}, "Did you mean decimal"),
        ("a\nx\n", {"dates": "ymd"}, "must be dmy or mdy"),
        ('{"a": 1}\n{"a": \n', {"name": "x.jsonl"}, "line 2.*not one JSON value"),
        ('[{"a": 1}, {"a": 2}]\n', {"name": "x.jsonl"}, "array of rows"),
    ],
)
def test_a_fault_is_reported_with_its_place(read, text, options, message):
    with pytest.raises(OrlogError, match=message):
        read(text, **options)


def test_json_keeps_its_own_types_and_reads_dates(read):
    lines = '{"id": "12", "n": 3.0, "day": "2024-03-25"}\n\n{"DAY": null, "n": 0.5, "ID": "b"}\n'
    expected = repr([("12", 3, ROWS[0][2]), ("b", 0.5, "")])
    assert repr(read(lines, "x.JSONL")) == expected
    assert repr(read(f"[{lines.replace(chr(10) * 2, ',')}]", "x.json")) == expected


def test_a_pipe_is_read_like_a_file(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=(CLEAN, "utf-8"), daemon=True).start()
    assert [fact.args for fact in row_facts("row", pipe)[1]] == ROWS


words = st.text('abé ,;|"\n', min_size=1, max_size=8).map(lambda text: f"x{text}y")
amounts = st.integers(-(10**9), 10**9).map(lambda cents: cents / 100)


@given(
    st.lists(st.tuples(words, amounts, st.dates(datetime.date(1950, 1, 1))), min_size=1),
    st.sampled_from(",;\t"),
    st.sampled_from([",.", ".,", " ,"]),
    st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d %b %Y"]),
    st.sampled_from([[], [["Title"], []]]),
)
def test_any_table_reads_back_from_any_locale(tmp_path_factory, rows, separator, marks, day, top):
    path = tmp_path_factory.getbasetemp() / "locale.csv"
    local = str.maketrans(",.", marks)
    cells = [[text, f"{n:,.2f}".translate(local), date.strftime(day)] for text, n, date in rows]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([*top, ["a", "b", "c"], *cells])
    assert [fact.args for fact in row_facts("row", path)[1]] == rows


@given(st.text('ab1,;"\n\r\0 ./-[]{}$', max_size=40), st.sampled_from(["f.csv", "f.jsonl"]))
def test_any_text_gives_facts_or_a_clear_error(tmp_path_factory, text, name):
    (path := tmp_path_factory.getbasetemp() / name).write_text(text)
    try:
        arity, facts, _ = row_facts("row", path)
    except DataError as error:
        assert name in str(error)
    else:
        assert all(len(fact.args) == arity for fact in facts)


@pytest.mark.parametrize(
    "rows",
    [
        [("Ann", 1), ("007", 2)],
        [{"name": "Ann", "n": 1}, {"N": 2, "Name": "007"}],
        pandas.DataFrame({"name": ["Ann", "007"], "n": [1.0, 2.0]}),
        pandas.DataFrame({"name": ["Ann", "007"], "n": [1, 2]}).set_index("name"),
        zip(["Ann", "007"], [1, 2], strict=True),
    ],
)
def test_lists_and_frames_become_facts_and_come_back(load, rows):
    engine = load("")
    assert engine.add_facts("p", rows) == 2
    assert engine.query("p('Ann', 1), p('007', 2)").status == "true"
    frame = engine.query("p(Name, N)").to_pandas()
    assert frame.to_dict("list") == {"Name": ["Ann", "007"], "N": [1, 2], "grade": ["derived"] * 2}


def test_missing_values_and_dates_of_a_frame_are_those_of_a_file(load):
    engine = load("")
    frame = pandas.DataFrame({"n": [1, None], "day": pandas.to_datetime(["2024-03-25", None])})
    engine.add_facts("p", frame)
    assert engine.query("findall(N-D, p(N, D), [1-date(2024, 3, 25), ''-''])").status == "true"


def test_uneven_tuples_add_nothing(load):
    engine = load("p(a, b).")
    with pytest.raises(DataError, match="row 2 has 1 values"):
        engine.add_facts("p", [("c", "d"), ("e",)])
    assert len(engine.query("p(_, _)").answers) == 1


def test_rows_cannot_become_rules(load):
    with pytest.raises(UsageError, match="cannot name a predicate"):
        load("").add_facts(":-", [("p", "halt")])


def test_the_directive_takes_options_and_places_its_errors(load, tmp_path):
    (path := tmp_path / "r.csv").write_text("Day,Unit Price,Code\n01/02/2024,12.50,12\n")
    options = "columns([code, unit_price, day]), types([code:text]), dates(dmy)"
    answer = load(f':- facts(r, "{path}", [{options}]).').query("r(C, P, D)").answers[0]
    assert list(answer.values()) == ["12", 12.5, Term("date", [2024, 2, 1])]
    with pytest.raises(SpecError, match=r"(?s):2:.*r.csv, line 2.*dates\(dmy\)"):
        load(f'\n:- facts(r, "{path}").')


def test_a_proof_names_the_row_behind_a_fact(load, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "r.csv").write_text('id,note\n\na,"two\nlines"\nb,one line\n')
    engine = load(':- facts(r, "~/r.csv").')
    engine.add_facts("r", [("c", "later")])
    places = [str(engine.query("r(Id, _)", Id=key).why()).rpartition("[")[2] for key in "abc"]
    assert places == ["stated, r.csv:3]", "stated, r.csv:5]", "stated, added]"]


def test_a_column_of_timestamps_needs_no_option(read):
    stamps = ["2024-03-25 14:30", "2024-03-26 00:00", "2024-03-27 09:15"]
    assert read("\n".join(["created_at", *stamps])) == [(stamp,) for stamp in stamps]


def column(read, name, cells, **options):
    rows = "".join(f'"{cell}",x\n' for cell in cells)
    return [row[0] for row in read(f"{name},other\n{rows}", **options)]


@pytest.mark.parametrize("options", [{}, {"decimal": "point"}])
def test_addresses_stay_text_and_say_nothing_of_decimals(read, options):
    text = "ip,seconds\n192.168.100.200,1.250\n172.217.169.110,2.500\n192.168.001.010,3.125\n"
    assert read(text, **options) == [
        ("192.168.100.200", 1.25),
        ("172.217.169.110", 2.5),
        ("192.168.001.010", 3.125),
    ]


@pytest.mark.parametrize(
    "text",
    [
        'kg,bins\n1.250,"3,4"\n2.500,7\n',
        'kg,bins\n"1,250","3,4"\n',
        'kg,bins\n1.250,"3,4"\n2.500,"10,12"\n',
        "kg\tbins\n1.250\t3,4\n",
        "kg,taxpayer\n1.250,123.456.789\n",
        "kg;version\n1.250;3.4\n",
    ],
)
def test_a_list_or_a_code_does_not_settle_another_columns_decimal_mark(read, text):
    with pytest.raises(DataError, match=r"line 2, column kg: .*could be.*--decimal"):
        read(text, columns=["kg"])


@pytest.mark.parametrize("price", ["3,05", "12,50", "1.234,5", "3,4 €"])
def test_a_sure_decimal_comma_settles_other_columns(read, price):
    assert read(f'n,price,kg\n1.250,"{price}","0,5"\n')[0][0] == 1250


@pytest.mark.parametrize(
    ("name", "cells", "values"),
    [
        ("amount", ["+1200.00", "-12.50", "+3"], [1200, -12.5, 3]),
        ("amount", ["+1,200.50", "+$3"], [1200.5, 3]),
        ("amount", ["+12000000", "-5"], [12_000_000, -5]),
        ("change", ["+5", "+2", "0"], [5, 2, 0]),
        ("amount", [" $ 1,200.00 ", " $ -   ", "$   (3.00)"], [1200, 0, -3]),
        ("sales", ["1.234.100.200", "2.500.000.000"], [1_234_100_200, 2_500_000_000]),
        ("contact", ["+442079460958", "5551234567"], ["+442079460958", 5551234567]),
        ("contact", ["+1.4155551234", "+34 612 345 678"], ["+1.4155551234", "+34 612 345 678"]),
        ("phone", ["+442079460958", "-1"], ["+442079460958", -1]),
        ("country", ["+44", "+1"], ["+44", "+1"]),
        ("calling_code", ["+44", "1"], ["+44", 1]),
        ("phone", ["+49.123456", "+44.207946"], ["+49.123456", "+44.207946"]),
        ("host", ["192.168.100.200", "0"], ["192.168.100.200", 0]),
        ("date", ["20240325", "2024-01-02"], [ROWS[0][2], ROWS[1][2]]),
        ("due", ["25032024", "02012024"], [ROWS[0][2], ROWS[1][2]]),
        ("order", ["20240325"], [20240325]),
        ("date_key", ["20240325"], [20240325]),
        ("amount due", ["20240325", "17"], [20240325, 17]),
        ("amount_due", ["12052000", "25102000"], [12052000, 25102000]),
        ("created_by", ["20190412", "20200107"], [20190412, 20200107]),
        ("on_hand", ["20240101"], [20240101]),
        ("created_at", ["20240325"], [ROWS[0][2]]),
        ("end_date", ["20240325", ""], [ROWS[0][2], ""]),
        ("date", ["20240201", "20240230", "20240301"], [20240201, 20240230, 20240301]),
        ("key_deadline", ["25.03.24"], [ROWS[0][2]]),
    ],
)
def test_a_cell_is_read_as_its_column_shows(read, name, cells, values):
    assert repr(column(read, name, cells)) == repr(values)


@pytest.mark.parametrize(
    ("kind", "cell", "value"),
    [
        ("date", "20240325", ROWS[0][2]),
        ("number", "$ -", 0),
        ("number", "-   €", 0),
        ("number", "+4420", 4420),
        ("number", "1.234.100.200", 1_234_100_200),
    ],
)
def test_a_declared_type_reads_what_would_be_in_doubt(read, kind, cell, value):
    assert column(read, "a", [cell], types={"a": kind}) == [value]


@pytest.mark.parametrize(
    ("text", "options", "cells"),
    [
        ("a;umsatz\nx;987.654\ny;1.234.100.200\n", {}, [987_654, 1_234_100_200]),
        ("a;umsatz\nx;1.150.200.100\ny;2.100.150.250\nz;950,50\n", {}, [1_150_200_100, 2_100_150_250, 950.5]),
        ("a;umsatz\nx;1.150.200.100\n", {}, [1_150_200_100]),
        ("a\tumsatz\n3,05\t1.150.200.100\n", {}, [1_150_200_100]),
        ("a,umsatz\nx,1.150.200.100\n", {"decimal": "comma"}, [1_150_200_100]),
        ("a,peer\nx,172.217.169.110\n", {}, ["172.217.169.110"]),
        ("a;ip\nx;172.217.169.110\n", {"decimal": "comma"}, ["172.217.169.110"]),
        ("a;peer\nx;192.168.100.200\n", {}, ["192.168.100.200"]),
        ("a;peer\nx;172.217.169.110\ny;8.8.8.8\n", {}, ["172.217.169.110", "8.8.8.8"]),
        ('number_sold,x\n"1,234.5","1,234"\n', {}, [1234]),
    ],
)  # fmt: skip
def test_grouped_digits_are_read_as_the_file_shows(read, text, options, cells):
    assert [row[1] for row in read(text, **options)] == cells
