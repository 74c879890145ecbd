"""DataFrames in and out. pandas is optional, and imported only to make one."""

from __future__ import annotations

import datetime
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from orlog.data.cells import whole_if_possible
from orlog.errors import DataError, SetupError
from orlog.terms import Term, Var

if TYPE_CHECKING:
    import pandas

    from orlog.running.result import Answer


def is_frame(rows: object) -> bool:
    return "pandas" in sys.modules and isinstance(rows, sys.modules["pandas"].DataFrame)


def frame_rows(frame: Any) -> tuple[list[str], Callable[[], Iterator[dict[str, Any]]]]:
    """Return a DataFrame's columns, and what yields its rows. A named index is a column."""
    import pandas

    if named := [name for name in frame.index.names if name is not None and name not in frame]:
        frame = frame.reset_index(named)
    columns = [
        f"column{name + 1}" if isinstance(name, int) and name == place else str(name)
        for place, name in enumerate(frame.columns)
    ]
    if repeated := [name for name in columns if columns.count(name) > 1]:
        raise DataError(f"The DataFrame has more than one column {repeated[0]}. Rename them.")

    def rows() -> Iterator[dict[str, Any]]:
        for row in frame.itertuples(index=False, name=None):
            values = ("" if pandas.isna(cell) is True else whole_if_possible(cell) for cell in row)
            yield dict(zip(columns, values, strict=True))

    return columns, rows


def answers_frame(answers: Sequence[Answer]) -> pandas.DataFrame:
    """Return a row for each answer, with a column for each variable and one for the grade."""
    return make_frame({**answer.bindings, "grade": answer.grade} for answer in answers)


def make_frame(
    records: Iterable[Mapping[str, Any]], columns: Collection[str] = ("grade",)
) -> pandas.DataFrame:
    """Return records as a DataFrame, which has `columns` if there are none."""
    try:
        import pandas
    except ImportError:
        raise SetupError("This needs pandas: pip install pandas.") from None
    rows = [{name: _cell(value) for name, value in record.items()} for record in records]
    return pandas.DataFrame(rows) if rows else pandas.DataFrame(columns=list(columns))


def _cell(value: Any) -> Any:
    """Return a value in the form that pandas can compute with."""
    match value:
        case Fraction() if abs(value) < 1e300:
            return float(value)
        case Term("date", (int(year), int(month), int(day))):
            try:
                return datetime.date(year, month, day)
            except (ValueError, OverflowError):
                return value
        case Var():
            return None
    return value
