"""Places in an order, said in words: `ann is older than bob`, `bob is second from the left`.

A small model copies such a phrase well, but often gets the direction of `<` wrong.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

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

ORDINALS = ("second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")

DIRECTIONS = {
    word: (scale, towards_first)
    for scale, ends in SCALES.items()
    for towards_first, words in zip((True, False), ends, strict=True)
    for word in words.split()
}
_FILLERS = ("the", "to", "of", "than", "from", "in", "on", "at")
_PHRASE = re.compile(
    rf"(?:(?P<ordinal>{'|'.join(ORDINALS)}) ?)?(?:(?P<less>less |least )|more |most )?"
    rf"(?P<direction>{'|'.join(DIRECTIONS)})?"
)


@dataclass(frozen=True, slots=True)
class Place:
    """What a phrase says."""

    scale: str | None
    towards_first: bool
    steps: int
    """How far from the end: 0 for "oldest", 1 for "second oldest"."""


def read_place(words: Sequence[str]) -> Place:
    """Read a phrase such as "second most expensive" or "to the left of"."""
    phrase = " ".join(word for word in map(str.lower, words) if word not in _FILLERS)
    match = _PHRASE.fullmatch(phrase)
    if not phrase or not match:
        raise Rejected(f'"{" ".join(words)[:60]}" is not a place, or names no variable.')
    scale, towards_first = DIRECTIONS.get(match["direction"], (None, True))
    steps = ORDINALS.index(match["ordinal"]) + 1 if match["ordinal"] else 0
    counts_only = match["direction"] in ("first", "last")
    return Place(None if counts_only else scale, towards_first != bool(match["less"]), steps)
