"""Where a file's data starts and ends: titles, totals, notes and stray quotes."""

import csv
import datetime
import io
import random

import pytest

from orlog import DataError
from orlog.data.facts import row_facts
from orlog.data.lines import split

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
        ("a,b,c / Total,7,$ / tea,3,$ / ramen,4,$", 2, {"totals": "skip"}, [(*row, "$") for row in PRICES]),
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


@pytest.mark.parametrize(
    "text",
    [
        "item,amount,currency / tea,3,USD / ramen,4,USD / Total,7,USD",
        "item,amount,currency / tea,3,USD / ramen,4,USD / Total,7.5,USD",
        "item,amount,note / tea,3,hot / ramen,4,cold / Total,7,checked",
        "item,amount,currency / tea,3,USD / ramen,4,USD / Total food,7,USD",
        "date,item,amount / 2024-03-01,tea,3 / 2024-03-02,ramen,4 / 2024-03-31,Total,7",
        "id,item,amount / 1,tea,3 / 2,ramen,4 / 3,Total,7",
        "id,item,amount / 1,tea,3 / 2,ramen,4 / ,Sum,7",
        "year,item,amount / 2024,tea,3 / 2024,ramen,4 / 2024,Total,7",
        "amount,item / 3,tea / 4,ramen / 7,Total",
        "item,amount,mean,by / tea,3,1,Ann / ramen,4,2,Bo / Total,7,1.5,all",
    ],
)
def test_a_total_is_found_beside_other_cells(path, text):
    with pytest.raises(DataError, match=r'line 4: "(Total|Sum).*" looks like a row of totals'):
        values(path(text))
    assert values(path(text), totals="skip") == values(path(text.rpartition(" / ")[0]))


@pytest.mark.parametrize(
    "text",
    [
        "company,share,country / Shell,10,NL / BP,7,UK / Total,25,France",
        "id,cover / 1,part / 2,none / 3,total",
        "id,cover,price / 1,total,5 / 2,part,3 / 3,total,8",
        "id,review,stars / 1,Good,5 / 2,Total bargain,5",
        "id,field,width / 1,Tax,5 / 2,Subtotal,9 / 3,Name,20",
        "name,phone / Ann Lee,1 / Bo Ray,2 / Cy Young",
        "name,phone / Ann Lee, / Bo Ray,2 / blank / Cy Young,",
        "name,phone / blank / Ann Lee,1 / blank / Bo Ray,2 / blank / Cy Young,",
        "name,phone / Ann Lee,1 / blank / Cy Young, / Bo Ray,2",
        "a,b / -,- / x,y",
        "review,stars / --, / ok,3",
        "review / -- / ok",
        "id,review / blank / 1,ok / blank / 2,Note: late",
        "name,cover,id / Bo,part,1 / Bo,none,2 / Bo,total,3",
        "stars,cover / 4,none / 5,part / 5,total",
        "day,shop,paid / 2024-03-25,Aldi,3 / 2024-03-25,Total Wine,3",
        "shop,phone / Aldi,+442079460958 / Total Wine,+442079460958",
    ],
)
def test_data_that_resembles_a_total_or_a_footer_is_kept(path, text):
    assert len(values(path(text))) == text.replace(" / blank", "").count(" / ")


@pytest.mark.parametrize(
    "text",
    [
        "item,price / ----,----- / tea,3 / ramen,4 / blank / (2 rows affected)",
        "item|price / tea|3 / ramen|4 / (2 rows)",
        "|item|price| / |:---|---:| / |tea|3| / |ramen|4|",
        "item,price / tea,3 / \ufeffitem,price / ramen,4",
        '"item" ,price / "tea" ,3 / "ramen","4" ',
        "item,price / tea,3 / ramen,4,",
        "item,price / tea,3, / ramen,4,",
    ],
)
@pytest.mark.parametrize("encoding", [None, "utf-8"])
def test_what_programs_add_to_a_table_is_not_data(path, text, encoding):
    assert values(path(f"\ufeff{text}"), encoding=encoding, columns=["item", "price"]) == PRICES


@pytest.mark.parametrize(
    ("footer", "line", "count"),
    [
        ('blank / "Menu report" / "Copyright (c) 2024 Acme, inc." / "Acme"', 5, 3),
        (", / Menu report, / Filter,All dishes / Acme,", 5, 3),
        ("blank / Owner,Jo / Filter,All dishes", 5, 2),
        ("Menu report / Generated by: Jo / Acme", 4, 3),
        ("blank / (2 rows affected) / blank / Completion time: 2024-03-25T10:00", 7, 1),
    ],
)
def test_a_footer_of_several_lines_is_named_whole(path, footer, line, count):
    file = path(f"item,price / tea,3 / ramen,4 / {footer}")
    with pytest.raises(DataError, match=f"line {line}: .*a note below.*--footer {count}"):
        values(file)
    assert values(file, footer=count) == PRICES


