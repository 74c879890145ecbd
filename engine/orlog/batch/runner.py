"""Runs rows in chunks: the questions of a chunk go out together, and then each row is solved."""

from __future__ import annotations

import contextlib
import itertools
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from orlog.asking.budget import Spent, Usage
from orlog.batch.allowance import Allowance
from orlog.batch.binding import Binding
from orlog.batch.empty import RowAsker, empty_columns, solve_row, watch
from orlog.batch.outcome import RowResult
from orlog.data.tables import Row
from orlog.errors import DataError, QueryError, SpecError
from orlog.models.base import Model
from orlog.options import Options
from orlog.questions.claim import Claim
from orlog.running.explain import Explainer
from orlog.running.oracles import Halt, OptionError, Oracles
from orlog.running.query import running
from orlog.running.result import Result
from orlog.running.session import Session
from orlog.running.trace import Trace
from orlog.terms import Term
from orlog.voting.vote import DEFAULT_MARGIN
from orlog.wire import Wire, encode
from orlog.worker.process import Overdue

if TYPE_CHECKING:
    from orlog.batch.cluster import Cluster

MOST_ROWS = 512
"""How many rows are held at once, unless the concurrency needs more."""

_CHUNK_SECONDS = 1.0
_SCOUTING_GRACE = 0.5


