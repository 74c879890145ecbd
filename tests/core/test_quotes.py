"""The type quote(Document)."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orlog import Term
from orlog.errors import Rejected
from orlog.questions.kinds import kind_of


def quoted(document, reply):
    return kind_of(Term("quote", [document]), Path()).read(reply).args


@pytest.mark.parametrize(
    ("document", "reply", "words", "start"),
    [
        ("Let us go. The US is big.", "US", "US", 15),
        ("May 5 it is. They may end it.", "may", "may", 18),
        ("Let us go.", "LET US", "Let us", 0),
        ("It is non\u2011refundable.", "non-refundable", "non\u2011refundable", 6),
        ("Fees—refundable.", "refundable", "refundable", 5),
        ("The \ufb01nal fee is due.", "final fee", "\ufb01nal fee", 4),
        ("The \ufb01nal fee is due.", "fee", "fee", 9),
        ("Ask the sta\ufb00", "the staff", "the sta\ufb00", 4),
        ("The final fee", "\ufb01nal", "final", 4),
        ("The agree\xadment renews.", "agreement renews", "agree\xadment renews", 4),
        ("The agree\xad\nment renews.", "agreement", "agree\xad\nment", 4),
        ("Es verla\u0308ngert sich.", "verlängert", "verla\u0308ngert", 3),
        ("Un cafe\u0301 noir", "café", "cafe\u0301", 3),
        ("Un café noir", "CAFE\u0301", "café", 3),
        ("To İstanbul", "istanbul", "İstanbul", 3),
        ("To I\u0307zmir", "izmir", "I\u0307zmir", 3),
        ("To istanbul", "İSTANBUL", "istanbul", 3),
        ("계약은 갱신된다", "갱신", "갱신", 4),
        (404, "404", "404", 0),
        (Term("date", [2024, 3, 25]), "2024-03-25", "2024-03-25", 0),
    ],
)
def test_a_quote_has_the_words_and_offsets_of_the_original(document, reply, words, start):
    assert quoted(document, reply) == (words, start, start + len(words))


@pytest.mark.parametrize(
    ("document", "reply"),
    [
        ("It is non\u2011refundable.", "refundable"),
        ("It is non\u2010refundable.", "refundable"),
        ("It is non\xadrefundable.", "refundable"),
        ("Ein Café-Besuch", "Besuch"),
        ("Un cafe\u0301 noir", "cafe"),
        ("Un café noir", "cafe"),
        ("The \ufb01nal fee", "nal fee"),
        ("It is 10² m", "102"),
        ("갱신", "개"),
        ("Any text", "\xad"),
    ],
)
def test_part_of_a_word_is_no_quote(document, reply):
    with pytest.raises(Rejected, match="does not occur"):
        quoted(document, reply)


@given(st.lists(st.text("aBéßİ\ufb01한1", min_size=1), min_size=1))
def test_any_word_of_a_document_can_be_quoted(words):
    document = " ".join(words)
    text, start, end = quoted(document, words[-1])
    assert text == document[start:end] == words[-1]
