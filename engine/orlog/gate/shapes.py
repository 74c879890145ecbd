"""Small questions about terms."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction
from string import ascii_uppercase
from typing import TypeAlias

from orlog.questions.question import substituted
from orlog.terms import Term, Value, Var, prolog_text

Number: TypeAlias = int | float | Fraction


def parts(value: Value) -> Sequence[Value]:
    """Return the arguments of a term, or the items of a list."""
    return value.args if isinstance(value, Term) else value if isinstance(value, list) else ()


def subterms(value: Value) -> Iterator[Value]:
    yield value
    for part in parts(value):
        yield from subterms(part)


def is_small(value: Value) -> bool:
    """Tell whether `value` has few enough parts, and digits, to build other goals on."""
    found = list(itertools.islice(subterms(value), 61))
    return len(found) <= 60 and all(-1e30 < n < 1e30 for n in found if isinstance(n, Number))


def variables(value: Value) -> list[str]:
    return list(dict.fromkeys(each.name for each in subterms(value) if isinstance(each, Var)))


def names(value: Value) -> set[str]:
    """Return each atom and each name of a compound in `value`."""
    found = (each.name if isinstance(each, Term) else each for each in subterms(value))
    return {each for each in found if type(each) is str}


def key_of(goal: Value) -> str:
    """Return Name/Arity."""
    return f"{goal.name}/{len(goal.args)}" if isinstance(goal, Term) else f"{goal}/0"


def name_of(key: str) -> str:
    return key.rpartition("/")[0]


def general_goal(key: str) -> Value:
    """Return the goal of Name/Arity whose arguments are all unbound."""
    name, _, arity = key.rpartition("/")
    arguments = [Var(str(index)) for index in range(int(arity))]
    return lettered(Term(name, arguments)) if arguments else name


def lettered(value: Value) -> Value:
    """Return `value` with its variables named A, B, ..., so that variants are equal."""
    letters = (f"{letter}{turn or ''}" for turn in itertools.count() for letter in ascii_uppercase)
    found = variables(value)
    return substituted(value, dict(zip(found, map(Var, letters), strict=False))) if found else value


def subsumes(general: Value, special: Value, bindings: dict[str, str] | None = None) -> bool:
    """Tell whether `special` is an instance of `general`."""
    bindings = {} if bindings is None else bindings
    if isinstance(general, Var):
        text = prolog_text(special)
        return bindings.setdefault(general.name, text) == text
    if type(general) is not type(special):
        return False
    if not isinstance(general, Term | list):
        return general == special
    return (
        getattr(general, "name", None) == getattr(special, "name", None)
        and len(parts(general)) == len(parts(special))
        and all(map(subsumes, parts(general), parts(special), itertools.repeat(bindings)))
    )


def places(value: Value) -> Iterator[tuple[tuple[int, ...], Value]]:
    """Yield each term inside `value`, after the path to it."""
    for index, part in enumerate(parts(value)):
        yield (index,), part
        yield from (((index, *path), inner) for path, inner in places(part))


def replaced(value: Value, path: Sequence[int], new: Value) -> Value:
    """Return `value` with `new` at the end of `path`."""
    if not path:
        return new
    items = list(parts(value))
    items[path[0]] = replaced(items[path[0]], path[1:], new)
    return Term(value.name, items) if isinstance(value, Term) else items
