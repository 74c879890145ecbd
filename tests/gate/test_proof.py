"""The prover, on many pairs at once: each pair is a predicate of one parent and one child."""

from pathlib import Path
from random import Random

import pytest

from orlog import Engine
from orlog.gate.prover import attempt
from orlog.gate.scratch import ScratchSession

# In each text, P is the predicate and H a helper that only this side has.
ASK = """@("'X' is red")"""
SAME = {
    "renamed": ("P(X, Y) :- q(X), q(Y).", "P(A, B) :- q(A), q(B)."),
    "helper": ("P(X) :- q(X), X > 1.", "P(X) :- H(X). H(Y) :- q(Y), Y > 1."),
    "helper_of_two_clauses": ("P(X) :- q(X). P(9).", "P(X) :- H(X). H(X) :- q(X). H(9)."),
    "helper_under_negation": ("P(X) :- \\+ q(X).", "P(X) :- \\+ H(X). H(X) :- q(X)."),
    "single_sided_renamed": ("P(X), q(X) => true.", "P(Y), q(Y) => true."),
    "disjunction": ("P(X) :- ( X = 1 ; X = 2 ).", "P(1). P(2)."),
    "recursion": ("P([]). P([X|T]) :- q(X), P(T).", "P([]). P([X|T]) :- H(X), P(T). H(X) :- q(X)."),
    "before_a_cut": ("P(X) :- q(X), !. P(7).", "P(X) :- H(X), !. P(7). H(X) :- q(X)."),
    "oracle": (f"P(X) :- q(X), {ASK}.", f"P(X) :- H(X), {ASK}. H(X) :- q(X)."),
    "fallback": (f"P(X) :- q(X). P(X) :- {ASK}.", f"P(X) :- H(X). P(X) :- {ASK}. H(X) :- q(X)."),
    "action": (
        "P(X) :- action(X, shell(X), []).",
        "P(X) :- H(X). H(X) :- action(X, shell(X), []).",
    ),
}
DIFFERENT = {
    "cut_in_helper": ("P(X) :- q(X), !. P(7).", "P(X) :- H(X). P(7). H(X) :- q(X), !."),
    "qualified_cut": ("P(X) :- user:(q(X), !). P(7).", "P(X) :- H(X). P(7). H(X) :- user:(q(X), !)."),
    "cut_as_argument": ("P(X) :- q(X), !.", "P(X) :- q(X), H(!). H(G) :- G."),
    "arrow_in_helper": ("P(X) :- ( q(X) -> true ; X = 7 ).", "P(X) :- ( H(X) ; X = 7 ). H(X) :- ( q(X) -> true )."),
    "clause_order": ("P(1). P(2).", "P(2). P(1)."),
    "goal_order": ("P(X) :- q(X), \\+ X = 1.", "P(X) :- \\+ X = 1, q(X)."),
    "unified_after_cut": ("P(X) :- !, X = 1. P(2).", "P(1) :- !. P(2)."),
    "unified_after_test": ("P(X) :- var(X), X = 1.", "P(1) :- var(1)."),
    "repeated_parameter": ("P(X, Y) :- q(X), q(Y).", "P(X, Y) :- H(X, Y, Z). H(Z, Z) :- q(Z), q(Z)."),
    "local_variable": ("P(X) :- q(Y), q(Y), X = 1.", "P(X) :- H, H, X = 1. H :- q(_)."),
    "free_variable": ("P(L) :- bagof(X, H(X), L). H(X) :- r(X, _).", "P(L) :- bagof(X, r(X, _), L)."),
    "float": ("P(1).", "P(1.0)."),
    "string": ("P(a).", 'P("a").'),
    "fallback_made_inline": (f"P(1). P(X) :- {ASK}.", f"P(1). P(X) :- true, {ASK}."),
    "fallback_in_helper": (f"P(1). P(X) :- {ASK}.", f"P(1). P(X) :- H(X). H(X) :- {ASK}."),
    "fallback_moved_up": (f"P(1). P(X) :- {ASK}.", f"P(X) :- {ASK}. P(1)."),
    "wording": (f"P(X) :- {ASK}.", """P(X) :- @("'X' is blue")."""),
    "type": ('P(X) :- @("a size", [X : integer]).', 'P(X) :- @("a size", [X : number]).'),
    "guard": ('P(X) :- @("n", [X : integer, check(X > 1)]).', 'P(X) :- @("n", [X : integer, check(X > 2)]).'),
    "guard_s_helper": (
        'P(X) :- @("n", [X : integer, verify(P_(X))]). P_(1).',
        'P(X) :- @("n", [X : integer, verify(P_(X))]). P_(2).',
    ),
    "closure": ("P(L) :- maplist(P_, L). P_(1).", "P(L) :- maplist(P_, L). P_(2)."),
    "lambda": ("P(L) :- maplist([X]>>P_(X), L). P_(1).", "P(L) :- maplist([X]>>P_(X), L). P_(2)."),
    "open_call": ("P(G) :- call(G).", "P(G) :- call(G). H."),
    "clause": ("P(B) :- clause(P_, B). P_ :- q(1).", "P(B) :- clause(P_, B). P_ :- H. H :- q(1)."),
    "rules_solver": ('P(X) :- @("\'X\'", [solver(rules)]).', 'P(X) :- @("\'X\'", [solver(rules)]). H(1).'),
    "dynamic": (":- dynamic P/1. P(1).", "P(1)."),
    "dynamic_helper": ("P(1).", "P(X) :- H(X). :- dynamic H/1. H(1)."),
    "retracted": ("P(X) :- retract(P_(X)). :- dynamic P_/1. P_(1).", "P(X) :- retract(P_(X)). :- dynamic P_/1. P_(2)."),
    "single_sided": ("P(1) => true.", "P(1) :- !."),
    "single_sided_head": ("P(1) => true.", "P(2) => true."),
    "single_sided_body": ("P(X) => X = 1.", "P(X) => X = 2."),
    "single_sided_guard": ("P(X), X = f(_) => q(X).", "P(X), X = f(Y) => q(Y)."),
    "single_sided_commit": ("P(X), q(X) => true.", "P(X) => q(X), !."),
    "grammar": ("P --> [a].", "P --> [b]."),
    "unified_and_used": ("P(X) :- X = f(_), q(X).", "P(f(_)) :- q(_)."),
    "below_a_fallback": (f"P(X) :- {ASK}. P(1).", f"P(X) :- {ASK}. P(2)."),
    "library_shadowed": ("P(X) :- last([1, 2], X).", "P(X) :- last([1, 2], X). last(_, 0)."),
    "action_key": ("P :- action(a, true, []).", "P :- action(b, true, [])."),
}  # fmt: skip
COMMON = "q(1). q(2). r(1, a). r(2, b).\n"


