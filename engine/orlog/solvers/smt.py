"""Z3 for the solvers. Terms are built through its API: it never reads a model's text.

Z3 is neither thread-safe nor sure to stop, so call this only in a worker (see `isolated`).
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

import z3

from orlog.errors import Rejected
from orlog.solvers import exact
from orlog.solvers.expressions import Evaluator
from orlog.solvers.isolated import TimedOut

_MAX_EXPONENT = 20
_SHARE_OF_TIME = 0.9
"""Z3 is asked to stop a little before its worker would be killed, which keeps the worker warm."""


class Search:
    """A set of constraints, and questions about it that all share one deadline."""

    def __init__(self, seconds: float, *, incremental: bool = True) -> None:
        # The incremental engine is quick over many checks, but weak on non-linear real arithmetic.
        self._solver = z3.SimpleSolver() if incremental else z3.Tactic("default").solver()
        if incremental:  # By default Z3 gives up on a chain of more than about twenty rules.
            self._solver.set("qi.eager_threshold", 300.0, "qi.lazy_threshold", 300.0)
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds * _SHARE_OF_TIME
        self._timeout_set = -1.0

    def require(self, *conditions: Any) -> None:
        """Add conditions that hold from now on."""
        self._solver.add(*conditions)

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Forget, on leaving, whatever was required inside."""
        self._solver.push()
        yield
        self._solver.pop()

    def switches(self, conditions: Sequence[Any]) -> list[Any]:
        """Return a switch for each condition. A condition holds when its switch is assumed."""
        switches = [z3.FreshBool() for _ in conditions]
        self.require(*map(z3.Implies, switches, conditions))
        return switches

    def possible(self, *assumed: Any) -> bool:
        """Tell whether there is a solution. Not knowing is raised, never returned."""
        now = time.monotonic()
        if now - self._timeout_set > self._seconds / 20:  # Setting it costs as much as a check.
            self._solver.set("timeout", int(min(max(self._deadline - now, 0.001), 1e6) * 1000))
            self._timeout_set = now
        verdict = self._solver.check(*assumed) if now < self._deadline else z3.unknown
        if verdict == z3.unknown:
            raise TimedOut(f"The solver could not decide this in {self._seconds:g} s.")
        return bool(verdict == z3.sat)

    def found(self, terms: Sequence[Any]) -> list[Any]:
        """Return the values of `terms`, as Z3 has them, in the solution that was just found."""
        model = self._solver.model()
        return [model.eval(term, model_completion=True) for term in terms]

    def rival(self, terms: Sequence[Any], values: Sequence[Any]) -> list[Any] | None:
        """Return other values that `terms` can have, if there are any."""
        return self.found(terms) if self.possible(differs(terms, values)) else None

    def conflict(self, switches: Sequence[Any], *assumed: Any) -> list[int]:
        """Given that `switches` cannot all be on, return the positions of a minimal such set.

        If time runs out, the set is still a conflict but may not be minimal.
        """
        needed = list(range(len(switches)))
        try:
            self.possible(*switches, *assumed)
            core = {switch.get_id() for switch in self._solver.unsat_core()}
            needed = [index for index in needed if switches[index].get_id() in core]
            for index in needed[::-1]:
                others = [other for other in needed if other != index]
                if not self.possible(*(switches[other] for other in others), *assumed):
                    needed = others
        except TimedOut:
            pass
        return needed

    def least(self, term: Any, *assumed: Any) -> Fraction:
        """Return the least value of a term that has finitely many, and at least one."""
        self.possible(*assumed)
        best, step = Fraction(python_value(self.found([term])[0])), 0
        while True:
            if self.possible(term < number(best - step), *assumed):
                best, step = Fraction(python_value(self.found([term])[0])), 2 * step + 1
            elif step:
                step = 0
            else:
                return best


def differs(terms: Sequence[Any], values: Sequence[Any]) -> Any:
    """Return the condition that some term does not have its value."""
    return z3.Or([term != value for term, value in zip(terms, values, strict=True)])


def python_value(value: Any) -> Fraction | bool:
    """Return a value from a solution as an exact number or a truth value."""
    if z3.is_true(value) or z3.is_false(value):
        return bool(z3.is_true(value))
    if not (z3.is_int_value(value) or z3.is_rational_value(value)):
        raise Rejected("The solution is not a rational number.")
    return exact.calculate("/", *(exact.literal(part) for part in _ratio(value)))


