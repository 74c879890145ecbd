"""Places in an order, said in words: `ann is older than bob`, `bob is second from the left`.

A small model copies such a phrase well, but often gets the direction of `<` wrong.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from orlog.errors import Rejected

SCALES = {
    "side": ("left leftmost", "right rightmost"),
    "rank": (
        "first above top before earlier earliest ahead front better best",
        "last below bottom after later latest behind back worse worst",
    ),
    "age": ("older oldest", "newer newest younger youngest"),
    "price": ("cheap cheaper cheapest", "expensive dearer dearest"),
    "height": ("shorter shortest", "taller tallest longer longest"),
    "size": ("smaller smallest", "bigger biggest larger largest"),
    "weight": ("lighter lightest", "heavier heaviest"),
    "speed": ("faster fastest", "slower slowest"),
    "level": ("lower lowest", "higher highest"),
}
"""For each scale, the words that point towards place 1, and those that point away from it."""

_NUMBERED = ("side", "rank", "speed")
"""The scales on which everyone agrees which end is first. The highest may be first or last."""

ORDINALS = ("second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")

DIRECTIONS = {
    word: (scale, towards_first)
    for scale, ends in SCALES.items()
    for towards_first, words in zip((True, False), ends, strict=True)
    for word in words.split()
}
_FILLERS = ("the", "to", "of", "than", "from", "in", "on", "at")
_ADJACENT = ("immediately", "directly", "just")
_PHRASE = re.compile(
    rf"(?:(?P<ordinal>{'|'.join(ORDINALS)}) ?)?(?:(?P<less>less |least )|more |most )?"
    rf"(?P<direction>{'|'.join(DIRECTIONS)})?"
)


class Order:
    """Variables that each have a different place, and what has been said about its ends."""

    def __init__(self, places: Mapping[str, Any]) -> None:
        self._places = places
        self._scale: str | None = None
        self._is_counted = False

    def condition(self, name: str, words: Sequence[str]) -> Any:
        """Return the condition that `name` is where `words` say."""
        place, other = self._places[name], self._places.get(words[-1])
        adjacent = other is not None and words[0] in _ADJACENT
        phrase = words if other is None else words[adjacent:-1]
        if other is not None and tuple(phrase) in (("next", "to"), ("beside",)):
            return (place == other - 1) | (place == other + 1)
        said = _read_place(phrase)
        self.use(said.scale)
        if other is None:
            return place == (
                1 + said.steps if said.towards_first else len(self._places) - said.steps
            )
        if said.steps:
            raise Rejected("Give a place, or a comparison, but not both.")
        if adjacent:
            return place == other + (-1 if said.towards_first else 1)
        return place < other if said.towards_first else place > other

    def use(self, scale: str | None) -> None:
        """Note that places are told apart on `scale` or, with None, by their numbers."""
        if scale and self._scale not in (None, scale):
            raise Rejected(f"One order cannot be by both {self._scale} and {scale}.")
        self._scale = scale or self._scale
        self._is_counted |= scale is None
        if self._is_counted and self._scale and self._scale not in _NUMBERED:
            ends = " or ".join(words.split()[-1] for words in SCALES[self._scale])
            raise Rejected(
                f"An order by {self._scale} can start at either end, so it has no first and no "
                f"numbers. Give every place in words such as {ends}, or use only < and numbers."
            )


@dataclass(frozen=True, slots=True)
class Place:
    """What a phrase says."""

    scale: str | None
    towards_first: bool
    steps: int
    """How far from the end: 0 for "oldest", 1 for "second oldest"."""


def _read_place(words: Sequence[str]) -> Place:
    """Read a phrase such as "second most expensive" or "to the left of"."""
    phrase = " ".join(word for word in map(str.lower, words) if word not in _FILLERS)
    match = _PHRASE.fullmatch(phrase)
    if not phrase or not match:
        raise Rejected(f'"{" ".join(words)[:60]}" is not a place, or names no variable.')
    scale, towards_first = DIRECTIONS.get(match["direction"], (None, True))
    steps = ORDINALS.index(match["ordinal"]) + 1 if match["ordinal"] else 0
    counts_only = match["direction"] in ("first", "last")
    return Place(None if counts_only else scale, towards_first != bool(match["less"]), steps)
