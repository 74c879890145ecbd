"""A proof as a value, and its text."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from orlog.questions.claim import Claim

_MOST_CHILDREN = 24
_MOST_LINES = 200
_SHOWN_SOURCE = 12


@dataclass(slots=True, repr=False)
class Proof:
    """One step of a proof, or of the reason why there is none."""

    kind: str
    text: str
    note: str = ""
    """Why the step holds: the place of a fact or a rule, or a grade and a vote."""
    details: list[str] = field(default_factory=list)
    """The solver's input, and its evidence."""
    claim: Claim | None = None
    children: list[Proof] = field(default_factory=list)

    def __str__(self) -> str:
        lines = list(self._lines("", ""))
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES:] = [f"... and {len(lines) - _MOST_LINES:,} more lines"]
        return "\n".join(lines)

    __repr__ = __str__

    def to_dict(self) -> dict[str, Any]:
        """Return the proof as JSON data."""
        record: dict[str, Any] = {"kind": self.kind, "goal": self.text, "note": self.note}
        if self.claim:
            record["claim"] = self.claim.to_dict()
        if self.children:
            record["children"] = [child.to_dict() for child in self.children]
        return record

    def _lines(self, first: str, rest: str) -> Iterator[str]:
        yield first + printable(f"{self.text}  [{self.note}]" if self.note else self.text)
        margin = rest + ("│  " if self.children else "   ")
        for detail in self.details:
            lines = detail.splitlines()
            if len(lines) > _SHOWN_SOURCE * 3:
                lines[_SHOWN_SOURCE:-_SHOWN_SOURCE] = ["..."]
            yield from (margin + "  " * bool(n) + printable(line) for n, line in enumerate(lines))
        children = self.children
        if len(children) > _MOST_CHILDREN:
            elided = Proof("elided", f"... {len(children) - _MOST_CHILDREN + 4:,} more steps")
            children = [*children[: _MOST_CHILDREN - 6], elided, *children[-2:]]
        for number, child in enumerate(children, 1):
            last = number == len(children)
            yield from child._lines(
                rest + ("└─ " if last else "├─ "), rest + ("   " if last else "│  ")
            )


def printable(text: str) -> str:
    """Return one line that cannot move a terminal's cursor."""
    return (
        text
        if text.isprintable()
        else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
    )
