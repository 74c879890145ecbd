"""What the pipeline asks of a bridge."""

from __future__ import annotations

import contextlib
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from orlog.errors import Rejected
from orlog.grades import ASSUMED
from orlog.prompt import Prompt
from orlog.questions.kinds import NONE, BadOption
from orlog.questions.question import Oracle, Question, unifiable
from orlog.terms import Term, Value, Var, prolog_text


@dataclass(frozen=True, slots=True)
class Candidate:
    """What one reply votes for."""

    rows: Sequence[Sequence[Value]] | None
    """As in `Solution`."""
    keys: Sequence[Hashable]
    """Equal for equal answers. With more than one, each field of the one row is voted on apart."""
    grade: int = ASSUMED
    weight: int = 1
    source: str | None = None
    """The solver's input."""
    evidence: str = ""
    partial: bool = False
    """True if other answers may be right as well."""


NO_VALUE = Candidate([], [None])


def no_value(oracle: Oracle, said: str | None) -> Candidate:
    """Return what a reply of "none" votes for. It may be a value: a label, or that of an `optional`."""
    if len(oracle.types) == 1:
        (declared,), (kind,) = oracle.types.values(), oracle.kinds.values()
        if kind.labels or getattr(declared, "name", None) == "optional":
            with contextlib.suppress(Rejected):
                value = kind.read(said or NONE)
                return Candidate([[value]], [oracle.vote_key(value)])
    return NO_VALUE


class Bridge(Protocol):
    """Prompts for one oracle's questions, and reads the replies."""

    margin: int | None
    top_weight: int
    grade: int
    """The best that a vote can reach."""
    votable: bool
    labels: Sequence[str]
    """The replies between which one call's logprobs may decide."""

    def files(self, question: Question) -> Sequence[Path]:
        """Return the files that an answer depends on."""

    def prompt(self, question: Question, index: int) -> Prompt:
        """Return the prompt for the call with this index."""

    def read(self, reply: str, question: Question) -> Candidate:
        """Return what `reply` votes for, or raise `Rejected`."""


@dataclass(frozen=True, slots=True)
class Example:
    """One entry of an `examples` option."""

    inputs: dict[str, Value]
    outputs: dict[str, Value] | None
    """None if the goal is false."""


def own_examples(oracle: Oracle) -> list[Example | tuple[str, str]]:
    """Return the oracle's worked examples. A pair is a question and a reply as they stand."""
    return [_example(entry, oracle) for entry in oracle.settings.examples]


def _example(entry: Value, oracle: Oracle) -> Example | tuple[str, str]:
    holds, goal = True, entry
    match entry:
        case Term("-" | "->" | "=", (Term() as inner, "true" | "yes" | "false" | "no" as truth)):
            holds, goal = truth in ("true", "yes"), inner
        case Term("\\+" | "not", (inner,)):
            holds, goal = False, inner
        case Term("-" | "->" | "=", (question, reply)):
            return _as_text(question), _as_text(reply)
        case str():
            return "Here is an example of how to decide.", str(entry)
    bindings: dict[str, Value] = {}
    if isinstance(goal, list):
        bindings = dict(
            pair.args for pair in goal if isinstance(pair, Term) and len(pair.args) == 2
        )
    elif not unifiable(oracle.site.head, goal, bindings):
        bindings = {}
    wanted = [*oracle.input_names, *(oracle.types if holds else ())]
    named = [name for name in wanted if not name.startswith("Argument")]
    if any(isinstance(bindings.get(name, Var(name)), Var) for name in named):
        raise BadOption(
            f"The example {prolog_text(entry)} must give {', '.join(named)}. Write an instance of "
            'the clause\'s head, a list [\'Name\' = Value, ...], or "question" - "reply".',
            "examples",
        )
    inputs = {name: bindings[name] for name in oracle.input_names if name in bindings}
    return Example(inputs, {name: bindings[name] for name in oracle.types} if holds else None)


def _as_text(value: Value) -> str:
    return str(value) if isinstance(value, str) else prolog_text(value)
