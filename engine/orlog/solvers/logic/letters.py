"""Settle what a letter from u to z means when no quantifier binds it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import z3


def closed(lines: Sequence[Any], letters: Mapping[str, Any]) -> tuple[list[Any], str | None]:
    """Return `lines` with their variables quantified, and a letter that may be misread.

    Each of `letters` comes as a constant. It means "any" if only rules use it, each in its
    condition. Otherwise it stays a name for one thing: a proof about that thing holds under
    the other readings too, but a failure to find one does not.
    """
    spelt = {constant.get_id(): letter for letter, constant in letters.items()}

    def among(terms: Iterator[Any]) -> set[str]:
        return {spelt[term.get_id()] for term in terms if term.get_id() in spelt}

    free = [among(_subterms(line)) for line in lines]
    tested = [among(_tested(line)) for line in lines]
    names = set[str]().union(*(used - own for used, own in zip(free, tested, strict=True)))
    quantified = [
        z3.ForAll([letters[letter] for letter in sorted(used - names)], line)
        if used - names
        else line
        for line, used in zip(lines, free, strict=True)
    ]
    is_about_names = any(names & free[-1] & used for used in free[:-1])
    doubtful = names & set[str]().union(*tested) if is_about_names else names
    return quantified, min(doubtful, default=None)


def _tested(line: Any) -> Iterator[Any]:
    """If `line` is a rule, yield the arguments of the predicates and functions in its condition."""
    while z3.is_quantifier(line) and line.is_forall():
        line = line.body()
    if z3.is_implies(line) or (z3.is_eq(line) and z3.is_bool(line.arg(0))):
        for term in _subterms(line.arg(0) if z3.is_implies(line) else line):
            if z3.is_app_of(term, z3.Z3_OP_UNINTERPRETED):
                yield from term.children()


def _subterms(formula: Any) -> Iterator[Any]:
    pending, seen = [formula], set()
    while pending:
        term = pending.pop()
        if term.get_id() not in seen:
            seen.add(term.get_id())
            pending += term.children()
            yield term
