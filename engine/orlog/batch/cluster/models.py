"""Model calls that workers make.

A call is a direct request to one worker, and not a task: Dask runs a lost task again by itself,
which would spend money that the budget has not counted. Here every attempt is allowed first.
"""

from __future__ import annotations

import asyncio
import contextlib
import pickle
import queue
import uuid
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from orlog.batch.cluster.workers import PATIENCE, WorkerLost, Workers, packed
from orlog.errors import OrlogError
from orlog.models import local_name
from orlog.models.base import Model, Outage, Reply, Request
from orlog.models.function import on_a_thread
from orlog.models.roster import Roster

_MOST_LOSSES = 3


class ClusterRoster(Roster):
    """An engine's models, under the same ids, with their calls made on the cluster."""

    def __init__(self, roster: Roster, workers: Workers) -> None:
        vars(self).update(vars(roster))
        self._workers = workers
        self._sent: dict[str, ClusterModel] = {}

    def close(self) -> None:
        while self._sent:
            self._sent.popitem()[1].close()

    def _model(self, wanted: Any) -> Model:
        own = super()._model(wanted)
        key = f"{id(own)}"
        if key not in self._sent:
            wanted = self._named.get(wanted, wanted) if isinstance(wanted, str) else wanted
            local = isinstance(wanted, str) and local_name(wanted) is not None
            recipe = packed((wanted, None if local else self._base_url, self.concurrency), "model")
            copies = len(self._workers.threads()) if local else 1
            self._sent[key] = ClusterModel(own, recipe, copies, self._workers)
        return self._sent[key]


class ClusterModel:
    """Each worker opens the model from `recipe`, with the keys in its own environment."""

    def __init__(self, own: Model, recipe: bytes, copies: int, workers: Workers) -> None:
        self.id, self.gives_logprobs = own.id, own.gives_logprobs
        self.concurrency = own.concurrency * copies
        self._recipe, self._workers, self._token = recipe, workers, uuid.uuid4().hex

    def submit(self, request: Request, *, may_retry: Callable[[], bool]) -> Future[Reply]:
        future: Future[Reply] = Future()
        return on_a_thread(
            lambda: self._call(request, lambda: not future.cancelled() and may_retry()), future
        )

    def close(self) -> None:
        with contextlib.suppress(OSError, RuntimeError, AttributeError):  # the client has closed
            self._workers.client.run(_close, self._token, on_error="ignore")

    def _call(self, request: Request, may_retry: Callable[[], bool]) -> Reply:
        run = self._workers.run
        for losses in range(1, _MOST_LOSSES + 1):
            address, call = self._workers.next_address(), uuid.uuid4().hex
            try:
                outcome = run(address, _begin, self._token, self._recipe, call, request)
                while outcome is None:
                    outcome = run(address, _resume, call, may_retry())
            except WorkerLost:
                if losses == _MOST_LOSSES or not may_retry():
                    break
            else:
                reply, self.gives_logprobs = outcome
                if isinstance(reply, BaseException):
                    raise reply
                assert isinstance(reply, Reply)
                return reply
        raise Outage("the worker that made the call was lost")


# What follows runs on a worker's event loop, where it takes none of the threads of the solvers.

_models: dict[str, Model] = {}
_calls: dict[str, _Call] = {}


class _Call:
    """A call under way. Before each retry it reports None, and waits for the engine's consent."""

    def __init__(self, model: Model, request: Request) -> None:
        self._model, self._loop = model, asyncio.get_running_loop()
        self._events: asyncio.Queue[Future[Reply] | None] = asyncio.Queue()
        self.consent: queue.SimpleQueue[bool] = queue.SimpleQueue()
        model.submit(request, may_retry=self._may_retry).add_done_callback(self._report)

    async def outcome(self) -> tuple[Reply | BaseException, bool] | None:
        done = await self._events.get()
        if done is None:
            return None
        reply = Outage("the call was abandoned") if done.cancelled() else done.exception()
        return reply or done.result(), self._model.gives_logprobs

    def _report(self, event: Future[Reply] | None) -> None:
        self._loop.call_soon_threadsafe(self._events.put_nowait, event)

    def _may_retry(self) -> bool:
        self._report(None)
        try:
            return self.consent.get(timeout=PATIENCE)
        except queue.Empty:
            return False


async def _begin(token: str, recipe: bytes, call: str, request: Request) -> Any:
    try:
        if token not in _models:
            wanted, base_url, concurrency = pickle.loads(recipe)
            roster = Roster(wanted, {}, base_url)
            roster.concurrency = concurrency
            ((_models[token],),) = roster.cascade(())
        _calls[call] = _Call(_models[token], request)
    except OrlogError as error:
        return error, False
    return await _outcome(call)


async def _resume(call: str, consent: bool) -> Any:
    _calls[call].consent.put(consent)
    return await _outcome(call)


async def _outcome(call: str) -> Any:
    if outcome := await _calls[call].outcome():
        del _calls[call]
    return outcome


async def _close(token: str) -> None:
    if model := _models.pop(token, None):
        await asyncio.to_thread(model.close)
