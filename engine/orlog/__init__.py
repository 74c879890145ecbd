"""orlog: Prolog specs with predicates written in English."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from orlog.engine import Engine as Engine
    from orlog.errors import DataError as DataError
    from orlog.errors import LedgerError as LedgerError
    from orlog.errors import ModelError as ModelError
    from orlog.errors import OrlogError as OrlogError
    from orlog.errors import QueryError as QueryError
    from orlog.errors import Rejected as Rejected
    from orlog.errors import SetupError as SetupError
    from orlog.errors import SpecError as SpecError
    from orlog.errors import UndecidedError as UndecidedError
    from orlog.errors import UsageError as UsageError
    from orlog.gate import Comparison as Comparison
    from orlog.gate import compare as compare
    from orlog.models.base import Request as Request
    from orlog.options import estimate as estimate
    from orlog.prompt import Prompt as Prompt
    from orlog.proof import Proof as Proof
    from orlog.questions.claim import Claim as Claim
    from orlog.running.result import Answer as Answer
    from orlog.running.result import Result as Result
    from orlog.solvers.base import Solution as Solution
    from orlog.solvers.base import Solver as Solver
    from orlog.solvers.base import Task as Task
    from orlog.terms import String as String
    from orlog.terms import Term as Term
    from orlog.terms import Var as Var

# Names are imported on first use, so that solver processes and the command line start quickly.
_MODULES = {
    name: module
    for module, names in {
        "questions.claim": "Claim",
        "engine": "Engine",
        "gate": "compare Comparison",
        "errors": "OrlogError UsageError SpecError QueryError DataError ModelError LedgerError "
        "SetupError UndecidedError Rejected",
        "models.base": "Request",
        "prompt": "Prompt",
        "proof": "Proof",
        "running.result": "Answer Result",
        "solvers.base": "Solution Solver Task",
        "terms": "String Term Var",
        "options": "estimate",
    }.items()
    for name in names.split()
}

__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'orlog' has no attribute {name!r}")
    return getattr(import_module(f"orlog.{_MODULES[name]}"), name)


def load_ipython_extension(shell: Any) -> None:
    """Let `%load_ext orlog` add the REPL's syntax and commands to any IPython."""
    from orlog.repl import extend

    extend(shell)


def __dir__() -> list[str]:
    return __all__
