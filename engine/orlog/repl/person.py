"""Asking the person at the terminal about a question that the model left undecided."""

from __future__ import annotations

from orlog.errors import UsageError
from orlog.proof import printable
from orlog.questions.claim import Claim
from orlog.review import described, hint
from orlog.running.recovery import person_rows

_CLEAR_PROGRESS = "\r\x1b[K"


class Person:
    """An `on_undecided` callback for one query."""

    by = None
    """Rulings carry the user's own name."""

    def __init__(self) -> None:
        self._skipped: set[int] = set()
        self._willing = True

    def __call__(self, claim: Claim) -> str | None:
        if not self._willing or claim.question is None or claim.id in self._skipped:
            return None
        print(f"{_CLEAR_PROGRESS}{described(claim)}")
        while True:
            try:
                reply = input(f"{printable(hint(claim))} (Enter skips, q skips all): ").strip()
            except EOFError:
                reply = "q"
            if reply in ("", "q"):
                self._skipped.add(claim.id)
                self._willing = not reply
                return None
            try:
                person_rows(claim.question, reply)
            except UsageError as error:
                print(printable(str(error)))
            else:
                return reply
