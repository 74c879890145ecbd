"""The events of one query, in order. A long run keeps them on disk, so memory stays flat."""

from __future__ import annotations

import marshal
import weakref
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any, NamedTuple, TypeAlias

from orlog.grades import ASSUMED, DERIVED, GRADES
from orlog.questions.claim import Claim, claims_of
from orlog.questions.question import Oracle, Question
from orlog.wire import Wire, decode

Intervals: TypeAlias = Sequence[list[int] | tuple[int, int]]

_PAGE = 2_000


class Event(NamedTuple):
    """Plain data, so that it can be written out cheaply."""

    kind: str
    """oracle, complete, verified, carried, ruling, action or open."""
    subject: Wire
    """For an oracle its shape, and otherwise the goal."""
    grade: int = DERIVED
    reason: str | None = None
    certificate: dict[str, Any] | None = None
    inputs: Wire = None
    rows: Wire = None
    question: int = 0


class Trace:
    """Events are numbered from 1, as prolog/support.pl counts them."""

    def __init__(self) -> None:
        self._grades = bytearray()
        self._recent: list[tuple[Any, ...]] = []
        self._file: IO[bytes] | None = None
        self._offsets = [0]
        self._page: tuple[int, list[tuple[Any, ...]]] = (-1, [])
        self._oracles: dict[bytes, Oracle] = {}

    def __len__(self) -> int:
        return len(self._grades)

    def add(self, event: Event) -> int:
        """Append `event`, and return its number."""
        if len(self._recent) == _PAGE:
            self._spill()
        self._recent.append(tuple(event))
        self._grades.append(event.grade)
        return len(self._grades)

    def __getitem__(self, number: int) -> Event:
        page, place = divmod(number - 1, _PAGE)
        if page == len(self._offsets) - 1:
            return Event(*self._recent[place])
        if page != self._page[0]:
            assert self._file is not None
            self._file.seek(self._offsets[page])
            self._page = (
                page,
                marshal.loads(self._file.read(self._offsets[page + 1] - self._offsets[page])),
            )
        return Event(*self._page[1][place])

    def grade(self, intervals: Intervals) -> int:
        """Return the weakest grade among the events."""
        return min(
            (min(self._grades[max(low, 1) - 1 : high], default=DERIVED) for low, high in intervals),
            default=DERIVED,
        )

    def numbers(self, intervals: Intervals, grade: int | None = None) -> Iterator[int]:
        """Yield the number of each event once, or of each that has `grade`."""
        done = 0
        for low, high in sorted(intervals):
            for number in range(max(low, done + 1), high + 1):
                if grade is None or self._grades[number - 1] == grade:
                    yield number
            done = max(done, high)

    def assumptions(self, intervals: Intervals) -> Iterator[Claim]:
        return (claim for claim in self.distinct(self.numbers(intervals, ASSUMED)) if claim.grade)

    def distinct(self, numbers: Iterable[int]) -> Iterator[Claim]:
        """Yield the claims of some events, without repeats."""
        seen = set()
        for number in numbers:
            for claim in self.claims(number):
                if (text := str(claim)) not in seen:
                    seen.add(text)
                    yield claim

    def question(self, event: Event) -> Question:
        key = marshal.dumps(event.subject, 2)
        if key not in self._oracles:
            if len(self._oracles) > 256:
                self._oracles.clear()
            self._oracles[key] = Oracle.of(event.subject)
        return Question(self._oracles[key], event.inputs)

    def claims(self, number: int) -> list[Claim]:
        """Return what one event says."""
        event = self[number]
        certificate = event.certificate or {}
        if event.kind == "oracle":
            rows: Any = decode(event.rows)
            return list(
                claims_of(
                    self.question(event),
                    rows,
                    event.grade,
                    event.reason,
                    certificate,
                    event.question,
                )
            )
        if event.kind == "open":
            return [Claim(decode(event.subject), None, None, event.reason)]
        truth = certificate.get("truth", True)
        return [Claim(decode(event.subject), truth, GRADES[event.grade], event.reason, certificate)]

    def _spill(self) -> None:
        if self._file is None:
            import tempfile

            self._file = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the trace
            weakref.finalize(self, self._file.close)
        self._file.seek(self._offsets[-1])
        self._offsets.append(self._offsets[-1] + self._file.write(marshal.dumps(self._recent)))
        self._recent = []
