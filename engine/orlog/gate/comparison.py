"""What `compare` returns."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

from orlog.asking.budget import Usage
from orlog.proof import printable

Verdict: TypeAlias = Literal["proved", "tested", "refuted", "unchecked", "unknown"]

_REFINES = {"proved": True, "tested": True, "refuted": False}


class Counterexample(NamedTuple):
    """A goal, as text that `Engine.query` takes, and what each spec answers."""

    goal: str
    parent: str
    child: str

    def __str__(self) -> str:
        lines = (f"?- {self.goal}.", f"parent: {self.parent}", f"child:  {self.child}")
        return "\n".join(f"  {printable(line)}" for line in lines)


@dataclass(frozen=True, slots=True, repr=False)
class Comparison:
    """The gate's verdict. It is true only if the child refines the parent."""

    verdict: Verdict
    reason: str
    count: int = 0
    """How many goals the parent or an example settles, and the child answers alike."""
    counterexample: Counterexample | None = None
    doubt: Counterexample | None = None
    """A goal on which the two could differ, when that is why there is no telling."""
    tolerated: int = 0
    """How many of the parent's assumed answers the child contradicts, within the tolerance."""
    behaviour: str = ""
    """A digest of where the child's answers depart from the parent's."""
    usage: Usage = field(default_factory=Usage)

    @property
    def refines(self) -> bool | None:
        """None if there is no telling."""
        return _REFINES.get(self.verdict)

    def __bool__(self) -> bool:
        return self.refines is True

    def __repr__(self) -> str:
        shown = self.counterexample or self.doubt
        title = "cannot tell" if self.verdict == "unknown" else self.verdict
        return f"{title}: {printable(self.reason)}" + (f"\n{shown}" if shown else "")

    def to_dict(self) -> dict[str, Any]:
        """Return the comparison as JSON data."""
        goals = {"counterexample": self.counterexample, "doubt": self.doubt}
        return (
            dataclasses.asdict(self)
            | {name: goal and goal._asdict() for name, goal in goals.items()}
            | {"refines": self.refines}
        )
