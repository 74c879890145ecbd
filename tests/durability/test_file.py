"""The ledger's file: its privacy, its format, damage, a full disk and several processes."""

import contextlib
import json
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from orlog import LedgerError

HERE = Path(__file__).parent
SPEC = """
even(N) :- @("'N' is even").
count(Last, Count) :- aggregate_all(count, (between(1, Last, N), even(N)), Count).
log(Key) :- action(Key, (open(log, append, S), format(S, "~w~n", [Key]), close(S)), []).
"""
SCRIPT = """
import os, resource, signal, sys, orlog
def model(request):
    return "yes" if (request.inputs["N"] + int(sys.argv[2])) % 2 else "no"
model.model_id = "m"
with orlog.Engine("spec.pl", model=model) as engine:
    if limit := int(sys.argv[3]):
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    try:
        print(dict(engine.query(sys.argv[1]).answers[0]))
    except orlog.LedgerError as error:
        print(error)
"""


def parity(request):
    return "no" if request.inputs["N"] % 2 else "yes"


def process(goal, *, bias=1, most_bytes=0):
    command = [sys.executable, "-c", SCRIPT, goal, str(bias), str(most_bytes)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def test_every_file_of_the_ledger_is_private(start, ledger):
    start(SPEC, parity).query("even(2), log(a)")
    files = list(ledger.parent.glob(f"{ledger.name}*"))
    assert len(files) >= 3
    assert {file.stat().st_mode & 0o777 for file in files} == {0o600}


def test_a_query_that_reaches_no_oracle_makes_no_file(start, ledger):
    assert start(SPEC).query("X = 1").status == "true"
    assert not ledger.exists()


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database at all" * 20,
        lambda data: data[: len(data) // 2],
        lambda data: data[:1],
        lambda data: bytes(len(data)),
        lambda data: data[:2048] + b"\xff" * (len(data) - 2048),
    ],
    ids=["other", "half", "one byte", "zeroed", "overwritten"],
)
def test_a_damaged_file_is_an_error_and_is_left_as_it_is(start, ledger, damage):
    with start(SPEC, parity) as engine:
        engine.query("count(50, _)")
    ledger.write_bytes(damaged := damage(ledger.read_bytes()))
    with pytest.raises(LedgerError, match=f"{ledger.name} cannot be used.*Nothing in it was reset"):
        start(SPEC, parity).query("count(50, _)")
    assert ledger.read_bytes() == damaged


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 99", "upgrade orlog"),
        ("PRAGMA application_id = 7", "not an orlog ledger"),
        ("UPDATE questions SET certificate = '{'", "damaged"),
        ("UPDATE questions SET answers = '[0, [0, 1, 2]]'", "damaged"),
        ("UPDATE oracles SET shape = '5'", "damaged"),
    ],
)
def test_a_foreign_later_or_mangled_ledger_is_refused(start, sql, statement, message):
    start(SPEC, parity).query("even(2)")
    sql(statement)
    with pytest.raises(LedgerError, match=message):
        start(SPEC).ledger.assumptions()


def test_a_ledger_in_no_folder_is_a_clear_error(start):
    with pytest.raises(LedgerError, match="missing/ledger cannot be made: there is no such folder"):
        start(SPEC, parity, ledger="missing/ledger").query("even(2)")


def test_a_full_disk_is_an_error_and_loses_nothing(start, sql):
    engine = start(SPEC, parity)
    printed, _ = process("count(500, C)", most_bytes=150_000).communicate()
    assert "Free some disk space" in printed
    ((kept,),) = sql("SELECT count(*) FROM samples")
    result = engine.query("count(500, C)")
    assert kept > 0
    assert (result.answers[0]["C"], result.usage.calls) == (250, 1500 - kept)


def test_processes_that_share_a_ledger_agree_and_act_once(start, tmp_path):
    start(SPEC)
    goal = "findall(N, (between(1, 60, N), even(N)), Ns), forall(between(1, 5, K), log(K))"
    # Their models contradict each other, so they agree only if they count the same samples.
    running = [process(goal.replace("even(N)", "outcome(even(N), true)"), bias=n) for n in range(3)]
    printed = [each.communicate()[0] for each in running]
    assert "Ns" in printed[0]
    assert len(set(printed)) == 1
    assert (tmp_path / "log").read_text().split() == list("12345")


def test_a_verdict_not_yet_written_cannot_undo_another_process_s_forget(start):
    other = start(SPEC)

    def model(request):
        if request.inputs["N"] == 4 and request.index == 0:
            assert other.forget("even(2)") == 0  # its samples are there, and its verdict is not
        return "yes"

    start(SPEC, model, concurrency=1).query("even(2), even(4)")
    assert other.query("even(2)", offline=True).status == "unknown"


def test_a_ledger_of_format_1_opens_whole(start, ledger):
    with contextlib.closing(sqlite3.connect(ledger)) as connection:
        connection.executescript((HERE / "format_1" / "ledger.sql").read_text())
    expected = json.loads((HERE / "format_1" / "contents.json").read_text())
    engine = start((HERE / "format_1" / "spec.pl").read_text())
    book = engine.ledger
    for name in ("facts", "assumptions", "undecided", "rulings"):
        assert list(map(str, getattr(book, name)())) == expected[name]
    assert [record.kind for record in book.history()] == expected["history"]
    assert [each.text for each in book.samples(book.facts()[0])] == expected["samples"]
    assert {asked.goal: asked.status for asked in book.queries()} == expected["queries"]
    assert (bool(audit := engine.audit()), audit.checked) == (True, len(expected["facts"]))
    for goal, answers in expected["answers"].items():
        assert list(map(repr, engine.query(goal).answers)) == answers
    assert engine.asked == []
