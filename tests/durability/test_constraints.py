"""No answer rests on claims that break a constraint."""

import random

import pytest

from orlog import SpecError

ORACLES = """
animal(X) :- @("'X' is an animal").
plant(X) :- @("'X' is a plant").
fungus(X) :- @("'X' is a fungus").
"""
SPEC = ORACLES + "false :- animal(X), plant(X).\n"


def relenting(request):
    return "no" if request.feedback and "is a plant\n" in request.messages[-1]["content"] else "yes"


def statuses(engine, *goals):
    return [engine.query(goal).status for goal in goals]


@pytest.mark.parametrize("confirmed", [False, True])
def test_conflict_with_a_stated_or_confirmed_fact_makes_a_claim_false(start, confirmed):
    engine = start(SPEC if confirmed else "animal(dog).\n" + SPEC, "yes")
    if confirmed:
        engine.confirm("animal(dog)")
    result = engine.query("plant(dog)")
    assert (result.status, result.grade, result.usage.calls) == ("false", "derived", 0)


def test_stated_facts_that_break_a_constraint_do_not_load(start):
    with pytest.raises(SpecError, match="constraint"):
        start("p(a).\nq(a).\nfalse :- p(X), q(X).")


def test_constraints_ask_nothing_and_only_a_definite_body_counts(start):
    engine = start(SPEC + r"false :- animal(X), \+ fungus(X).", "yes")
    result = engine.query("animal(cat)")
    assert (result.status, result.usage.calls) == ("true", 3)


def test_a_no_that_breaks_a_constraint_is_asked_again_and_then_queued(start):
    spec = ORACLES + "dog(rex). dog(fido).\n" + r"false :- dog(X), \+ animal(X)."
    engine = start(spec, {"rex": lambda request: "yes" if request.feedback else "no", "fido": "no"})
    assert statuses(engine, "animal(rex)", "animal(fido)") == ["true", "unknown"]
    assert [str(claim.goal) for claim in engine.ledger.undecided()] == ["animal(fido)"]


def test_a_conflict_takes_back_the_answers_already_found(start):
    result = start(SPEC, "yes").query("animal(coral), X = 1 ; plant(coral), X = 2 ; X = 3")
    assert [answer["X"] for answer in result.answers] == [3]
    assert [str(claim.goal) for claim in result.unknowns] == ["animal(coral)", "plant(coral)"]


def test_a_conflict_rolls_back_what_its_answers_asserted(start):
    engine = start(SPEC + ":- dynamic seen/1.", "yes")
    assert engine.query("animal(coral), assertz(seen(coral)), plant(coral)").status == "unknown"
    assert engine.query("seen(_)").status == "false"


def test_a_conflicting_set_is_asked_again_with_the_reason(start):
    engine = start(SPEC, relenting)
    assert engine.query(r"animal(cat), animal(x), \+ plant(x)").status == "true"
    again = [request for request in engine.asked if request.feedback]
    assert all("constraint at spec.pl:5" in request.feedback[0] for request in again)
    assert [request.inputs["X"] for request in again] == ["x"] * 6


def test_an_answer_that_a_conflict_does_not_need_is_not_asked_again(start):
    spec = ORACLES + "false :- (fungus(X) ; true), animal(X), plant(X)."
    engine = start(spec, "yes")
    assert statuses(engine, "fungus(x)", "animal(x), plant(x)", "fungus(x)")[1:] == [
        "unknown",
        "true",
    ]
    assert len(engine.asked) == 15


@pytest.mark.parametrize("same_engine", [True, False])
def test_a_conflict_is_found_across_queries_and_engines(start, same_engine):
    first = start(SPEC, "yes")
    second = first if same_engine else start(SPEC, "yes")
    assert statuses(first, "animal(coral)") == ["true"]
    assert statuses(second, "plant(coral)") == ["unknown"]
    calls = len(first.asked)
    assert statuses(first, "animal(coral)", "plant(coral)") == ["unknown", "unknown"]
    assert (first.ledger.assumptions(), len(first.ledger.undecided())) == ([], 2)
    assert len(first.asked) == calls


def test_a_conflict_is_found_with_what_another_process_settles_meanwhile(start):
    other = start(SPEC, "yes")

    def model(request):
        if request.index == 0:
            assert other.query("animal(coral)").status == "true"
        return "yes"

    assert start(SPEC, model, concurrency=1).query("plant(coral)").status == "unknown"


