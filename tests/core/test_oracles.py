"""Fallbacks, outputs and guards: the fine points of the spec language."""

from fractions import Fraction

import pytest

from orlog import QueryError, SpecError, Term, UndecidedError

TAXONOMY = """
is_a(dog, animal).
is_a(Item, Category) :- @("'Item' is a kind of 'Category'").
"""
KIND = """
kind(r1, meal).
kind(r2, _) :- !, fail.
kind(R, Kind) :- @("'Kind' is the type of 'R'", [Kind : oneof([meal, lodging, travel])]).
"""
FACTOR = """
factor(N, F) :-
    @("'F' is a proper factor of 'N'", [F : integer, verify((F > 1, F < N, N mod F =:= 0))]).
"""
TOTAL = """total(R, A) :- @("'A' is the total cost in 'R'", [A : number, solver(arithmetic)])."""


def always(reply):
    return lambda request: reply


def in_turn(*replies):
    return lambda request: replies[min(request.index, len(replies) - 1)]


def summary(result):
    return result.status, result.grade, result.usage.calls


def test_a_stated_fact_succeeds_once_and_asks_nothing(load):
    result = load(TAXONOMY).query("findall(x, is_a(dog, animal), L)")
    assert result.answers[0]["L"] == ["x"]
    assert summary(result) == ("true", "derived", 0)


def test_a_judgement_is_an_assumption_and_is_asked_once(load):
    engine = load(TAXONOMY, always("yes"))
    result = engine.query("is_a(Item, C)", Item="cat", C="animal")
    assert summary(result) == ("true", "assumed", 3)
    assert [str(claim) for claim in result.answers[0].assumptions] == ["is_a(cat, animal)"]
    assert engine.ledger.facts() == []
    assert summary(engine.query("is_a(cat, animal)")) == ("true", "assumed", 0)


def test_a_split_vote_is_unknown_and_has_no_truth_value(load):
    result = load(TAXONOMY, lambda request: ["yes", "no"][request.index % 2]).query("is_a(a, b)")
    assert (result.status, result.complete, result.grade) == ("unknown", False, None)
    assert "ahead by 3" in result.unknowns[0].reason
    assert result.usage.calls <= 15
    with pytest.raises(UndecidedError):
        bool(result)


@pytest.mark.parametrize(
    ("options", "replies"),
    [
        ("X : oneof([mb, 'MB', 'Mb'])", ["MB", "Mb", "mb"]),
        ("X : atom, many(3)", ["[a]", "[b]", "[c]", "[d]"]),
        ("X : integer, verify(X > 5)", ["1", "2", "none"]),
        ("X : integer, check(X > 5)", ["1", "2", "none"]),
        ("X : integer, many(2), verify(X > 5)", ["[1]", "[2]", "none"]),
    ],
)
def test_disagreement_is_neither_an_answer_nor_a_no(load, options, replies):
    engine = load(
        f"""p(X) :- @("'X' fits", [{options}]).""",
        lambda request: replies[request.index % len(replies)],
    )
    assert engine.query("p(X)").status == "unknown"


@pytest.mark.parametrize("helper", ["format(atom(_), X, [mark])", "read_file_to_string(X, _, [])"])
def test_model_written_clauses_cannot_reach_a_helper_that_calls_or_reads(load, helper):
    spec = f"""help(X) :- {helper}.  mark :- nb_setval(ran, 1).  edge(a, b).
        p(I, X) :- @("'X' for 'I'", [X : atom, solver(rules)])."""
    engine = load(spec, always('p(_, X) :- help("~@"), edge(a, X).'))
    assert "help/1" in engine.query("p(a, X)").unknowns[0].reason
    assert not engine.query("nb_current(ran, _)")


def test_a_capitalised_label_is_an_error_before_any_call(load):
    with pytest.raises(SpecError, match="Quote a label"):
        load("""p(X) :- @("'X' fits", [X : oneof([Billing, Other])]).""").query("p(X)")


def test_one_survivor_is_not_a_vote(load):
    assert (
        load(TAXONOMY, in_turn("yes", "not sure, could be yes")).query("is_a(a, b)").status
        == "unknown"
    )


def test_stated_facts_win_over_a_typed_output(load):
    engine = load(KIND, always("travel"))
    assert summary(engine.query("kind(r1, travel)")) == ("false", "derived", 0)
    assert summary(engine.query("kind(r2, K)")) == ("false", "derived", 0)
    assert summary(engine.query("kind(r3, meal)")) == ("false", "assumed", 3)
    assert summary(engine.query("kind(r3, K), K = travel")) == ("true", "assumed", 0)


