import json
import subprocess
import sys

import pytest

from loopback import Loopback

SPEC = """
fact(1).
loud(X) :- write(hello), fact(X).
p(X) :- @("'X' is like 'Typo'").
total(R, A) :- @("'A' is the total of 'R'", [A : number, solver(arithmetic)]).
broken :- fakt(_).
"""


@pytest.fixture
def orlog(tmp_path):
    (tmp_path / "spec.pl").write_text(SPEC)

    def run(command, *arguments):
        line = [sys.executable, "-m", "orlog", command, "spec.pl", *arguments]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)

    return run


@pytest.mark.parametrize(
    ("goal", "status"), [("fact(X)", 0), ("fact(2)", 1), ("fakt(1)", 2), ("p(a)", 3)]
)
def test_the_exit_status_tells_the_outcome(orlog, tmp_path, goal, status):
    done = orlog("query", goal, "--offline")
    assert done.returncode == status
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "spec.pl.ledger").exists()


def test_json_is_all_that_standard_output_holds(orlog):
    record = json.loads(orlog("query", "loud(X)", "--json", "--why").stdout)
    assert record["answers"][0]["bindings"] == {"X": 1}
    assert {"status", "complete", "grade", "unknowns", "usage", "proof"} <= record.keys()


def test_a_second_run_makes_no_call(orlog):
    with Loopback(lambda body: "2.5 * 5") as server:
        command = (
            "query",
            "total('5 at 2.5', A)",
            "--json",
            "--model",
            "m",
            "--base-url",
            server.url,
        )
        records = [json.loads(orlog(*command).stdout) for _ in range(2)]
    assert [record["usage"]["calls"] for record in records] == [3, 0]
    assert orlog("query", "total('5 at 2.5', 12.5)", "--offline").returncode == 0
    assert records[1]["answers"][0]["bindings"] == {"A": 12.5}


def test_check_prints_best_grades_and_warns_of_slips(orlog):
    done = orlog("check")
    assert [line.split()[1:] for line in done.stdout.splitlines()[:2]] == [
        ["p/1", "assumed"],
        ["total/2", "solved"],
    ]
    assert "'Typo' names no variable" in done.stderr
    assert "Did you mean fact/1?" in done.stderr
