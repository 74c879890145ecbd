"""A prompt, and the chat messages made from it."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Prompt:
    """What a model is told. The fixed parts come first, so that prefix caches work."""

    instructions: str
    examples: Sequence[tuple[str, str]]
    """Worked examples, each a question and its reply."""
    question: str
    max_tokens: int = 256
    pattern: str | None = None
    """A regular expression for good replies, for a server that can constrain decoding."""

    def messages(self, feedback: Sequence[str] = ()) -> list[dict[str, str]]:
        """Return the chat for one attempt, given the reasons for earlier rejections."""
        chat = [{"role": "system", "content": self.instructions}]
        for question, reply in self.examples:
            chat.append({"role": "user", "content": question})
            chat.append({"role": "assistant", "content": reply})
        last = self.question
        if feedback:
            reasons = "".join(f"\n- {reason}" for reason in feedback)
            last += f"\n\nEarlier replies were rejected:{reasons}\nGive a better reply."
        return [*chat, {"role": "user", "content": last}]
