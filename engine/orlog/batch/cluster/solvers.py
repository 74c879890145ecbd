"""Solver runs as Dask tasks. They are pure, so Dask may run a lost one again."""

from __future__ import annotations

import dataclasses
import os
import pickle
import tempfile
import time
from collections.abc import Mapping
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any, NoReturn

from orlog.batch.cluster.workers import Workers, packed
from orlog.errors import OrlogError, Rejected
from orlog.models.base import Outage
from orlog.prompt import Prompt
from orlog.solvers.base import Solution, Solver, Task

_POLL_SECONDS = 2.0


class Deferred(Exception):
    """The solver has been started, and the question is to be taken up again later."""


class Solving:
    """The solver tasks of one chunk of rows."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._futures: dict[str, Any] = {}
        self._deferred: list[Any] = []
        self.deferring = False
        self.waited = 0.0

    def clear(self) -> None:
        self._futures.clear()
        self._deferred.clear()
        self.waited = 0.0

    def outcome(self, solver: ClusterSolver, source: str, task: Task) -> Any:
        """Return what `_solve` made of an input, which is solved once however often it is read."""
        key = repr((solver.name, source, dataclasses.replace(task, spec=None, seconds=0)))
        if key not in self._futures:
            self._futures[key] = self._workers.client.submit(
                _solve, solver.parcel(source, task), pure=False
            )
        future = self._futures[key]
        if self.deferring and not future.done():
            self._deferred.append(future)
            raise Deferred
        return self._result(future)

    def finish(self) -> bool:
        """Wait for the deferred tasks, and tell whether there were any."""
        deferred, self._deferred = self._deferred, []
        started = time.monotonic()
        for future in deferred:
            self._result(future)
        self.waited += time.monotonic() - started
        return bool(deferred)

    def _result(self, future: Any) -> Any:
        from distributed import KilledWorker

        while True:
            try:
                return future.result(_POLL_SECONDS)
            except TimeoutError:
                self._workers.threads()  # raises if no worker is left to finish it
            except (KilledWorker, CancelledError):
                return Outage("the workers that ran its solver were lost")


class ClusterSolver:
    """A solver whose `solve` runs on a worker, unless it needs the spec or a full path."""

    def __init__(self, solver: Solver, solving: Solving) -> None:
        self._solver, self._solving = solver, solving
        self.name, self.purpose = solver.name, solver.purpose
        self._portable = True

    def __getattr__(self, name: str) -> Any:
        return getattr(self._solver, name)

    def prompt(self, task: Task) -> Prompt:
        return self._solver.prompt(task)

    def recheck(self, source: str, task: Task, solution: Solution) -> bool:
        return self._solver.recheck(source, task, solution)

    def solve(self, source: str, task: Task) -> Solution:
        if self._portable and not any(str(arg).startswith("/") for arg in task.args):
            outcome = self._solving.outcome(self, source, task)
            if isinstance(outcome, Solution):
                return outcome
            if not isinstance(outcome, _NeedsSpec):
                raise outcome
            self._portable = False
        return self._solver.solve(source, task)

    def parcel(self, source: str, task: Task) -> bytes:
        """Return all that a worker needs, the solver's files included."""
        paths = getattr(self._solver, "files", lambda task: ())(task)
        files = {path: path.read_bytes() for path in paths}
        task = dataclasses.replace(task, spec=_NoSpec())
        return packed((self._solver, source, task, files), f"solver {self.name}")


class _NeedsSpec(BaseException):
    """Not an `Exception`, so that no solver takes it for a fault in its input."""


class _NoSpec:
    def predicates(self) -> NoReturn:
        raise _NeedsSpec

    def solutions(self, goal: object) -> NoReturn:
        raise _NeedsSpec


def _solve(parcel: bytes) -> Solution | BaseException:
    solver, source, task, files = pickle.loads(parcel)
    try:
        solution: Solution = (
            _solve_with(files, solver, source, task) if files else solver.solve(source, task)
        )
    except (Rejected, OrlogError, _NeedsSpec) as error:
        return error
    return solution


def _solve_with(files: Mapping[Path, bytes], solver: Solver, source: str, task: Task) -> Solution:
    """Lay the files out in a scratch folder as they lie around the spec."""
    with tempfile.TemporaryDirectory(prefix="orlog-") as root:

        def mirrored(path: Path) -> Path:
            return Path(root, *Path(os.path.normpath(path.absolute())).parts[1:])

        mirrored(task.folder).mkdir(parents=True, exist_ok=True)
        for path, content in files.items():
            mirrored(path).parent.mkdir(parents=True, exist_ok=True)
            mirrored(path).write_bytes(content)
        return solver.solve(source, dataclasses.replace(task, folder=mirrored(task.folder)))
