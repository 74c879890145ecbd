"""A spec and a ledger that a comparison may use up, apart from those of any engine."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from orlog.ledger.database import Database
from orlog.ledger.store import Entry, Store
from orlog.models.base import Reply
from orlog.running.session import Session
from orlog.running.spec import Spec
from orlog.worker.process import Handler, Message


class _Copy(Database):
    """A database in memory that starts as a copy of another."""

    def __init__(self, original: Database) -> None:
        super().__init__(None)
        source = original._connection or original._open(create=False)
        target = self._open(create=True)
        if source and target:
            source.backup(target)


class ScratchStore(Store):
    """A copy of a ledger. Only new samples reach the original, because they were paid for."""

    def __init__(self, original: Store) -> None:
        super().__init__(None)
        original.flush()
        self.database, self._original = _Copy(original.database), original

    def add_samples(self, samples: Iterable[tuple[Entry, int, Sequence[str], Reply]]) -> None:
        samples = list(samples)
        super().add_samples(samples)
        for entry, *sample in samples:
            kept = self._original.entry(entry.key, entry.question, entry.model)
            if kept.start == entry.start:  # or else it follows a withdrawal that was only tried
                self._original.add_samples([(kept, *sample)])  # type: ignore[list-item]


class ScratchSpec(Spec):
    """A spec whose queries run as trials. See prolog/gate_trial.pl."""

    inferences = 0
    """The most that the next query may make."""

    def call(self, request: Message, handler: Handler | None = None, goal: str = "") -> Any:
        if request[0] == "query":
            request = ["trial", self.inferences, *request[1:]]
        return super().call(request, handler, goal)

    def carry(self, grade: int, basis: str) -> None:
        """A trial's changes are undone."""


class ScratchSession(Session):
    """A spec's text with another session's models, solvers and additions, and a copy of its ledger."""

    spec: ScratchSpec

    def __init__(self, lender: Session, path: Path, text: str) -> None:
        spec = ScratchSpec(path, text, lender.solvers)
        spec.adopt_additions(lender.spec)
        spec.extend(["extend", "gate"])
        store = ScratchStore(lender.store)
        super().__init__(spec, store, lender.roster, lender.solvers, functions=lender.functions)
        self._release.detach()  # the models stay the lender's
        self.refresh()

    def close(self) -> None:
        self.spec.close()
        self.store.database.close()
