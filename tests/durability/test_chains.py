"""Long chains: flat memory, short reports, the margin, and `kill -9`."""

import math
import os
import random
import runpy
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import orlog as library
from orlog.running.trace import Event, Trace

ROOT = Path(__file__).parents[2]
HANOI = runpy.run_path(str(ROOT / "benchmarks" / "hanoi.py"))
CHAIN = """
next(N, M) :- @("'M' follows 'N'", [M : integer OPTION]).
chain(N, Last) :- ( N >= Last -> true ; next(N, M), chain(M, Last) ).
"""


def successor(request):
    return str(request.inputs["N"] + 1)


@pytest.mark.parametrize(
    ("spec", "grade"), [("vote", "assumed"), ("verify", "verified"), ("solver", "solved")]
)
def test_each_hanoi_example_makes_no_wrong_move(capsys, spec, grade):
    model = HANOI["Simulated"](HANOI["Run"](spec, 0.1, whole=True), seed=0)
    with library.Engine(
        ROOT / "examples" / "hanoi" / f"{spec}.pl", model=model, ledger=None
    ) as engine:
        for disks in (5, 6):
            assert engine.query("hanoi(Disks)", Disks=disks).grade == grade
            moves = capsys.readouterr().out.splitlines()
            assert HANOI["checked"](disks, moves) == (2**disks - 1, 0, 0)


@pytest.mark.parametrize(
    ("moves", "wrong"),
    [("1ab 2ac 1bc", 0), ("1ac 1cb 2ac 1bc", 1), ("2ac 1ac", 1), ("1ab 2bc 1bc", 1)],
)
def test_the_hanoi_checker_counts_illegal_and_wasted_moves(moves, wrong):
    lines = [f"move({','.join(move)})" for move in moves.split()]
    assert HANOI["checked"](2, lines)[1:] == (wrong, 0)


@pytest.mark.parametrize("option", ["", ", verify(M =:= N + 1)", ", check(M > N)"])
def test_a_chain_runs_in_flat_memory_and_is_reported_briefly(start, option):
    engine = start(CHAIN.replace(" OPTION", option), successor, ahead_by=1, ledger=None)
    goal = """chain(0, Last), garbage_collect,
              statistics(globalused, G), statistics(localused, L), Bytes is G + L"""
    short, long = (engine.query(goal, Last=last) for last in (500, 1_500))
    assert long.answers[0]["Bytes"] - short.answers[0]["Bytes"] < 2_000
    assert len(f"{long}\n{long.why()}".splitlines()) < 300


def test_a_trace_gives_back_the_events_that_it_moved_to_disk():
    trace = Trace()
    numbers = [trace.add(Event("open", n, n % 4)) for n in range(4_500)]
    assert [trace[number].subject for number in numbers[::-7]] == list(range(4_500))[::-7]
    assert trace.grade([(2, 4), (4_498, 4_500)]) == 1


def test_progress_shows_steps_calls_and_discards_and_then_clears(start, capsys, monkeypatch):
    monkeypatch.setattr("orlog.running.progress._DELAY", 0)
    monkeypatch.setattr("orlog.running.progress._INTERVAL", 0)
    spec = CHAIN.replace(" OPTION", ", verify(M =:= N + 1)")
    start(spec, ["", successor], progress=True).query("chain(0, 4)")
    *_, last, blank, _ = filter(None, f"{capsys.readouterr().err}end".split("\r"))
    assert last.startswith("4 steps, 4 discarded, 8 calls")
    assert blank.isspace()
    start(spec, successor).query("chain(4, 8)")
    assert capsys.readouterr().err == ""  # not a terminal


@pytest.mark.parametrize(
    ("rate", "margin", "calls"), [(0.0022, 3, 3.01), (0.02, 5, 5.21), (0.1, 8, 10.0)]
)
def test_a_target_reliability_sets_the_margin(start, rate, margin, calls):
    target = {"reliability": 0.95, "steps": 2**20 - 1, "error_rate": rate}
    estimate = library.estimate(**target)
    assert (estimate.ahead_by, round(estimate.vote_calls / target["steps"], 2)) == (margin, calls)
    engine = start(CHAIN.replace(" OPTION", ""), {0: "1", 1: ""}, **target)
    assert engine.query("next(0, _)").usage.calls == margin
    assert (
        estimate.max_samples - margin
        < engine.query("next(1, _)").usage.calls
        <= estimate.max_samples
    )


