"""Rewrite a Python regular expression in the small dialect that Ollama turns into a grammar.

That dialect has no `\\d`, no `(?:...)` and few escapes, so every character becomes a class.
"""

from collections.abc import Iterable
from functools import lru_cache
from re import _parser  # type: ignore[attr-defined,unused-ignore]
from typing import Any

_CATEGORIES = {
    "CATEGORY_DIGIT": "0-9",
    "CATEGORY_SPACE": r" \t\n",
    "CATEGORY_WORD": "0-9A-Za-z_",
}
_MOST_REPEATS = 500
"""A grammar spells out each counted repeat, so a greater bound is treated as none."""


@lru_cache(maxsize=256)
def grammar_pattern(pattern: str) -> str | None:
    """Return the pattern for a JSON schema, or None if no grammar can express it."""
    try:
        return f"^{_sequence(_parser.parse(pattern))}$"
    except KeyError:
        return None


def _sequence(nodes: Iterable[tuple[Any, Any]]) -> str:
    return "".join(_node(str(kind), value) for kind, value in nodes)


def _node(kind: str, value: Any) -> str:
    match kind:
        case "LITERAL":
            return f"[{_character(value)}]"
        case "NOT_LITERAL":
            return f"[^{_character(value)}]"
        case "ANY":
            return r"[^\n]"
        case "IN":
            return f"[{''.join(_member(str(k), v) for k, v in value)}]"
        case "BRANCH":
            return f"({'|'.join(map(_sequence, value[1]))})"
        case "SUBPATTERN":
            return _sequence(value[-1])
        case "MAX_REPEAT" | "MIN_REPEAT":
            least, most, body = value
            return f"({_sequence(body)}){{{least},{most if most <= _MOST_REPEATS else ''}}}"
        case "AT":
            return ""
    raise KeyError(kind)


def _member(kind: str, value: Any) -> str:
    match kind:
        case "NEGATE":
            return "^"
        case "LITERAL":
            return _character(value)
        case "RANGE":
            return "-".join(map(_character, value))
    return _CATEGORIES[str(value)]


def _character(code: int) -> str:
    if code >= 128:
        return f"\\U{code:08X}"
    return chr(code) if chr(code).isalnum() else f"\\x{code:02X}"