class Runner:
    """One map. It holds the engine while a chunk runs, and never while a result is out."""

    def __init__(
        self,
        session: Session,
        binding: Binding,
        options: Options,
        allowance: Allowance,
        cluster: Cluster | None,
        *,
        ask_empty: bool,
    ) -> None:
        self._ask_empty = ask_empty
        self.session, self.binding, self.allowance = session, binding, allowance
        self._options, self._cluster = options, cluster
        self._paid_rows = 0
        self._paying = True
        """Whether the last chunk made calls. One that resumes from the ledger needs no scout."""

    def chunks(self, rows: Iterable[Row]) -> Iterator[list[RowResult]]:
        """Yield the results of the rows, in order, a few at a time."""
        remaining, size = iter(rows), 0
        while chunk := list(itertools.islice(remaining, self._size(size))):
            started = time.monotonic()
            results = self._run(chunk)
            quick = time.monotonic() - started < _CHUNK_SECONDS
            size = min(len(chunk) * 2, MOST_ROWS) if quick else len(chunk) // 2
            yield results

    def close(self) -> None:
        if self._cluster:
            self._cluster.close()

    def _size(self, wanted: int) -> int:
        """Take rows enough to keep the model busy, but no more than the budget can finish."""
        size, options = max(wanted, 4 * self._width() - 3), self._options
        each = max(self.allowance.usage.calls // max(self._paid_rows, 1), 1)
        if not self._paid_rows:
            each = (options.margin or DEFAULT_MARGIN) * max(len(self.session.spec.oracles), 1)
        while size > 1 and not self.allowance.affords(size * each) and self.allowance.affords(1):
            size = size * 3 // 4
        return size

    def _models(self) -> list[Model]:
        """Return the models that the goal may ask first."""
        if self._options.offline or not self.binding.asks:
            return []
        with self.session.lock:
            roster = self.session.roster
            roster.concurrency = self._options.concurrency
            stages = (roster.cascade(each.settings.models)[0] for each in self.session.spec.oracles)
            return [model for stage in stages for model in stage] or roster.cascade(())[0]

    def _width(self) -> int:
        """Return how much can be under way at once."""
        widths = [self._options.concurrency or model.concurrency for model in self._models()]
        return max([1, *widths, self._cluster.threads() if self._cluster and widths else 1])

    def _run(self, chunk: Sequence[Row]) -> list[RowResult]:
        usage, results = self.allowance.usage, []
        calls, make_asker = usage.calls, self._cluster.asker if self._cluster else RowAsker
        with running(
            self.session, self._options, budget=self.allowance, make_asker=make_asker
        ) as oracles:
            widths = map(oracles.driver.width, self._models())
            may_scout = concurrent = any(width > 1 or self._cluster for width in widths)
            for place, row in enumerate(chunk):
                if may_scout and (self._paying or usage.calls > calls):
                    may_scout = False
                    self._ask_ahead(oracles, chunk[place:])
                try:
                    results.append(self._solve(oracles, row))
                except OptionError as fault:  # such as between(1, Max), where Max is n/a
                    results.append(self._bad(row, str(fault).partition("\n")[0]))
                    may_scout = concurrent  # the scout got no further than this row
        self.allowance.forgive()
        self._paid_rows += sum(bool(result.usage.calls) for result in results)
        self._paying = usage.calls > calls or self._cluster is not None
        return results

    def _solve(self, oracles: Oracles, row: Row) -> RowResult:
        binding = self.binding
        self.allowance.begin()
        try:
            result = solve_row(oracles, binding.goal, binding.values(row), self._watched([row]))
            binding.check(result.answers)
        except (DataError, QueryError) as fault:
            if _is_misspelt(binding.goal, fault):
                raise
            return self._bad(row, str(fault))
        trace = oracles.trace
        questions = (trace[number].question for number in range(1, len(trace) + 1))
        result.usage.add(self.allowance.collect(questions))
        return RowResult(result, row, binding.labels)

    def _bad(self, row: Row, cause: str) -> RowResult:
        error = cause if cause.startswith(row.place) else f"{row.place}: {cause}"
        explainer = Explainer(self.session, self._options, self.binding.goal, [0], Trace())
        claim = Claim(Term("row", [row.place]), None, None, error)
        result = Result([], [claim], Usage(), explainer, ())
        return RowResult(result, row, self.binding.labels, error)

    def _ask_ahead(self, oracles: Oracles, rows: Sequence[Row]) -> None:
        """Settle the rows' questions in waves, each wave those that the last one opened up.

        This changes timing, never meaning: whatever goes wrong here is met again by its own row.
        """
        spec, driver, allowance = self.session.spec, oracles.driver, self.allowance
        goal = self.binding.goal
        if self._options.limit:  # the scout would otherwise ask for every answer
            goal = f"once(({goal.strip().removesuffix('.')}\n))"
        wires, scouting = list(self._wires(rows)), 0.0
        allowance.begin(len(rows))
        watch(oracles, self._watched(rows))
        self.session.refresh()
        ignored = (Spent, Overdue, Halt, DataError, QueryError, SpecError)
        with contextlib.suppress(*ignored), self._solving():
            while scouting <= driver.waited + self._solver_wait() + _SCOUTING_GRACE:
                started, calls, worker = time.monotonic(), allowance.usage.calls, spec.worker
                allowance.restart_clock()
                worker.seconds_left = allowance.seconds_left if allowance.timed else None
                try:
                    oracles.scout_rows(goal, wires)
                finally:
                    worker.seconds_left = None
                scouting += time.monotonic() - started
                for job in list(driver.ahead.values()):
                    allowance.restart_clock()
                    driver.wait(job)
                    allowance.charge(job.fetch.entry)
                solved = self._cluster and self._cluster.finish_solving(driver)
                if not solved and allowance.usage.calls == calls:
                    break
        if self._cluster:
            self._cluster.drop_deferred(driver)

    def _watched(self, rows: Sequence[Row]) -> list[str]:
        return [] if self._ask_empty else empty_columns(rows)

    def _solving(self) -> contextlib.AbstractContextManager[Any]:
        return self._cluster.deferring() if self._cluster else contextlib.nullcontext()

    def _solver_wait(self) -> float:
        return self._cluster.waited if self._cluster else 0.0

    def _wires(self, rows: Iterable[Row]) -> Iterator[Wire]:
        for row in rows:
            with contextlib.suppress(DataError):
                yield encode(self.binding.values(row))


def _is_misspelt(goal: str, fault: Exception) -> bool:
    """An unknown predicate in the goal itself is no row's fault."""
    unknown = re.match(r"Unknown predicate (\w+)/", str(fault))
    return bool(unknown and unknown[1] in re.findall(r"\w+", goal))
