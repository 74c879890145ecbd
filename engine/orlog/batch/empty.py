"""Keeps a row's empty cell from a model, whose "no" about nothing would pass for a finding."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from orlog.asking.asker import Asker, Steps
from orlog.asking.pipeline import Verdict
from orlog.data.cells import is_empty
from orlog.data.tables import Row
from orlog.errors import DataError
from orlog.questions.question import Question
from orlog.running.explain import shortened
from orlog.running.oracles import Oracles
from orlog.running.query import solve
from orlog.running.result import Result

_REASON = "it is about an empty cell"


class RowAsker(Asker):
    """Leaves undecided a question with an empty input, while the row has an empty cell."""

    watching = False

    def steps(self, question: Question, **how: Any) -> Steps:
        if self.watching and any(map(is_empty, question.wire)):
            return Verdict(reason=_REASON, lasting=False)
        return (yield from super().steps(question, **how))


def empty_columns(rows: Iterable[Row]) -> list[str]:
    return [name for row in rows for name, value in row.values.items() if is_empty(value)]


def watch(oracles: Oracles, empty: Sequence[str]) -> None:
    """Say which columns are empty in the rows that are run next."""
    if isinstance(oracles.asker, RowAsker):
        oracles.asker.watching = bool(empty)


def solve_row(
    oracles: Oracles, goal: str, bindings: Mapping[str, Any], empty: Sequence[str]
) -> Result:
    """Run a goal. Raise `DataError` if it is unknown because of one of the `empty` columns."""
    watch(oracles, empty)
    result = solve(oracles, goal, bindings)
    for claim in result.unknowns if empty and result.status == "unknown" else ():
        if claim.reason == _REASON:
            raise DataError(
                f"it has no {', '.join(empty)}, so {shortened(claim.goal)} was not asked. "
                "To ask all the same, give ask_empty=True (--ask-empty)."
            )
    return result
