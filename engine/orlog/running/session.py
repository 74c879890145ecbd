"""What an engine holds from one query to the next."""

from __future__ import annotations

import os
import threading
import weakref
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from orlog.asking.budget import Usage
from orlog.errors import UsageError
from orlog.files import same_file
from orlog.ledger.journal import Journal
from orlog.ledger.matching import Rulings
from orlog.ledger.store import Store
from orlog.ledger.views import Ledger, Record
from orlog.models.base import TRANSIENT
from orlog.models.roster import Roster
from orlog.questions.claim import Claim
from orlog.running.spec import Spec
from orlog.solvers.base import Solver
from orlog.terms import Term, Value
from orlog.wire import encode


@dataclass(eq=False)
class Session:
    """The spec, the ledger and the models. Use them only while holding the lock."""

    spec: Spec
    store: Store
    roster: Roster
    solvers: Mapping[str, Solver]
    on_undecided: Callable[[Claim], Any] | None = None
    progress: bool = False
    functions: dict[tuple[str, int], Callable[..., Any]] = field(default_factory=dict)
    """The Python behind registered predicates. Each returns the rows that hold."""
    fact_files: set[Path] = field(default_factory=set)
    """The files that `add_facts` has read."""
    usage: Usage = field(default_factory=Usage)
    rulings: dict[int, Record] = field(default_factory=dict)
    denials: Rulings = field(default_factory=lambda: Rulings(()))
    closed: bool = False
    running: bool = False

    def __post_init__(self) -> None:
        self.lock = threading.RLock()
        roster = self.roster
        self.ledger = Ledger(self.store, self.lock, lambda: roster.ids)
        self.journal = Journal(self.store)
        self._release = weakref.finalize(self, _release, self.store, roster, os.getpid())

    def use_recorded_model(self) -> None:
        """For work that asks nothing: if the engine's model has not answered, read the one that has."""
        recent = "(SELECT model FROM questions ORDER BY id DESC LIMIT 100000)"
        rows = self.store.database.rows(
            f"SELECT model FROM {recent} GROUP BY 1 ORDER BY count(*) DESC"
        )
        answered = [model for (model,) in rows]
        own = {model.id for (model,) in self.roster.cascade(())} | self.roster.ids
        lasting = [model for model in answered if TRANSIENT not in model]
        if lasting and own.isdisjoint(answered):
            self.use_roster(self.roster.with_stand_in(lasting[0]))

    def use_roster(self, roster: Roster) -> None:
        """Change the models, and so the answers that constraints see."""
        self.roster, self.spec.knows = roster, None

    def need_idle(self) -> None:
        """Raise `UsageError` unless a goal can be run now."""
        if self.closed or self.running:
            raise UsageError("This engine is closed, or in the middle of a query.")

    def protect(self, target: Path, *others: Path | None, but: Path | None = None) -> None:
        """Refuse to have the ledger, a file of the spec or of facts, or `others` written over."""
        for own in (self.ledger.path, *self.spec.files, *self.fact_files, *others):
            if own and own != but and same_file(own, target):
                raise UsageError(f"{target} is an input of this run. Name another file to write.")

    def refresh(self) -> None:
        """Tell Prolog the rulings, and the answers that constraints see, if they have changed."""
        worker = self.spec.worker
        version = self.store.database.rows("PRAGMA data_version")
        if self.spec.knows == version:
            return
        self.rulings = {record.id: record for record in self.ledger.history(standing=True)}
        self.denials = Rulings([r.claim() for r in self.rulings.values() if r.kind == "deny"])
        rulings = [
            encode(Term("ruling", [record.goal, record.kind == "confirm", record.id]))
            for record in self.rulings.values()
        ]
        worker.call(["know", rulings, [encode(fact) for fact in self._settled()]])
        self.spec.knows = version

    def _settled(self) -> list[Value]:
        seen = [oracle for oracle in self.spec.oracles if oracle.constrained]
        if not seen or not self.store.database.rows("SELECT 1 FROM questions LIMIT 1"):
            return []
        facts: list[Value] = []
        for written in seen:
            models = [
                "+".join(model.id for model in stage)
                for stage in self.roster.cascade(written.settings.models)
            ]
            condition = (
                "oracle IN (SELECT id FROM oracles WHERE predicate = ?)"
                f" AND model IN ({', '.join('?' * len(models))})"
                " AND (grade IS NOT NULL OR json_extract(certificate, '$.conflict'))"
            )
            parameters = [written.site.predicate, *models]
            for claim in self.ledger.claims(condition, parameters, as_voted=True):
                if (
                    claim.truth is not None
                    and claim.question
                    and written.asks(oracle := claim.question.oracle)
                ):
                    facts.append(Term("settled", [claim.goal, oracle.text, claim.truth, claim.id]))
        return facts

    def close(self) -> None:
        """Release the processes, the threads and the files."""
        self.closed = True
        self.spec.close()
        self._release()


def _release(store: Store, roster: Roster, owner: int) -> None:
    if os.getpid() != owner:
        return
    roster.close()
    try:
        store.flush()
        for model in roster.ids:
            if TRANSIENT in model:
                store.drop_model(model)
    finally:
        store.database.close()
