"""What models in another process share: a session that opens on first use and closes whole."""

from __future__ import annotations

import os
import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from concurrent.futures import Future

    from orlog.models.base import Reply, Request
    from orlog.models.loop import Loop


class Session(Protocol):
    """A model's connections and processes. Its coroutines all run on one loop."""

    gives_logprobs: bool

    async def call(self, request: Request, may_retry: Callable[[], bool]) -> Reply: ...

    async def close(self) -> None: ...


class RemoteModel(ABC):
    """A `Model` whose calls run in a session, on a background loop."""

    def __init__(self, model_id: str, concurrency: int) -> None:
        self.id = model_id
        self.concurrency = concurrency
        self._lock = threading.Lock()
        self._open: tuple[Session, Loop, int] | None = None
        self._close: Callable[[], object] = lambda: None

    @abstractmethod
    def _new_session(self) -> Session: ...

    @property
    def gives_logprobs(self) -> bool:
        opened = self._open
        return opened is None or opened[0].gives_logprobs

    def submit(self, request: Request, *, may_retry: Callable[[], bool]) -> Future[Reply]:
        with self._lock:
            # A forked child inherits the loop but not its thread, so it needs its own.
            if self._open is None or self._open[2] != os.getpid():
                from orlog.models.loop import Loop

                session = self._new_session()
                self._open = (session, Loop(session.close), os.getpid())
                self._close = weakref.finalize(self, _close_if_ours, *self._open[1:])
            session, loop, _ = self._open
            return loop.submit(self._call(session, request, may_retry))

    async def _call(self, session: Session, request: Request, retry: Callable[[], bool]) -> Reply:
        # A call holds the model, so that one which is dropped closes only after its last call.
        return await session.call(request, retry)

    def close(self) -> None:
        with self._lock:
            self._open, close = None, self._close
        close()


def _close_if_ours(loop: Loop, owner: int) -> None:
    if owner == os.getpid():
        loop.close()