def test_each_typed_output_is_freed_alone(load):
    spec = """
        pair(I, A, B) :- @("'A' 'B' 'I'", [A : integer, B : integer]).
        w(f(a, 1)).
        w(f(I, A)) :- @("'A' 'I'", [A : integer]).
        m(a, 1).
        m(I, A) :- @("'A' of 'I'", [A : integer]).
        m(I, A) :- @("'A' again 'I'")."""
    engine = load(spec, always('{"A": 2, "B": 3}'))
    assert engine.query("pair(i, 2, 3), w(f(b, 2)), dif(A, B), pair(i, A, B)").status == "true"
    assert summary(engine.query("w(f(a, 2)) ; m(a, 2)")) == ("false", "derived", 0)


def test_no_value_fits_is_false_as_an_assumption(load):
    assert summary(load(KIND, always("none")).query("kind(r3, K)")) == ("false", "assumed", 3)


def test_an_undecided_clause_leaves_the_fallback_undecided(load):
    def model(request):
        return {"first": None}.get(request.inputs["X"], "yes")

    engine = load("""q(X) :- @("'X'").  p(_) :- q(first).  p(X) :- @("p 'X'").""", model)
    assert engine.query("p(second)").status == "unknown"


def test_later_clauses_run_after_the_fallback(load):
    spec = """p(X, Y) :- @("'Y' for 'X'", [Y : atom]).  p(_, last)."""
    assert [a["Y"] for a in load(spec, always("first")).query("p(a, Y)")] == ["first", "last"]


def test_a_second_fallback_is_tried_only_if_the_first_gives_nothing(load):
    spec = """p(X) :- @("one 'X'").  p(X) :- @("two 'X'")."""

    def model(request):
        first = "one" in request.messages[-1]["content"]
        return "yes" if first == (request.inputs["X"] == "a") else "no"

    engine = load(spec, model)
    assert summary(engine.query("p(a)")) == ("true", "assumed", 3)
    assert summary(engine.query("p(b)")) == ("true", "assumed", 6)


def test_that_is_all_weakens_a_collection_but_not_an_answer(load):
    engine = load(TAXONOMY + FACTOR, always("3"))
    assert summary(engine.query("is_a(dog, C)")) == ("true", "derived", 0)
    assert engine.query("findall(C, is_a(dog, C), _)").grade == "assumed"
    assert engine.query("factor(15, F)").grade == "verified"
    assert engine.query("findall(F, once(factor(15, F)), _)").grade == "verified"
    assert engine.query("forall(member(N, [6, 9]), factor(N, _))").grade == "verified"
    assert engine.query("findall(F, factor(15, F), _)").grade == "assumed"
    assert summary(engine.query("factor(15, F), F > 4"))[:2] == ("false", "assumed")
    assert engine.query("factor(15, F), F > 4", require="solved").status == "unknown"


def test_verify_takes_the_first_accepted_candidate_and_survives_a_zero(load):
    seen = []

    def model(request):
        seen.append(list(request.feedback))
        return ["4", "1", "5"][request.index]

    result = load(FACTOR, model).query("factor(15, F)")
    assert (result.answers[0]["F"], *summary(result)) == (5, "true", "verified", 3)
    assert [len(feedback) for feedback in seen] == [0, 1, 2]
    spec = """d(F) :- @("'F' divides 6", [F : integer, verify(6 mod F =:= 0)])."""
    assert load(spec, in_turn("0", "2")).query("d(F)").answers[0]["F"] == 2


def test_verify_with_ground_outputs_asks_nothing(load):
    engine = load(FACTOR)
    assert summary(engine.query("factor(15, 5)")) == ("true", "verified", 0)
    assert engine.query("factor(15, 4)").status == "false"


def test_no_candidate_passing_is_unknown(load):
    assert summary(load(FACTOR, always("4")).query("factor(15, F)")) == ("unknown", None, 15)


def test_reject_hands_its_reason_to_the_next_attempt(load):
    spec = """p(X) :- @("'X' is even", [X : integer, verify((X mod 2 =:= 0 -> true ; reject(odd(X))))])."""
    engine = load(spec, lambda request: "4" if "odd(3)" in request.messages[-1]["content"] else "3")
    assert summary(engine.query("p(X)")) == ("true", "verified", 2)


def test_a_guard_that_uses_an_assumption_yields_one(load):
    spec = TAXONOMY + """pet(P) :- @("'P' is a pet", [P : atom, verify(is_a(P, animal))])."""
    engine = load(spec, lambda request: "yes" if request.inputs else "cat")
    result = engine.query("pet(P)")
    assert result.grade == "assumed"
    assert "is_a(cat, animal)" in map(str, result.assumptions)
    assert engine.ledger.facts() == []
    assert load(spec, always("dog")).query("pet(P)").grade == "verified"


