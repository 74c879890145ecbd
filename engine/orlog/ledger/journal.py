"""The journal of actions."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from orlog.grades import DERIVED
from orlog.ledger.store import Store, to_json
from orlog.questions.claim import Claim
from orlog.terms import Term
from orlog.wire import Wire, decode

if TYPE_CHECKING:
    from filelock import BaseFileLock


class Action(NamedTuple):
    """What the journal says of one key."""

    state: str | None = None
    """"intended", "done" or "failed"; None if it has not begun."""
    result: Wire = None
    """The goal as it ended."""
    grade: int = DERIVED
    """The weakest grade of the answers that the goal itself asked for."""
    undo: Wire = None


def interrupted(key: Wire) -> Claim:
    """Return the open question of an action that has an intent and no result."""
    return Claim(Term("action", [decode(key)]), None, None, "it began, and may not have finished")


class Journal:
    """Says whether each action is intended, done or failed.

    Whoever runs an action holds a lock that ends with their process. So an intent that is seen
    under the lock was interrupted, and is not merely under way elsewhere.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._database = store.database
        self._lock: BaseFileLock | None = None

    def entry(self, key: Wire) -> Action:
        for state, result, undo in self._database.rows(
            "SELECT state, result, undo FROM actions WHERE key = ?", (to_json(key),)
        ):
            with self._store.reading(key):
                goal, grade = self._store.parsed(result)
            return Action(state, goal, grade, self._store.parsed(undo))
        return Action()

    def record(
        self,
        key: Wire,
        state: str | None,
        result: Wire = None,
        grade: int = DERIVED,
        undo: Wire = None,
    ) -> None:
        """Write an action's state to the disk itself, or with None, make it as if it never ran."""
        self._database.set_durable(True)
        with self._database:
            self._store.flush()
            if state is None:
                self._database.write("DELETE FROM actions WHERE key = ?", (to_json(key),))
            else:
                self._database.write(
                    "INSERT OR REPLACE INTO actions VALUES (?, ?, ?, ?, ?)",
                    (
                        to_json(key),
                        state,
                        to_json([result, grade]),
                        to_json(undo),
                        int(time.time()),
                    ),
                )
        self._database.set_durable(False)

    def interrupted(self) -> list[Wire]:
        """Return the keys of the interrupted actions. While one is running, there is no telling."""
        sql = "SELECT key FROM actions WHERE state = 'intended'"
        if not self._database.rows(sql):
            return []
        with self.held(lambda: 0) as free:
            return [self._store.parsed(key) for (key,) in self._database.rows(sql) if free]

    @contextmanager
    def held(self, seconds_left: Callable[[], float] = lambda: math.inf) -> Iterator[bool]:
        """Hold the lock, and yield whether it could be had in time."""
        taken = self.acquire(seconds_left)
        try:
            yield taken
        finally:
            if taken:
                self.release()

    def acquire(self, seconds_left: Callable[[], float]) -> bool:
        """Take the lock, which may be taken again, unless the time runs out first."""
        if self._database.path is None:
            return True
        import filelock

        if self._lock is None:
            path = f"{self._database.path.resolve()}-lock"
            self._lock = filelock.FileLock(path, mode=0o600, thread_local=False)
        while True:
            try:
                self._lock.acquire(min(seconds_left(), 0.25), poll_interval=0.01)
                return True
            except filelock.Timeout:
                if seconds_left() <= 0:
                    return False
            except OSError as error:
                raise self._database.failure(error) from None

    def release(self, *, fully: bool = False) -> None:
        if self._lock:
            self._lock.release(force=fully)
