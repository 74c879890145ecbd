"""What a query returns."""

from __future__ import annotations

import dataclasses
import datetime
import itertools
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from orlog.asking.budget import Usage
from orlog.errors import UndecidedError, UsageError
from orlog.grades import ASSUMED, DERIVED, GRADES, RANK, Grade
from orlog.proof import Proof, printable
from orlog.questions.claim import Claim
from orlog.running.explain import Explainer, shortened
from orlog.running.trace import Intervals, Trace
from orlog.terms import Term, Value, Var, json_data
from orlog.wire import Wire, decode

if TYPE_CHECKING:
    import pandas

MOST_LISTED = 10_000
"""How many assumptions `to_dict` lists for one answer."""

_MOST_SHOWN = 20


class Answer(Mapping[str, Any]):
    """One solution: the value of each variable, and what it rests on."""

    def __init__(
        self, names: Sequence[str], wire: Wire, events: Intervals, proof: str, explainer: Explainer
    ) -> None:
        values: Any = decode(wire)
        self.bindings: dict[str, Any] = dict(zip(names, values[1:], strict=True))
        for name, value in explainer.given.items():
            if isinstance(self.bindings.get(name), Var):
                self.bindings[name] = value
        self.residue: list[Value] = values[0]
        """The constraints, such as those of CLP(FD), on variables that are still unbound."""
        self.grade: Grade = GRADES[explainer.trace.grade(events)] if events else "derived"
        self._events, self._proof, self._explainer = events, proof, explainer

    def __getitem__(self, name: str) -> Any:
        return self.bindings[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.bindings)

    def __len__(self) -> int:
        return len(self.bindings)

    def __bool__(self) -> bool:
        return True

    @cached_property
    def assumptions(self) -> list[Claim]:
        """What the answer takes on a model's word alone."""
        return list(self._explainer.trace.assumptions(self._events))

    @property
    def confirmed(self) -> list[Claim]:
        """The rulings of people that the answer rests on."""
        return _rulings(self._explainer.trace, self._events)

    @property
    def claims(self) -> list[Claim]:
        """Every answer of an oracle or a person that the answer rests on."""
        trace = self._explainer.trace
        return list(trace.distinct(trace.numbers(self._events)))

    def proof(self) -> Proof:
        """Return the proof as a tree."""
        return self._explainer.why(self.bindings, self._proof, self._events)

    def why(self) -> str:
        """Return the proof as text."""
        return Text(self.proof())

    def to_dict(self, *, proof: bool = False) -> dict[str, Any]:
        """Return the answer as JSON data."""
        record = {
            "bindings": {name: json_data(value) for name, value in self.items()},
            "grade": self.grade,
        }
        return (
            record
            | _support(self._explainer.trace, self._events)
            | ({"proof": self.proof().to_dict()} if proof else {})
        )

    def __repr__(self) -> str:
        shown = [
            f"{name} = {shortened(value)}" for name, value in self.items() if value != Var(name)
        ]
        return printable(
            f"{', '.join([*shown, *map(_constraint, self.residue)]) or 'true'}  [{self.grade}]"
        )