def test_an_undecided_guard_is_not_a_rejection(load):
    spec = TAXONOMY + """pet(P) :- @("'P' is a pet", [P : atom, verify(is_a(P, animal))])."""
    engine = load(
        spec, lambda request: None if request.inputs else ["cat", "dog"][request.index > 0]
    )
    assert engine.query("pet(P)").status == "unknown"


def test_a_guard_keeps_its_constraints_and_its_bindings(load):
    spec = """:- use_module(library(clpfd)).
        p(X, Y) :- Y #> 10, @("'X' is a number", [X : integer, verify(Y #= 2 * X)])."""
    assert dict(load(spec, in_turn("3", "7")).query("p(X, Y)").answers[0]) == {"X": 7, "Y": 14}


def test_a_throw_from_a_guard_can_be_caught(load):
    spec = """p(X) :- @("'X' is a number", [X : integer, verify(throw(got(X)))])."""
    engine = load(spec + TAXONOMY, lambda request: "yes" if request.inputs else "7")
    assert engine.query("catch(p(_), got(X), is_a(a, b))").answers[0]["X"] == 7


def test_candidates_that_pass_a_check_are_voted_on(load):
    spec = """p(X) :- @("'X' is a number", [X : integer, check(X > 0)])."""
    result = load(spec, in_turn("-1", "-1", "-1", "2")).query("p(X)")
    assert (result.answers[0]["X"], *summary(result)) == (2, "true", "assumed", 6)


def test_several_outputs_are_voted_on_field_by_field(load):
    spec = """p(A, B) :- @("'A' and 'B'", [A : integer, B : integer, check(A + B =:= 3)])."""
    wrong_in_turn = [f'{{"A": {a}, "B": {b}}}' for a, b in [(1, 7), (8, 2), (1, 9), (6, 2)] * 4]
    model = in_turn(*wrong_in_turn[:4], "A: 1\nB: 2")
    assert dict(load(spec, model).query("p(A, B)").answers[0]) == {"A": 1, "B": 2}


@pytest.mark.parametrize(
    "model",
    [
        in_turn('["red", "green", "blue", "pink"]', "[red, green, blue]"),
        lambda request: ["green", "blue"][request.index % 2],
    ],
)
def test_many_follows_the_stated_answers_without_repeats(load, model):
    spec = (
        """colour(flag, red).  colour(X, C) :- @("'C' is a colour of 'X'", [C : atom, many(2)])."""
    )
    assert [a["C"] for a in load(spec, model).query("colour(flag, C)")] == ["red", "green", "blue"]


def test_options_may_be_computed(load):
    spec = """pick(Labels, X) :- Options = [X : oneof(Labels), ahead_by(1)], @("'X' is best", Options)."""
    engine = load(spec, always("b"))
    assert summary(engine.query("pick([a, b], b)")) == ("true", "assumed", 1)
    assert engine.query("pick([a, c], X)").status == "unknown"
    with pytest.raises(SpecError, match="oneof"):
        engine.query("pick([], X)")


def test_spellings_of_one_calculation_vote_together(load):
    engine = load(TOTAL, in_turn("6*7", "7 * 6", "42", "```\n6 * 7\n```"))
    result = engine.query("total('6 pens at 7', A)")
    assert (result.answers[0]["A"], *summary(result)) == (42, "true", "solved", 4)
    assert "6*7" in result.why()
    assert summary(engine.query("total('6 pens at 7', 12)")) == ("false", "solved", 0)
    assert [fact.certificate["source"] for fact in engine.ledger.facts()] == ["6*7"]
    assert load(TOTAL, always("0.1 + 0.2")).query("total('0.1, 0.2', A)").answers[0][
        "A"
    ] == Fraction(3, 10)


def test_a_float_matches_the_exact_decimal_that_it_spells(load):
    engine = load(TOTAL, always("14.50 + 10.20"))
    assert engine.query("total('14.50, 10.20', 24.70)").status == "true"
    assert engine.query("total('14.50, 10.20', 24.71)").status == "false"


def test_require_does_not_pay_for_a_weaker_answer(load):
    engine = load(TAXONOMY + TOTAL, always("6*7"))
    assert summary(engine.query("is_a(cat, animal)", require="solved")) == ("unknown", None, 0)
    assert summary(engine.query("total('6 at 7', A)", require="verified")) == ("unknown", None, 0)
    assert summary(engine.query("total('6 at 7', A)", require="solved")) == ("true", "solved", 3)


