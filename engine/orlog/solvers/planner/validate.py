"""Check a plan by running it. Nothing here is shared with the planner whose plans it checks."""

from __future__ import annotations

import itertools
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from orlog.errors import Rejected
from orlog.solvers.planner.pddl import Formula, Problem, Typed, conjuncts, formula_text, parse_lower
from orlog.terms import Term, Value, plain_text

Binding = Mapping[str, str]


def plan_steps(plan: Value) -> list[Formula]:
    """Return each step of a list of action terms, or of a plan's text, as `(name, *objects)`."""
    if isinstance(plan, str):
        trees: list[Any] = parse_lower("plan", plan).children if plan.strip() else []
        return [tuple(map(str, tree.children)) for tree in trees]
    if not isinstance(plan, list):
        raise Rejected("A plan is a list of actions, or text with one (action ...) a line.")
    steps: list[Formula] = []
    for step in plan:
        if isinstance(step, str) and "(" in step:
            steps += plan_steps(step)
        else:
            words = (step.name, *step.args) if isinstance(step, Term) else (step,)
            steps.append(tuple(plain_text(word).lower() for word in words))
    return steps


def validate(problem: Problem, steps: Sequence[Formula], *, seconds: float) -> None:
    """Raise `Rejected`, naming the step and the condition, unless `steps` reach the goal."""
    world = _World(problem, seconds)
    for number, step in enumerate(steps, 1):
        try:
            world.apply(step)
        except Rejected as error:
            raise Rejected(f"Step {number}, {formula_text(step)[:200]}, fails: {error}") from None
    if unmet := world.unmet(("and", *problem.goal), {}):
        raise Rejected(f"The plan ends without reaching the goal {unmet}.")


class _World:
    def __init__(self, problem: Problem, seconds: float) -> None:
        self.domain = problem.domain
        self.objects = self.domain.constants | dict(problem.objects)
        self.facts = set(problem.init)
        self.deadline = time.monotonic() + seconds

    def apply(self, step: Formula) -> None:
        action = self.domain.actions.get(_spelt(step[0], self.domain.actions))
        if action is None:
            raise Rejected(f"the actions are {', '.join(self.domain.actions)}.")
        if len(step) - 1 != len(action.parameters):
            raise Rejected(f"{step[0]} takes {len(action.parameters)} arguments.")
        binding = {}
        for (variable, kind), word in zip(action.parameters, step[1:], strict=True):
            binding[variable] = name = _spelt(word, self.objects)
            if name not in self.objects or not self._is_a(name, kind):
                raise Rejected(f"there is no {kind} called {name[:60]}.")
        if unmet := self.unmet(action.precondition, binding):
            raise Rejected(f"it needs {unmet}.")
        changes = list(self._changes(action.effect, binding))
        # Deletions come first, so a fact that is both deleted and added stays true.
        self.facts -= {fact for fact, true in changes if not true}
        self.facts |= {fact for fact, true in changes if true}

    def unmet(self, condition: Formula, binding: Binding) -> str:
        failed = [part for part in conjuncts(condition) if not self._holds(part, binding)]
        return " and ".join(formula_text(_bound(part, binding)) for part in failed[:10])

    def _holds(self, condition: Formula, binding: Binding) -> bool:
        match condition:
            case ("and", *parts):
                return all(self._holds(part, binding) for part in parts)
            case ("or", *parts):
                return any(self._holds(part, binding) for part in parts)
            case ("not", part):
                return not self._holds(part, binding)
            case ("imply", premise, conclusion):
                return not self._holds(premise, binding) or self._holds(conclusion, binding)
            case ("forall", variables, body):
                return all(self._holds(body, each) for each in self._bindings(variables, binding))
            case ("exists", variables, body):
                return any(self._holds(body, each) for each in self._bindings(variables, binding))
            case ("=", left, right):
                return bool(binding.get(left, left) == binding.get(right, right))
        return _bound(condition, binding) in self.facts

    def _changes(self, effect: Formula, binding: Binding) -> Iterator[tuple[Formula, bool]]:
        for part in conjuncts(effect):
            match part:
                case ("not", fact):
                    yield _bound(fact, binding), False
                case ("when", condition, result):
                    if self._holds(condition, binding):
                        yield from self._changes(result, binding)
                case ("forall", variables, result):
                    for each in self._bindings(variables, binding):
                        yield from self._changes(result, each)
                case _:
                    yield _bound(part, binding), True

    def _bindings(self, variables: Typed, outer: Binding) -> Iterator[Binding]:
        ranges = [
            [(variable, name) for name in self.objects if self._is_a(name, kind)]
            for variable, kind in variables
        ]
        for choice in itertools.product(*ranges):
            if time.monotonic() > self.deadline:
                raise TimeoutError("Checking the plan ran out of time.")
            yield {**outer, **dict(choice)}

    def _is_a(self, name: str, kind: str) -> bool:
        return kind in self.domain.supertypes[self.objects[name]]


def _spelt(word: str, known: Mapping[str, object]) -> str:
    """Let `pick_up`, which needs no quotes in Prolog, stand for `pick-up`."""
    return word if word in known or word.replace("_", "-") not in known else word.replace("_", "-")


def _bound(formula: Formula, binding: Binding) -> Formula:
    return tuple(
        binding.get(part, part) if isinstance(part, str) else _bound(part, binding)
        for part in formula
    )
