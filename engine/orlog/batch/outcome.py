"""The result for one row."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from orlog.data.tables import Row
from orlog.data.writing import json_cell
from orlog.proof import printable
from orlog.running.explain import shortened
from orlog.running.result import Result

VERDICT_COLUMNS = ("status", "grade", "reason")

_MOST_REASONS = 3


class RowResult(Result):
    """A `Result` that knows its row."""

    row: dict[str, Any]
    """The value of each column."""
    error: str | None
    """Why the row could not be run. Its status is then unknown."""
    source: Row

    def __init__(
        self, result: Result, source: Row, labels: Mapping[str, str], error: str | None = None
    ) -> None:
        vars(self).update(vars(result), source=source, error=error)
        values = {**source.values, **source.stamps}
        self.row = {label: values[name] for name, label in labels.items() if name in values}

    @property
    def reason(self) -> str | None:
        """Why the row is unknown or may have more answers, or what a false row assumes."""
        if self.status == "false":
            return "; ".join(self.caveats()[:_MOST_REASONS]) or None
        reasons = [
            f"{shortened(each.goal)}: {each.reason}" for each in self.unknowns[:_MOST_REASONS]
        ]
        more = len(self.unknowns) - len(reasons)
        return self.error or "; ".join(reasons + [f"and {more:,} more"] * bool(more)) or None

    def become(self, other: RowResult) -> None:
        """Take on a later result for the same row."""
        other.usage.add(self.usage)
        self.__dict__ = other.__dict__

    def found(self, variable: str) -> list[Any]:
        """Return the value of a variable in each answer."""
        return [answer[variable] for answer in self.answers if variable in answer]

    def to_dict(self, *, proof: bool = False) -> dict[str, Any]:
        """Return the result as JSON data, with the input under "row"."""
        record = {"row": {name: json_cell(value) for name, value in self.row.items()}}
        notes = {"reason": self.reason, "error": self.error}
        return record | super().to_dict(proof=proof) | {key: v for key, v in notes.items() if v}

    def text(self, most: int | None = None) -> str:
        return printable(f"unknown: {self.error}") if self.error else super().text(most)


def result_columns(columns: Iterable[str], outputs: Sequence[str]) -> list[str]:
    """Return the header of a table of results. The input keeps its names if they clash."""
    header = list(columns)
    for name in (*outputs, *VERDICT_COLUMNS):
        while name in header:
            name = f"result_{name}"
        header.append(name)
    return header
