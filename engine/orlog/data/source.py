"""A file's text, and the records in it before their cells have types."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from orlog.data.reading import how_to_give
from orlog.errors import DataError
from orlog.files import shown_path


class Record(NamedTuple):
    """One row as the file has it."""

    line: int
    cells: dict[str, Any]
    error: str | None = None


class Source:
    """Text that can be read more than once. A pipe is copied to a temporary file first."""

    def __init__(self, path: Path, encoding: str) -> None:
        self.name, self.suffix = shown_path(str(path)), path.suffix.lower()
        self.path, self._encoding = path, encoding
        if self.suffix in (".xlsx", ".xls", ".ods", ".parquet"):
            raise DataError(
                f"{self.name} is not a text file. Save it as CSV, or read it with pandas."
            )
        if path.is_fifo():
            self._copy = tempfile.NamedTemporaryFile()  # noqa: SIM115 - it lives as long as self
            with path.open("rb") as pipe:
                shutil.copyfileobj(pipe, self._copy)
            self._copy.flush()
            self.path = Path(self._copy.name)

    def lines(self) -> Iterator[str]:
        try:
            with self.path.open(encoding=self._encoding) as file:
                # Each of the files that were joined into one may bring a byte-order mark.
                yield from (line.removeprefix("\ufeff") for line in file)
        except OSError as error:
            raise DataError(f"{self.name} cannot be read: {error.strerror}.") from None
        except UnicodeError as error:
            raise DataError(
                f"{self.name} is not {self._encoding.removesuffix('-sig').upper()} text "
                f"({getattr(error, 'reason', error)}). Save it as UTF-8, or name its encoding, "
                f"such as {how_to_give('encoding', 'cp1252')}."
            ) from None

    def place(self, line: int) -> str:
        return f"{self.name}, line {line}"
