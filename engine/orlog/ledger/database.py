"""The SQLite file: opening, migrating, transactions and errors."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from orlog.errors import LedgerError
from orlog.ledger.schema import APPLICATION_ID, MIGRATIONS

_PATIENCE = 60.0


class Database:
    """A connection that makes its file only when there is something to write."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None
        self._depth = 0
        if path and not path.parent.is_dir():
            raise LedgerError(f"The ledger {path} cannot be made: there is no such folder.")

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        """Return the result of a query, which is empty if there is no ledger yet."""
        try:
            connection = self._connection or self._open(create=False)
            return connection.execute(sql, parameters).fetchall() if connection else []
        except (sqlite3.Error, OSError) as error:
            raise self.failure(error) from None

    def stream(self, sql: str, parameters: Sequence[Any] = ()) -> Iterator[Any]:
        """Yield a long result in pages. `sql` selects an id first, and ends in a condition."""
        last = 0
        while page := self.rows(f"{sql} AND id > ? ORDER BY id LIMIT 2000", [*parameters, last]):
            yield from page
            last = page[-1][0]

    def write(self, sql: str, parameters: Sequence[Any] = ()) -> sqlite3.Cursor:
        """Run a statement inside `with database:`."""
        assert self._connection is not None and self._depth
        return self._connection.execute(sql, parameters)

    def __enter__(self) -> None:
        if not self._depth:
            try:
                connection = self._connection or self._open(create=True)
                assert connection is not None
                if connection.in_transaction:  # Ctrl-C came between BEGIN and the count
                    connection.rollback()
                connection.execute("BEGIN IMMEDIATE")
            except (sqlite3.Error, OSError) as error:
                raise self.failure(error) from None
        self._depth += 1

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        assert self._connection is not None
        self._depth -= 1
        try:
            if not self._depth:
                self._connection.rollback() if error else self._connection.commit()
        except sqlite3.Error as late:
            error = late
        if isinstance(error, sqlite3.Error):
            raise self.failure(error) from None

    def set_durable(self, durable: bool) -> None:
        """Choose whether commits survive a power cut too, and not only a killed process."""
        with self:
            pass
        self.rows(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")

    def check(self) -> None:
        """Read the whole file, and raise `LedgerError` if any page or index is damaged."""
        for (finding,) in self.rows("PRAGMA integrity_check(1)"):
            if finding != "ok":
                raise self.failure(f"it is damaged ({' '.join(finding.split())})")

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def failure(self, cause: object) -> LedgerError:
        """Return the error for a ledger that cannot be used."""
        return LedgerError(
            f"The ledger {self.path or 'in memory'} cannot be used: {cause}. Nothing in it was "
            "reset. Free some disk space, restore the file from a copy, or name another ledger."
        )

    def _open(self, *, create: bool) -> sqlite3.Connection | None:
        if not create and not (self.path and self.path.exists()):
            return None
        if self.path and not self.path.exists():
            os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
        if self.path and self.path.stat().st_size == 1:  # which SQLite would take for an empty file
            raise self.failure("it has been cut short")
        connection = sqlite3.connect(
            self.path or ":memory:",
            timeout=_PATIENCE,
            isolation_level=None,
            check_same_thread=False,
        )
        try:
            self._prepare(connection)
        except BaseException:
            connection.close()
            raise
        self._connection = connection
        return connection

    def _prepare(self, connection: sqlite3.Connection) -> None:
        if self._version(connection) < len(MIGRATIONS):
            _use_write_ahead_log(connection)
            connection.execute("BEGIN IMMEDIATE")
            for migration in MIGRATIONS[self._version(connection) :]:
                for statement in migration:
                    connection.execute(statement)
            connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
            connection.commit()
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA cache_size = -40000")
        connection.execute("PRAGMA wal_autocheckpoint = 8000")

    def _version(self, connection: sqlite3.Connection) -> int:
        application, version, tables = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if tables and application != APPLICATION_ID:
            raise self.failure("it is a database, but not an orlog ledger")
        if version > len(MIGRATIONS):
            raise self.failure(f"a later orlog wrote it, in format {version}; upgrade orlog")
        return int(version)


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    """SQLite does not wait for other processes when it changes the journal mode."""
    deadline = time.monotonic() + _PATIENCE
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
