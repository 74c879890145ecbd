"""What every server's requests and replies have in common."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from orlog.models.base import MAX_REPLY

TOP_LOGPROBS = 10
TOO_LONG = f"the reply was longer than {MAX_REPLY:,} characters"


class Token(msgspec.Struct):
    """A token, and the likeliest tokens in its place."""

    token: str = ""
    logprob: float = 0.0
    top_logprobs: "list[Token] | None" = None


def encode(body: Mapping[str, Any]) -> bytes:
    """Return a request as JSON. A lone surrogate, which servers refuse, becomes `?`."""
    return json.dumps(body, ensure_ascii=False).encode(errors="replace")


def first_odds(tokens: Sequence[Token] | None) -> dict[str, float] | None:
    """Return the log probabilities of the likeliest first tokens, if the server gave them."""
    if not tokens or not tokens[0].top_logprobs:
        return None
    # Distinct tokens can print alike; the likeliest, which is listed first, stands.
    return {top.token: top.logprob for top in reversed(tokens[0].top_logprobs)}


def fault_of(text: str, finish_reason: str | None) -> str | None:
    """Say why a reply can cast no vote, if it cannot."""
    if finish_reason in ("length", "max_tokens", "model_length"):
        return "the reply was cut off"
    if finish_reason in ("content_filter", "refusal"):
        return "the model refused"
    if len(text) > MAX_REPLY:
        return TOO_LONG
    return None if text.strip() else "the reply was empty"
