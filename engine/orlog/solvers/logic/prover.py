"""Decide whether the last line of an input follows from the others."""

from __future__ import annotations

import re

import z3

from orlog.errors import Rejected
from orlog.solvers.logic.formulas import Translator
from orlog.solvers.logic.letters import closed
from orlog.solvers.smt import Search
from orlog.syntax import MAX_DEPTH, Node, parse, written

_YEAR = re.compile("(1[89]|2[01])[0-9]{2}")
_HEADED_DASH = re.compile(r"^conclusion *: *\r?\n\s*- ", re.I | re.M)


def judge(source: str, seconds: float) -> tuple[str, str]:
    """Return `entailed`, `refuted` or `open`, and the evidence. This runs in a worker."""
    tree: Node = parse("logic", source)
    translator = Translator(tree)
    try:
        lines = list(map(translator.line, tree.children))
    except RecursionError:
        raise Rejected(f"The input is nested more than {MAX_DEPTH} deep.") from None
    (*premises, conclusion), doubtful = closed(lines, translator.letters())
    if not premises:
        raise Rejected("There are no premises. Write one a line, then the conclusion.")
    texts = [written(line, source) for line in tree.children]
    _check_notation(tree, texts, source)
    if len({text.lstrip("-¬~! ") for text in texts}) == 1:
        raise Rejected("The premises only state the conclusion. Translate those of the text.")

    search = Search(seconds)
    search.require(*translator.axioms())
    *given, holds, fails = search.switches([*premises, conclusion, z3.Not(conclusion)])
    may_hold, may_fail = search.possible(*given, holds), search.possible(*given, fails)
    if may_hold and may_fail:
        if clash := translator.clash():
            raise Rejected(clash)
        if doubtful:
            raise Rejected(
                f"{doubtful} has no quantifier. Write all {doubtful}. or exists {doubtful}. "
                "on each line that uses it, or give it a longer name if it is one thing."
            )
        return "open", "The premises allow both the conclusion and its negation."
    if not may_hold and not may_fail:
        conflict = "; ".join(texts[index] for index in search.conflict(given))
        raise Rejected(f"The premises contradict each other: {conflict[:500]}")
    impossible = fails if may_hold else holds
    if not search.possible(impossible):
        raise Rejected("The conclusion is true or false by its form alone, whatever the premises.")
    used = [texts[index] for index in search.conflict(given, impossible)]
    return "entailed" if may_hold else "refuted", "\n".join(["The proof uses:", *used])


def _check_notation(tree: Node, texts: list[str], source: str) -> None:
    """Raise `Rejected` if a dash, a percentage or a year can be read in two ways."""
    if all(text.startswith("- ") for text in texts[:-1]) or _HEADED_DASH.search(source):
        raise Rejected("A dash can be a bullet or a negation. Use no bullets, and negate as -P(a).")
    numbers = [node.children[0] for node in tree.find_data("number")]
    if any(tree.find_data("date")) and any(map(_YEAR.fullmatch, numbers)):
        raise Rejected("Beside a date, a year is unclear. Write a whole date, as in 2024-01-01.")
    percentages = [number.endswith("%") for number in numbers]
    if any(percentages) and (not all(percentages) or any(tree.find_data("term"))):
        raise Rejected("Among other numbers or in a sum, 5% is unclear. Write plain numbers.")
