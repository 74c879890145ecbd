"""A constraint binds an oracle and not a rule, so a rule must leave it the cases that it names."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from orlog.clauses import Clause, arguments, check_clauses, indicator, variables
from orlog.errors import Rejected
from orlog.gate.shapes import lettered
from orlog.questions.question import substituted
from orlog.refine.printing import conjunction, conjuncts
from orlog.refine.target import Target
from orlog.terms import Term, Value, Var, prolog_text
from orlog.wire import decode


class Exceptions:
    """Where the constraints forbid an answer. Raises `Rejected` if plain goals cannot say where."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._to_yes: list[Value] = []
        self._to_no: list[Value] = []
        if not target.written.constrained:
            return
        name, _, arity = target.name.rpartition("/")
        wires: list[Any] = target.version.spec.call(["constraints_on", name, int(arity)])
        if not wires:
            raise Rejected("A constraint bears on it, and would not apply to rules.")
        for number, wire in enumerate(wires):
            self._read(lettered(decode(wire)), f"#constraint{number}")

    def guards(self, *, refuses: bool) -> list[Value]:
        """Return goals for the end of a rule, which hold where its answer breaks no constraint."""
        return [Term("\\+", [each]) for each in (self._to_no if refuses else self._to_yes)]

    def _read(self, body: Value, suffix: str) -> None:
        target, own = self._target, indicator(self._target.head)
        goals = conjuncts(
            substituted(body, {v.name: Var(v.name + suffix) for v in variables(body)})
        )
        mine = [goal for goal in goals if indicator(_positive(goal)) == own]
        rest = [goal for goal in goals if goal not in mine]
        if len(mine) != 1 or not self._plain(rest):
            raise Rejected(
                f"The constraint against {prolog_text(body)} could not be kept: it would not "
                "apply to rules, and it does not join this oracle to plain goals alone."
            )
        call = _positive(mine[0])
        if call is mine[0]:
            self._to_yes.append(_meeting(target.head, call, rest))
        else:
            # The constraint demands an answer, which a "no" denies and so may any other value.
            general = substituted(target.head, dict.fromkeys(target.outputs, Var("_")))
            self._to_no.append(demanded := _meeting(general, call, rest))
            self._to_yes += [demanded] * bool(target.outputs)

    def _plain(self, goals: Sequence[Value]) -> bool:
        try:
            check_clauses([Clause("rest", conjunction(goals))], self._target.version.plain)
        except Rejected:
            return False
        return True


def _positive(goal: Value) -> Value:
    return arguments(goal)[0] if indicator(goal) in (("\\+", 1), ("not", 1)) else goal


def _meeting(head: Value, call: Value, rest: Sequence[Value]) -> Value:
    """Return a goal that holds when `call` is a call of `head` and `rest` holds."""
    renaming: dict[str, Value] = {}
    tied: list[tuple[Value, Value]] = []
    for mine, theirs in zip(arguments(head), arguments(call), strict=True):
        if mine == Var("_"):
            continue
        if isinstance(theirs, Var) and theirs.name not in renaming:
            renaming[theirs.name] = mine
        else:
            tied.append((mine, theirs))
    return substituted(conjunction([*(Term("=", pair) for pair in tied), *rest]), renaming)
