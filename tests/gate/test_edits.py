"""Edits that people make: a rewrite passes, and a change of meaning does not."""

import pytest

LIMITS = """
kind(R, K) :- @("'K' is the kind of 'R'", [K : oneof([meal, hotel])]).
total(R, A) :- @("'A' is the total of 'R'", [A : number]).
limit(meal, 50). limit(hotel, 200).
ok(R) :- kind(R, K), total(R, A), limit(K, L), A =< L.
"""
ROUTE = """
rude(M) :- @("'M' is rude").
route(M, human) :- outcome(rude(M), unknown).
route(M, bin) :- outcome(rude(M), true).
route(M, archive) :- outcome(rude(M), false).
route(none, archive).
"""
PAY = "pay(I) :- I > 0, action(pay(I), charge(I), [undo(refund(I))]). charge(I) :- print(I). refund(_)."
USERS = ":- dynamic blocked/1. user(ann). user(bob). known(ann, 1). known(bob, 2). "

REWRITES = {
    "if_then_else": ("g(S, a) :- S >= 90. g(S, b) :- S < 90.", "g(S, G) :- ( S >= 90 -> G = a ; G = b )."),
    "ranges": (
        "g(S, a) :- S >= 90. g(S, b) :- S >= 80, S =< 89. g(S, c) :- S < 80.",
        "g(S, G) :- ( S >= 90 -> G = a ; between(80, 89, S) -> G = b ; G = c ).",
    ),
    "merged_clauses": ("ok(T, uk) :- T > 5. ok(T, us) :- T > 5.", "ok(T, C) :- T > 5, member(C, [uk, us])."),
    "redundant_test": ("big(A) :- A > 10, A > 0.", "big(A) :- A > 10."),
    "needless_type_test": ("n(1). n(5). big(X) :- n(X), X > 2.", "n(1). n(5). big(X) :- n(X), number(X), X > 2."),
    "whole_numbers": ("adult(A) :- A > 17.", "adult(A) :- A >= 18."),
    "arithmetic": ("fee(T, F) :- F is T * 2 + 4.", "fee(T, F) :- Half is T + 2, F is 2 * Half."),
    "lambda": ("ok(L) :- maplist([X]>>(X =< 500), L).", "ok(L) :- is_list(L), \\+ ( member(X, L), X > 500 )."),
    "suffix": ("corp(E) :- sub_atom(E, _, _, 0, '.com').", "corp(E) :- atom_concat(_, '.com', E)."),
    "bagof": (
        "n(1, a). n(5, b). big(K, L) :- bagof(X, ( n(X, K), X > 2 ), L).",
        "n(1, a). n(5, b). big(K, L) :- bagof(X, ( n(X, K), X >= 3 ), L).",
    ),
    "tabled": (
        ":- table r/2. e(1, 2). e(2, 1). r(X, Y) :- r(X, Z), e(Z, Y), Y > 1. r(X, Y) :- e(X, Y).",
        ":- table r/2. e(1, 2). e(2, 1). r(X, Y) :- r(X, Z), e(Z, Y), Y >= 2. r(X, Y) :- e(X, Y).",
    ),
    "single_sided": ("s(X, S), X > 0 => S = up. s(_, S) => S = down.", "s(X, S), X >= 1 => S = up. s(_, S) => S = down."),
    "throw": ("w(A) :- ( A > 9 -> throw(large) ; true ).", "w(A) :- A =< 9, !. w(_) :- throw(large)."),
    "outcome": (ROUTE, ROUTE.replace("outcome(rude(M), true)", "outcome(rude(M), S), S == true")),
}  # fmt: skip

CHANGES = {
    "lambda_threshold": ("ok(L) :- maplist([X]>>(X =< 500), L).", "500", "5", "refuted"),
    "lambda_operator": ("t(L, N) :- foldl([X, A, B]>>(B is A + X), L, 0, N).", "+", "-", "refuted"),
    "suffix": ("corp(E) :- sub_atom(E, _, _, 0, '@acme.com').", "0", "_", "refuted"),
    "case": ("vip(N) :- downcase_atom(N, L), member(L, [ann, bob]).", "downcase_atom(N, L)", "L = N", "refuted"),
    "days": ("ok(A, B) :- parse_time(A, S), parse_time(B, T), (T - S) / 86400 =< 30.", "30", "14", "refuted"),
    "money": ("ship(T, 4.99) :- T < 50. ship(T, 0) :- T >= 50.", "< 50", "=< 49", "refuted"),
    "throw": ("w(B, A, N) :- ( A > B -> throw(short) ; true ), N is B - A.", "throw(short)", "true", "refuted"),
    "type_check": ("big(X) :- number(X), X > 5.", "number(X), ", "", "refuted"),
    "undo": (PAY, "undo(refund(I))", "undo(charge(I))", "refuted"),
    "done": (PAY, "undo(refund(I))", "undo(refund(I)), done(true)", "refuted"),
    "undecided": (ROUTE, "human", "archive", "unknown"),
    "never_held": (f"{USERS} ok(U) :- user(U), \\+ blocked(U).", ", \\+ blocked(U)", "", "unknown"),
    "never_failed": (f"{USERS} ok(U) :- user(U), known(U, _).", ", known(U, _)", "", "unknown"),
    "no_value_between": ("age(ann, 30). age(bob, 12). adult(P) :- age(P, A), A >= 18.", "18", "21", "unknown"),
}  # fmt: skip


@pytest.mark.parametrize("name", REWRITES)
def test_a_rewrite_passes(gate, name):
    comparison = gate(*REWRITES[name])
    assert comparison.verdict == "tested", comparison


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_of_meaning_does_not_pass(gate, name):
    spec, old, new, verdict = CHANGES[name]
    comparison = gate(spec, spec.replace(old, new))
    assert comparison.verdict == verdict, comparison


def test_independent_questions_may_change_places(gate, start):
    parent = start(LIMITS, lambda request: "meal" if "kind" in str(request.messages[-1]) else "20")
    assert parent.query("ok(r1)")
    child = LIMITS.replace("kind(R, K), total(R, A)", "total(R, A), kind(R, K)")
    assert gate(parent, child).verdict == "tested"


def test_what_an_action_runs_is_never_exercised_so_a_change_to_it_cannot_pass(gate):
    comparison = gate(PAY, PAY.replace("print(I)", "print(twice(I))"), predicates=["pay/1"])
    assert comparison.verdict == "unknown" and "print(A) in charge/1" in comparison.reason
