"""The built-in solvers and predicates, each imported on first use."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from orlog.solvers.base import Solver

SOLVERS = ("arithmetic", "logic", "constraints", "planner", "rules")
"""Each is a module or a package here, with an instance called SOLVER."""

PREDICATES = {"valid_plan": "planner", "plan": "planner", "python_passes": "python_tests"}
"""The module of each checking function that specs can call as a predicate."""


def builtin_solver(name: str) -> Solver:
    """Return the built-in solver called `name`."""
    solver: Solver = import_module(f"orlog.solvers.{name}").SOLVER
    return solver


def builtin_predicate(name: str) -> Callable[..., Any]:
    """Return the function behind a checking predicate.

    It takes the predicate's arguments, and `folder` and `seconds` as a `Task` has them. It
    returns to accept, and raises `Rejected` to fail with a reason or `TimeoutError` when it
    cannot tell.
    """
    function: Callable[..., Any] = getattr(import_module(f"orlog.solvers.{PREDICATES[name]}"), name)
    return function
