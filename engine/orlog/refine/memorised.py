"""A candidate that looks its input up among the cases that judge it passes them, and shows nothing."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from orlog.clauses import BUILT_IN, LIBRARY, Clause, arguments, goals, indicator, variables
from orlog.errors import Rejected
from orlog.gate.shapes import Number, subterms
from orlog.refine.target import Target
from orlog.terms import Term, Value, Var, plain_text

_MATCHING = {"=", "\\=", "==", "\\==", "dif", "member", "memberchk", "select", "nth0", "nth1"}
_COPYING = {"=", "downcase_atom", "upcase_atom"}


def check_general(target: Target, clauses: Sequence[Clause]) -> None:
    """Raise `Rejected` if `clauses` match an input against the values of single settled cases."""
    asked = [case.inputs for case in target.cases] + [each for each, _ in target.example_values]
    cases = {tuple(plain_text(each.get(name, "")) for name in target.inputs) for each in asked}
    for column, name in enumerate(target.inputs):
        seen = [case[column] for case in cases]
        places = {
            n for n, each in enumerate(arguments(target.head)) if Var(name) in variables(each)
        }
        named = {
            text: value
            for value in _matched(clauses, target.head, places, set())
            # A label that several cases share is a kind, and the oracle's own words are no case.
            if seen.count(text := plain_text(value)) == 1 and not _mentions(target.text, text)
        }
        # One number may be where a recursion or a formula starts.
        numbers = all(isinstance(value, Number) for value in named.values())
        if named and not (numbers and len(named) == 1 and len(cases) > 1):
            raise Rejected(
                f"That names single cases of '{name}', such as {min(named)[:60]}, and says nothing "
                "of other ones. Write what holds for any case."
            )


def _mentions(sentence: str, words: str) -> bool:
    spaced = "".join(char if char.isalnum() else " " for char in sentence.lower())
    return f" {words.lower()} " in f" {spaced} "


def _matched(
    clauses: Sequence[Clause], call: Value, places: Collection[int], entered: set[object]
) -> Iterator[Value]:
    """Yield the constants that `clauses` match against the arguments at `places` of `call`."""
    if (key := (indicator(call), frozenset(places))) in entered:
        return
    entered.add(key)
    for clause in (each for each in clauses if indicator(each.head) == indicator(call)):
        given = [arguments(clause.head)[place] for place in places]
        yield from _constants(given)
        inputs = set(variables(given)) - {Var("_")}
        for goal in _goals(clause.body):
            name, parts = indicator(goal)[0], arguments(goal)
            met = [n for n, each in enumerate(parts) if inputs.intersection(variables(each))]
            if met and any(indicator(each.head) == indicator(goal) for each in clauses):
                yield from _matched(clauses, goal, met, entered)
            elif met and indicator(goal) in BUILT_IN | LIBRARY:
                bare = name in ("=:=", "=\\=") and any(isinstance(parts[n], Var) for n in met)
                found = _constants(parts)
                yield from (c for c in found if bare or name in _MATCHING or isinstance(c, str))
                if name in _COPYING:
                    inputs |= set(variables(goal)) - {Var("_")}


def _goals(body: Value) -> Iterator[Value]:
    """Yield the goals of `body`, with those of its guards in place of each oracle."""
    for goal in goals(body):
        match goal:
            case Term("@", (_, list(options))):
                for option in options:
                    if indicator(option) in (("verify", 1), ("check", 1)):
                        yield from _goals(arguments(option)[0])
            case _:
                yield goal


def _constants(values: Sequence[Value]) -> Iterator[Value]:
    return (part for each in values for part in subterms(each) if not any(variables(part)))
