"""What `engine.map` returns."""

from __future__ import annotations

import dataclasses
import datetime
import os
import random
import time
import weakref
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO, TypeVar

from orlog.asking.budget import Usage
from orlog.batch.outcome import RowResult, result_columns
from orlog.batch.revision import revise, settled, withdraws
from orlog.batch.runner import Runner
from orlog.data.frames import make_frame
from orlog.data.writing import cell_text, format_of, replacing, row_writer
from orlog.errors import UsageError
from orlog.running.query import since

if TYPE_CHECKING:
    import pandas

T = TypeVar("T")


@dataclasses.dataclass(frozen=True)
class Projection:
    """What some rows took, and so what all of them would."""

    results: list[RowResult]
    rows: int
    spent: Usage
    projected: Usage

    def __repr__(self) -> str:
        whole = self.projected
        cost = "no price is known" if whole.cost is None else f"${whole.cost:,.2f}"
        duration = datetime.timedelta(seconds=round(whole.seconds))
        return (
            f"A sample of {len(self.results):,} rows took {self.spent}: "
            f"{tally(Counter(map(_standing, self.results)))}.\n"
            f"Projected for all {self.rows:,} rows: {whole.calls:,} calls, {whole.tokens:,} tokens, "
            f"time {duration}, cost: {cost}."
        )


