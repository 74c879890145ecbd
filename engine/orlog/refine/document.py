"""English or Markdown, as numbered requirements and examples."""

from __future__ import annotations

import re
from dataclasses import dataclass

from orlog.errors import UsageError

MOST_SENTENCES = 200
MOST_CHARACTERS = 40_000

_QUOTE = r'"[^"]*"|“[^”]*”'
_SENTENCE = re.compile(rf"(?:{_QUOTE}|\b(?:e\.g|i\.e|etc|vs)\.|[^.!?]|[.!?](?=\S))+[.!?]?")
_EXAMPLE = re.compile(r"(for )?(example|instance)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Document:
    """A text, without its headings and its markup."""

    title: str
    requirements: list[str]
    examples: list[str]


def read_document(text: str) -> Document:
    """Split `text`. An example stands under a heading that says so, or starts "For example"."""
    from markdown_it import MarkdownIt

    if len(text) > MOST_CHARACTERS:
        raise UsageError(f"The document is over {MOST_CHARACTERS:,} characters. Draft it in parts.")
    headings: list[str] = []
    requirements, examples, opened = [], [], ""
    for token in MarkdownIt().parse(text):
        parts = token.children or [token]
        block = " ".join("".join(t.content or " " * ("break" in t.type) for t in parts).split())
        if block and opened == "heading_open":
            headings.append(block)
        elif block and headings and "example" in headings[-1].lower():
            examples.append(block)
        elif block:
            sentences = [each.strip() for each in _SENTENCE.findall(block) if each.strip()]
            first = next(
                (n for n, each in enumerate(sentences) if _EXAMPLE.match(each)), len(sentences)
            )
            requirements += sentences[:first]
            examples += [" ".join(sentences[first:])] * (first < len(sentences))
        opened = token.type
    if not 0 < len(requirements) <= MOST_SENTENCES:
        raise UsageError(
            f"The document has {len(requirements):,} sentences outside its headings and examples. "
            f"A draft takes from 1 to {MOST_SENTENCES}."
        )
    return Document(headings[0] if headings else "", requirements, examples)


def quoted_case(example: str) -> str | None:
    """Return the passage that an example quotes, if there is just one."""
    quotes: list[str] = re.findall(_QUOTE, example)
    return quotes[0][1:-1] if len(quotes) == 1 else None
