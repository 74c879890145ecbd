import pytest

from orlog import OrlogError, UsageError
from orlog.refine.document import read_document
from orlog.refine.outline import read_draft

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
    assert document.examples == ['For example, "It is. Wet" is refused.']


@pytest.mark.parametrize(
    ("text", "requirements", "examples"),
    [
        ('Be dry. For example, "a hat" is accepted. No food. Sales are final.', ["Be dry.", "No food.", "Sales are final."], ['For example, "a hat" is accepted.']),
        ("For example, Ann has a hat. It is accepted. It must be dry.", ["It must be dry."], ["For example, Ann has a hat. It is accepted."]),
        ("For example, take a hat. Food is never accepted.", ["Food is never accepted."], ["For example, take a hat."]),
        ("Be dry. For example, Ann has a hat. The return is accepted.", ["Be dry."], ["For example, Ann has a hat. The return is accepted."]),
        ('Be dry.\n\n## Some example cases\n\n"a" is accepted.', ["Be dry."], ['"a" is accepted.']),
        ("# Example Corp returns policy\n\nBe dry.", ["Be dry."], []),
        ("# Rules, with examples\n\nBe dry.", ["Be dry."], []),
        ("Instance types must be small. Example code must run.", ["Instance types must be small.", "Example code must run."], []),
        ('Be dry.\n\n## Examples\n\n### Hats\n\n"a" is accepted. "b" is refused. No food.\n\n## Fees\n\nPay.', ["Be dry.", "No food.", "Pay."], ['"a" is accepted.', '"b" is refused.']),
        ('Be dry.\n\nExamples:\n\n- "a" is accepted.\n\nNo food.', ["Be dry.", "No food."], ['"a" is accepted.']),
    ],
)  # fmt: skip
def test_no_requirement_is_taken_for_an_example(text, requirements, examples):
    document = read_document(text)
    assert (document.requirements, document.examples) == (requirements, examples)


@pytest.mark.parametrize(
    ("reply", "cited"),
    [
        ("% Sentence 1\np.\n% sentences 2 and 4: the rest\nq.", [(1,), (2, 4)]),
        ("% 1-3\np.\nq.", [(1, 2, 3), (1, 2, 3)]),
        ("% Leave\n% (1), (2)\n% 4\n% 3 days at most\np.", [(1, 2, 4)]),
        ("% 1\np :- q,\n% 30 days at most\n% 2\nq. % 3\n% 4. The last\nq.", [(1,), (4,)]),
    ],
)
def test_citations_are_read_as_models_write_them(reply, cited):
    clauses = read_draft(reply, read_document("A. B. C. D."), None)
    assert [each.sentences for each in clauses] == cited


@pytest.mark.parametrize("text", ["# Only a title", "Too many. " * 201, "x" * 40_001])
def test_a_document_past_the_limits_is_refused(text):
    with pytest.raises(UsageError):
        read_document(text)