@given(st.floats(0.5, 0.999), st.integers(1, 10**7), st.floats(0.001, 0.3))
def test_the_margin_is_the_least_that_meets_the_target_and_the_cap_seldom_binds(goal, steps, rate):
    estimate = library.estimate(reliability=goal, steps=steps, error_rate=rate)
    margin, cap = estimate.ahead_by, estimate.max_samples

    def all_right(margin):
        return math.exp(-steps * math.log1p((rate / (1 - rate)) ** margin))

    assert all_right(margin) >= goal - 1e-9
    assert margin == 1 or all_right(margin - 1) < goal + 1e-9
    behind = sum(
        math.comb(cap, wrong) * rate**wrong * (1 - rate) ** (cap - wrong)
        for wrong in range(cap + 1)
        if cap - 2 * wrong < margin
    )
    assert behind <= 1 - goal ** (1 / steps)


def test_estimate_prints_calls_and_cost_and_refuses_a_hopeless_model(orlog):
    status, printed = orlog("estimate", "--steps=1000", "--error-rate=0.1", "--cost-per-call=0.01")
    assert (status, "ahead_by=5" in printed, "6,250 calls ($62.50)" in printed) == (0, True, True)
    assert orlog("estimate", "--steps=1000", "--error-rate=0.5")[0] == 2


KILLED = """
next(N, M) :- @("'M' follows 'N'", [M : integer, verify(M =:= N + 1)]).
double(N, D) :- @("'D' is twice 'N'", [D : integer]).
run(N, Sum0, Sum) :-
    (   N >= 150
    ->  Sum = Sum0
    ;   next(N, M),
        double(M, D),
        action(step(M), log(M), [done(logged(M))]),
        Sum1 is Sum0 + D,
        run(M, Sum1, Sum)
    ).
log(N) :- sleep(0.001), open(log, append, S), writeln(S, N), close(S), sleep(0.001).
logged(N) :- read_file_to_string(log, T, []), split_string(T, "\\n", "", Ls), number_string(N, L), memberchk(L, Ls).
"""
SCRIPT = """
import os, random, orlog
calls = os.open("calls", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
def model(request):
    n, twice = request.inputs["N"], "twice" in request.messages[-1]["content"]
    os.write(calls, b".")
    return str((2 * n if twice else n + 1) + (random.Random(n * 99 + request.index).random() < 0.1))
model.model_id = "m"
print(orlog.Engine("spec.pl", model=model, concurrency=1).query("run(0, 0, Sum)").answers[0]["Sum"])
"""


def test_a_run_killed_at_20_random_moments_resumes_to_the_same_result(start, tmp_path, orlog):
    command, chance = [sys.executable, "-c", SCRIPT], random.Random(5)
    calm = tmp_path / "calm"
    calm.mkdir()
    for folder in (calm, tmp_path):
        (folder / "spec.pl").write_text(KILLED)
        (folder / "log").touch()
        (folder / "calls").touch()
    expected = subprocess.check_output(command, cwd=calm)
    needed, calls = (calm / "calls").stat().st_size, tmp_path / "calls"
    for moment in [1, *sorted(chance.sample(range(2, needed - 100), 19))]:
        with subprocess.Popen(command) as run:
            moment = max(moment, calls.stat().st_size + 1)
            while calls.stat().st_size < moment and run.poll() is None:
                time.sleep(0.0005)
            time.sleep(chance.random() * 0.004)
            os.kill(run.pid, signal.SIGKILL)
        assert run.returncode == -signal.SIGKILL
        assert start(KILLED).audit()
    assert subprocess.check_output(command) == expected
    assert (tmp_path / "log").read_text().split() == [str(n) for n in range(1, 151)]
    assert calls.stat().st_size <= needed + 20 * 3  # one batch of a vote may be in flight
    assert orlog("audit", "spec.pl") == (0, "150 facts checked, 0 failed\n")
