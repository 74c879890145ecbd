"""Where a file's data starts and ends: titles, totals, notes and stray quotes."""

import random

import pytest

from orlog import DataError
from orlog.data.facts import row_facts

PRICES = [("tea", 3), ("ramen", 4)]
KINDS = [("r1", "meal"), ("r2", "taxi")]


@pytest.fixture
def path(tmp_path):
    def saved(text):
        (file := tmp_path / "rows.csv").write_text(text.replace(" / ", "\n").replace("blank", ""))
        return file

    return saved


def values(file, **options):
    return [fact.args for fact in row_facts("row", file, **options)[1]]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Animals to check / blank / item / cat / dog", [("cat",), ("dog",)]),
        ("Animals / blank / item / cat / dog", [("cat",), ("dog",)]),
        ("Price list, March / blank / item,price / tea,3 / ramen,4", PRICES),
        ("Exported,2024-04-01 / blank / dish,euros / tea,3 / ramen,4", PRICES),
        ("Exported by,Ann / Department,Sales / blank / id,kind / r1,meal / r2,taxi", KINDS),
        ("Costs / blank / Owner,Ann / Unit,Sales / blank / id,kind / r1,meal / r2,taxi", KINDS),
        ("Costs / ref,purpose / r1,meal / r2,taxi", KINDS),
        ("costs / dish, euros / tea, 3 / ramen, 4", PRICES),
        ("animal / blank / cat / dog", [("cat",), ("dog",)]),
        ("Animal / blank / cat / blank / dog", [("cat",), ("dog",)]),
        ("Dish,Euros / blank / tea,3 / ramen,4", PRICES),
        ("Ref,Purpose / r1,meal / blank / r2,taxi / r1,meal", [*KINDS, KINDS[0]]),
        ("a,b / tea,3 / blank / x,free / ramen,4", [PRICES[0], ("x", "free"), PRICES[1]]),
        ("a,b / tea,3 / blank / a,b / ramen,4", PRICES),
        ("Generated,Q1: who / x,y / blank / y,z / z,x", [("x", "y"), ("y", "z"), ("z", "x")]),
        ("a,b / tea,3 / Total Wine,4", [("tea", 3), ("Total Wine", 4)]),
        ("a,b / tea,3 / ramen,4 / ,5", [*PRICES, ("", 5)]),
        ("a,b / tea,3 / Printed at home,", [("tea", 3), ("Printed at home", "")]),
    ],
)
def test_a_plain_layout_needs_no_option(path, text, rows):
    assert values(path(text)) == rows


@pytest.mark.parametrize(
    ("text", "line", "option", "rows"),
    [
        ("text / lunch, for two / taxi, airport", 1, {"header": 1}, [("lunch, for two",), ("taxi, airport",)]),
        ("Notes / blank / lunch, two / taxi, home", 1, {"header": 1}, [("lunch, two",), ("taxi, home",)]),
        ("Costs / ref, purpose / x, meal", 1, {"header": 2}, [("x", "meal")]),
        ("Pets to check / item / cat", 1, {"header": 2}, [("cat",)]),
        ("Unit,Zoo / Exported by,Ann / blank / pet,home / cat,den", 1, {"header": 4}, [("cat", "den")]),
        ("Pets to check / blank / creature / cat", 1, {"header": 3}, [("cat",)]),
        ("Menu,Spring / blank / dish,euros / tea,3 / ramen,4", 1, {"header": 3}, PRICES),
        ("a,b / tea,3 / ramen,4 / Total,7 / blank / Exported on Monday", 4, {"footer": 2}, PRICES),
        ("a,b / tea,3 / ramen,4 / blank / Exported on Monday", 5, {"footer": 1}, PRICES),
        ("a,b / tea,3 / ramen,4 / ,7", 4, {"footer": 1}, PRICES),
        ("a,b / tea,3 / Subtotal,3 / ramen,4", 3, {"totals": "skip"}, PRICES),
        ("a,b / tea,3 / Drinks Total,3 / ramen,4", 3, {"totals": "skip"}, PRICES),
        ("a,b / Total,45 / tea,3", 2, {"totals": "keep"}, [("Total", 45), ("tea", 3)]),
        ("a,b / tea,3 / Subtotal,3 / ramen,4 / Total,7", 3, {"totals": "skip"}, PRICES),
        ("a,b / tea,3 / Total,3", 3, {"footer": 0}, [("tea", 3), ("Total", 3)]),
    ],
)  # fmt: skip
def test_a_doubtful_layout_names_the_option_that_settles_it(path, text, line, option, rows):
    with pytest.raises(DataError, match=f"line {line}: .*--{next(iter(option))} "):
        values(path(text))
    assert values(path(text), **option) == rows


@pytest.mark.parametrize("seed", range(20))
def test_empty_rows_among_the_data_change_nothing(path, seed):
    chance = random.Random(seed)
    rows = [
        (chance.choice(["name", "Ann", "tea"]), chance.choice(["id", "a b c"])) for _ in range(8)
    ]
    lines = [",".join(row) + "\n" * chance.randrange(3) for row in rows]
    assert values(path(" / ".join(["item,note", *lines]))) == rows


@pytest.mark.parametrize(
    "text",
    [
        "Receipts / blank / id,receipts / 1,lunch",
        "Receipts / id,receipts / 1,lunch",
        "Receipts, / , / id,receipts / 1,lunch",
        "Receipts / blank / receipts / lunch",
    ],
)
def test_a_title_that_names_a_variable_is_not_the_header(load, path, text):
    results = load("").map("X = Receipts", path(text))
    assert [each.answers[0]["X"] for each in results] == ["lunch"]


@pytest.mark.parametrize("third", ["c", '"c"', '"c\nc"'])
def test_an_unclosed_quote_spoils_only_its_row(load, path, third):
    file = path(f'id,text / 1,"unclosed / 2,b / 3,{third} / 4,"again / 5,e')
    results = list(load("").map("atom(Text)", file))
    assert [each.row["text"] for each in results if each.status == "true"] == [
        "b",
        third.strip('"'),
        "e",
    ]
    bad = [each.error.split(": ")[0][-6:] for each in results if each.error]
    assert bad == ["line 2", f"line {4 + len(third.splitlines())}"]


@pytest.mark.parametrize(
    "text",
    [
        "company,share\nShell,10\nTotal,25\nBP,7",
        "Please describe your problem\nwrong item\nlate\nbroken",
        "ok,comment\nunknown,\ntrue,fine\nfalse,bad\ntrue,ok",
        "created\n2024-03-25 14:30\n2024-03-26 00:00",
    ],
)
def test_a_clean_file_that_only_resembles_a_messy_one_needs_no_option(load, tmp_path, text):
    (tmp_path / "rows.csv").write_text(text)
    assert load("").add_facts("p", tmp_path / "rows.csv") == text.count("\n")
