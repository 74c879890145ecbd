"""Run a solver in a warm worker process, under limits that hold even when it hangs."""

from __future__ import annotations

import atexit
import os
import queue
import resource
import signal
import subprocess
import sys
import threading
import traceback
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection, Pipe
from typing import Any, TypeVar

from orlog.errors import OrlogError, Rejected, SetupError

MAX_MEMORY = 2 << 30
"""The bytes that a worker may allocate."""

_START_SECONDS = 120
_GRACE_SECONDS = 5
_BOOT = f"import sys; sys.path[:] = sys.argv[2:]; import {__name__} as m; m.serve(int(sys.argv[1]))"

T = TypeVar("T")


class GaveUp(Rejected):
    """The solver ran out of time or memory, or crashed. That says nothing about the problem."""


class TimedOut(GaveUp):
    """The solver ran out of time."""


def isolated(function: Callable[..., T], *args: Any, seconds: float) -> T:
    """Return `function(*args)`, computed in a worker process within `seconds`.

    The function must be defined at the top of an importable module, and its arguments and result
    must pickle. Each module has its own workers, and importing it is not counted in `seconds`.
    `Rejected` and `OrlogError` pass through. A timeout or a crash raises `GaveUp`.
    """
    module = function.__module__
    with _pool.slots:
        worker = _pool.take(module)
        try:
            if not worker.warm:
                worker.call(_load, (module,), _START_SECONDS)
                worker.warm = True
            result: T = worker.call(function, args, seconds)
            return result
        finally:
            _pool.give_back(module, worker)


class _Worker:
    def __init__(self) -> None:
        self.pipe, theirs = Pipe()
        self.warm = self.busy = False
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-c", _BOOT, str(theirs.fileno()), *sys.path],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

    def call(self, function: Callable[..., Any], args: tuple[Any, ...], seconds: float) -> Any:
        self.busy = True
        try:
            self.pipe.send((function, args, seconds))
            if not self.pipe.poll(max(seconds, 0)):
                raise TimedOut(f"The solver did not finish in {seconds:g} s.")
            error, result = self.pipe.recv()
        except (EOFError, ConnectionError):
            raise GaveUp("The solver crashed, or ran out of memory.") from None
        self.busy = isinstance(error, GaveUp) and not isinstance(error, TimedOut)
        if error:
            raise error
        return result

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.pipe.close()


class _Pool:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        # Time limits are by the clock, so more workers than cores would cause false timeouts.
        self.slots = threading.Semaphore(os.cpu_count() or 1)
        self.lock = threading.Lock()
        self.idle: defaultdict[str, list[_Worker]] = defaultdict(list)

    def take(self, module: str) -> _Worker:
        with self.lock:
            while self.idle[module]:
                worker = self.idle[module].pop()
                if not worker.pipe.poll():  # An idle worker's pipe is readable only if it died.
                    return worker
                worker.kill()
        return _Worker()

    def give_back(self, module: str, worker: _Worker) -> None:
        if worker.busy:
            worker.kill()
        else:
            with self.lock:
                self.idle[module].append(worker)

    def close(self) -> None:
        with self.lock:
            for workers in self.idle.values():
                while workers:
                    workers.pop().kill()


_pool = _Pool()
atexit.register(_pool.close)
os.register_at_fork(after_in_child=_pool.reset)


def serve(descriptor: int) -> None:
    """Be a worker: answer calls on the main thread until the pipe closes."""
    with suppress(ValueError):  # The hard limit may be lower already.
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.set_inheritable(descriptor, False)
    pipe: Connection[Any, Any] = Connection(descriptor)
    calls: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, calls), daemon=True).start()
    while True:
        function, args, seconds = calls.get()
        # The alarm ends an orphan whose solver holds the GIL, so that _listen cannot run.
        signal.alarm(int(min(max(seconds, 0), 1e8)) + _GRACE_SECONDS)
        reply = _attempt(function, args)
        signal.alarm(0)
        pipe.send(reply)


def _listen(pipe: Connection[Any, Any], calls: queue.SimpleQueue[Any]) -> None:
    try:
        while True:
            calls.put(pipe.recv())
    finally:
        os.killpg(0, signal.SIGKILL)


def _attempt(function: Callable[..., Any], args: tuple[Any, ...]) -> tuple[Exception | None, Any]:
    try:
        return None, function(*args)
    except (Rejected, OrlogError) as error:
        return error, None
    except MemoryError:
        return GaveUp("The solver ran out of memory."), None
    except Exception as error:
        crash = GaveUp(f"The solver crashed: {type(error).__name__}: {str(error)[:200]}")
        crash.add_note(traceback.format_exc())
        return crash, None


def _load(module: str) -> None:
    try:
        import_module(module)
    except ImportError as error:
        raise SetupError(f"{module} cannot be loaded: {error}.") from None
