"""A map on Dask: the workers call the models and run the solvers.

Prolog, the vote, the budget and the ledger stay with the engine. So there is one ledger and one
budget by construction, workers need no disk, and a worker holds nothing that could be lost.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from orlog.asking.asker import Asker, Steps
from orlog.asking.driver import Driver
from orlog.asking.pipeline import Verdict
from orlog.batch.cluster.models import ClusterRoster
from orlog.batch.cluster.solvers import ClusterSolver, Deferred, Solving
from orlog.batch.cluster.workers import Workers
from orlog.batch.empty import RowAsker
from orlog.ledger.store import Store
from orlog.models.roster import Roster
from orlog.solvers.base import Solver

_DEFERRED = "its solver is still running"


class Cluster:
    """The workers of one map."""

    def __init__(self, client: Any) -> None:
        self._workers = Workers(client)
        self._solving = Solving(self._workers)
        self._roster: ClusterRoster | None = None

    @property
    def waited(self) -> float:
        """The seconds spent waiting for the solvers of the chunk in hand."""
        return self._solving.waited

    def threads(self) -> int:
        return sum(self._workers.threads().values())

    def asker(self, store: Store, roster: Roster, *arguments: Any, **keywords: Any) -> Asker:
        """Return the `Asker` for a new chunk of rows."""
        self._roster = self._roster or ClusterRoster(roster, self._workers)
        self._solving.clear()
        return _Asker(self._solving, store, self._roster, *arguments, **keywords)

    @contextlib.contextmanager
    def deferring(self) -> Iterator[None]:
        """Inside, a question does not wait for its solver, so that many are solved at once."""
        self._solving.deferring = True
        try:
            yield
        finally:
            self._solving.deferring = False

    def finish_solving(self, driver: Driver) -> bool:
        """Wait for the solvers that were deferred, and tell whether there were any."""
        self.drop_deferred(driver)
        return self._solving.finish()

    def drop_deferred(self, driver: Driver) -> None:
        """Have the questions that were deferred start again from their samples."""
        for job in driver.ahead.values():
            if job.verdict and job.verdict.reason == _DEFERRED:
                job.verdict = None

    def close(self) -> None:
        self._solving.clear()
        if self._roster:
            self._roster.close()


class _Asker(RowAsker):
    def __init__(self, solving: Solving, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self._solving = solving

    def solver(self, name: str) -> Solver:
        return ClusterSolver(super().solver(name), self._solving)

    def steps(self, *arguments: Any, **keywords: Any) -> Steps:
        try:
            return (yield from super().steps(*arguments, **keywords))
        except Deferred:
            return Verdict(reason=_DEFERRED, lasting=False)