@pytest.mark.parametrize(
    ("row", "cell"),
    [("2,1,200,", "1,200"), ("2,soup, bread,", "soup,bread"), ("2,Flat,3,", "Flat,3")],
)
def test_an_extra_cell_is_not_hidden_by_an_empty_last_one(path, row, cell):
    with pytest.raises(DataError, match=f'line 3: the row has 4 cells.*"{cell}"'):
        values(path(f"id,amount,note / 1,3,x / {row} / 3,4,"))


@pytest.mark.parametrize(
    "cell",
    [
        '"Hello / she said "hi" to me / regards, Bob / bye"',
        '"She said "hi" / regards, Bob / bye"',
        '"Hello / a 5" nail / regards, "Bob""',
        '"Hello / regards, Bob / I said "bye" to her"',
    ],
)
def test_a_bare_quote_in_a_tall_cell_spoils_one_row(load, path, cell):
    bad, good = load("").map("atom(Text)", path(f'id,text / 1,{cell} / 2,"ok"'))
    assert f"line 2: the row cannot be read by line {2 + cell.count(' / ')}" in bad.error
    assert good.row == {"id": 2, "text": "ok"} and good.source.line == 3 + cell.count(" / ")


def test_quotes_that_are_part_of_a_cell_are_kept(path):
    tabs = 'id\ttext / 1\t"Best" pizza in town / 2\t"a\tb" / "3"\t"Go" or "stop"'
    assert values(path(tabs)) == [(1, '"Best" pizza in town'), (2, "a\tb"), (3, '"Go" or "stop"')]
    assert values(path('a,b / "say ""hi"" , Bo" ,"" ')) == [('say "hi" , Bo', "")]


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("separator", ",;\t|")
def test_valid_csv_is_split_as_the_csv_module_splits_it(seed, separator):
    chance = random.Random(seed)
    parts = ['"', '"', '" ', " ", "\n", "a", separator, separator]
    rows = [
        ["".join(chance.choices(parts, k=chance.randrange(8))) for _ in range(3)] for _ in range(50)
    ]
    quoting = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(text := io.StringIO(newline=None), delimiter=separator, quoting=quoting).writerows(
        rows
    )
    text.seek(0)
    found = [[cell.lstrip(" ") for cell in line.cells] for line in split(text, separator)]
    assert found == [[cell.lstrip(" ") for cell in row] for row in rows]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ('id,text / 1,"""Well,"" , she said"', [(1, '"Well," , she said')]),
        ('id,text / 1,"a / "" \nb" ', [(1, 'a\n" \nb')]),
        ("q1,q2 / --,-- / +,- / --,--", [("--", "--"), ("+", "-"), ("--", "--")]),
        ("q1,q2 / ---,--- / ++,-", [("---", "---"), ("++", "-")]),
        ("a,b / --,-- / 1,2", [("--", "--"), (1, 2)]),
        ("a,b / tea,3 / ---,--- / ramen,4", [PRICES[0], ("---", "---"), PRICES[1]]),
        ("a,b / ---,--- / tea,3 / a,b / ---,--- / ramen,4", PRICES),
        ("a,b / ---,--- / tea,--- / ramen,4", [("tea", "---"), PRICES[1]]),
    ],
)
def test_quotes_and_dashes_in_the_data_are_kept(path, text, rows):
    assert values(path(text)) == rows


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("metric,agg,window / clicks,avg,5 / views,max,5 / views,SUM,10", ("views", "SUM", 10)),
        ("firm,sector,sales / Shell,Oil,380 / BP,Oil,240 / Total,Oil,260", ("Total", "Oil", 260)),
        (
            "date,type,minutes / 2024-04-08,Annular,4 / 2024-10-02,Partial,7 / 2026-08-12,Total,2",
            (datetime.date(2026, 8, 12), "Total", 2),
        ),
        ("name,team,pay / Ann,IT,10 / Bob,IT,20 / blank / Cy,HR,", ("Cy", "HR", "")),
        ("name,score / Ann,3 / Bob,4 / blank / Cy,", ("Cy", "")),
        ("name,score / Ann,3 / Bob,4 / blank / Cy, / Di,", ("Di", "")),
    ],
)
@pytest.mark.parametrize("totals", [None, "skip"])
def test_a_last_row_that_fits_the_table_is_data(path, text, last, totals):
    rows = values(path(text), totals=totals)
    assert rows[-1] == last and len(rows) == text.replace(" / blank", "").count(" / ")
