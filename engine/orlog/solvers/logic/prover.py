"""Decide whether the last line of an input follows from the others."""

from __future__ import annotations

import z3

from orlog.errors import Rejected
from orlog.solvers.logic.formulas import Translator
from orlog.solvers.smt import Search
from orlog.syntax import MAX_DEPTH, Node, parse, written


def judge(source: str, seconds: float) -> tuple[str, str]:
    """Return `entailed`, `refuted` or `open`, and the evidence. This runs in a worker."""
    tree: Node = parse("logic", source)
    translator = Translator(tree)
    try:
        *premises, conclusion = map(translator.line, tree.children)
    except RecursionError:
        raise Rejected(f"The input is nested more than {MAX_DEPTH} deep.") from None
    if not premises:
        raise Rejected("There are no premises. Write one a line, then the conclusion.")
    texts = [written(line, source) for line in tree.children]
    if len({text.lstrip("-¬~! ") for text in texts}) == 1:
        raise Rejected("The premises only state the conclusion. Translate those of the text.")

    search = Search(seconds)
    search.require(*translator.axioms())
    *given, holds, fails = search.switches([*premises, conclusion, z3.Not(conclusion)])
    may_hold, may_fail = search.possible(*given, holds), search.possible(*given, fails)
    if may_hold and may_fail:
        if name := translator.clash():
            raise Rejected(f"{name} is used with different numbers of arguments.")
        return "open", "The premises allow both the conclusion and its negation."
    if not may_hold and not may_fail:
        conflict = "; ".join(texts[index] for index in search.conflict(given))
        raise Rejected(f"The premises contradict each other: {conflict[:500]}")
    impossible = fails if may_hold else holds
    if not search.possible(impossible):
        raise Rejected("The conclusion is true or false by its form alone, whatever the premises.")
    used = [texts[index] for index in search.conflict(given, impossible)]
    return "entailed" if may_hold else "refuted", "\n".join(["The proof uses:", *used])