def test_every_conflict_of_an_answer_counts_and_not_only_the_first(start):
    engine = start(SPEC + "false :- fungus(X), plant(X).", "yes")
    engine.query("animal(x)")
    result = engine.query("fungus(x), X = 1 ; plant(x), X = 2")
    assert (result.status, len(engine.ledger.undecided())) == ("unknown", 3)


def test_an_outage_while_asking_again_lets_neither_answer_stand(start):
    engine = start(SPEC, ["yes"] * 3 + [ConnectionError("down")])
    assert engine.query("animal(x) ; plant(x)").status == "unknown"


def test_a_ruling_ends_a_conflict(start):
    engine = start(SPEC, "yes")
    engine.query("animal(a), plant(a) ; animal(b), plant(b)")
    engine.query("plant(b)")
    engine.confirm("animal(a)")
    engine.deny("animal(b)")
    assert statuses(engine, "plant(a)", "plant(b)") == ["false", "true"]


def test_a_person_s_answer_takes_back_one_that_conflicts_with_it(start):
    def model(request):
        return "yes" if "is an animal" in request.messages[-1]["content"] else ""

    result = start(SPEC, model, on_undecided=lambda claim: True).query("animal(x), plant(x)")
    assert result.status == "false"


def test_an_answer_that_the_spec_now_rules_out_counts_against_no_other(start):
    start(SPEC, "yes").query("animal(oak)")
    engine = start(SPEC + "tree(oak).\nfalse :- tree(X), animal(X).", "yes")
    result = engine.query("plant(oak)")
    assert (result.status, result.usage.calls) == ("true", 3)


def test_answers_under_an_earlier_type_conflict_with_nothing(start):
    spec = r"""kind(R, K) :- @("'K' fits 'R'", [K : oneof([TYPES])]).
               false :- kind(R, A), kind(R, B), A \== B."""
    start(spec.replace("TYPES", "meal, taxi"), "meal").query("kind(r, _)")
    assert (
        start(spec.replace("TYPES", "food, taxi"), "food").query("kind(r, food)").status == "true"
    )


@pytest.mark.parametrize(
    "body",
    [
        "price(tea, 2.5)",
        "price(X, P), P > 2, X == tea",
        r"member(X, [tea]), \+ price(X, 2)",
        "member(X, [tea]), dear(X)",
        "price(X, P), price(cake, P), X == tea",
    ],
)
def test_a_constraint_sees_a_value_however_it_is_reached(start, body):
    spec = f"""price(cake, 2.5).
               price(X, P) :- @("'P' is the price of 'X'", [P : number]).
               dear(X) :- price(X, 2), !, fail.
               dear(_).
               false :- {body}."""
    engine = start(spec, lambda request: "2" if request.feedback else "2.5")
    assert [answer["P"] for answer in engine.query("price(tea, P)").answers] == [2]


def test_a_verified_answer_can_conflict_too(start):
    spec = r"""slot(Who, S) :- @("'S' suits 'Who'", [S : integer, verify(between(1, 2, S))]).
               false :- slot(A, S), slot(B, S), A \== B."""
    engine = start(spec, lambda request: "2" if request.feedback else "1")
    (answer,) = engine.query("slot(a, A), slot(b, B)").answers
    assert dict(answer) == {"A": 1, "B": 2}


@pytest.mark.parametrize("goal", ["animal(N)", "slot(N, _)"])
def test_a_claim_is_not_compared_with_every_other(start, goal):
    spec = (
        SPEC
        + r"""slot(N, S) :- @("'S' suits 'N'", [S : integer]).
                      false :- slot(A, S), slot(B, S), A \== B."""
    )
    engine = start(spec, lambda r: r.inputs.get("N", "yes"), ledger=None, ahead_by=1, concurrency=1)
    goal = f"""statistics(inferences, A), forall(between(Low, High, N), {goal}),
               statistics(inferences, B), Work is B - A"""
    work = [
        engine.query(goal, Low=low, High=high).answers[0]["Work"]
        for low, high in [(1, 10), (11, 60), (61, 300), (301, 350)]
    ]
    assert work[3] < 1.2 * work[1]


