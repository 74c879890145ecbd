"""What a query reads from the ledger, and writes to it."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from orlog.errors import DataError
from orlog.ledger.database import Database
from orlog.models.base import Reply
from orlog.questions.question import Oracle, Question
from orlog.wire import Wire, encode, well_formed

_encoder = msgspec.json.Encoder()


def to_json(data: Any) -> str:
    try:
        return _encoder.encode(data).decode()
    except ValueError:
        raise DataError("A number of more than 4,300 digits cannot go in the ledger.") from None


def from_json(text: str | None) -> Any:
    return None if text is None else msgspec.json.decode(text)


def digest(*parts: Any) -> bytes:
    return hashlib.blake2b(to_json(parts).encode(), digest_size=16).digest()


@dataclass(slots=True)
class Entry:
    """One question to one model. Its id is 0 until it has a sample."""

    key: bytes
    question: Question
    model: str
    id: int = 0
    start: int = 0
    notes: Sequence[Sequence[str]] = ()
    """The kind and the reason of each withdrawal."""
    verdict: tuple[Any, ...] = ()
    """The columns oracle, grade, answers, reason and certificate."""
    samples: dict[int, Reply] = field(default_factory=dict)
    heard: dict[int, Sequence[str]] = field(default_factory=dict)
    """The feedback that each stored sample was given, if it was given any."""


class Store:
    """The ledger's tables."""

    def __init__(self, path: Path | None) -> None:
        self.database = Database(path)
        self._oracle_ids: dict[Oracle, int] = {}
        self._unwritten: dict[tuple[int, int], tuple[Any, ...]] = {}
        """Verdicts, by question and first sample: a withdrawal meanwhile must not be undone."""

    def entry(self, key: bytes, question: Question, model: str) -> Entry:
        """Return what is known of a question, without its samples."""
        found = self.database.rows(
            "SELECT id, start, notes, oracle, grade, answers, reason, certificate"
            " FROM questions WHERE key = ?",
            (key,),
        )
        if not found:
            return Entry(key, question, model)
        number, start, notes, *verdict = found[0]
        current = self._unwritten.get((number, start)) or tuple(verdict)
        return Entry(key, question, model, number, start, self.parsed(notes) or (), current)

    def load_samples(self, entry: Entry) -> None:
        if entry.id:
            for number, text, fault, logprobs, feedback in self.database.rows(
                "SELECT number, text, fault, logprobs, feedback FROM samples"
                " WHERE question = ? AND number >= ?",
                (entry.id, entry.start),
            ):
                entry.samples[number] = Reply(text, fault, self.parsed(logprobs))
                if feedback:
                    entry.heard[number] = self.parsed(feedback)

    def add_samples(self, samples: Iterable[tuple[Entry, int, Sequence[str], Reply]]) -> None:
        """Commit replies, each with its entry, its index and the feedback that it saw."""
        with self.database:
            self._write_verdicts()
            for entry, number, feedback, reply in samples:
                entry.id = entry.id or self._new_question(entry)
                reply.text = well_formed(reply.text)
                reply.fault = reply.fault and well_formed(reply.fault)
                odds = {well_formed(token): odds for token, odds in (reply.logprobs or {}).items()}
                added = self.database.write(
                    "INSERT OR IGNORE INTO samples VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (
                        *(entry.id, number, reply.text, reply.fault),
                        to_json(list(map(well_formed, feedback))) if feedback else None,
                        to_json(odds) if odds else None,
                        *(reply.input_tokens, reply.output_tokens, reply.cost),
                    ),
                )
                entry.samples[number] = reply
                if not added.rowcount:  # another process was first, and both must agree
                    self.load_samples(entry)

    def oracle_id(self, oracle: Oracle, *, create: bool = True) -> int:
        """Return the number under which `oracle` is kept, or 0 if it is not."""
        if oracle not in self._oracle_ids:
            key = digest(oracle.shape)
            if not (found := self.database.rows("SELECT id FROM oracles WHERE key = ?", (key,))):
                if not create:
                    return 0
                with self.database:
                    self.database.write(
                        "INSERT OR IGNORE INTO oracles VALUES (NULL, ?, ?, ?, ?)",
                        (
                            key,
                            oracle.site.predicate,
                            str.__str__(oracle.text),
                            to_json(oracle.shape),
                        ),
                    )
                    # Not remembered yet: the transaction around this one may still be undone.
                    return int(
                        self.database.rows("SELECT id FROM oracles WHERE key = ?", (key,))[0][0]
                    )
            if len(self._oracle_ids) > 2_000:
                self._oracle_ids.clear()
            self._oracle_ids[oracle] = found[0][0]
        return self._oracle_ids[oracle]

    def set_verdict(
        self, entry: Entry, grade: int | None, rows: Wire, reason: str | None, certificate: Any
    ) -> None:
        """Record a verdict. It follows from the samples, so it can wait for the next commit."""
        verdict = (
            self.oracle_id(entry.question.oracle),
            grade,
            to_json(rows),
            reason,
            to_json(certificate),
        )
        if entry.id and verdict != entry.verdict:
            entry.verdict = self._unwritten[entry.id, entry.start] = verdict
            if len(self._unwritten) >= 500:
                self.flush()

    def set_conflicting(self, questions: Collection[int], reason: str, *, for_good: bool) -> None:
        """Make answers undecided. They stay in place, for the constraint to go on seeing.

        With `for_good`, they count as having been asked again.
        """
        note = "json_insert(coalesce(notes, '[]'), '$[#]', json_array('conflict', ?1))"
        with self.database:
            self._update(
                f"UPDATE questions SET grade = NULL, reason = ?1, notes = {note if for_good else 'notes'},"
                " certificate = json_set(certificate, '$.conflict', 1) WHERE id = ?2",
                questions,
                reason,
            )
            self.clear_dependants(questions)

    def add_bases(self, question: int, bases: Collection[int]) -> None:
        """Note what a question's guards used: other questions, and rulings as negative numbers."""
        self._update("INSERT OR IGNORE INTO bases (question, basis) VALUES (?, ?)", bases, question)

    def withdrawals(self, number: int, kind: str) -> int:
        """Return how often a question has been asked again for a "conflict" or a "backtrack"."""
        return sum(each == kind for each, _ in self._notes(number))

    def withdraw(self, number: int, question: Question, kind: str, reason: str | None) -> None:
        """Set aside a question's samples, and the verdicts whose guards used its answer."""
        with self.database:
            self._write_verdicts()
            notes = [*self._notes(number), [kind, reason]] if reason else None
            self.database.write(
                "UPDATE questions SET notes = ?, grade = NULL, answers = NULL, reason = NULL,"
                " certificate = NULL, start ="
                " (SELECT coalesce(max(number) + 1, 0) FROM samples WHERE question = ?2) WHERE id = ?2",
                (notes and to_json(notes), number),
            )
            self.clear_dependants([number])
            if reason:
                self.add_history(kind, encode(question.claim()), None, reason)

    def clear_dependants(self, questions: Collection[int]) -> None:
        """Drop the verdicts that rest on the answers to `questions`. Their samples stay."""
        self._update(
            "WITH RECURSIVE above(id) AS (SELECT question FROM bases WHERE basis = ?2"
            " UNION SELECT question FROM bases JOIN above ON basis = above.id)"
            " UPDATE questions SET grade = ?1, answers = ?1, reason = ?1, certificate = ?1"
            " WHERE id IN above",
            questions,
            None,
        )

    def end_rulings(self, rulings: Collection[int]) -> None:
        self._update("UPDATE history SET standing = ? WHERE id = ?", rulings, 0)
        self.clear_dependants([-number for number in rulings])

    def add_history(self, kind: str, claim: Wire, author: str | None, note: str | None) -> int:
        with self.database:
            row = (
                kind,
                to_json(claim),
                author,
                note,
                kind in ("confirm", "deny"),
                int(time.time()),
            )
            return (
                self.database.write(
                    "INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?)", row
                ).lastrowid
                or 0
            )

    def add_query(
        self,
        goal: str,
        bindings: Wire,
        status: str,
        grade: str | None,
        calls: int,
        cost: float | None,
    ) -> None:
        with self.database:
            self._write_verdicts()
            self.database.write(
                "INSERT INTO queries VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
                " status = excluded.status, grade = excluded.grade, calls = calls + excluded.calls,"
                " cost = coalesce(cost + excluded.cost, cost, excluded.cost), time = excluded.time",
                (goal, to_json(bindings), status, grade, calls, cost, int(time.time())),
            )

    def drop_model(self, model: str) -> None:
        """Remove a model's questions, which nothing could ask for again."""
        if self.database.path and self.database.rows(
            "SELECT 1 FROM questions WHERE model = ? LIMIT 1", (model,)
        ):
            own = "(SELECT id FROM questions WHERE model = ?1)"
            with self.database:
                self.database.write(f"DELETE FROM samples WHERE question IN {own}", (model,))
                self.database.write(
                    f"DELETE FROM bases WHERE question IN {own} OR basis IN {own}", (model,)
                )
                self.database.write("DELETE FROM questions WHERE model = ?", (model,))

    def flush(self) -> None:
        if self._unwritten:
            with self.database:
                self._write_verdicts()

    def parsed(self, text: str | None) -> Any:
        """Return the data in a JSON column."""
        try:
            return from_json(text)
        except (msgspec.DecodeError, TypeError) as error:
            raise self.database.failure(f"a row is damaged ({error})") from None

    @contextmanager
    def reading(self, number: int) -> Iterator[None]:
        """Report a row whose JSON is not of the form that was written."""
        try:
            yield
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise self.database.failure(f"row {number} is damaged ({error})") from None

    def _notes(self, number: int) -> Sequence[Sequence[str]]:
        rows = self.database.rows("SELECT notes FROM questions WHERE id = ?", (number,))
        return (self.parsed(rows[0][0]) if rows else None) or ()

    def _update(self, sql: str, numbers: Collection[int], value: Any) -> None:
        if numbers:
            with self.database:
                self._write_verdicts()
                for number in numbers:
                    self.database.write(sql, (value, number))

    def _write_verdicts(self) -> None:
        unwritten, self._unwritten = self._unwritten, {}
        for place, verdict in unwritten.items():
            self.database.write(
                "UPDATE questions SET oracle = ?, grade = ?, answers = ?, reason = ?,"
                " certificate = ? WHERE id = ? AND start = ?",
                (*verdict, *place),
            )

    def _new_question(self, entry: Entry) -> int:
        oracle = self.oracle_id(entry.question.oracle)
        added = self.database.write(
            "INSERT OR IGNORE INTO questions (key, oracle, model, inputs, time) VALUES (?, ?, ?, ?, ?)",
            (entry.key, oracle, entry.model, to_json(entry.question.wire), int(time.time())),
        )
        if added.rowcount:
            return added.lastrowid or 0
        return int(self.database.rows("SELECT id FROM questions WHERE key = ?", (entry.key,))[0][0])
