"""The parent's side of the pipe to Prolog."""

from __future__ import annotations

import codecs
import contextlib
import marshal
import os
import select
import signal
import subprocess
import sys
import time
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

from orlog.errors import QueryError, SetupError
from orlog.files import PROLOG

Message: TypeAlias = list[Any]
Handler: TypeAlias = Callable[[Message], Message | None]
"""Takes a message that Prolog sends while it works, and returns the reply if one is due."""

_RESPONSES = frozenset({"served", "shape", "resume", "accept", "reject", "open", "unwound"})
_GRACE = 0.6
_PATIENCE = 30.0
"""How long Prolog may take to keep a stopped query's changes. See prolog/rollback.pl."""


class Fault(Exception):
    """Prolog raised an error. The one argument is a report, as prolog/messages.pl writes it."""


class Overdue(Exception):
    """The deadline passed."""


class Worker:
    """A child process that runs Prolog. It ends when this object does."""

    def __init__(self) -> None:
        child_in, self._out = os.pipe()
        self._in, child_out = os.pipe()
        self._printed, child_stdout = os.pipe()
        script = Path(__file__).with_name("child.py")
        self._process = subprocess.Popen(
            [sys.executable, "-P", script, str(child_in), str(child_out), PROLOG],
            stdin=subprocess.DEVNULL,
            stdout=child_stdout,
            pass_fds=(child_in, child_out),
            start_new_session=True,
        )
        for descriptor in (child_in, child_out, child_stdout):
            os.close(descriptor)
        self._poll = select.poll()
        self._poll.register(self._printed, select.POLLIN)
        self._poll.register(self._in, select.POLLIN)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._buffer = bytearray()
        self._depth = 0
        self.seconds_left: Callable[[], float] | None = None
        self.close = weakref.finalize(
            self, _end, self._process, os.getpid(), self._in, self._out, self._printed
        )

    @property
    def alive(self) -> bool:
        return self.close.alive

    def call(self, request: Message, handler: Handler | None = None) -> Any:
        """Have Prolog serve `request`. If anything goes wrong, Prolog is left idle or closed."""
        self._depth += 1
        try:
            return self.exchange(["serve", request], handler)[1]
        except BaseException:
            if self._depth == 1:
                self._stop()
            raise
        finally:
            self._depth -= 1

    def exchange(self, message: Message, handler: Handler | None = None) -> Message:
        """Send `message`, and handle what Prolog sends until it responds."""
        self._send(message)
        while True:
            received = self._receive(self.seconds_left)
            name = received[0]
            if name in _RESPONSES:
                return received
            if name == "failed":
                raise Fault(received[1:])
            if name == "broken":
                self.close()
                raise SetupError(
                    f"janus-swi cannot load SWI-Prolog: {received[1]}\n"
                    "Run `orlog doctor` to see what to install."
                )
            if name == "aborted" or handler is None:
                raise QueryError("The goal was aborted.")
            if (reply := handler(received)) is not None:
                self._send(reply)

    def _stop(self) -> None:
        """Abort whatever Prolog is doing, and kill it if it will not stop."""
        if not self.alive:
            return
        try:
            self._process.send_signal(signal.SIGUSR1)
            self._send(["stop"])
            seconds_left = countdown(_GRACE)
            while (received := self._receive(seconds_left)) != ["stopped"]:
                if received == ["keeping"]:
                    seconds_left = countdown(_PATIENCE)
        except (Overdue, QueryError, ValueError, EOFError, KeyboardInterrupt):
            self.close()

    def _send(self, message: Message) -> None:
        data = marshal.dumps(message)
        data = len(data).to_bytes(8, "little") + data
        try:
            sent = os.write(self._out, data)
            while sent < len(data):
                sent += os.write(self._out, memoryview(data)[sent:])
        except BrokenPipeError:
            raise self._ended() from None

    def _receive(self, seconds_left: Callable[[], float] | None) -> Message:
        buffer = self._buffer
        while True:
            wait = None if seconds_left is None else min(seconds_left(), 0.1)
            if wait is not None and wait <= 0:
                raise Overdue
            if len(buffer) >= 8 and len(buffer) >= (
                end := 8 + int.from_bytes(buffer[:8], "little")
            ):
                message: Message = marshal.loads(buffer[8:end])
                del buffer[:end]
                return message
            for descriptor, _ in self._poll.poll(None if wait is None else wait * 1000 + 1):
                data = os.read(descriptor, 1 << 16)
                if descriptor == self._in:
                    if not data:
                        raise self._ended()
                    buffer += data
                elif data:
                    # Through Python's own stream, so that notebooks and redirection see it.
                    sys.stdout.write(self._decoder.decode(data))
                else:
                    self._poll.unregister(descriptor)

    def _ended(self) -> QueryError:
        self.close()
        if self._process.returncode == -signal.SIGSEGV:
            return QueryError(
                "Prolog crashed. The usual cause is brackets nested many thousands deep, in the "
                "spec or the goal."
            )
        return QueryError(
            f"Prolog ended with status {self._process.returncode}. If the spec or the goal calls "
            "halt, remove it; otherwise run `orlog doctor`."
        )


_early: list[Worker] = []


def start_early() -> None:
    """Start the next worker now, so that Prolog loads while Python imports the engine."""
    _early.append(Worker())


def new_worker() -> Worker:
    return _early.pop() if _early else Worker()


def countdown(seconds: float) -> Callable[[], float]:
    """Return a function that says how much of `seconds` is left."""
    deadline = time.monotonic() + seconds
    return lambda: deadline - time.monotonic()


def _end(process: subprocess.Popen[bytes], owner: int, *descriptors: int) -> None:
    if os.getpid() == owner:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    for descriptor in descriptors:
        os.close(descriptor)
