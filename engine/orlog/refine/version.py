"""One text of the spec, loaded beside the user's engine, which stays as it is."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from typing import Any

from orlog.clauses import Indicator
from orlog.engine import Engine
from orlog.errors import QueryError, Rejected, SpecError
from orlog.ledger.store import to_json
from orlog.questions.claim import Claim
from orlog.questions.question import Question
from orlog.refine.printing import numbered
from orlog.refine.source import Statement, read_statements
from orlog.running.query import running, solve
from orlog.running.result import Result
from orlog.running.spec import Spec, Written
from orlog.terms import Term, Value, Var
from orlog.wire import decode, encode
from orlog.worker.process import Fault, Overdue, countdown

_SECONDS = 20.0
_OF_ORACLE = "oracle IN (SELECT id FROM oracles WHERE text = ?) AND model IN (SELECT value FROM json_each(?))"


class Version:
    """An engine with the ledger, the models and the added facts of `lender`, and its own text."""

    def __init__(self, lender: Engine, text: str) -> None:
        old = lender.session.spec
        self.engine = copy.copy(lender)
        self.engine.session = session = copy.copy(lender.session)
        session.spec = self.spec = Spec(old.path, text, session.solvers)
        self.spec.adopt_additions(old)
        self.spec.extend(["extend", "refine"])
        self.text = self.spec.text

    def close(self) -> None:
        self.spec.close()

    @contextmanager
    def trial(self, text: str) -> Iterator[Version]:
        """Load a candidate, for as long as it takes to judge it."""
        try:
            version = Version(self.engine, text)
        except (SpecError, QueryError) as error:
            raise Rejected(f"It does not load: {error}") from None
        with closing(version):
            yield version

    @cached_property
    def statements(self) -> list[Statement]:
        return read_statements(self.spec)

    @cached_property
    def plain(self) -> list[Indicator]:
        """The predicates that reach no oracle and change nothing."""
        return self.spec.indicators("plain")

    @cached_property
    def harmless(self) -> list[Indicator]:
        """The predicates that change nothing, though they may ask."""
        known = self.spec.indicators()
        flags = self.spec.call(["harmless", list(map(list, known))])
        return [each for each, flag in zip(known, flags, strict=True) if flag]

    def taken(self, name: str, arity: int) -> bool:
        """Tell whether the spec, a library or Prolog itself has this predicate."""
        return bool(self.spec.call(["taken", name, arity]))

    def free_name(self, name: str, arity: int, used: Collection[str] = ()) -> str:
        """Return a name like `name` for a new predicate."""
        return next(
            each for each in numbered(name) if not (each in used or self.taken(each, arity))
        )

    def has_facts(self, name: str, arity: int) -> bool:
        """Tell whether a predicate has stated facts, from the text or from data."""
        head = Term(name, [Var("_")] * arity) if arity else name
        return any(self.solutions([Term("clause", (head, "true"))], 0) or ())

    def solutions(self, goals: Sequence[Value], most: int) -> list[list[Value]] | None:
        """Return up to `most` + 1 solutions of each plain goal, or None if one cannot be run."""
        worker = self.spec.worker
        worker.seconds_left = countdown(_SECONDS)
        try:
            found = worker.call(["few_solutions", list(map(encode, goals)), most])
        except (Fault, Overdue, QueryError):
            return None
        finally:
            worker.seconds_left = None
        lists: Any = decode(found[0]) if found else None
        return lists  # type: ignore[no-any-return]

    def replay(self, goal: str, bindings: Mapping[str, Value] | None = None) -> Result | None:
        """Run a goal from the ledger alone, with no side effect. None if it raises an error."""
        options = dataclasses.replace(self.engine.options, offline=True, timeout=_SECONDS)
        try:
            with running(self.engine.session, options) as oracles:
                return solve(oracles, goal, bindings or {}, dry=True)
        except QueryError:
            return None

    def claims(self, oracle: Written) -> list[Claim]:
        """Return what the ledger holds from the oracle's models, for oracles with its text."""
        return list(self.engine.ledger.claims(_OF_ORACLE, self._selection(oracle)))

    def uncounted(self, oracle: Written) -> list[Question]:
        """Return the questions that have samples but no verdict, as those that the gate asked do."""
        condition = f"{_OF_ORACLE} AND answers IS NULL"
        return [row[1] for row in self.engine.ledger.questions(condition, self._selection(oracle))]

    def _selection(self, oracle: Written) -> list[str]:
        stages = self.engine.session.roster.cascade(oracle.settings.models)
        names = ["+".join(model.id for model in stage) for stage in stages]
        self.engine.session.roster.ids.update(names)
        return [str.__str__(str(oracle.text)), to_json(names)]
