"""Parse what a model wrote with one of the grammars, within limits."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol

from orlog.errors import Rejected
from orlog.files import GRAMMARS

if TYPE_CHECKING:
    from lark import Lark, Token, Tree

MAX_SOURCE = 20_000
"""The longest input of a solver, in characters."""

MAX_DEPTH = 100
"""How deep a parse tree may be, so that recursion over it is safe."""

_SHOWN = 60
_NOT_TEXT = re.compile(r"[\x00\ud800-\udfff]")


class Node(Protocol):
    """A parse tree. The grammar fixes which children are tokens and which are trees."""

    data: str
    children: list[Any]

    @property
    def meta(self) -> Any: ...

    def iter_subtrees(self) -> Iterator[Node]: ...

    def find_data(self, data: str) -> Iterator[Node]: ...


@cache
def grammar(name: str) -> Lark:
    """Return the LALR parser for grammars/NAME.lark, whose first rule is `start`."""
    from lark import Lark

    return Lark.open(str(GRAMMARS / f"{name}.lark"), parser="lalr", propagate_positions=True)


def parse(name: str, source: str, *, max_source: int = MAX_SOURCE) -> Tree[Token]:
    """Return the tree of `source` in the grammar `name`, or raise `Rejected` with the place."""
    from lark import UnexpectedInput, UnexpectedToken

    if len(source) > max_source:
        raise Rejected(f"The input has {len(source):,} characters; the limit is {max_source:,}.")
    if not source.strip():
        raise Rejected("The input is empty.")
    if found := _NOT_TEXT.search(source):
        raise rejection("There is a character that is not text", source, found.start())
    try:
        tree = grammar(name).parse(source)
    except UnexpectedInput as error:
        if isinstance(error, UnexpectedToken) and error.token.type == "$END":
            raise rejection("The input ends too soon", source, len(source.rstrip())) from None
        raise rejection("Syntax error", source, error.pos_in_stream or 0) from None
    _check_depth(tree)
    return tree


def rejection(reason: str, source: str, offset: int) -> Rejected:
    """Return a rejection that shows the line at `offset` of `source`, with a caret under it."""
    before = source[:offset].rpartition("\n")[2][-_SHOWN:]
    after = source[offset:].partition("\n")[0][:_SHOWN]
    shown = "".join(char if char.isprintable() else " " for char in before + after)
    line = source.count("\n", 0, offset) + 1
    return Rejected(f"{reason} on line {line}:\n{shown}\n{' ' * len(before)}^")


def written(tree: Node, source: str) -> str:
    """Return the part of `source` that `tree` was parsed from, on one line."""
    return " ".join(source[tree.meta.start_pos : tree.meta.end_pos].split())


def _check_depth(tree: Tree[Token]) -> None:
    level = [tree]
    for _ in range(MAX_DEPTH):
        level = [
            child for node in level for child in node.children if isinstance(child, type(tree))
        ]
        if not level:
            return
    raise Rejected(f"The input is nested more than {MAX_DEPTH} deep.")
