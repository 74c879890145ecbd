"""Cutting a long document into passages that fit a small model."""

import re
from collections.abc import Iterator

LONGEST = 1_500
"""The most characters in a passage."""

_BREAKS = (r"\n\s*\n", r"(?<=[.!?;])\s+", r"\s+")


def passages(document: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each passage. One ends with a paragraph if it can, else with a sentence."""
    start = 0
    while found := re.compile(r"\S").search(document, start):
        start, end = found.start(), found.start() + LONGEST
        if end < len(document):
            for pattern in _BREAKS:
                if breaks := list(
                    re.compile(pattern).finditer(document, start + LONGEST // 4, end + 1)
                ):
                    end = breaks[-1].start()
                    break
        yield start, start + len(document[start:end].rstrip())
        start = end
