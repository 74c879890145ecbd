"""Budgets, timeouts, interrupts, threads and isolation."""

import asyncio
import gc
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from loopback import Loopback
from orlog import Engine, QueryError, UsageError

SPEC = """
p(X) :- @("'X' holds").
spin :- spin.
stubborn :- catch(spin, _, stubborn).
deep(N) :- M is N + 1, deep(M), true, atom(N).
"""


def slow_yes(request):
    time.sleep(0.005)
    return "yes"


def test_max_calls_is_never_exceeded_and_what_was_paid_for_is_kept(load):
    calls = []
    engine = load(SPEC, lambda request: calls.append(1) or slow_yes(request))
    result = engine.query("between(1, 40, X), catch(p(X), _, true)", max_calls=50)
    assert len(calls) == result.usage.calls == 50
    assert ([answer["X"] for answer in result], result.complete) == (list(range(1, 17)), False)
    assert "Raise max_calls" in result.unknowns[-1].reason
    assert engine.query("between(1, 40, X), p(X)").usage.calls == 70


def test_max_cost_holds():
    with Loopback(lambda body: "yes") as server:
        engine = Engine(text=SPEC, model="gpt-4o-mini", base_url=server.url)
        one = engine.query("p(0)").usage.cost / 3
        result = engine.query("findall(X, (between(1, 99, X), p(X)), _)", max_cost=one * 20.5)
        assert (result.status, result.usage.calls) == ("unknown", 20)
        assert "max_cost" in result.unknowns[-1].reason


@pytest.mark.parametrize(
    "goal", ["spin", "catch(spin, _, true)", "stubborn", "sleep(100)", "p(hang)"]
)
def test_a_timeout_gives_unknown_and_leaves_the_engine_usable(load, goal):
    release = threading.Event()
    engine = load(SPEC, lambda request: request.inputs["X"] == "hang" and release.wait() or "yes")
    engine.register(lambda x: x == 1, "one")
    result = engine.query(f"X = first ; {goal}", timeout=0.5)
    release.set()
    assert ([answer["X"] for answer in result], result.complete) == (["first"], False)
    assert "timeout" in result.unknowns[0].reason
    assert engine.query("p(1), one(1)").status == "true"


@pytest.mark.parametrize("goal", ["spin", "p(hang)"])
def test_ctrl_c_stops_the_query_and_keeps_the_database(load, goal):
    release = threading.Event()
    engine = load(SPEC, lambda request: release.wait() and "yes")
    engine.query("assertz(kept)")
    threading.Timer(0.3, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        engine.query(goal)
    release.set()
    assert engine.query("kept, p(1)").status == "true"


def test_a_runaway_recursion_is_a_clear_error(load):
    engine = load(SPEC + ":- set_prolog_flag(stack_limit, 20 000 000).\nleft :- left, p(1).")
    for goal in ("deep(0)", "left"):
        with pytest.raises(QueryError, match="recursion that never ends"):
            engine.query(goal)


def test_brackets_nested_past_what_prolog_can_read_are_a_clear_error(load):
    engine = load("a.")
    with pytest.raises(QueryError, match="brackets nested|C-stack"):
        engine.query("X = " + "[" * 100_000)
    assert engine.query("a")


def test_halt_does_not_end_python(load):
    engine = load("a.")
    with pytest.raises(QueryError, match="halt"):
        engine.query("halt")
    assert engine.query("a")


def test_engines_share_nothing(load):
    first, second = load(":- op(700, xfx, likes).  :- dynamic f/1."), load(":- dynamic f/1.")
    first.query(
        "assertz(f(a likes b)), nb_setval(k, 1), table(f/1), f(_), create_prolog_flag(k, 1, [])"
    )
    assert second.query("current_table(f(_), _) ; current_prolog_flag(k, _)").status == "false"
    assert second.query("f(_) ; current_op(_, _, likes) ; nb_current(k, _)").status == "false"


def test_one_engine_serves_threads_and_asyncio(load):
    engine = load(SPEC, slow_yes)

    def double(n):
        return engine.query("p(N), M is 2 * N", N=n).answers[0]["M"]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(double, range(24))) == list(range(0, 48, 2))

    async def both():
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(engine.aquery("spin"), 0.2)
        return await asyncio.gather(engine.aquery("p(a)"), engine.aquery("\\+ p(a)"))

    assert [result.status for result in asyncio.run(both())] == ["true", "false"]


def test_a_closed_engine_says_so_and_its_proofs_still_print(load):
    engine = load(SPEC + "q :- p(1).", slow_yes)
    result = engine.query("q")
    engine.close()
    assert "p(1)  [assumed" in result.why()
    with pytest.raises(UsageError, match="closed"):
        engine.query("q")


def test_dropped_engines_leave_no_process_thread_or_file():
    def held():
        children = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
        return len(children), len(os.listdir("/proc/self/fd"))  # noqa: PTH208

    gc.collect()
    before = held()
    gc.disable()
    try:
        for _ in range(3):
            assert Engine(text=SPEC, model=lambda request: "yes").query("p(1)").why()
        assert held() <= before
    finally:
        gc.enable()