def proved(parent, child):
    """Return the names of the predicates that the prover finds to be the same."""
    with Engine(text="") as lender:
        old, new = (
            ScratchSession(lender.session, Path("x.pl").resolve(), each) for each in (parent, child)
        )
        keys = [
            {f"{name}/{arity}" for name, arity in each.spec.indicators()} for each in (old, new)
        ]
        shared = keys[0] & keys[1]
        unproved = attempt(old.spec, new.spec, shared, sorted(shared), literal=False).unproved
        old.close()
        new.close()
    return {key.partition("/")[0] for key in shared.difference(unproved)}


def side(pairs, index):
    texts = (
        pair[index].replace("P", name).replace("H", f"{name}_{index}")
        for name, pair in pairs.items()
    )
    return COMMON + "\n".join(texts)


@pytest.fixture(scope="module")
def found():
    pairs = {f"p_{name}": pair for name, pair in (SAME | DIFFERENT).items()}
    return proved(side(pairs, 0), side(pairs, 1))


@pytest.mark.parametrize("name", SAME)
def test_a_rewrite_that_keeps_every_answer_is_proved(found, name):
    assert f"p_{name}" in found


@pytest.mark.parametrize("name", DIFFERENT)
def test_a_change_of_meaning_is_not_proved(found, name):
    assert f"p_{name}" not in found


@pytest.mark.parametrize(
    "directive",
    [
        ":- table q/1.",
        ":- op(700, xfx, likes).",
        ":- set_prolog_flag(prefer_rationals, true).",
        ":- nb_setval(limit, 5).",
        ":- assertz(elsewhere:limit(5)).",
    ],
)
def test_a_directive_that_could_matter_stops_the_proof(directive):
    assert proved(COMMON, f"{directive}\n{COMMON}") == set()


def test_tabled_predicates_are_proved_by_their_clauses():
    spec = ":- table a/1, b/1. a(X) :- a(X). a(1). b(X) :- b(X). b({})."
    assert proved(spec.format(1), spec.format(2)) == {"a"}


def test_a_new_constraint_stops_the_proof_of_what_reaches_an_oracle():
    spec = f"{COMMON} red(X) :- {ASK}."
    assert proved(spec, f"{spec} false :- red(X), q(X).") == {"q", "r"}


def test_work_can_move_between_predicates_that_both_specs_have():
    assert proved(
        "p(X) :- h(X), X > 1. h(X) :- q(X). q(2).", "p(X) :- h(X). h(X) :- q(X), X > 1. q(2)."
    ) == {"p", "q"}


def random_body(random, depth):
    def term():
        return random.choice([*"XXYY12", "f(Z)", "Z"])

    if not depth or random.random() < 0.3:
        return random.choice(
            ["!", f"q({term()})", f"{term()} = {term()}", f"var({term()})", "true"]
        )
    form = random.choice(
        ["({}, {})", "({}, {})", "({} ; {})", "({} -> {})", "({} -> {} ; {})", "(\\+ {})"]
    )
    return form.format(*(random_body(random, depth - 1) for _ in range(3)))


def test_random_programs_that_are_proved_equal_give_the_same_answers_in_the_same_order():
    random, pairs = Random(0), {}
    for number in range(300):
        part, rest = random_body(random, 2), random_body(random, 1)
        form = random.choice(
            ["{0}, {1}", "{1}, {0}", "{0} ; {1}", "\\+ {0}, {1}", "{0} -> {1} ; true"]
        )
        pairs[f"p{number}"] = (
            f"P(X, Y) :- {form.format(part, rest)}. P(3, 3).",
            f"P(X, Y) :- {form.format('H(X, Y, Z)', rest)}. P(3, 3). H(X, Y, Z) :- {part}.",
        )
    texts = [side(pairs, 0), side(pairs, 1)]
    goal = "set_prolog_flag(occurs_check, true), member(_A-_B, [_-_, 1-_, _-2, 1-2, _V-_V]), findall(_A-_B, call(P, _A, _B), L)"
    with Engine(text=texts[0]) as parent, Engine(text=texts[1]) as child:
        differing = {
            name
            for name in pairs
            if str(parent.query(goal, P=name)) != str(child.query(goal, P=name))
        }
    same = proved(*texts)
    assert len(differing) > 20 and len(same) > 100
    assert not differing & same