def test_whatever_is_said_and_ruled_no_result_breaks_a_constraint(start):
    rules = [(0, 1), (1, 2)]
    names = ["animal", "plant", "fungus"]
    spec = ORACLES + "".join(f"false :- {names[a]}(X), {names[b]}(X).\n" for a, b in rules)

    def model(request):
        question = request.messages[-1]["content"].splitlines()[0]
        draw = random.Random(f"{question} {request.index}").random()
        return "yes" if draw < 0.85 else "no"

    engine = start(spec, model, ahead_by=1, concurrency=1)
    chance, seen = random.Random(1), set()
    for item in range(25):
        denied = set()
        for _ in range(4):
            asked = chance.choices(names, k=3)
            result = engine.query(f"member(P, [{', '.join(asked)}]), call(P, {item})")
            held = {answer["P"] for answer in result.answers}
            believed = {
                claim.goal.name
                for claim in engine.ledger.assumptions()
                if claim.truth and claim.goal.args == (item,)
            }
            assert held <= believed - denied
            assert not any({names[a], names[b]} <= believed for a, b in rules)
            seen.add((result.status, result.complete))
            name, change = chance.choice(names), chance.choice(["deny", "forget", None, None])
            if change:
                getattr(engine, change)(f"{name}({item})")
                denied = denied | {name} if change == "deny" else denied - {name}
    assert seen >= {("true", True), ("false", True), ("unknown", False)}


SLOTS = r"""
slot(P, H) :- @("'H' is an hour for 'P'", [H : between(9, 17), verify(H mod 2 =:= 0)]).
closed(12).
false :- slot(_, H), closed(H).
false :- slot(A, H), slot(B, H), A \== B.
"""


@pytest.mark.parametrize(
    ("goal", "status"),
    [
        ("slot(b, 14)", "true"),
        ("slot(a, 10)", "true"),
        ("slot(b, 12)", "false"),
        ("slot(b, 100)", "false"),
        ("slot(b, 10)", "unknown"),
        ("\\+ slot(b, 10)", "unknown"),
    ],
)
def test_a_given_value_faces_the_type_and_the_constraints_as_a_candidate_would(load, goal, status):
    engine = load(SLOTS, lambda _: "10")
    assert engine.query("slot(a, H)")
    result = engine.query(goal)
    assert (result.status, result.usage.calls) == (status, 0)


def test_a_constraint_sees_an_emulated_answer_from_an_earlier_engine(start):
    spec = """late(X) :- @("'X' is late", [solver(emulated("a timetable"))]).
              false :- late(a), late(b)."""
    assert start(spec, "yes").query("late(a)")
    assert start(spec, "yes").query("late(b)").status == "unknown"


@pytest.mark.parametrize("test", ["factor(N, 2)", r"\+ factor(N, 7)"])
def test_a_constraint_runs_the_guard_of_a_verify_oracle_that_it_gives_every_value(load, test):
    spec = f"""odd(N) :- @("'N' is odd").  false :- odd(N), {test}.
        factor(N, F) :- @("'F' divides 'N'", [F : integer, verify(N mod F =:= 0)])."""
    engine = load(spec, lambda _: "yes")
    assert [engine.query("odd(N)", N=n).status for n in (10, 21)] == ["false", "true"]


@pytest.mark.parametrize("goal", ["plant(dog)", "\\+ plant(dog)"])
def test_a_claim_that_a_ruling_refutes_lists_that_ruling(start, goal):
    engine = start(SPEC, "yes")
    engine.confirm("animal(dog)", by="vet")
    engine.confirm("animal(cat)", by="other")
    result = engine.query(goal)
    assert (result.grade, result.usage.calls) == ("derived", 0)
    assert [claim.certificate["by"] for claim in result.confirmed] == ["vet"]


@pytest.mark.parametrize("above", ["team(t1, b).", "owner(t1, b).\nteam(T, X) :- owner(T, X)."])
def test_an_answer_that_the_spec_has_come_to_overrule_breaks_no_constraint(start, above):
    spec = """
team(T, X) :- @("'X' is the team of 'T'", [X : oneof([a, b])]).
false :- team(t1, X), team(t2, X).
"""
    assert start(spec, "a").query("team(t1, a)").status == "true"
    result = start(above + spec, "a").query("team(t2, X)")
    assert ([answer["X"] for answer in result], result.usage.calls) == (["a"], 3)
