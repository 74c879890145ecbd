"""The expenses example gives the same decisions however its receipts were saved."""

import csv
import io
import shutil
from pathlib import Path

import pytest

from orlog import Engine

EXAMPLE = Path(__file__).parents[2] / "examples" / "expenses"
with (EXAMPLE / "receipts.csv").open(encoding="utf-8", newline="") as file:
    HEADER, *ROWS = csv.reader(file)
PLACES = {row[HEADER.index("text")]: place for place, row in enumerate(ROWS)}
KINDS = ["meal", "lodging", "travel", "shopping"]


def saved(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


FORMS = {
    "byte-order mark": "\ufeff" + saved([HEADER, *ROWS]),
    "semicolons": saved([HEADER, *ROWS], delimiter=";"),
    "tabs": saved([HEADER, *ROWS], delimiter="\t"),
    "decimal commas": saved([[*HEADER, "paid"], *([*row, "12,50"] for row in ROWS)], delimiter=";"),
    "empty rows": saved([HEADER, ROWS[0], [], ["", "", ""], *ROWS[1:], ["", "", ""]]),
    "title": saved([["Receipts, March", "", ""], [], HEADER, *ROWS]),
    "letter case": saved([[name.upper() for name in HEADER], *ROWS]),
    "column order": saved(row[::-1] for row in [HEADER, *ROWS]),
    "all quoted": saved([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
}


def model(request):
    """Knows each receipt only by its exact text, and squares the first number in it."""
    receipt = request.inputs["Receipt"]
    kind = KINDS[PLACES[receipt] % len(KINDS)]
    if "type of expense" in request.messages[-1]["content"]:
        return kind
    first = next(word for word in receipt.split() if word[0].isdigit()).rstrip(",")
    return f"{first} * {first}"


def decisions(folder):
    with Engine(folder / "policy.pl", model=model, ledger=None) as engine:
        goal = "decision(Id, Kind, Amount, Decision)"
        queried = list(map(dict, engine.query(goal).answers))
        mapped = engine.map(goal, folder / "receipts.csv")
        assert [
            {"Id": each.row[mapped.inputs["Id"]], **each.answers[0]} for each in mapped
        ] == queried
        return queried


@pytest.fixture(scope="module")
def clean():
    found = decisions(EXAMPLE)
    assert len(found) == len(ROWS) and len({each["Decision"] for each in found}) == 3
    return found


@pytest.mark.parametrize("form", FORMS)
def test_each_saved_form_gives_the_same_decisions(tmp_path, clean, form):
    shutil.copy(EXAMPLE / "policy.pl", tmp_path)
    (tmp_path / "receipts.csv").write_bytes(FORMS[form].encode())
    assert decisions(tmp_path) == clean
