"""From a model's reply to the text or the data in it."""

from __future__ import annotations

import json
import re
from typing import Any

from orlog.errors import Rejected
from orlog.wire import well_formed

_FENCE = re.compile(r"^[ \t]*(`{3,})[\w+-]*[ \t]*\r?\n(.*?)\r?\n?^[ \t]*\1[ \t]*\r?$", re.M | re.S)
_WRAPPERS = ("**", "```", "`", "*", '"', "'")


def payload(reply: str) -> str:
    """Return a reply without its thinking, and the inside of its code fence if it has one."""
    text = _without_thinking(reply)
    blocks = {fence[2].strip(): fence[2] for fence in _fences(text)}
    if len(blocks) > 1:  # a second block may continue the first, correct it or comment on it
        raise Rejected("The reply has several code blocks. Put the whole answer in one.")
    return _filled(next(iter(blocks.values()), text))


def prose(reply: str, *, guarded: bool) -> str:
    """Return a reply that may be prose or code. Prose keeps the code blocks that it holds.

    A block is the answer if a guard will judge it, or if it is alone and most of the reply.
    """
    text = _without_thinking(reply)
    # An indented block is part of something else, such as a docstring.
    fences = [each for each in _fences(text) if each[0].startswith("`")]
    if fences and (guarded or (len(fences) == 1 and 2 * len(fences[0][0]) > len(text))):
        text = fences[0][2]
    return _filled(text)


def _without_thinking(reply: str) -> str:
    text = reply.strip()
    # Some chat templates put the opening tag in the prompt.
    if text.startswith("<think>") or "\n</think>" in text:
        _, closed, text = text.partition("</think>")
        if not closed:
            raise Rejected("The reply ended while thinking.")
    return text.strip()


def _fences(text: str) -> list[re.Match[str]]:
    return list(_FENCE.finditer(text)) if 2 <= text.count("```") <= 200 else []


def _filled(text: str) -> str:
    if not (text := text.strip("\r\n")):
        raise Rejected("The reply was empty.")
    return text


def bare(text: str) -> str:
    """Return a short value without the emphasis, the quotes and the full stop around it."""
    text = text.strip()
    for _ in range(4):
        inner = (
            text[:-1] if text[-1:] in (".", "!") and text.count(".") <= 1 + _decimal(text) else text
        )
        for mark in _WRAPPERS:
            if len(inner) > 2 * len(mark) and inner.startswith(mark) and inner.endswith(mark):
                if mark not in inner[len(mark) : -len(mark)]:
                    inner = inner[len(mark) : -len(mark)].strip()
                break
        if inner == text:
            break
        text = inner or text
    return text


def _decimal(text: str) -> bool:
    return re.search(r"\d\.\d", text) is not None


def json_value(text: str) -> Any:
    """Return the data that `text` spells in JSON, or `text` itself if it is not JSON."""
    if text[:1] not in ("{", "[", '"'):
        return text
    try:
        data = json.loads(text, parse_constant=str, strict=False)
        # An escape can spell a lone surrogate.
        return (
            json.loads(well_formed(json.dumps(data, ensure_ascii=False))) if "\\u" in text else data
        )
    except (ValueError, RecursionError):
        return text


def prolog_value(text: str) -> Any:
    """Return the term that `text` spells. Nothing in it is run."""
    from orlog.clauses import arguments, parse_clauses

    try:
        (clause,) = parse_clauses(f"value({text.strip().removesuffix('.')}\n).")
        (value,) = arguments(clause.head)
    except (Rejected, ValueError):
        raise Rejected(f"{excerpt(text)} is not a well-formed value.") from None
    return value


def excerpt(value: object, length: int = 60) -> str:
    """Return the start of something that a model wrote, quoted for a message."""
    text = str(value)
    return json.dumps(text[:length] + "..." * (len(text) > length), ensure_ascii=False)