class Result:
    """The outcome of a query. Its status is "true", "false" or "unknown"."""

    def __init__(
        self,
        answers: list[Answer],
        unknowns: list[Claim],
        usage: Usage,
        explainer: Explainer,
        models: Collection[str],
    ) -> None:
        self.answers, self.unknowns, self.usage = answers, unknowns, usage
        self.goal = explainer.goal
        self.complete = not unknowns
        """False when an undecided question may have hidden further answers."""
        self.status: Literal["true", "false", "unknown"] = (
            "true" if answers else "unknown" if unknowns else "false"
        )
        self._explainer, self._models, self._time = explainer, models, time.time()
        self._everything: Intervals = [(1, len(explainer.trace))]

    @cached_property
    def grade(self) -> Grade | None:
        """The weakest grade of the answers, or the grade of a false. None if unknown."""
        if self.status == "false":
            return GRADES[self._explainer.trace.grade(self._everything)]
        return min((answer.grade for answer in self.answers), key=RANK.__getitem__, default=None)

    @cached_property
    def assumptions(self) -> list[Claim]:
        """What the answers, or the false, take on a model's word alone."""
        return list(self._explainer.trace.assumptions(self._basis()))

    @property
    def confirmed(self) -> list[Claim]:
        """The rulings of people that the answers, or the false, rest on."""
        return _rulings(self._explainer.trace, self._basis())

    @property
    def claims(self) -> list[Claim]:
        """Every question that the query met, settled or not."""
        trace = self._explainer.trace
        return list(trace.distinct(trace.numbers(self._everything)))

    def __bool__(self) -> bool:
        if self.status == "unknown":
            raise UndecidedError(
                f"The result of {self.goal} is unknown, so it is neither true nor false: "
                f"{self.unknowns[0]}. Test result.status instead."
            )
        return self.status == "true"

    def __iter__(self) -> Iterator[Answer]:
        return iter(self.answers)

    def proof(self, index: int = 0) -> Proof:
        """Return the proof of an answer as a tree; for false or unknown, why there is none."""
        if self.status == "unknown":
            return self._explainer.why_unknown(self.unknowns)
        if self.status == "false":
            return self._explainer.why_not()
        if not -len(self.answers) <= index < len(self.answers):
            raise UsageError(
                f"There is no answer {index}: they run from 0 to {len(self.answers) - 1}."
            )
        return self.answers[index].proof()

    def why(self, index: int | None = None) -> str:
        """Return the proofs of the first few answers as text, or the proof of one."""
        if index is not None or not self.answers:
            return Text(self.proof(index or 0))
        parts = [answer.why() for answer in self.answers[:3]]
        if len(self.answers) > 3:
            parts.append(f"... and {len(self.answers) - 3:,} more answers: why(3) shows the next.")
        if self.unknowns:
            parts.append(
                str(self._explainer.why_unknown(self.unknowns)).replace(
                    "[unknown]", "[may have more answers]", 1
                )
            )
        return Text("\n\n".join(parts))

    def to_dict(self, *, proof: bool = False) -> dict[str, Any]:
        """Return the result as JSON data. With `proof`, it is a record for an auditor."""
        record: dict[str, Any] = {
            "status": self.status,
            "complete": self.complete,
            "grade": self.grade,
            "answers": [answer.to_dict(proof=proof) for answer in self.answers],
            "unknowns": [claim.to_dict() for claim in self.unknowns],
            "usage": dataclasses.asdict(self.usage) | {"tokens": self.usage.tokens},
        }
        if self.status == "false":
            record |= _support(self._explainer.trace, self._everything)
        if proof:
            spec = self._explainer.spec
            record |= {
                "goal": self.goal,
                "proof": record["answers"][0]["proof"] if self.answers else self.proof().to_dict(),
                "spec": {"path": str(spec.path), "sha256": spec.sha256},
                "models": sorted(self._models),
                "time": datetime.datetime.fromtimestamp(self._time, datetime.UTC).isoformat(
                    timespec="seconds"
                ),
            }
        return record

    def to_pandas(self) -> pandas.DataFrame:
        """Return the answers as a DataFrame, with a column for each variable and for the grade."""
        from orlog.data.frames import answers_frame

        return answers_frame(self.answers, () if self.answers else self._explainer.variables())

    def __repr__(self) -> str:
        return self.text(_MOST_SHOWN)

    def text(self, most: int | None = None) -> str:
        """Return the answers, or the first `most`, then the assumptions and the open questions."""
        lines = list(map(repr, self.answers[:most])) or [
            f"false  [{self.grade}]" if self.grade else "unknown"
        ]
        if len(self.answers) > len(lines):
            lines.append(f"... and {len(self.answers) - len(lines):,} more answers")
        return "\n".join([*lines, *self.caveats()])

    def caveats(self) -> list[str]:
        """Return a line for each of the first assumptions, and of the first open questions."""
        lines: list[str] = []
        for title, claims in (
            ("assuming", self._explainer.trace.assumptions(self._basis())),
            ("undecided", iter(self.unknowns)),
        ):
            shown = [
                f"{title}: {_brief(claim)}" for claim in itertools.islice(claims, _MOST_SHOWN + 1)
            ]
            lines += shown[:_MOST_SHOWN] + [f"{title}: ... and more"] * (len(shown) > _MOST_SHOWN)
        return lines

    def _basis(self) -> Intervals:
        if self.status == "false":
            return self._everything
        return [span for answer in self.answers for span in answer._events]


class Text(str):
    """Text that a Python prompt shows as it is, without quotes or escapes."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str.__str__(self)


def _constraint(goal: Value, nested: bool = False) -> str:
    """Show a constraint with the operators of CLP(FD), which plain Prolog text does not have."""
    match goal:
        case Term(name, (left, right)) if name in ("in", "..", "\\/") or name.startswith("#"):
            gap = " " * (not nested)
            return f"{_constraint(left, True)}{gap}{name}{gap}{_constraint(right, True)}"
    return shortened(goal)


def _brief(claim: Claim) -> str:
    goal = shortened(claim.literal)
    return printable(f"{goal}: {claim.reason}" if claim.reason else goal)


def _rulings(trace: Trace, events: Intervals) -> list[Claim]:
    return list(
        trace.distinct(n for n in trace.numbers(events, DERIVED) if trace[n].kind == "ruling")
    )


def _support(trace: Trace, events: Intervals) -> dict[str, Any]:
    listed = [claim.to_dict() for claim in itertools.islice(trace.assumptions(events), MOST_LISTED)]
    record: dict[str, Any] = {"assumptions": listed}
    if len(listed) == MOST_LISTED:
        record["assumption_count"] = sum(1 for _ in trace.numbers(events, ASSUMED))
    if confirmed := _rulings(trace, events):
        record["confirmed"] = [claim.to_dict() for claim in confirmed]
    return record
