"""The Dask client: who the workers are, and what can be sent to them."""

from __future__ import annotations

import asyncio
import itertools
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, wait
from typing import Any

from orlog.errors import SetupError, UsageError

PATIENCE = 60.0
"""How many seconds to wait for a cluster that has no worker."""

_FRESH_SECONDS = 1.0


class WorkerLost(Exception):
    """A worker left before it answered. It may or may not have done the work."""


def connect(address: str) -> Any:
    """Return a client of the scheduler at `address`."""
    try:
        from distributed import Client
    except ImportError:
        raise SetupError('A cluster needs Dask: pip install "dask[distributed]".') from None
    try:
        return Client(address, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise SetupError(f"No Dask scheduler answers at {address}: {error}") from None


def packed(thing: object, what: str) -> bytes:
    """Return a model or a solver in a form that a worker can load."""
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(thing))
    except Exception as error:
        raise UsageError(f"The {what} cannot be sent to Dask's workers: {error}.") from None


class Workers:
    """Safe to use from several threads."""

    def __init__(self, client: Any) -> None:
        if not hasattr(client, "nthreads") or client.asynchronous:
            raise UsageError("client must be a distributed.Client that is not asynchronous.")
        self.client = client
        self._lock = threading.Lock()
        self._known: dict[str, int] = {}
        self._asked = 0.0
        self._turns = itertools.count()

    def threads(self) -> dict[str, int]:
        """Return the number of threads at each worker's address. Wait if there is no worker."""
        with self._lock:
            deadline = time.monotonic() + PATIENCE
            while not self._known or time.monotonic() > self._asked + _FRESH_SECONDS:
                try:
                    self._known, self._asked = self.client.nthreads(), time.monotonic()
                except (OSError, RuntimeError, AttributeError) as error:
                    raise SetupError(
                        f"Dask's scheduler is gone ({error}). What was paid for is in the ledger."
                    ) from None
                if not self._known:
                    if time.monotonic() > deadline:
                        raise SetupError(
                            f"The cluster has had no worker for {PATIENCE:g} s. Start one and run "
                            "again: what was paid for is in the ledger."
                        )
                    time.sleep(0.1)
            return dict(self._known)

    def next_address(self) -> str:
        addresses = sorted(self.threads())
        return addresses[next(self._turns) % len(addresses)]

    def run(self, address: str, function: Callable[..., Any], *arguments: Any) -> Any:
        """Have one worker run a coroutine function, at most once. Raises `WorkerLost`."""
        call = self.client.run(function, *arguments, workers=[address], asynchronous=True)
        future = asyncio.run_coroutine_threadsafe(call, self.client.loop.asyncio_loop)
        try:
            # Dask would go on trying to reach a dead worker for half a minute.
            while not wait([future], _FRESH_SECONDS).done:
                if address not in self.threads():
                    raise WorkerLost
            return future.result()[address]
        except (OSError, KeyError, CancelledError):
            with self._lock:
                self._known.pop(address, None)
            raise WorkerLost from None
        finally:
            future.cancel()
