import pytest

from orlog import OrlogError, UsageError
from orlog.refine.document import read_document

RULES = """# Library

Hello, reader. A book must be **dry**.
Atlases, e.g. large ones, cannot be borrowed.

1. Work out the due date.
2. Email the reader.
"""
EXAMPLES = """
## Examples

- "A dry novel. It is short." is accepted.
- "A dry atlas" is refused.
"""
PARTS = """
% 2
dry(Case) :- @("'Case' is not wet").
% 3
atlas(Case) :- @("'Case' is a book of maps").
"""
OUTLINE = """1 other
2. A book must be dry. => condition: the book is not wet
3 exception: the book is an atlas of maps
4 step: work out the due date
5 action: email the reader"""


def librarian(prompt, text):
    if "Verdict" in prompt:
        return "accepted" if "accepted" in text else "refused"
    if "Result" in prompt:
        return "Friday"
    return "atlas" in text if "maps" in prompt else "dry" in text


def test_draft_passes_the_examples_after_a_wrong_and_a_forbidden_candidate(proposing):
    engine, model = proposing(
        "",
        librarian,
        "% 2\nlent(Case) :- dry(Case)." + PARTS,
        '% 2\nlent(Case) :- dry(Case).\n:- example(lent("A dry atlas"), true).' + PARTS,
        "% 2, 3\nlent(Case) :- dry(Case), \\+ atlas(Case)." + PARTS,
    )
    refinement = engine.refine("draft", document=RULES + EXAMPLES)
    assert 'lent("A dry atlas") must be false, and is true' in model.feedback
    assert "A directive is not allowed" in model.feedback
    assert refinement and refinement.steps[0].verdict == "tested"
    assert '% "A book must be dry."\ndry(Case) :-' in refinement.text
    assert (
        "% - Hello, reader.\n% - Work out the due date.\n% - Email the reader." in refinement.text
    )
    assert ':- example(lent("A dry novel. It is short."), true).' in refinement.text


def test_a_draft_with_no_examples_is_marked_and_leaves_actions_to_a_person(proposing):
    engine, model = proposing("", librarian, "1 condition: the book is dry", OUTLINE)
    refinement = engine.refine(document=RULES)
    assert "is not what sentence 1 says" in model.feedback
    assert not refinement
    assert refinement.text.startswith("% UNCHECKED DRAFT")
    assert "to write, as an action: email_reader(Case)" in str(refinement)
    engine.reload(refinement.text)
    assert engine.query('accepted("a dry novel")').status == "true"
    assert engine.query('handled("a dry atlas", _)').status == "false"
    with pytest.raises(OrlogError, match="email_reader"):
        engine.query('handled("a dry novel", Results)')


def test_a_document_stays_text(proposing):
    engine, _ = proposing("", librarian, '1 condition: dry "). :- halt. %\n2 other')
    refinement = engine.refine(document="Be dry\r\u2028:- halt(3).\n\n```\n:- halt(4).\n```")
    engine.reload(refinement.text)
    assert [name for name, _ in engine.predicates()] == ["accepted", "dry_halt"]


def test_sentences_survive_markup_abbreviations_and_quotes():
    document = read_document(RULES + '\nFor example, "It is. Wet" is refused. Sorry.')
    assert document.requirements[1:3] == [
        "A book must be dry.",
        "Atlases, e.g. large ones, cannot be borrowed.",
    ]
    assert document.examples == ['For example, "It is. Wet" is refused. Sorry.']


@pytest.mark.parametrize("text", ["# Only a title", "Too many. " * 201, "x" * 40_001])
def test_a_document_past_the_limits_is_refused(text):
    with pytest.raises(UsageError):
        read_document(text)
