"""What every server's requests and replies have in common."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from orlog.models.base import MAX_REPLY

TOP_LOGPROBS = 10
TOO_LONG = f"the reply was longer than {MAX_REPLY:,} characters"
_FINISHED = re.compile(
    "stop|eos|end|complete|finish|done|normal|success|tool|unknown|other|null", re.I
)
_REFUSED = re.compile("filter|refus|safety|prohibited|guardrail", re.I)


class Token(msgspec.Struct):
    """A token, and the likeliest tokens in its place."""

    token: str = ""
    logprob: float | None = None
    """Some servers write a probability of 0 as null."""
    top_logprobs: "list[Token] | None" = None


def encode(body: Mapping[str, Any]) -> bytes:
    """Return a request as JSON. A lone surrogate, which servers refuse, becomes `?`."""
    return json.dumps(body, ensure_ascii=False).encode(errors="replace")


def first_odds(tokens: Sequence[Token] | None) -> dict[str, float] | None:
    """Return the log probabilities of the likeliest first tokens, if the server gave them."""
    if not tokens or not tokens[0].top_logprobs:
        return None
    # Distinct tokens can print alike; the likeliest, which is listed first, stands.
    return {
        top.token: top.logprob
        for top in reversed(tokens[0].top_logprobs)
        if top.logprob is not None and math.isfinite(top.logprob)
    }


def fault_of(text: str, finish_reason: str | None) -> str | None:
    """Say why a reply can cast no vote, if it cannot."""
    if finish_reason and not _FINISHED.match(finish_reason):
        return "the model refused" if _REFUSED.search(finish_reason) else "the reply was cut off"
    if len(text) > MAX_REPLY:
        return TOO_LONG
    return None if text.strip() else "the reply was empty"
