"""The public face of orlog."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from orlog.asking.budget import Usage
from orlog.errors import SpecError, UsageError
from orlog.ledger.store import Store
from orlog.ledger.views import Ledger
from orlog.models.roster import Roster
from orlog.options import Options
from orlog.questions.claim import Claim
from orlog.running import rulings
from orlog.running.functions import relation
from orlog.running.query import run_query
from orlog.running.result import Result
from orlog.running.session import Session
from orlog.running.spec import Spec, Written
from orlog.solvers.base import Solver
from orlog.terms import Term
from orlog.wire import encode

if TYPE_CHECKING:
    from orlog.audit import Audit
    from orlog.batch.results import Results
    from orlog.refine import Refinement

F = TypeVar("F", bound=Callable[..., Any])

_BESIDE: Any = object()


class Engine:
    """A spec, its ledger and its models. See docs/python.md.

    Queries from several threads take turns. Each engine has a Prolog process of its own.
    """

    def __init__(
        self,
        spec: str | os.PathLike[str] | None = None,
        *,
        text: str | None = None,
        model: Any = None,
        models: Mapping[str, Any] | None = None,
        base_url: str | None = None,
        ledger: str | os.PathLike[str] | None = _BESIDE,
        solvers: Iterable[Solver] | Mapping[str, Solver] = (),
        on_undecided: Callable[[Claim], Any] | None = None,
        progress: bool | None = None,
        **options: Any,
    ) -> None:
        if spec is None and text is None:
            raise UsageError(
                'Give a spec file, as in Engine("spec.pl"), or its text, as text="...".'
            )
        self.options = Options().updated(options)
        roster = Roster("local" if model is None else model, models or {}, base_url)
        named = (
            dict(solvers) if isinstance(solvers, Mapping) else {each.name: each for each in solvers}
        )
        self._file = None if spec is None else Path(spec).expanduser().resolve()
        if ledger is _BESIDE:
            ledger = f"{self._file}.ledger" if text is None else None
        store = Store(None if ledger is None else Path(ledger).expanduser().absolute())
        loaded = Spec(self._file or Path.cwd() / "<text>", self._source(text), named)
        shows = sys.stderr is not None and sys.stderr.isatty() if progress is None else progress
        self.session = Session(loaded, store, roster, named, on_undecided, shows)
        if model is None and self.options.offline:
            self.session.use_recorded_model()
        self.session.refresh()

    @property
    def ledger(self) -> Ledger:
        return self.session.ledger

    @property
    def text(self) -> str:
        """The spec as it was loaded."""
        return self.session.spec.text

    @property
    def oracles(self) -> list[Written]:
        """Each `@` in the spec."""
        return self.session.spec.oracles

    @property
    def usage(self) -> Usage:
        """What all of this engine's queries have spent."""
        return self.session.usage

    def query(self, goal: str | Term, /, **keywords: Any) -> Result:
        """Run a goal. Capitalised keywords bind its variables, as data; the others are options."""
        bindings, options = self.split_keywords(keywords)
        return run_query(self.session, _goal_text(goal), bindings, options)

    async def aquery(self, goal: str | Term, /, **keywords: Any) -> Result:
        """Run a goal without blocking the event loop. Cancelling it stops the query."""
        import asyncio
        import threading

        bindings, options = self.split_keywords(keywords)
        cancelled = threading.Event()
        try:
            return await asyncio.to_thread(
                run_query, self.session, _goal_text(goal), bindings, options, cancelled
            )
        finally:
            cancelled.set()

    def split_keywords(self, keywords: Mapping[str, Any]) -> tuple[dict[str, Any], Options]:
        """Return the bindings among `keywords`, and the engine's options with the rest applied."""
        bindings = {name: value for name, value in keywords.items() if not name[:1].islower()}
        given = {name: value for name, value in keywords.items() if name not in bindings}
        return bindings, self.options.updated(given)

    def confirm(
        self,
        goal: str | Term | Claim,
        /,
        *,
        by: str | None = None,
        note: str | None = None,
        **bindings: Any,
    ) -> None:
        """Record that a person holds `goal` to be true. That overrides any vote."""
        with self.session.lock:
            rulings.rule(
                self.session, rulings.read_claim(self.session, goal, bindings), True, by, note
            )

    def deny(
        self,
        goal: str | Term | Claim,
        /,
        *,
        by: str | None = None,
        note: str | None = None,
        **bindings: Any,
    ) -> None:
        """Record that a person holds `goal` to be false."""
        with self.session.lock:
            rulings.rule(
                self.session, rulings.read_claim(self.session, goal, bindings), False, by, note
            )

    def forget(self, goal: str | Term | Claim, /, **bindings: Any) -> int:
        """Withdraw the rulings and the answers that match `goal`, and return how many there were."""
        with self.session.lock:
            return rulings.forget(self.session, rulings.read_claim(self.session, goal, bindings))

    def add_facts(self, name: str, rows: Any, **reading: Any) -> int:
        """State a fact for each row of a file, a list or a DataFrame, and return how many."""
        from orlog.data.facts import row_facts

        arity, facts, _ = row_facts(name, rows, **reading)
        with self.session.lock:
            if arity is not None:
                self.session.spec.extend(["add_facts", name, arity, encode(facts)])
            if isinstance(rows, str | os.PathLike):
                self.session.fact_files.add(Path(rows).expanduser().resolve())
        return len(facts)

    def register(self, function: F, name: str | None = None, *, returns: bool = False) -> F:
        """Make a function a predicate, which holds when the function returns something true.

        With `returns`, one more argument takes the result, or each result of a generator. Raise
        `Rejected` to fail with a reason. It may be called more than once, so it must change nothing.
        """
        name = name or function.__name__
        arity, rows = relation(function, returns=returns)
        with self.session.lock:
            self.session.spec.extend(["register", name, arity])
            self.session.functions[name, arity] = rows
        return function

    def predicates(self) -> list[tuple[str, int]]:
        """Return the name and the arity of each of the spec's predicates."""
        with self.session.lock:
            return self.session.spec.indicators()

    def reload(self, text: str | None = None) -> None:
        """Load the spec's file again, or `text`. If that fails, the old spec stays."""
        with self.session.lock:
            old = self.session.spec
            source = old.text if text is None and self._file is None else self._source(text)
            new = Spec(old.path, source, self.session.solvers)
            new.adopt_additions(old)
            self.session.spec = new
            old.close()

    def map(self, goal: str, rows: Any, /, **keywords: Any) -> Results:
        """Run a goal for each row, concurrently, and yield the results in order. See docs/data.md."""
        from orlog.batch import map_rows

        return map_rows(self, goal, rows, **keywords)

    def refine(self, step: str | None = None, /, **keywords: Any) -> Refinement:
        """Compile the spec into a more precise one. See docs/refinement.md."""
        from orlog.refine import refine

        return refine(self, step, **keywords)

    def audit(self) -> Audit:
        """Re-check every committed fact, with no model."""
        from orlog.audit import audit

        return audit(self.session)

    def close(self) -> None:
        """Release the engine's processes and files. Dropping it and its results does the same."""
        with self.session.lock:
            self.session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Engine {self.session.spec.path.name}, {len(self.oracles)} oracles>"

    def _source(self, text: str | None) -> str:
        if text is not None:
            return text
        assert self._file is not None
        try:
            return self._file.read_text(encoding="utf-8-sig")
        except OSError as error:
            raise SpecError(f"The spec {self._file} cannot be read: {error.strerror}.") from None
        except UnicodeError as error:
            raise SpecError(
                f"The spec {self._file} is not UTF-8 ({error}). Save it as UTF-8."
            ) from None


def _goal_text(goal: str | Term) -> str:
    if not isinstance(goal, str | Term):
        raise UsageError(f"A goal is Prolog text or an orlog.Term, not a {type(goal).__name__}.")
    return str(goal)
