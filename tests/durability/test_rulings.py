"""Confirm, deny and forget, and the ways in which a person is asked."""

import pytest

from orlog import UsageError

SPEC = r"""
animal(X) :- @("'X' is an animal").
kind(R, K) :- @("'K' is the type of 'R'", [K : oneof([meal, travel, hotel])]).
tags(R, T) :- @("'T' is a tag of 'R'", [T : atom, many(3)]).
factor(N, F) :- @("'F' divides 'N'", [F : integer, verify((F > 1, N mod F =:= 0))]).
square(N, S) :- @("'S' squares a factor of 'N'", [S : integer, verify((factor(N, F), S =:= F * F))]).
pet(X) :- atom(X), @("'X' is tame").
:- table tabled/1.
tabled(X) :- member(X, [cat, dog]), animal(X).
"""
SPLIT = ["yes", "no"] * 8


def squares(request):
    return "9" if "squares" in request.messages[-1]["content"] else "3"


def shown(claims):
    return sorted(map(str, claims))


def values(result, name):
    return [answer[name] for answer in result.answers]


def test_a_ruling_overrides_the_vote_for_every_engine_and_model(start):
    engine, other = start(SPEC, "yes"), start(SPEC, "yes", "another")
    assert values(other.query("tabled(X)"), "X") == values(engine.query("tabled(X)"), "X") != []
    engine.deny("animal(X)", X="cat", by="reviewer", note="a toy")
    for each in (engine, other):
        assert values(each.query("tabled(X)"), "X") == ["dog"]
        result = each.query("animal(cat)")
        assert (result.status, result.grade) == ("false", "derived")
        assert result.confirmed[0].certificate["by"] == "reviewer"
    assert "animal(cat)" not in shown(engine.ledger.assumptions())


def test_the_history_keeps_every_ruling_and_withdrawn_sample(start):
    engine = start(SPEC, ["meal"] * 3 + ["hotel"])
    engine.query("kind(r, K)")
    engine.confirm("kind(r, travel)")
    engine.deny("kind(r, travel)")
    assert engine.forget("kind(r, _)") == 2
    assert values(engine.query("kind(r, K)"), "K") == ["hotel"]
    assert [record.kind for record in engine.ledger.history()] == ["confirm", "deny", "forget"]
    samples = engine.ledger.samples(*engine.ledger.assumptions())
    assert [sample.withdrawn for sample in samples] == [True] * 3 + [False] * 3


def test_a_denied_value_is_asked_again_with_the_reason(start):
    engine = start(SPEC, lambda request: "hotel" if request.feedback else "meal")
    engine.query("kind(r, K)")
    engine.deny("kind(r, meal)")
    assert engine.query("kind(r, meal)").status == "false"
    assert values(engine.query("kind(r, K)"), "K") == ["hotel"]
    assert "denied" in engine.asked[-1].feedback[0]


def test_a_denial_reaches_verified_listed_and_inline_answers(start):
    engine = start(SPEC, {15: ["3", "5"], "r": "[a, b]", "cat": "yes"})
    result = engine.query("factor(15, F), tags(r, T), pet(cat)")
    engine.deny("factor(15, 3)")
    engine.deny("tags(r, a)")
    engine.deny(result.answers[0].assumptions[-1])
    assert values(engine.query("factor(15, F)"), "F") == [5]
    assert values(engine.query("tags(r, T)"), "T") == ["b"]
    assert {engine.query(goal).status for goal in ("factor(15, 3)", "pet(cat)")} == {"false"}


def test_a_later_confirmation_replaces_the_value_even_under_a_constraint(start):
    engine = start(SPEC + r"false :- kind(R, A), kind(R, B), A \== B.")
    engine.confirm("kind(r, meal)")
    engine.confirm("kind(r, hotel)")
    assert values(engine.query("kind(r, K)"), "K") == ["hotel"]


def test_a_confirmation_is_an_exception_to_a_wider_denial(start):
    engine = start(SPEC)
    engine.deny("animal(_)")
    engine.confirm("animal(cat)")
    assert values(engine.query("tabled(X)"), "X") == values(engine.query("animal(X)"), "X")
    assert [engine.query(f"animal({x})").status for x in ("cat", "dog")] == ["true", "false"]
    assert engine.forget("animal(cat)") == 1
    assert engine.query("animal(cat)").status == "false"


