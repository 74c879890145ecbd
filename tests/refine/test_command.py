import csv
import difflib
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from orlog import Engine, UsageError

EXAMPLE = Path(__file__).parents[2] / "examples" / "returns"
SPEC = (
    "\ufeff% Ünïcode 𝔸, and odd  layout.\r\n:- op(700, xfx, likes).\r\nann likes 'tea.'.  /* so */\r\n"
    "adult(Age):-\r\n\t@( \"someone of 'Age' may vote\" ) .  % kept\r\nlast."
)


def orlog(*arguments):
    command = [sys.executable, "-m", "orlog", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_command_distills_offline_and_keeps_every_other_byte(tmp_path):
    def model(request):
        return "yes" if request.inputs["Age"] > 17 else "no"

    model.model_id = "simulated"
    spec, out = tmp_path / "vote.pl", tmp_path / "out.pl"
    spec.write_bytes(SPEC.encode())
    empty = orlog("refine", spec, "-o", out, "--offline")
    assert (empty.returncode, out.exists()) == (1, False)
    assert "0 settled answers" in empty.stdout
    with Engine(spec, model=model) as engine:
        for age in range(48):
            engine.query("adult(A)", A=age)
    done = orlog("refine", spec, "-o", out, "--offline")
    assert done.returncode == 0, done.stderr
    assert "144 before, 0 after" in done.stdout
    assert "+    Age >= 18," in done.stdout
    assert spec.read_bytes() == SPEC.encode()
    old, new = (file.read_bytes().decode().splitlines(keepends=True) for file in (spec, out))
    changes = {code[0] for code in difflib.SequenceMatcher(None, old, new).get_opcodes()}
    assert changes == {"equal", "insert"}
    assert all(line.endswith("\r\n") for line in new[:-1])


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"step": "distil"}, "Did you mean distill"),
        ({"step": "draft"}, "draft takes a document"),
        ({"document": Path("absent.md")}, "cannot be read"),
        ({"oracle": "adul"}, "no oracle in adul"),
        ({"tolerance": 2}, "must be a share"),
        ({"depth": 0}, "must be a whole number"),
    ],
)
def test_a_wrong_argument_is_named(keywords, message):
    with Engine(text="") as engine, pytest.raises(UsageError, match=message):
        engine.refine(**keywords)


def test_the_worked_example_goes_down_to_a_solver_and_rules():
    with (EXAMPLE / "catalogue.csv").open() as file:
        aisles = {row["item"]: row["aisle"] for row in csv.DictReader(file)}

    def model(request):
        match request.inputs:
            case {"Step": "formalize"}:
                return "[Amount : number, solver(arithmetic)]"
            case {"Item": item}:
                return "yes" if aisles[item] in ("produce", "bakery") else "no"
            case {"Bill": bill}:
                return (" + " if " and " in bill else " * ").join(re.findall(r"\d+", bill))
        return "yes" if "unused" in request.inputs["Note"] else "no"

    with Engine(EXAMPLE / "returns.pl", model=model, ledger=None) as engine:
        engine.reload(engine.refine("formalize", oracle="paid").text)
        engine.query("product(Item, _, _), food(Item)")
        engine.reload(engine.refine("distill", oracle="food", offline=True).text)
        result = engine.query("refund(lamp, unused, '2 lamps at 31', Amount)")
        assert result.answers[0]["Amount"] == 62
        assert [str(claim) for claim in result.assumptions] == ["as_new(unused)"]


@pytest.mark.live
@pytest.mark.timeout(900)
def test_the_worked_example_is_formalized_and_distilled_by_the_local_model(tmp_path):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    with Engine(tmp_path / "returns.pl") as engine:
        engine.query("product(Item, _, _), food(Item)")
        engine.reload(engine.refine("formalize", oracle="paid").text)
        assert engine.query('paid("14 chairs at 237 dollars each", A)').grade == "solved"
        saving = engine.refine("distill", oracle="food", offline=True).saving
        assert saving.after < saving.before / 2
