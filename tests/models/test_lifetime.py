"""Models start late, and leave nothing behind."""

import gc
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from loopback import HANG, in_turn, question_of, separate_process
from orlog.models import open_model
from processes import ends_soon


def test_opening_a_model_imports_no_client_and_starts_nothing():
    code = """
import sys, threading
from orlog.models import open_model
for name in ("local", "gpt-4o-mini"):
    open_model(name).close()
print({"openai", "aiohttp", "asyncio"} & set(sys.modules), threading.active_count())
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set() 1\n"


@pytest.mark.parametrize("closed", [True, False], ids=["closed", "dropped"])
def test_a_model_leaves_no_thread_or_file(ask, closed):
    with separate_process() as url:
        gc.collect()
        threads, files = threading.active_count(), psutil.Process().num_fds()
        for _ in range(10):
            model = open_model("scripted", base_url=url)
            assert ask(model).text == "yes"
            if closed:
                model.close()
        del model
        assert threading.active_count() <= threads
        assert psutil.Process().num_fds() <= files


def test_a_call_outlives_the_last_reference_to_its_model(server, submit):
    call = submit(open_model("scripted", base_url=server.url))
    assert call.result().text == "yes"


def test_closing_cancels_the_calls_in_flight(server, connect, submit):
    server.script = in_turn(HANG)
    model = connect()
    calls = [submit(model) for _ in range(20)]
    model.close()
    assert all(call.cancelled() for call in calls)


def test_threads_that_share_a_model_each_get_their_own_reply(server, connect, ask):
    server.script = question_of
    model, texts = connect(), [str(n) for n in range(100)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda text: ask(model, text).text, texts)) == texts


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_and_its_parent_can_both_use_a_model(connect, ask, submit):
    model = connect()
    ask(model)
    child = os.fork()
    if not child:
        try:
            text = submit(model).result(20).text
            model.close()
            os._exit(text != "yes")
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0
    assert submit(model).result(10).text == "yes"


def test_a_tethered_process_and_its_children_end_when_their_owner_is_killed():
    code = """
from orlog.models.process import Tethered
child = Tethered(["sh", "-c", "sleep 60 & echo up; sleep 60"])
while "up" not in child.output():
    pass
print(flush=True)
input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as owner:
        owner.stdout.readline()
        family = psutil.Process(owner.pid).children(recursive=True)
        assert len(family) >= 3
        owner.kill()
    assert all(ends_soon(process.pid) for process in family)
