"""Models that need no key, for testing a spec. See docs/testing.md.

Each reply is a function of the request alone, so neither threads nor the order of questions
can change it.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from orlog.errors import UsageError
from orlog.models.base import Request

Model: TypeAlias = Callable[[Request], Any]

_OPPOSITES = {"yes": "no", "no": "yes", "true": "no", "false": "yes"}


def scripted(replies: Mapping[Any, Any], *, when: str = "", otherwise: Any = None) -> Model:
    """Return a model that looks each question up in `replies`.

    A key is the value of the one input, or a tuple of the inputs' values. A reply is text, a
    value, a model, an exception to raise, or a list of these for samples 0, 1, 2, ..., whose
    last repeats. A question that is not listed, or lacks the words `when`, gets the reply
    `otherwise`. With none, it is an error.
    """
    script = {_hashable(key): reply for key, reply in replies.items()}

    def model(request: Request) -> Any:
        values = tuple(request.inputs.values())
        key = _hashable(values[0] if len(values) == 1 else values)
        if key in script and when in request.messages[-1]["content"]:
            return _reply(script[key], request)
        if otherwise is None:
            raise UsageError(
                f"The scripted model has no reply for {key!r}. Add that key, or give otherwise=."
            )
        return _reply(otherwise, request)

    return model


def noisy(
    model: Model,
    error_rate: float,
    *,
    wrong: Sequence[Any] | Model | None = None,
    malformed: float = 0.0,
    seed: int = 0,
) -> Model:
    """Return `model` with a share of its replies wrong, and a further share empty.

    `wrong` is the replies to choose among, or a model that gives one. A yes or a no needs neither.
    """
    if not (error_rate >= 0 and malformed >= 0 and error_rate + malformed <= 1):
        raise UsageError("error_rate and malformed are shares: 0 or more, and at most 1 together.")

    def erring(request: Request) -> Any:
        right = model(request)
        subject = repr((seed, dict(request.inputs), request.index, right)).encode()
        pick, draw = divmod(
            int.from_bytes(hashlib.blake2b(subject, digest_size=12).digest()), 2**48
        )
        if draw >= (error_rate + malformed) * 2**48:
            return right
        if draw >= error_rate * 2**48:
            return ""
        if callable(wrong):
            return wrong(request)
        if opposite := _OPPOSITES.get(str(right).lower()):
            return opposite
        if others := [reply for reply in wrong or () if reply != right]:
            return others[pick % len(others)]
        raise UsageError(
            f"noisy() knows no wrong reply to give for {right!r}. List some in wrong=."
        )

    return erring


def _reply(entry: Any, request: Request) -> Any:
    if isinstance(entry, list) and entry:
        entry = entry[min(request.index, len(entry) - 1)]
    if isinstance(entry, BaseException):
        raise entry
    return entry(request) if callable(entry) else entry


def _hashable(value: Any) -> Any:
    return tuple(map(_hashable, value)) if isinstance(value, list | tuple) else value
