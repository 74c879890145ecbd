import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from orlog.errors import Rejected
from orlog.solvers.isolated import MAX_MEMORY, GaveUp, TimedOut, isolated
from orlog.syntax import parse
from processes import ends_soon


def pid_in(file: Path) -> int:
    while not (file.exists() and file.read_text().strip()):
        time.sleep(0.02)
    return int(file.read_text())


def test_worker_is_another_process_and_is_reused():
    assert isolated(os.getpid, seconds=5) == isolated(os.getpid, seconds=5) != os.getpid()


def test_rejection_passes_through():
    with pytest.raises(Rejected, match="The input is empty") as reason:
        isolated(parse, "logic", "", seconds=5)
    assert not isinstance(reason.value, GaveUp)


def test_timeout_kills_the_worker_and_its_children(tmp_path):
    with pytest.raises(TimedOut, match="did not finish in 1 s"):
        isolated(os.system, f"echo $$ > {tmp_path}/pid; exec sleep 60", seconds=1)
    assert ends_soon(pid_in(tmp_path / "pid"))
    assert isolated(os.getppid, seconds=5) == os.getpid()


def test_timeout_holds_when_the_solver_never_releases_the_interpreter():
    with pytest.raises(TimedOut):
        isolated(pow, 9, 9**9, seconds=0.2)


def test_interrupt_kills_the_worker():
    worker = isolated(os.getpid, seconds=5)
    threading.Timer(0.3, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        isolated(os.system, "sleep 60", seconds=60)
    assert ends_soon(worker)


def test_crash_is_not_a_result():
    with pytest.raises(GaveUp, match="crashed"):
        isolated(os.abort, seconds=5)
    with pytest.raises(GaveUp, match="crashed: ZeroDivisionError"):
        isolated(divmod, 1, 0, seconds=5)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_memory_is_capped():
    with pytest.raises(GaveUp, match="out of memory"):
        isolated(bytearray, MAX_MEMORY, seconds=5)


def test_worker_that_died_while_idle_is_replaced():
    worker = isolated(os.getpid, seconds=5)
    os.kill(worker, signal.SIGKILL)
    os.waitid(os.P_PID, worker, os.WEXITED | os.WNOWAIT)
    assert isolated(os.getpid, seconds=5) != worker


def test_busy_worker_ends_with_its_parent(tmp_path):
    program = "import os, sys; from orlog.solvers.isolated import isolated;"
    program += "isolated(os.system, sys.argv[1], seconds=60)"
    command = f"echo $PPID > {tmp_path}/pid; exec sleep 60"
    with subprocess.Popen([sys.executable, "-c", program, command]) as parent:
        worker = pid_in(tmp_path / "pid")
        parent.kill()
    assert ends_soon(worker)
