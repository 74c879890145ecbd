"""Prolog clauses that a model wrote: read by our own grammar, and held to an allowlist."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import TYPE_CHECKING, Any, TypeAlias

from orlog.errors import Rejected
from orlog.syntax import MAX_DEPTH, parse, rejection
from orlog.terms import String, Term, Value, Var, prolog_text

if TYPE_CHECKING:
    from lark import Tree

Indicator: TypeAlias = tuple[str, int]
"""A name and an arity."""


def _indicators(text: str) -> frozenset[Indicator]:
    return frozenset((item[:-2], int(item[-1])) for item in text.split())


CONTROL: dict[Indicator, tuple[int, ...]] = {
    (",", 2): (0, 1),
    (";", 2): (0, 1),
    ("->", 2): (0, 1),
    ("\\+", 1): (0,),
    ("not", 1): (0,),
    ("once", 1): (0,),
    ("forall", 2): (0, 1),
    ("findall", 3): (1,),
    ("bagof", 3): (1,),
    ("setof", 3): (1,),
    ("aggregate_all", 3): (1,),
    ("^", 2): (1,),
}
"""The predicates that take goals, with the places of those goals."""

BUILT_IN = _indicators(
    r"""
    true/0 fail/0 false/0 =/2 \=/2 ==/2 \==/2 @</2 @>/2 @=</2 @>=/2 dif/2
    is/2 </2 >/2 =</2 >=/2 =:=/2 =\=/2 between/3 succ/2
    atom/1 number/1 integer/1 string/1 is_list/1 length/2 sort/2 sort/4 msort/2 memberchk/2
    atom_length/2 atom_chars/2 atom_number/2 atom_concat/3 sub_atom/5 atomic_list_concat/3
    downcase_atom/2 upcase_atom/2
    """
)
LIBRARY = _indicators(
    """
    member/2 append/3 select/3 reverse/2 last/2 nth0/3 nth1/3 permutation/2 numlist/3
    subtract/3 list_to_set/2 sum_list/2 sumlist/2 max_list/2 min_list/2 max_member/2 min_member/2
    """
)
"""Pure predicates on lists. Clauses may also define these for themselves."""

FUNCTIONS = _indicators(
    """
    +/2 -/2 -/1 */2 //2 ///2 mod/2 rem/2 div/2 **/2 ^/2 abs/1 sign/1 min/2 max/2 gcd/2 sqrt/1
    floor/1 ceiling/1 round/1 truncate/1 float/1 integer/1 pi/0
    """
)

_COMPARISONS = _indicators(r"</2 >/2 =</2 >=/2 =:=/2 =\=/2")
_LIST_ARITHMETIC = _indicators("sum_list/2 sumlist/2 max_list/2 min_list/2")
# Prolog or orlog calls these by itself, so defining one would run code that no clause calls.
_HOOKS = frozenset(
    {"term_expansion", "goal_expansion", "expand_query", "expand_answer", "portray", "exception"}
    | {"message_hook", "message_property", "thread_message_hook", "file_search_path", "resource"}
    | {"library_directory", "end_of_file", "example"}
)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}


@dataclass(frozen=True, slots=True)
class Clause:
    """A fact or a rule, whose `str()` is its Prolog text. Each `Var("_")` is a new variable."""

    head: Value
    body: Value = "true"

    def __str__(self) -> str:
        term = self.head if self.body == "true" else Term(":-", (self.head, self.body))
        return prolog_text(term) + "."


def parse_clauses(source: str, *, skip_directives: bool = False) -> list[Clause]:
    """Return the clauses in `source`, or raise `Rejected`. A directive is never run."""
    clauses = []
    trees: list[Any] = parse("clauses", source).children
    for tree in trees:
        if tree.data in ("fact", "rule"):
            parts = [_value(child, source) for child in tree.children]
            if _depth(parts) > MAX_DEPTH:
                reason = f"A clause is longer or deeper than {MAX_DEPTH} terms"
                raise rejection(reason, source, tree.meta.start_pos)
            clauses.append(Clause(*parts))
        elif not skip_directives:
            raise rejection("A directive is not allowed", source, tree.meta.start_pos)
    return clauses


def check_clauses(
    clauses: Sequence[Clause], given: Collection[Indicator] = (), *, oracles: bool = False
) -> None:
    """Raise `Rejected` unless `clauses` call only each other, `given` and the allowlist.

    With `oracles`, `@` goals are allowed too, and so are the goals of their guards if they keep
    to the same list. Their other options are the caller's to check. A caller that loads the
    clauses under their own names must treat a head that Prolog refuses to redefine as an error.
    """
    defined = {_head(clause) for clause in clauses}
    allowed = defined | set(given) | BUILT_IN | LIBRARY
    for clause in clauses:
        pending = [clause.body]
        while pending:
            for goal in goals(pending.pop()):
                called = indicator(goal)
                if oracles and called in (("@", 1), ("@", 2)):
                    pending += _guards(goal)
                elif called not in allowed:
                    raise Rejected(_not_allowed(called, allowed))
                _check_expression(list(evaluated(goal)))


def indicator(goal: Value) -> Indicator:
    """Return the name and the arity of `goal`. Raise `Rejected` if it is not callable."""
    if isinstance(goal, Term):
        return goal.name, len(goal.args)
    if type(goal) is str:
        return goal, 0
    raise Rejected(f"{prolog_text(goal)[:60]} cannot be a goal or the head of a clause.")


def arguments(goal: Value) -> tuple[Value, ...]:
    """Return the arguments of `goal`. An atom has none."""
    return goal.args if isinstance(goal, Term) else ()


def goals(body: Value) -> Iterator[Value]:
    """Yield the goals of `body`, looking inside the predicates of `CONTROL`."""
    places = CONTROL.get(indicator(body))
    if places is None:
        yield body
    for place in places or ():
        yield from goals(arguments(body)[place])


def map_goals(body: Value, change: Callable[[Value], Value]) -> Value:
    """Return `body` with `change` applied to each of its `goals`."""
    places = CONTROL.get(indicator(body))
    if places is None:
        return change(body)
    parts = enumerate(arguments(body))
    return Term(indicator(body)[0], [map_goals(p, change) if i in places else p for i, p in parts])


def evaluated(goal: Value) -> Sequence[Value]:
    """Return the arguments that a built-in `goal` evaluates: expressions, or lists of them."""
    called = indicator(goal)
    if called in _COMPARISONS:
        return arguments(goal)
    if called == ("is", 2):
        return arguments(goal)[1:]
    return arguments(goal)[:1] if called in _LIST_ARITHMETIC else ()


def variables(value: Value) -> Iterator[Var]:
    """Yield each occurrence of a variable in `value`."""
    if isinstance(value, Var):
        yield value
    for part in _parts(value):
        yield from variables(part)


def _head(clause: Clause) -> Indicator:
    name, arity = head = indicator(clause.head)
    reserved = head in BUILT_IN or head in CONTROL or name in _HOOKS or name.startswith("prolog_")
    if reserved or not re.fullmatch(r"[a-z]\w*", name):
        raise Rejected(f"{prolog_text(name)[:60]}/{arity} cannot be defined. Choose another name.")
    return head


def _guards(oracle: Value) -> list[Value]:
    options = arguments(oracle)[1:] or ([],)
    if not isinstance(options[0], list) or any(isinstance(each, Var) for each in options[0]):
        raise Rejected("The options of @ must be written out as a list.")
    return [
        option.args[0]
        for option in options[0]
        if isinstance(option, Term) and indicator(option) in (("verify", 1), ("check", 1))
    ]


def _not_allowed(called: Indicator, allowed: Collection[Indicator]) -> str:
    name, arity = called
    if name == "!":
        return "A cut is not allowed. Use ( Condition -> Then ; Else )."
    others = [f"{name}/{count}" for other, count in sorted(allowed) if other == name]
    hint = f" There is {' and '.join(others)}." if others else ""
    return f"{prolog_text(name)[:60]}/{arity} is not defined, or not allowed.{hint}"


def _check_expression(value: Value) -> None:
    is_tail = isinstance(value, Term) and value.name == "[|]"
    if isinstance(value, str | Term) and not is_tail and indicator(value) not in FUNCTIONS:
        raise Rejected(f"{prolog_text(value)[:60]} is not a number or an allowed function.")
    for part in _parts(value):
        _check_expression(part)


def _parts(value: Value) -> Sequence[Value]:
    return value if isinstance(value, list) else arguments(value)


def _depth(level: Sequence[Value]) -> int:
    depth = 0
    while level := [part for value in level for part in _parts(value)]:
        depth += 1
    return depth


def _value(tree: Tree[Any], source: str) -> Any:
    parts: list[Any] = [
        str(child) if isinstance(child, str) else child and _value(child, source)
        for child in tree.children
    ]
    match tree.data, parts:
        case "body", _:
            return _nested(";", parts)
        case "conditional", _:
            return _nested("->", parts)
        case "conjunction", _:
            return _nested(",", parts)
        case "infix", [left, name, right]:
            return Term(name, (left, right))
        case "prefix", [name, operand]:
            return Term(name, (operand,))
        case "compound", [opening, args]:
            return Term(_unquoted(opening[:-1]), args)
        case "proper_list", [items]:
            return items or []
        case "partial_list", [items, tail]:
            return items + tail if isinstance(tail, list) else _nested("[|]", [*items, tail])
        case "atom", [text]:
            return _unquoted(text)
        case "string", [text]:
            return String(_unquoted(text))
        case "variable", [name]:
            return Var(name)
        case "number", [text] if "r" in text:
            fraction = Fraction(text.replace("r", "/"))
            return fraction.numerator if fraction.denominator == 1 else fraction
        case "number", [text] if text.lstrip("-").isdigit():
            return int(text)
        case "number", [text]:
            if math.isinf(float(text)):
                raise rejection("A number is too large", source, tree.meta.start_pos)
            return float(text)
    return parts


def _nested(name: str, parts: Sequence[Value]) -> Value:
    return reduce(lambda right, left: Term(name, (left, right)), reversed(parts))


def _unquoted(text: str) -> str:
    mark = text[0]
    if mark not in "'\"":
        return text
    return re.sub(rf"\\x(\w+)\\|\\(.)|{mark}({mark})", _unescaped, text[1:-1])


def _unescaped(escape: re.Match[str]) -> str:
    if escape[1] is None:
        return escape[3] or _ESCAPED.get(escape[2], escape[2])
    code = int(escape[1], 16)
    if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF:
        raise Rejected(f"{escape[0]} is not a character.")
    return chr(code)