class Results(Iterator[RowResult]):
    """The result of each row, in order. Rows are run as their results are asked for."""

    def __init__(self, runner: Runner) -> None:
        self._runner, self._table = runner, runner.binding.table
        self.outputs = runner.binding.outputs
        self.inputs = runner.binding.inputs
        """The column that binds each variable."""
        self.length = self._table.length
        """The number of rows, or None if they come from an iterator."""
        self._results = _stream(runner)
        self._begun = self._closed = False

    def __next__(self) -> RowResult:
        self._begun = True
        return next(self._results)

    def __repr__(self) -> str:
        return f"<results of {self._runner.binding.goal} for each row of {self._table.name}>"

    @property
    def usage(self) -> Usage:
        """What has been spent so far."""
        return self._runner.allowance.usage

    def to_pandas(self) -> pandas.DataFrame:
        """Return every row with their outputs, status, grade and reason."""
        binding = self._runner.binding
        header = result_columns(binding.labels.values(), binding.outputs)

        def record(result: RowResult) -> dict[str, Any]:
            found = map(result.found, binding.outputs)
            cells = [
                *map(result.row.get, binding.labels.values()),
                *(each[0] if len(each) == 1 else each or None for each in found),
            ]
            verdict = [result.status, result.grade, result.reason]
            return dict(zip(header, cells + verdict, strict=True))

        make_frame([])  # pandas may be missing, which is better known before the rows are run
        frame = make_frame(self._settled(record, None), header)
        return self._table.frame.restore(frame, binding.labels) if self._table.frame else frame

    def save(
        self,
        out: str | os.PathLike[str] | TextIO,
        *,
        proof: bool = False,
        on_row: Callable[[RowResult], None] | None = None,
    ) -> Counter[str]:
        """Write every row to a .csv, .tsv or .jsonl file, or a stream of JSON Lines.

        Return how many were true, false, unknown and bad. `on_row` is told of progress.
        """
        if not isinstance(out, str | os.PathLike):
            return self._write(out, ".jsonl", proof, on_row)
        path = Path(out).expanduser()
        suffix, session = format_of(path), self._runner.session
        if proof and suffix != ".jsonl":
            raise UsageError("Proofs do not fit in a cell. Name a .jsonl file.")
        session.protect(path, self._table.path)
        with replacing(path) as stream:
            return self._write(stream, suffix, proof, on_row)

    def sample(self, size: int) -> Projection:
        """Run `size` rows, picked at random, and project what remains of the whole map."""
        if not isinstance(size, int) or size < 1:
            raise UsageError(f"A sample is 1 row or more, not {size!r}.")
        if self.length is None:
            raise UsageError("An iterator cannot be sampled. Give a list, a file or a DataFrame.")
        if self._acts():
            raise UsageError(
                "This goal has side effects, which a sample would run. Sample a goal that only asks."
            )
        # With a fixed seed, a second sample would find its rows in the ledger, and project nothing.
        picked = set(random.sample(range(self.length), min(size, self.length)))
        rows = [row for place, row in enumerate(self._table.rows()) if place in picked]
        before, started = dataclasses.replace(self.usage), time.monotonic()
        try:
            results = [result for chunk in self._runner.chunks(rows) for result in chunk]
        finally:
            self._runner.close()
        spent, scale = since(before, self.usage, started), self.length / max(len(rows), 1)
        counts = (
            round(each * scale) for each in (spent.calls, spent.input_tokens, spent.output_tokens)
        )
        calls, sent, received = counts
        whole = Usage(
            calls, sent, received, spent.seconds * scale, spent.cost and spent.cost * scale
        )
        return Projection(results, self.length, spent, whole)

    def close(self) -> None:
        """Run no more rows."""
        self._closed = True
        self._results.close()

    def _rewind(self) -> None:
        """Go back to the first row. No result is kept, but the ledger has the answers."""
        if self._closed:
            raise UsageError("These results are closed. Call map again.")
        if self._begun:
            if self.length is None or self._acts():
                why = "came from an iterator" if self.length is None else "have side effects"
                raise UsageError(
                    f"These results have been read already, and their rows {why}, so they cannot "
                    "be run again. Call save or to_pandas once, before any result is read."
                )
            self._results.close()
            self._results = _stream(self._runner)
        self._begun = True

    def _acts(self) -> bool:
        session = self._runner.session
        with session.lock:
            if session.closed:
                raise UsageError("This engine is closed.")
            return bool(session.spec.call(["acts", self._runner.binding.goal]))

    def _settled(
        self, render: Callable[[RowResult], T], on_row: Callable[[RowResult], None] | None
    ) -> Iterator[T]:
        def watched() -> Iterator[RowResult]:
            for result in self._results:
                if on_row:
                    on_row(result)
                yield result

        self._rewind()
        try:
            yield from settled(self._runner, watched(), render)
        finally:
            self._runner.close()

    def _write(
        self, stream: TextIO, suffix: str, proof: bool, on_row: Callable[[RowResult], None] | None
    ) -> Counter[str]:
        binding = self._runner.binding

        def render(result: RowResult) -> tuple[str, Any]:
            if suffix == ".jsonl":
                return _standing(result), result.to_dict(proof=proof)
            cells = [result.source.cells.get(name) for name in binding.labels]
            found = [" | ".join(map(cell_text, result.found(name))) for name in binding.outputs]
            return _standing(result), [*cells, *found, result.status, result.grade, result.reason]

        write = row_writer(stream, suffix, result_columns(binding.labels.values(), binding.outputs))
        counts: Counter[str] = Counter()
        for standing, row in self._settled(render, on_row):
            counts[standing] += 1
            write(row)
        return counts


def tally(counts: Counter[str]) -> str:
    """Return "8 true, 1 false, 1 bad"."""
    present = [name for name in ("true", "false", "unknown", "bad") if counts[name]]
    return ", ".join(f"{counts[name]:,} {name}" for name in present) or "no rows"


def _standing(result: RowResult) -> str:
    return "bad" if result.error else result.status


def _stream(runner: Runner) -> Generator[RowResult, None, None]:
    """Yield results. Those that the caller keeps are brought up to date when the last is out."""
    kept: weakref.WeakValueDictionary[int, RowResult] = weakref.WeakValueDictionary()
    count = 0
    try:
        for chunk in runner.chunks(runner.binding.table.rows()):
            if withdraws(runner.session):
                revise(runner, chunk)
                kept.update(enumerate(chunk, count))
                count += len(chunk)
            yield from chunk
        if kept:
            revise(runner, list(kept.values()))
    finally:
        runner.close()
