"""Parse a calculation, and refuse the punctuation that has two meanings."""

from __future__ import annotations

import re
from collections.abc import Collection
from fractions import Fraction

from orlog.errors import Rejected
from orlog.syntax import Node, parse, rejection, written

_PUNCTUATION = re.compile(
    r"#.*|(?P<list>\[|\b(?i:min|max|sum|pow)\()|(?P<open>\()|(?P<close>[)\]])|(?P<comma>,)"
)
_GROUPED = re.compile(r"(?<![\d.])(?=(\d{1,3}(?:,\d{3}){1,9})(?!\d))")
_DATE = re.compile(r"#.*|(?P<date>\b(19|20)\d\d-[01]\d-[0-3]\d\b|\b\d\d?/\d\d?/(19|20)\d\d\b)")


def read(source: str, given: Collection[Fraction]) -> Node:
    """Return the tree of `source`. `given` holds the numbers of the question."""
    for match in _DATE.finditer(source):
        if match["date"]:
            raise Rejected(f"{match[0]} reads as a date. To calculate, put spaces round operators.")
    source = _with_spaced_lists(source, given)
    tree: Node = parse("arithmetic", source)
    for statement in tree.children:
        text, start = written(statement, source), statement.meta.start_pos
        could_continue = statement is not tree.children[0] and not re.search("[=<>≤≥≠]", text)
        if text[0] in "+-−–" and (text.lstrip("+-−–")[0] == " " or could_continue):
            reason = "Write each calculation on one line, with no bullet. There is a stray sign"
            raise rejection(reason, source, start)
    return tree


def _with_spaced_lists(source: str, given: Collection[Fraction]) -> str:
    """A comma groups digits, except in a list that spaces none of its commas: `min(100,200)`."""
    brackets: list[tuple[bool, list[int]]] = []
    separators: list[int] = []
    for mark in _PUNCTUATION.finditer(source):
        if mark.lastgroup in ("list", "open"):
            brackets.append((mark.lastgroup == "list", []))
        elif brackets and mark.lastgroup == "comma":
            brackets[-1][1].append(mark.end())
        elif brackets and mark.lastgroup == "close":
            is_list, commas = brackets.pop()
            if is_list and not any(source[at].isspace() for at in commas):
                separators += commas
    cuts = set(separators)
    for match in _GROUPED.finditer(source):
        first, second, *_ = groups = match[1].split(",")
        numbers = (int("".join(groups[:end])) for end in range(2, len(groups) + 1))
        is_price = source.endswith(("$", "€", "£"), 0, match.start())
        is_number = is_price or second[0] == "0" or any(number in given for number in numbers)
        if is_number and match.start() + len(first) + 1 in cuts:
            raise Rejected(
                f"{match[1]} could be one number or several. "
                "Put a space after each comma between values, and no comma inside a number."
            )
    return "".join(f" {char}" if at in cuts else char for at, char in enumerate(source))