def _ratio(value: Any) -> tuple[str, str]:
    numerator, _, denominator = value.as_string().partition("/")
    return numerator, denominator or "1"


def number(value: Any) -> Any:
    """Return `value` as a numeric term. A condition counts as 1 or 0."""
    if isinstance(value, Fraction | bool):
        return z3.IntVal(int(value)) if value.denominator == 1 else z3.RealVal(str(value))
    if z3.is_bool(value):
        return z3.If(value, 1, 0)
    if not z3.is_arith(value):
        raise Rejected("A list or a named value is used as a number.")
    return value


def truth(value: Any) -> Any:
    """Return `value` as a Boolean term."""
    if not (isinstance(value, bool) or z3.is_bool(value)):
        raise Rejected("A value stands where a condition, such as a comparison, is needed.")
    return z3.BoolVal(value) if isinstance(value, bool) else value


def term_of(value: Any) -> Any:
    """Return a number or a condition as a term of its own sort."""
    return truth(value) if isinstance(value, bool) or z3.is_bool(value) else number(value)


class SymbolicEvaluator(Evaluator):
    """Evaluates what it can, and builds Z3 terms for whatever involves an unknown."""

    def __init__(self) -> None:
        super().__init__()
        self._divisors: list[Any] = []

    def operate(self, operation: str, *operands: Any) -> Any:
        if all(isinstance(operand, Fraction | bool) for operand in operands):
            return super().operate(operation, *operands)
        if operation == "pow":
            return self._power(*operands)
        if operation == "round":
            return _round(number(operands[0]), number(exact.scale((*operands, Fraction(0))[1])))
        if operation not in _OPERATIONS:
            raise Rejected(f"{operation} cannot be applied to an unknown.")
        terms = [number(operand) for operand in operands]
        if operation in ("/", "//", "%"):
            self._divisors.append(terms[1])
        return _OPERATIONS[operation](*terms)

    def connect(self, connective: str, conditions: Sequence[Any]) -> Any:
        if all(isinstance(condition, bool) for condition in conditions):
            return super().connect(connective, conditions)
        return {"and": z3.And, "or": z3.Or, "not": z3.Not}[connective](*map(truth, conditions))

    def on_comparison(self, *parts: Any) -> Any:
        outer, self._divisors = self._divisors, []
        holds = self.connect("and", [super().on_comparison(*parts), *self.defined()])
        self._divisors = outer
        return holds

    def defined(self) -> list[Any]:
        """Return the conditions under which the terms built since the last call have a value.

        Without them Z3 would let a division by zero equal anything.
        """
        divisors, self._divisors = self._divisors, []
        return [divisor != 0 for divisor in divisors]

    def _power(self, base: Any, exponent: Any) -> Any:
        if not isinstance(exponent, Fraction) or exponent not in range(1, _MAX_EXPONENT + 1):
            raise Rejected(f"With an unknown, an exponent must be one of 1 to {_MAX_EXPONENT}.")
        return self.fold("*", [base] * int(exponent))


def _real(term: Any) -> Any:
    return z3.ToReal(term) if term.is_int() else term


def _floor(term: Any) -> Any:
    return term if term.is_int() else z3.ToInt(term)


def _quotient(left: Any, right: Any) -> Any:
    if left.is_int() and right.is_int():
        return z3.If(right > 0, left / right, -left / -right)  # Z3's own is floor only if positive.
    return _floor(left / right)


def _round(term: Any, scale: Any) -> Any:
    size = _real(_floor(z3.Abs(term) * scale + z3.Q(1, 2))) / scale
    return z3.If(term >= 0, size, -size)


_OPERATIONS: dict[str, Callable[..., Any]] = {
    **exact.PLAIN,
    "/": lambda left, right: _real(left) / _real(right),
    "//": _quotient,
    "%": lambda left, right: left - right * _quotient(left, right),
    "abs": z3.Abs,
    "min": lambda left, right: z3.If(left < right, left, right),
    "max": lambda left, right: z3.If(left > right, left, right),
    "floor": _floor,
    "ceil": lambda term: -_floor(-term),
    "int": lambda term: z3.If(term >= 0, _floor(term), -_floor(-term)),
}