def test_a_ruling_that_breaks_a_constraint_is_refused_and_changes_nothing(start):
    engine = start(SPEC + "false :- kind(r, hotel).")
    engine.confirm("kind(r, meal)")
    with pytest.raises(UsageError, match="cannot be confirmed"):
        engine.confirm("kind(r, hotel)")
    assert values(engine.query("kind(r, K)"), "K") == ["meal"]
    assert len(engine.ledger.history()) == 1


@pytest.mark.parametrize(
    ("change", "goal", "left"),
    [
        ("forget", "factor(15, _)", []),
        ("deny", "factor(15, 3)", []),
        ("deny", "factor(15, 5)", ["factor(15, 3)", "square(15, 9)"]),
        ("confirm", "factor(15, 5)", []),
        ("confirm", "factor(15, 3)", ["square(15, 9)"]),
        ("forget", "square(15, _)", ["factor(15, 3)"]),
    ],
)
def test_exactly_what_depended_on_the_old_answer_is_withdrawn(start, change, goal, left):
    engine = start(SPEC, squares)
    engine.query("square(15, _), square(21, _)")
    getattr(engine, change)(goal)
    assert shown(engine.ledger.facts()) == sorted([*left, "factor(21, 3)", "square(21, 9)"])


def test_ending_a_ruling_withdraws_the_facts_that_rest_on_it(start):
    engine = start(SPEC, squares)
    engine.confirm("factor(16, 3)")
    engine.query("square(16, _)")
    assert shown(engine.ledger.facts()) == ["square(16, 9)"]
    engine.forget("factor(16, _)")
    assert engine.ledger.facts() == []


@pytest.mark.parametrize(
    ("goal", "message"),
    [("animal(_)", "every argument"), ("atom(a)", "no oracle"), ("action(_)", "action")],
)
def test_a_ruling_on_the_wrong_thing_is_a_clear_error(start, goal, message):
    with pytest.raises(UsageError, match=message):
        start(SPEC).confirm(goal)


@pytest.mark.parametrize(
    ("goal", "reply", "answers"),
    [
        ("animal(a), X = 1", True, [1]),
        ("animal(a), X = 1", "no", []),
        ("pet(a), X = 1", True, [1]),
        ("kind(a, X)", "Hotel", ["hotel"]),
        ("kind(a, X)", False, []),
        ("tags(a, X)", ["p", "q"], ["p", "q"]),
        ("factor(15, X)", 5, [5]),
    ],
)
def test_on_undecided_settles_a_question_for_good(start, goal, reply, answers):
    seen = []
    engine = start(SPEC, "", on_undecided=lambda claim: seen.append(claim) or reply)
    for result in (engine.query(goal, limit=2), engine.query(goal, limit=2)):
        assert (values(result, "X"), result.complete) == (answers, True)
        assert result.confirmed
    assert len(seen) == 1
    assert engine.ledger.undecided() == []


def test_a_question_that_a_person_skips_stays_unknown_and_is_put_once(start):
    seen = []
    engine = start(SPEC, SPLIT, on_undecided=seen.append)
    assert engine.query("animal(a) ; animal(a)").status == "unknown"
    assert [(claim.text, len(claim.candidates)) for claim in seen] == [("a is an animal", 2)]


def test_an_outage_or_a_replay_is_put_to_nobody(start):
    seen = []
    start(SPEC, SPLIT).query("animal(a)")
    engine = start(SPEC, on_undecided=seen.append)
    engine.query("animal(b)").why()
    engine.query("animal(a)", offline=True).why()
    assert seen == []


def test_review_shows_the_queue_and_records_what_is_typed(start, orlog):
    engine = start(SPEC, {"a": SPLIT, "r": "lunch", "b": SPLIT}, concurrency=1)
    engine.query("animal(a) ; kind(r, _) ; animal(b)")
    status, printed = orlog("review", "spec.pl", "--by", "reviewer", typed="y\nsoup\nmeal\n\n")
    assert status == 0
    for part in ("3 to review", "a is an animal", "candidate: yes", "discarded:", "not answer"):
        assert part in printed
    assert engine.query("animal(a), kind(r, meal)").grade == "derived"
    assert {record.by for record in engine.ledger.history()} == {"reviewer"}
    assert "1 to review" in orlog("review", "spec.pl")[1]  # no input: it does not wait


def test_review_leaves_out_an_oracle_that_was_reworded(start, orlog):
    start(SPEC, SPLIT).query("animal(a)")
    start(SPEC.replace("an animal", "a beast"))
    assert "Nothing to review" in orlog("review", "spec.pl")[1]
