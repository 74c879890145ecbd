"""The ledger as its users read it: `engine.ledger`."""

from __future__ import annotations

import datetime
import itertools
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from orlog.grades import ASSUMED
from orlog.ledger.journal import Journal, interrupted
from orlog.ledger.matching import Rulings, inputs_named
from orlog.ledger.store import Store, to_json
from orlog.models.base import TRANSIENT
from orlog.questions.claim import Claim, claims_of
from orlog.questions.question import Oracle, Question, unifiable
from orlog.terms import Value
from orlog.wire import decode


@dataclass(frozen=True, slots=True)
class Sample:
    """One reply of a model."""

    index: int
    text: str
    fault: str | None
    feedback: Sequence[str]
    withdrawn: bool
    input_tokens: int
    output_tokens: int
    cost: float | None


@dataclass(frozen=True, slots=True)
class Record:
    """One entry of the history: a ruling, a forgetting or a withdrawal."""

    id: int
    kind: str
    goal: Value
    by: str | None
    note: str | None
    standing: bool
    time: str

    def claim(self) -> Claim:
        certificate = {"by": self.by, "note": self.note, "time": self.time}
        return Claim(self.goal, self.kind == "confirm", "derived", None, certificate)


@dataclass(frozen=True, slots=True)
class Asked:
    """A query that reached an oracle, with its latest outcome and all that it has cost."""

    goal: str
    bindings: dict[str, Value]
    status: str
    grade: str | None
    calls: int
    cost: float | None
    time: str


class Ledger:
    """Lists what is in a ledger. Nothing here asks a model."""

    def __init__(
        self,
        store: Store,
        lock: AbstractContextManager[Any],
        own_models: Callable[[], Collection[str]],
    ) -> None:
        self._store, self._lock, self._own_models = store, lock, own_models

    @property
    def path(self) -> Path | None:
        return self._store.database.path

    def facts(self) -> list[Claim]:
        """Return the committed facts, each with its certificate."""
        return [claim for claim in self.claims(f"grade > {ASSUMED}") if claim.truth is not None]

    def assumptions(self) -> list[Claim]:
        """Return what rests on a model's word alone."""
        return [claim for claim in self.claims(f"grade = {ASSUMED}") if claim.truth is not None]

    def undecided(self, most: int | None = None) -> list[Claim]:
        """Return the interrupted actions and the questions that wait for a person, or the first few."""
        with self._lock, closing(self.claims("reason IS NOT NULL")) as claims:
            actions = map(interrupted, Journal(self._store).interrupted())
            questions = (claim for claim in claims if claim.truth is None)
            return list(itertools.islice(itertools.chain(actions, questions), most))

    def rulings(self) -> list[Claim]:
        """Return what people have confirmed or denied."""
        return [record.claim() for record in self.history(standing=True)]

    def history(self, *, standing: bool = False) -> list[Record]:
        """Return every ruling and withdrawal, oldest first, or only the rulings that stand."""
        with self._lock:
            rows = self._store.database.rows(
                f"SELECT * FROM history {'WHERE standing' * standing} ORDER BY id"
            )
        return [
            Record(
                number, kind, decode(self._store.parsed(claim)), by, note, bool(holds), _iso(time)
            )
            for number, kind, claim, by, note, holds, time in rows
        ]

    def queries(self, last: int | None = None) -> list[Asked]:
        """Return the queries that reached an oracle, or the `last` few, oldest first."""
        with self._lock:
            rows = self._store.database.rows(
                "SELECT * FROM queries ORDER BY rowid DESC LIMIT ?", [-1 if last is None else last]
            )[::-1]
        return [
            Asked(
                goal,
                _pairs(decode(self._store.parsed(bindings))),
                status,
                grade,
                calls,
                cost,
                _iso(time),
            )
            for goal, bindings, status, grade, calls, cost, time in rows
        ]

    def samples(self, claim: Claim) -> list[Sample]:
        """Return every reply behind a claim, the discarded and the withdrawn ones too."""
        with self._lock:
            rows = self._store.database.rows(
                "SELECT number, text, fault, feedback, number < start, input_tokens, output_tokens,"
                " cost FROM samples JOIN questions ON id = question WHERE id = ? ORDER BY number",
                (claim.id,),
            )
        return [
            Sample(index, text, fault, self._store.parsed(feedback) or (), bool(withdrawn), *usage)
            for index, text, fault, feedback, withdrawn, *usage in rows
        ]

    def claims(
        self, condition: str = "1", parameters: Sequence[Any] = (), *, as_voted: bool = False
    ) -> Generator[Claim]:
        """Yield the claims of the questions that meet an SQL condition, less those ruled on.

        With `as_voted`, an answer that is undecided because of a conflict is given all the same.
        """
        rulings = Rulings(self.rulings())
        for number, question, grade, answers, reason, certificate in self.questions(
            condition, parameters
        ):
            if answers is not None or reason is not None:
                if as_voted and grade is None:
                    grade, reason = ASSUMED, None
                with self._store.reading(number):
                    rows: Any = decode(self._store.parsed(answers) or [0])
                    found = dict(self._store.parsed(certificate) or {})
                    claims = list(claims_of(question, rows, grade, reason, found, number))
                yield from itertools.filterfalse(rulings.overrule, claims)

    def questions(
        self, condition: str, parameters: Sequence[Any] = ()
    ) -> Iterator[tuple[Any, ...]]:
        """Yield the number, the question and the raw verdict of each that meets an SQL condition."""
        oracle = lru_cache(maxsize=256)(self._oracle)
        with self._lock:
            self._store.flush()
            for number, model, kept, inputs, *verdict in self._store.database.stream(
                "SELECT id, model, oracle, inputs, grade, answers, reason, certificate"
                f" FROM questions WHERE ({condition})",
                parameters,
            ):
                if TRANSIENT not in model or model in self._own_models():
                    yield number, Question(oracle(kept), self._store.parsed(inputs)), *verdict

    def about(self, goal: Value, *, heads: bool = False) -> tuple[str, list[str]]:
        """Return the SQL condition for the questions that `goal` answers, and its parameters.

        With `heads`, it also holds for the questions of a clause whose head is `goal`.
        """
        numbers = []
        with self._lock:
            for (kept,) in self._store.database.rows("SELECT id FROM oracles"):
                oracle = self._oracle(kept)
                inputs = inputs_named(oracle, goal)
                if inputs is None and not (heads and unifiable(oracle.site.head, goal)):
                    continue
                condition = "oracle = ?" + " AND inputs = ?" * bool(inputs)
                numbers += [
                    number
                    for number, asked, *_ in self.questions(
                        condition, [kept, *[inputs] * bool(inputs)]
                    )
                    if unifiable(asked.claim(), goal) or (heads and unifiable(asked.head(), goal))
                ]
        return "id IN (SELECT value FROM json_each(?))", [to_json(numbers)]

    def _oracle(self, number: int) -> Oracle:
        rows = self._store.database.rows("SELECT shape FROM oracles WHERE id = ?", (number,))
        with self._store.reading(number):
            return Oracle.of(self._store.parsed(rows[0][0]))


def _pairs(pairs: Any) -> dict[str, Value]:
    return dict(pair.args for pair in pairs)


def _iso(seconds: int) -> str:
    return datetime.datetime.fromtimestamp(seconds, datetime.UTC).isoformat()
