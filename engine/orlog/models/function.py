"""A Python function as a model."""

from __future__ import annotations

import contextlib
import os
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from orlog.errors import OrlogError
from orlog.models.base import MAX_REPLY, TRANSIENT, Outage, Reply, Request
from orlog.terms import prolog_text
from orlog.wire import decode, encode

if TYPE_CHECKING:
    from concurrent.futures import Future

_QUICK = 0.0005


class FunctionModel:
    """Calls `function(request)`. An exception that it raises is an outage."""

    concurrency = 32

    def __init__(self, function: Callable[[Request], Any]) -> None:
        self._function = function
        self.id = str(getattr(function, "model_id", None) or f"{TRANSIENT}{os.urandom(8).hex()}")
        self.gives_logprobs = bool(getattr(function, "gives_logprobs", False))
        self._seconds = 2 * _QUICK

    @property
    def quick(self) -> bool:
        """True while calls return so fast that a thread for each would only slow them."""
        return self._seconds < _QUICK

    def call(self, request: Request) -> Reply:
        """Call the function on this thread."""
        started = time.perf_counter()
        try:
            reply = self._function(request)
        except (OrlogError, Outage):
            raise
        except Exception as error:
            raise Outage(f"the model raised {type(error).__name__}: {error}") from None
        finally:
            self._seconds += (time.perf_counter() - started - self._seconds) / 4
        if isinstance(reply, Reply):
            return reply
        if reply is None:
            return Reply("", "The reply was empty.")
        text = reply if isinstance(reply, str) else prolog_text(decode(encode(reply)))
        if len(text) > MAX_REPLY:
            return Reply(text[:200], f"The reply was longer than {MAX_REPLY:,} characters.")
        return Reply(text)

    def submit(self, request: Request, *, may_retry: Callable[[], bool]) -> Future[Reply]:
        return on_a_thread(lambda: self.call(request))

    def close(self) -> None:
        pass


def on_a_thread(call: Callable[[], Reply], future: Future[Reply] | None = None) -> Future[Reply]:
    """Make a call on a thread of its own. A pool's would keep Python from exiting while one hangs."""
    from concurrent.futures import Future, InvalidStateError

    outcome: Future[Reply] = future or Future()

    def run() -> None:
        with contextlib.suppress(InvalidStateError):  # it was cancelled
            try:
                reply = call()
            except BaseException as error:
                outcome.set_exception(error)
            else:
                outcome.set_result(reply)

    threading.Thread(target=run, name="orlog-model", daemon=True).start()
    return outcome
