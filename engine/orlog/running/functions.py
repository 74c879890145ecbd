"""Predicates that Python answers: the checkers, passage/3, and a user's own functions."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from orlog.errors import OrlogError, QueryError, Rejected, SpecError, UsageError
from orlog.questions.kinds import BadOption, kind_of
from orlog.solvers import builtin_predicate
from orlog.terms import Term, Value, Var, prolog_text
from orlog.wire import Wire, decode, encode, well_formed

CHECKER_SECONDS = 30.0

Relation = Callable[..., Sequence[Sequence[Any]]]
"""Takes a goal's arguments, and returns those of each instance that holds."""


def relation(function: Callable[..., Any], *, returns: bool) -> tuple[int, Relation]:
    """Return the arity and the relation of a user's function."""
    parameters = inspect.signature(function).parameters.values()
    kinds = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
    count = sum(each.kind in kinds and each.default is each.empty for each in parameters)

    def rows(*arguments: Value) -> Sequence[Sequence[Any]]:
        inputs = arguments[:count]
        name = getattr(function, "__name__", "function")
        if any(isinstance(value, Var) for value in inputs):
            raise QueryError(f"{prolog_text(Term(name, arguments))} needs a value for each input.")
        try:
            result = function(*inputs)
            if not returns:
                return [inputs] if result else []
            results = result if isinstance(result, Iterator) else [] if result is None else [result]
            return [[*inputs, each] for each in results]
        except (Rejected, OrlogError):
            raise
        except Exception as error:
            call = prolog_text(Term(name, inputs))[:200]
            raise QueryError(f"{call} raised {type(error).__name__}: {error}") from error

    return count + returns, rows


class Functions:
    """Answers the goals of one query. A checker is slow, so its answers are kept."""

    def __init__(
        self,
        registered: Mapping[tuple[str, int], Relation],
        folder: Path,
        seconds_left: Callable[[], float],
    ) -> None:
        self._registered, self._folder, self._seconds_left = registered, folder, seconds_left
        self._checked: dict[str, list[Any]] = {}

    def reply(self, wire: Wire) -> list[Any]:
        """Return the reply that prolog/builtins.pl awaits. Raises `TimeoutError` if undecided."""
        goal: Any = decode(wire)
        goal = goal if isinstance(goal, Term) else Term(goal)
        if function := self._registered.get((goal.name, len(goal.args))):
            return _instances(goal, lambda: function(*goal.args))
        if (key := repr(wire)) not in self._checked:
            if len(self._checked) >= 256:
                self._checked.clear()
            self._checked[key] = _instances(
                goal, lambda: _builtin_rows(goal, self._folder, self._seconds_left())
            )
        return self._checked[key]


def _instances(goal: Term, rows: Callable[[], Sequence[Sequence[Any]]]) -> list[Any]:
    try:
        return ["instances", encode([Term(goal.name, row) if row else goal.name for row in rows()])]
    except Rejected as rejection:
        return ["reject", well_formed(str(rejection))]


def _builtin_rows(goal: Term, folder: Path, seconds: float) -> Sequence[Sequence[Any]]:
    """Answer a predicate of prolog/prelude.pl, or the check of a value in prolog/given.pl."""
    inputs = goal.args[: {"passage": 1, "plan": 2}.get(goal.name, len(goal.args))]
    if any(isinstance(value, Var) for value in inputs):
        raise UsageError(f"{goal.name}/{len(goal.args)} needs a value for each input.")
    if goal.name == "$in_grammar":
        spec, grammar, text = inputs
        try:
            kind_of(Term("grammar", [grammar]), (folder / spec).parent if spec else folder).read(
                text
            )
        except BadOption as error:
            raise SpecError(error.args[0]) from None
        return [inputs]
    if goal.name == "passage":
        from orlog.running.passages import passages

        document = str(inputs[0])
        return [
            [Var("_"), Term("-", span), document[span[0] : span[1]]] for span in passages(document)
        ]
    result = builtin_predicate(goal.name)(
        *inputs, folder=folder, seconds=min(seconds, CHECKER_SECONDS)
    )
    return [[*(Var("_") for _ in inputs), *([result] if len(inputs) < len(goal.args) else [])]]