def test_outcome_lets_a_spec_go_on_past_an_undecided_goal(load):
    spec = TAXONOMY + "route(X, person) :- outcome(is_a(X, animal), unknown), format('sent~n')."
    result = load(spec).query("route(cat, To)")
    assert (result.answers[0]["To"], result.complete) == ("person", True)
    assert "no model" in result.why()
    assert (
        load(spec, always("yes")).query("outcome(is_a(a, b), S)", max_calls=1).status == "unknown"
    )


def test_the_model_sees_only_the_text_and_the_variables_it_names(load):
    requests = []
    spec = """secret(hunter2).  p(X) :- secret(S), atom(S), @("'X' is long")."""
    load(spec, lambda request: requests.append(request) or "yes").query("p(X)", X="mary ann")
    assert requests[0].inputs == {"X": "mary ann"}
    assert "hunter2" not in repr(requests)


def test_a_partly_bound_input_is_an_error(load):
    with pytest.raises(QueryError, match="only partly bound"):
        load(TAXONOMY).query("is_a(f(_), animal)")


def test_a_cascade_asks_the_next_model_only_when_the_last_is_undecided(load):
    spec = """p(X) :- @("'X'", [model([small, large]), max_samples(4)])."""

    def small(request):
        return "yes" if request.inputs["X"] == "easy" else ["yes", "no"][request.index % 2]

    asked = []
    engine = load(spec, models={"small": small, "large": lambda r: asked.append(r.inputs) or "no"})
    assert (engine.query("p(easy)").status, asked) == ("true", [])
    assert (engine.query("p(hard)").status, len(asked)) == ("false", 3)
    assert engine.ledger.undecided() == []


def test_an_emulated_solver_gives_an_assumption(load):
    spec = """p(X, Y) :- @("'Y' is the integral of 'X'", [Y : integer, solver(emulated("a calculus system"))])."""
    result = load(spec, lambda request: "9" if "SolverInput" in request.inputs else "int(x)").query(
        "p(x, Y)"
    )
    assert (result.answers[0]["Y"], result.grade) == (9, "assumed")
    assert "emulated input: int(x)" in result.why()


@pytest.mark.parametrize(
    ("method", "reply", "grade"), [("arithmetic", "6*7", "solved"), ("reading", "42", "assumed")]
)
def test_auto_chooses_once_for_the_clause(load, method, reply, grade):
    spec = """p(R, A) :- @("'A' is the cost of 'R'", [A : number])."""
    engine = load(spec, lambda request: reply if "R" in request.inputs else method, solver="auto")
    assert summary(engine.query("p('6 at 7', 42)")) == ("true", grade, 6)
    assert summary(engine.query("p('7 at 6', 42)")) == ("true", grade, 3)


def test_a_quote_occurs_in_its_document_and_overlapping_quotes_vote_together(load):
    spec = """p(Doc, Q) :- @("'Q' gives the notice period", [Q : quote(Doc)])."""
    document = "Fees are due monthly. Either party may end this\nagreement on 30 days notice."
    model = in_turn(
        "end this agreement on 30 days",
        "on 60 days notice",
        '"30 days notice"',
        "agreement on 30 days",
    )
    quote = load(spec, model).query("p(Doc, Q)", Doc=document).answers[0]["Q"]
    assert quote == Term("quote", ["end this\nagreement on 30 days", 39, 68])


def test_an_unguarded_text_leaves_no_choice_point_to_delay_a_cleanup(load):
    engine = load("""note(T) :- @("'T' is a note", [T : text]).""", lambda _: "hello")
    assert engine.query("call_cleanup(note(_), Done = yes), Done == yes")


@pytest.mark.parametrize(
    ("kind", "fitting", "others"),
    [
        ("date", "date(2024, 2, 29)", ["date(2023, 2, 29)", "date(2026, 13, 1)", "f(1, 2, 3)"]),
        ("set(integer)", "[3, 1]", ["[2, 2]", "[a]", "2"]),
        ("quote('No fee.')", 'quote("fee", 3, 6)', ['quote("tax", 3, 6)', 'quote("fee", 3, 7)']),
        ("quote('No fee.')", "quote(fee, 3, 6)", ["quote(fee, 0, 3)", "fee"]),
        ("grammar('ab.lark')", "abab", ["aba", "f(ab)"]),
        ("text", "hello", ["f(hello)"]),
    ],
)
def test_a_given_value_is_verified_only_if_it_fits_its_type(
    load, tmp_path, monkeypatch, kind, fitting, others
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ab.lark").write_text('start: "ab"+')
    engine = load(f"""p(X) :- @("'X' fits", [X : {kind}, verify(X \\== none)]).""")
    assert engine.query(f"p({fitting})").grade == "verified"
    assert {engine.query(f"p({other})").status for other in others} == {"false"}
