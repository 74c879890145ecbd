"""English or Markdown, as numbered requirements and examples."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from orlog.errors import UsageError

MOST_SENTENCES = 200
MOST_CHARACTERS = 40_000

_QUOTE = r'"[^"]*"|“[^”]*”'
_SENTENCE = re.compile(rf"(?:{_QUOTE}|\b(?:e\.g|i\.e|etc|vs)\.|[^.!?]|[.!?](?=\S))+[.!?]?")
_LABEL = r"examples?(?: cases?)?(?: \d+| [a-z])?"
_MARK = r" *(?:[:,.(–—]|- )"
_EXAMPLE = re.compile(rf"(?i)for (?:example|instance)\b|{_LABEL}{_MARK}")
_INTRODUCTION = re.compile(rf"(?i)(?:for (?:example|instance)|{_LABEL})[:.]?")
_KIND_OF = r"\bexample (?:case|decision|scenario|claim|request|outcome|situation)s?\b"
_HEADING = re.compile(
    rf"(?i)(?<!and )(?<!with )\bexample(?:s\b|$)|^{_LABEL}(?:{_MARK}|$)|{_KIND_OF}"
)
_VERDICT = re.compile(r"(?i)\b(?:accept|refus|reject|approv|den[iy]|allow|grant|eligible|qualif)")
_GOES_ON = re.compile(
    r"(?i)(?:it|its|this|that|he|his|she|her|they|their|so|then)\b|the (?:\w+ ){1,2}(?:is|was|will be) \w+\.?$"
)
_LIST = "list"


@dataclass(frozen=True, slots=True)
class Document:
    """A text, without its headings and its markup."""

    title: str
    requirements: list[str]
    examples: list[str]


def read_document(text: str) -> Document:
    """Split `text`. An example stands under "Examples", or is a sentence that starts "For example"."""
    from markdown_it import MarkdownIt

    if len(text) > MOST_CHARACTERS:
        raise UsageError(f"The document is over {MOST_CHARACTERS:,} characters. Draft it in parts.")
    title, opened = "", None
    requirements: list[str] = []
    examples: list[str] = []
    section = ""  # among examples, the tag of their heading, from h1 to h6, or _LIST
    for token in MarkdownIt().parse(text):
        parts = token.children or [token]
        block = " ".join("".join(t.content or " " * ("break" in t.type) for t in parts).split())
        if block and section == _LIST and opened and not opened.level:
            section = ""
        if block and opened and opened.type == "heading_open":
            if not section or opened.tag <= section:
                section = opened.tag if _HEADING.search(block) else ""
            title = title or block
        elif _INTRODUCTION.fullmatch(block):
            section = section or _LIST
        elif block:
            sentences = [each.strip() for each in _SENTENCE.findall(block) if each.strip()]
            for is_example, part in _passages(sentences, among_examples=bool(section)):
                (examples if is_example else requirements).append(part)
        opened = token
    if not 0 < len(requirements) <= MOST_SENTENCES:
        raise UsageError(
            f"The document has {len(requirements):,} sentences outside its headings and examples. "
            f"A draft takes from 1 to {MOST_SENTENCES}."
        )
    return Document(title, requirements, examples)


def _passages(sentences: list[str], *, among_examples: bool) -> Iterator[tuple[bool, str]]:
    """Yield each example and each other sentence. An example ends where it gives its verdict."""
    start = 0
    while rest := sentences[start:]:
        length = next((n for n, each in enumerate(rest, 1) if _VERDICT.search(each)), 0)
        if among_examples and (length or not start):
            is_example, length = True, length or len(rest)
        else:
            is_example = bool(_EXAMPLE.match(rest[0]))
            if not (is_example and length and all(map(_GOES_ON.match, rest[1:length]))):
                length = 1
        yield is_example, " ".join(rest[:length])
        start += length


def quoted_case(example: str) -> str | None:
    """Return the passage that an example quotes, if there is just one."""
    quotes: list[str] = re.findall(_QUOTE, example)
    return quotes[0][1:-1] if len(quotes) == 1 else None
