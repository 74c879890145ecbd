"""Finding a quote in its document, however either is typeset."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property

# Only the scripts that put spaces between words: Latin, Greek and Cyrillic, with their accents.
_LETTER = "[0-9A-Za-zÀ-ÖØ-öø-ԯ]"
_ALIKE = {mark: f"[{alike}]" for alike in ("'‘’", '"“”', "-–—−") for mark in alike}
_HYPHENS = str.maketrans("\u2010\u2011", "--")
# What shows is in the group. A soft hyphen does not, and nor does a line break at one.
_CHARACTER = re.compile(r"\xad(?:\r?\n)?|[\u2060\ufeff]|(.)", re.DOTALL)


class Quotable:
    """A document from which words are quoted."""

    def __init__(self, document: str) -> None:
        self._document = document

    def span(self, quote: str) -> tuple[int, int] | None:
        """Return where `quote` first occurs: in its own letter case, or failing that in any."""
        if not (words := _plain(quote)[0].split()):
            return None
        text, origins = self._searched
        exact = _whole(words)
        # İ is an I with a dot here, and its small letter is the plain i.
        for pattern in (exact, "(?i)" + re.sub("[iI]\u0307?", "i\u0307?", exact)):
            for found in re.finditer(pattern, text):
                start, end = found.span()
                if self._is_boundary(start) and self._is_boundary(end):
                    return origins[start], origins[end - 1] + 1
        return None

    @cached_property
    def _searched(self) -> tuple[str, Sequence[int]]:
        return _plain(self._document)

    def _is_boundary(self, at: int) -> bool:
        """Tell whether a place is between characters, and not within one or before its accent."""
        text, origins = self._searched
        if at in (0, len(text)):
            return True
        return origins[at - 1] != origins[at] and not unicodedata.combining(text[at])


def _plain(text: str) -> tuple[str, Sequence[int]]:
    """Return `text` without its typesetting, and the offset that each character came from."""
    if text.isascii():
        return text, range(len(text))
    parts = {found.start(): _letters(found[1]) for found in _CHARACTER.finditer(text) if found[1]}
    return "".join(parts.values()), [at for at, part in parts.items() for _ in part]


def _letters(character: str) -> str:
    # Ligatures are the only compatibility forms to undo, since 10² is not 102.
    form = unicodedata.normalize("NFKD" if "ﬀ" <= character <= "ﬆ" else "NFD", character)
    return form.translate(_HYPHENS)


def _whole(words: Sequence[str]) -> str:
    """Match `words`, but not within a word or a number: that changes their sense."""
    pattern = r"\s+".join(
        "".join(_ALIKE.get(letter) or re.escape(letter) for letter in word) for word in words
    )
    start = rf"(?<!{_LETTER})(?<![^\W\d]-)(?<![\u0300-\u036f]-)(?<!\d[.,](?=\d))"
    end = rf"(?!{_LETTER}|['’][tT]\b|(?<=\d)[.,]\d)"
    opens, closes = (bool(re.match(_LETTER, edge)) for edge in (words[0][0], words[-1][-1]))
    return start * opens + pattern + end * closes
