"""What `refine` returns."""

from __future__ import annotations

import difflib
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from orlog.asking.budget import Usage
from orlog.gate.tally import counted
from orlog.proof import printable


@dataclass(frozen=True, slots=True)
class Step:
    """One step that was tried."""

    name: str
    subject: str
    """The oracle's predicate, or the document."""
    verdict: str
    """"proved", "tested", "unchecked" for a draft with no examples, or "failed"."""
    detail: str
    """The verdict with its evidence, or with why no candidate passed."""

    def __str__(self) -> str:
        first, *rest = map(printable, self.detail.splitlines() or [""])
        more = textwrap.indent("".join(f"\n{line}" for line in rest), "    ")
        return f"{self.name} {self.subject}: {first}{more}"


@dataclass(frozen=True, slots=True)
class Saving:
    """The calls that the ledger's queries would take from an empty ledger."""

    queries: int
    before: int
    after: int
    unasked: int
    """The questions that the new spec would put and that the ledger lacks. `after` omits them."""

    @property
    def calls(self) -> int:
        return self.before - self.after

    def __str__(self) -> str:
        change = f"{self.calls:,} saved" if self.calls >= 0 else f"{-self.calls:,} more"
        queries = f"{self.queries:,} {'query' if self.queries == 1 else 'queries'}"
        text = f"Calls on the ledger's {queries}: {self.before:,} before, {self.after:,} after ({change})"
        return text + f", and {counted(self.unasked, 'new question')}" * bool(self.unasked) + "."


@dataclass(frozen=True, slots=True, repr=False)
class Refinement:
    """The outcome of `refine`. It is true if there is a new spec and the gate checked all of it."""

    text: str | None
    """The new spec, or None if no candidate passed."""
    steps: Sequence[Step]
    diff: str
    saving: Saving | None
    usage: Usage

    def __bool__(self) -> bool:
        return self.text is not None and all(step.verdict != "unchecked" for step in self.steps)

    def __repr__(self) -> str:
        lines = list(map(str, self.steps)) or ["The spec has no oracle to refine."]
        lines += [str(self.saving)] if self.saving else []
        lines += (
            ["", self.diff.rstrip("\n")]
            if self.text
            else ["Nothing passed, so there is no new spec."]
        )
        return "\n".join(lines)


def unified_diff(name: str, old: str, new: str) -> str:
    """Return the change from `old` to `new`."""
    before, after = ([f"{line}\n" for line in text.splitlines()] for text in (old, new))
    return "".join(difflib.unified_diff(before, after, name, f"{name} (refined)"))
