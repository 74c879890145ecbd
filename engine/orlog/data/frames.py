"""DataFrames in and out. pandas is optional, and imported only to make one."""

from __future__ import annotations

import datetime
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from orlog.data.cells import is_empty
from orlog.data.json_lines import named_cells
from orlog.errors import DataError, SetupError
from orlog.terms import Term, Var

if TYPE_CHECKING:
    import pandas

    from orlog.running.result import Answer


class Frame:
    """A DataFrame or a Series as a table. A named index is a column."""

    def __init__(self, given: Any) -> None:
        import pandas

        self.name, self._index = f"the {type(given).__name__}", given.index
        self.lone: str | None = None
        """The column that holds the values of a Series."""
        indexed = [name for name in given.index.names if name is not None]
        if isinstance(given, pandas.Series):
            if len(given) and isinstance(given.iloc[0], Mapping | tuple | list):
                given = pandas.DataFrame(list(map(named_cells, given)), given.index, dtype=object)
            else:
                own = isinstance(given.name, str) and given.name not in indexed
                self.lone = str(given.name) if own else f"column{len(indexed) + 1}"
                given = given.to_frame(self.lone)
        indexed = [name for name in indexed if name not in given]
        self._frame = given.reset_index(indexed) if indexed else given.copy(deep=False)
        self.columns = [
            f"column{name + 1}" if isinstance(name, int) and name == place else str(name)
            for place, name in enumerate(self._frame.columns)
        ]
        self._indexed = self.columns[: len(indexed)]
        if repeated := [name for name in self.columns if self.columns.count(name) > 1]:
            raise DataError(f"The DataFrame has more than one column {repeated[0]}. Rename them.")

    def rows(self) -> Iterator[dict[str, Any]]:
        for row in self._frame.itertuples(index=False, name=None):
            yield dict(zip(self.columns, row, strict=True))

    def restore(self, results: pandas.DataFrame, labels: Mapping[str, str]) -> pandas.DataFrame:
        """Give a row of results for each row this frame's index, and its columns as they were."""
        results.index = self._index
        for column, label in labels.items():
            if column in self._indexed:
                del results[label]
            else:
                results[label] = self._frame.iloc[:, self.columns.index(column)].array
        return results


def is_frame(rows: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(rows, pandas.DataFrame | pandas.Series)


def answers_frame(answers: Sequence[Answer], variables: Sequence[str] = ()) -> pandas.DataFrame:
    """Return a row for each answer, with a column for each variable and one for the grade."""
    records = ({**answer.bindings, "grade": answer.grade} for answer in answers)
    return make_frame(records, [*variables, "grade"])


def make_frame(
    records: Iterable[Mapping[str, Any]], columns: Collection[str] = ("grade",)
) -> pandas.DataFrame:
    """Return records as a DataFrame, which has `columns` if there are none."""
    try:
        import pandas
    except ImportError:
        raise SetupError("This needs pandas: pip install pandas.") from None
    rows = [{name: _cell(value) for name, value in record.items()} for record in records]
    texts = {name for row in rows for name, cell in row.items() if isinstance(cell, str) and cell}
    for row in rows:  # an empty cell among numbers or dates would make pandas hold them as objects
        row.update({name: None for name in row.keys() - texts if is_empty(row[name])})
    if not rows:
        return pandas.DataFrame(columns=list(columns))
    by_column = {name: [row[name] for row in rows] for name in rows[0]}
    return pandas.DataFrame(
        {name: pandas.Series(cells, dtype=_exact_type(cells)) for name, cells in by_column.items()}
    )


def _exact_type(cells: Sequence[Any]) -> str | None:
    """Return a dtype for integers that pandas would turn into floats, which lose digits."""
    whole = [cell for cell in cells if type(cell) is int]
    if not 0 < len(whole) < len(cells):
        return None
    largest = max(map(abs, whole))
    if len(whole) + sum(cell is None for cell in cells) == len(cells) and largest < 2**63:
        return "Int64"
    return "object" if largest > 2**53 else None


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
