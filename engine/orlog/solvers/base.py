"""The protocol that every solver follows, built in or not."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from orlog.prompt import Prompt
from orlog.terms import Term, Value


class SpecView(Protocol):
    """The spec's plain predicates: those that reach no oracle and change nothing."""

    def predicates(self) -> Sequence[tuple[str, int]]:
        """Return the name and the arity of each."""

    def solutions(self, goal: Term | str) -> Sequence[Value]:
        """Return the instances of `goal` that hold. Raise `Rejected` if it cannot be run."""


@dataclass(frozen=True, slots=True)
class Task:
    """One question, as a solver sees it."""

    text: str
    """The oracle's text, with the values of its inputs filled in or set before it."""
    inputs: Mapping[str, Value] = field(default_factory=dict)
    outputs: Mapping[str, Value | None] = field(default_factory=dict)
    """The declared type of each output, or None. With no output, the question is yes or no."""
    args: Sequence[Value] = ()
    """The solver's own arguments: `("any",)` for `solver(constraints(any))`."""
    goal: Term | str = "true"
    """The head of the oracle's clause, with a named `Var` for each output."""
    folder: Path = Path()
    """The folder against which file names in `args` are resolved."""
    spec: SpecView | None = None
    seconds: float = 10.0
    """How long solving may take."""


@dataclass(frozen=True, slots=True)
class Solution:
    """What a solver made of one input."""

    rows: Sequence[Sequence[Value]] | None
    """The answers, each with a value for every output.

    `[[42]]` is one answer, `[[]]` is "yes", `[]` is "provably none", and None is "the input
    settles nothing", which leaves the question undecided if it wins the vote.
    """
    evidence: str = ""
    """What a reader should see beside the input, such as the premises that a proof used."""
    key: str | None = None
    """Solutions with the same key vote together. By default, those with the same rows do."""
    weight: int = 1
    """How many votes this solution counts as."""
    one_of_many: bool = False
    """True if other answers are right too, as other plans are, so that this one refutes none."""


class Solver(Protocol):
    """Turns an input that a model wrote into a result.

    Four attributes are optional. `ahead_by` replaces the vote's default margin, and `top_weight`
    is the greatest weight of a solution. `grade` is "assumed" for a solver that checks nothing.
    `files(task)` returns the paths that results depend on, so that editing one asks again.
    """

    @property
    def name(self) -> str:
        """The name in `solver(Name)`."""

    @property
    def purpose(self) -> str:
        """One line on the questions that it fits, for `solver(auto)` to choose by."""

    def prompt(self, task: Task) -> Prompt:
        """Say what to write, with worked examples. Raise `SpecError` if the task cannot fit."""

    def solve(self, source: str, task: Task) -> Solution:
        """Parse and solve `source`. Raise `Rejected`, with the reason, to discard it."""

    def recheck(self, source: str, task: Task, solution: Solution) -> bool:
        """Tell, with no model, whether the rows of a stored solution follow from `source`."""
