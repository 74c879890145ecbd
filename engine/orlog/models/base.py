"""What the engine asks of a model."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from concurrent.futures import Future

TRANSIENT = "function:"
"""Starts the id of a model whose answers do not outlive its engine."""

MAX_REPLY = 200_000
"""The longest reply that is read, in characters."""


@dataclass(slots=True)
class Request:
    """One call to a model."""

    messages: Sequence[Mapping[str, str]]
    inputs: Mapping[str, Any]
    """The value of each variable that the model sees, by name."""
    index: int
    """0, 1, 2, ... over all calls for one question, retries included."""
    feedback: Sequence[str] = ()
    """The reasons for earlier rejections."""
    max_tokens: int = 256
    """Enough for a good reply. A model that thinks before it replies is allowed more."""
    pattern: str | None = None
    """A regular expression for good replies, for a server that can constrain decoding."""
    logprobs: bool = False
    """Whether the odds of the first token are wanted."""


@dataclass(slots=True)
class Reply:
    """What came back from one call."""

    text: str
    fault: str | None = None
    """Why the reply can cast no vote: it was cut off, refused or empty."""
    logprobs: Mapping[str, float] | None = None
    """The likeliest first tokens, with their log probabilities."""
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    """In US dollars, where the price is known."""


class Outage(Exception):
    """No reply came. The question is undecided for now, and nothing is stored."""


class Model(Protocol):
    """A source of replies. Making one is cheap: it connects, or starts, on first use."""

    @property
    def id(self) -> str:
        """The name under which the ledger keeps this model's samples."""

    @property
    def concurrency(self) -> int:
        """How many calls to have out at once, unless the user says otherwise."""

    @property
    def gives_logprobs(self) -> bool:
        """False once the model is known not to return logprobs."""

    def submit(self, request: Request, *, may_retry: Callable[[], bool]) -> Future[Reply]:
        """Start a call without blocking. Cancelling the future abandons it.

        The first attempt is already paid for. Each further one, after a passing fault, needs
        `may_retry()` to be true; it may be called from any thread. The future fails with
        `Outage`, or with an `OrlogError` when no later call could succeed either.
        """

    def close(self) -> None:
        """Release every thread, connection and process."""
