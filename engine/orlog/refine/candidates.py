"""What every step demands of the clauses that a model wrote, before anything runs them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from orlog.clauses import Clause, Indicator, arguments, check_clauses, indicator, variables
from orlog.errors import Rejected
from orlog.questions.kinds import BadOption, kind_of
from orlog.questions.replies import excerpt
from orlog.refine.source import subterms
from orlog.refine.version import Version
from orlog.terms import String, Term, Value, Var, prolog_text

SOLVERS = ("arithmetic", "logic", "constraints", "rules")
"""Those that a model may choose. The others read files, or check nothing."""


def check_candidate(
    version: Version, clauses: Sequence[Clause], own: Indicator | None, *, oracles: bool
) -> None:
    """Raise `Rejected` unless `clauses` are pure, and define only `own` and new predicates."""
    check_clauses(clauses, version.harmless if oracles else version.plain, oracles=oracles)
    for clause in clauses:
        name, arity = defined = indicator(clause.head)
        if defined != own and version.taken(name, arity):
            raise Rejected(f"{name}/{arity} already exists, and may not be changed.")
        for term in subterms([clause.head, clause.body]):
            if term.name.startswith("$"):
                raise Rejected(f"{excerpt(term.name)} is reserved.")
            if term.name == "@":
                _check_oracle(term, clause)


def oracles_in(clauses: Sequence[Clause]) -> list[Term]:
    """Return each `@` in `clauses`."""
    return [term for clause in clauses for term in subterms(clause.body) if term.name == "@"]


def _check_oracle(oracle: Term, clause: Clause) -> None:
    text, options, *_ = *oracle.args, []
    if not isinstance(text, String) or not isinstance(options, list):
        raise Rejected('An oracle is written @("text") or @("text", [Options]).')
    known = {each.name for each in variables([clause.head, clause.body])}
    if unknown := set(re.findall(r"'([A-Z]\w*)'", text)) - known:
        raise Rejected(f"The text names '{min(unknown)}', which is not a variable of its clause.")
    for option in options:
        match option:
            case Term(":", (Var(), declared)):
                _check_type(declared)
            case Term("solver", (solver,)) if solver in SOLVERS:
                pass
            case Term("verify" | "check", (_,)):
                pass
            case _:
                raise Rejected(
                    f"The option {excerpt(prolog_text(option))} is not allowed. Use Variable : Type, "
                    f"check(Goal), verify(Goal), or solver(S) with one of {', '.join(SOLVERS)}."
                )


def _check_type(declared: Value) -> None:
    terms = list(subterms(declared))
    quoted = sum(len(arguments(term)) for term in terms if term.name == "quote")
    if any(term.name == "grammar" for term in terms) or len(list(variables(declared))) > quoted:
        raise Rejected("A type must be written out, and may not name a file.")
    try:
        kind_of(declared, Path())
    except BadOption as error:
        raise Rejected(error.args[0]) from None
