"""Finding `?-` queries among lines of Python, and `$names` inside them."""

from __future__ import annotations

import re
import tokenize
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from orlog.errors import UsageError
from orlog.options import suggestion
from orlog.terms import Term, prolog_text
from orlog.wire import decode, encode

_START = re.compile(r"([ \t]*)(\w+ *= *)?\?-")
_OPAQUE = re.compile(
    r"""(?<![\w.])0'(?:\\.|''|.)            # a character code
      | (?<![\w.])\d+'(?=\w)                # a radix
      | (['"`])(?:\\(?:x[0-9a-f]+\\|[0-7]+\\|.)|(?!\1)[^\\])*+\1
      | (?P<comment>%[^\n]*|/\*.*?\*/)
      | (?P<unclosed>(?:['"`]|/\*).*)""",
    re.VERBOSE | re.DOTALL,
)
_FULL_STOP = re.compile(r"(?<![.=])\.(?=\s|$)")
_NAME = re.compile(r"\$([^\W\d]\w*(?:\.[^\W\d]\w*)*)")
_WANTS_MORE = re.compile(r"(?:[,;=<>+*/|\\^:-]|\bis)$")


def skeleton(text: str) -> str:
    """Return Prolog text at its own length, with comments blanked and quoted text as zeros."""

    def blanked(found: re.Match[str]) -> str:
        return (" " if found["comment"] else "(" if found["unclosed"] else "0") * len(found[0])

    return _OPAQUE.sub(blanked, text)


def split_at_full_stop(text: str) -> tuple[str, str]:
    """Return the first term of `text`, and what follows its full stop."""
    bare = skeleton(text)
    if stop := _FULL_STOP.search(bare):
        return text[: stop.start()], text[stop.end() :].strip()
    return text[: len(bare.rstrip())], ""


def unfinished(goal: str) -> bool:
    """Tell whether a goal must go on in the next line."""
    bare = skeleton(goal).rstrip()
    if _FULL_STOP.search(bare):
        return False
    depth = sum(map(bare.count, "([{")) - sum(map(bare.count, ")]}"))
    return depth > 0 or not bare or bool(_WANTS_MORE.search(bare))


def bind(goal: str, namespace: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """Return `goal` with a hidden variable for each `$name`, and the values of those variables."""
    variables: dict[str, str] = {}
    bare = skeleton(goal)
    for found in reversed(list(_NAME.finditer(bare))):
        if (path := found[1]) not in variables:
            variable = f"_{path.replace('.', '_')}"
            while variable in ("_", *variables.values()) or re.search(
                rf"(?<![\w$]){variable}\b", bare
            ):
                variable += "_"
            variables[path] = variable
        goal = goal[: found.start()] + variables[path] + goal[found.end() :]
    return goal, {variable: _value(path, namespace) for path, variable in variables.items()}


def fill(clause: str, namespace: Mapping[str, Any]) -> str:
    """Return `clause` with the value of each `$name` written in as data."""
    for found in reversed(list(_NAME.finditer(skeleton(clause)))):
        text = prolog_text(value := decode(encode(_value(found[1], namespace))))
        if isinstance(value, Term) or not re.match(r"[\w'\"[]", text):
            text = f"({text})"  # its operators must not mix with those around it
        clause = clause[: found.start()] + text + clause[found.end() :]
    return clause


def _value(path: str, namespace: Mapping[str, Any]) -> Any:
    name, *attributes = path.split(".")
    if name not in namespace:
        raise UsageError(f"${name} names no Python variable.{suggestion(name, namespace)}")
    value = namespace[name]
    try:
        for each in attributes:
            value = value[each] if isinstance(value, Mapping) else getattr(value, each)
    except (AttributeError, KeyError):
        raise UsageError(f"${path} has no value: there is no {each} in it.") from None
    return value


def to_python(lines: list[str]) -> list[str]:
    """Rewrite each query in a cell as a call of `%query`."""
    rewritten = list(lines)
    for first, end, start, goal in reversed(list(_queries(lines))):
        indent, target = start[1], start[2]
        call = f"get_ipython().run_line_magic('query', {goal.strip()!r})"
        # IPython shows only a cell's last value, and a query's answers should always be seen.
        shown = target or not (indent or "".join(lines[end:]).strip())
        rewritten[first:end] = [f"{indent}{target or ''}{call if shown else f'display({call})'}\n"]
    return rewritten


def open_query(cell: str) -> str | None:
    """Return the goal in which a cell ends, if it ends in one."""
    lines = cell.splitlines(keepends=True)
    return next((goal for _, end, _, goal in _queries(lines) if end == len(lines)), None)


def _queries(lines: Sequence[str]) -> Iterator[tuple[int, int, re.Match[str], str]]:
    """Yield where each query starts and ends, how it starts, and its goal."""
    if lines and lines[0].startswith("%%"):
        return
    python: list[str] = []
    end = 0
    while end < len(lines):
        first, end = end, end + 1
        start = _START.match(lines[first])
        if not start or _inside_string(python):
            python.append(lines[first])
            continue
        goal = lines[first][start.end() :]
        while end < len(lines) and _continues(goal, lines[end], start[1]):
            goal, end = goal + lines[end], end + 1
        yield first, end, start, goal


def _continues(goal: str, line: str, indent: str) -> bool:
    deeper = line.startswith((f"{indent} ", f"{indent}\t")) and line.strip()
    return unfinished(goal) or bool(deeper and not _FULL_STOP.search(skeleton(goal)))


def _inside_string(python: Sequence[str]) -> bool:
    try:
        list(tokenize.generate_tokens(iter(python).__next__))
    except (tokenize.TokenError, SyntaxError) as error:
        return "multi-line string" in str(error) or "triple-quoted" in str(error)
    return False
