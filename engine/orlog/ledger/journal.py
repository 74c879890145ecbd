"""The journal of actions."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Any

from orlog.ledger.store import Store, to_json
from orlog.wire import Wire

if TYPE_CHECKING:
    from filelock import BaseFileLock


class Journal:
    """Says whether each action is intended, done or failed.

    Whoever runs an action holds a lock that ends with their process. So an intent that is seen
    under the lock was interrupted, and is not merely under way elsewhere.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._database = store.database
        self._lock: BaseFileLock | None = None

    def entry(self, key: Wire) -> tuple[str | None, Wire, Wire]:
        """Return the state of an action, the goal as it ended, and the list of its undo goal."""
        rows = self._database.rows(
            "SELECT state, result, undo FROM actions WHERE key = ?", (to_json(key),)
        )
        state, result, undo = rows[0] if rows else (None, None, None)
        return state, self._store.parsed(result), self._store.parsed(undo)

    def record(self, key: Wire, state: str | None, result: Wire = None, undo: Wire = None) -> None:
        """Write an action's state to the disk itself, or with None, make it as if it never ran."""
        self._database.set_durable(True)
        with self._database:
            if state is None:
                self._database.write("DELETE FROM actions WHERE key = ?", (to_json(key),))
            else:
                row: Any = (to_json(key), state, to_json(result), to_json(undo), int(time.time()))
                self._database.write("INSERT OR REPLACE INTO actions VALUES (?, ?, ?, ?, ?)", row)
        self._database.set_durable(False)

    def acquire(self, seconds: float) -> bool:
        """Take the lock, which may be taken again, unless that takes longer than `seconds`."""
        if self._database.path is None:
            return True
        import filelock

        path = f"{self._database.path}-lock"
        self._lock = self._lock or filelock.FileLock(path, mode=0o600, thread_local=False)
        try:
            self._lock.acquire(seconds)
        except filelock.Timeout:
            return False
        except OSError as error:
            raise self._database.failure(error) from None
        return True

    def release(self, *, fully: bool = False) -> None:
        if self._lock:
            self._lock.release(force=fully)
