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
CAPPED = "fee(X, F) :- F is min(X // 10, 500)."
PRICED = "price(a, 90). price(b, 200). fee(I, F) :- price(I, P), F is min(P // 10, 500)."
FACTORIAL = "f(0, 1). f(N, F) :- N > 0, M is N - 1, f(M, G), F is N * G."
NO_FACTS = ":- dynamic vip/1, staff/1, manages/2. "
MAY = f"{NO_FACTS} may(A, B, N) :- N =< 50, A \\== B. may(A, B, N) :- N > 50, manages(A, B)."
RATES = f"{NO_FACTS} rate(C, 20) :- vip(C), !. rate(C, 30) :- staff(C), !. rate(_, 0)."
ARMS = f"{NO_FACTS} rate(C, R) :- ( vip(C) -> R = 20 ; staff(C) -> R = 30 ; R = 0 )."
PEERS = f"{NO_FACTS} peers(A, B, N) :- N > 5, \\+ manages(A, B)."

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
    "cap_as_condition": (CAPPED, "fee(X, F) :- T is X // 10, ( T > 500 -> F = 500 ; F = T )."),
    "cap_that_no_fact_reaches": (PRICED, PRICED.replace("F is min(P // 10, 500)", "T is P // 10, F is min(500, T)")),
    "loop_as_formula": (
        "sum(N, S) :- integer(N), N >= 0, numlist(0, N, L), sum_list(L, S).",
        "sum(N, S) :- integer(N), N >= 0, S is N * (N + 1) // 2.",
    ),
    "factorial": (FACTORIAL, FACTORIAL.replace("N > 0", "N >= 1")),
    "power": ("big(N) :- N >= 0, 3 ** N > 99.", "big(N) :- N >= 0, 3 ** N >= 100."),
    "beside_a_rule_with_no_facts": (MAY, MAY.replace("N =< 50, A \\== B", "A \\== B, N =< 50")),
    "beside_a_negation_with_no_facts": (PEERS, PEERS.replace("N > 5", "N >= 6")),
    "negation_spelt_out": (PEERS, PEERS.replace("\\+ manages(A, B)", "( manages(A, B) -> fail ; true )")),
    "beside_an_arm_with_no_facts": (ARMS, ARMS.replace("R = 0", "R is 0")),
    "above_a_helper_with_no_facts": (
        f"{MAY} ok(N) :- N > 5, may(a, b, N).",
        f"{MAY.replace('manages(A, B).', 'boss(A, B).')} boss(A, B) :- manages(A, B). ok(N) :- N >= 6, may(a, b, N).",
    ),
    "after_a_throw": ("w(A) :- A > 9, throw(large), !. w(_).", "w(A) :- A > 9, throw(large). w(_)."),
    "failing_rule": ("ok(X) :- X > 9, !, fail. ok(_).", "ok(X) :- X >= 10, !, fail. ok(_)."),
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
    "cap_dropped": (CAPPED, "min(X // 10, 500)", "X // 10", "refuted"),
    "cap_added": ("fee(X, F) :- F is X * 3 // 100.", "X * 3 // 100", "min(X * 3 // 100, 2500)", "refuted"),
    "cap_of_a_share": ("fee(X, F) :- T is X * 0.02, F is min(T, 50).", "F is min(T, 50)", "F = T", "refuted"),
    "cap_as_condition": ("fee(X, F) :- T is X // 10, ( T > 500 -> F = 500 ; F = T ).", "( T > 500 -> F = 500 ; F = T )", "F = T", "refuted"),
    "floor_dropped": ("due(X, F) :- F is max(X // 10, -500).", "max(X // 10, -500)", "X // 10", "refuted"),
    "far_threshold": ("big(X) :- K is X // 1000, K > 500.", ">", ">=", "refuted"),
    "cap_that_no_fact_reaches": (PRICED, "min(P // 10, 500)", "P // 10", "unknown"),
    "cap_behind_an_oracle": (f"{LIMITS} fee(R, F) :- total(R, A), F is min(A / 1000, 500). fee(none, 0).", "min(A / 1000, 500)", "A / 1000", "unknown"),
    "no_facts_arguments": (MAY, "manages(A, B).", "manages(B, A).", "unknown"),
    "no_facts_result": (RATES, "20", "90", "unknown"),
    "no_facts_cut": (RATES, "vip(C), !", "vip(C)", "unknown"),
    "no_facts_order": (RATES, "rate(C, 30) :- staff(C), !. rate(_, 0).", "rate(_, 0). rate(C, 30) :- staff(C), !.", "unknown"),
    "no_facts_arm": (ARMS, "R = 20", "R = 90", "unknown"),
    "no_facts_order_of_arms": (ARMS, "vip(C) -> R = 20 ; staff(C) -> R = 30", "staff(C) -> R = 30 ; vip(C) -> R = 20", "unknown"),
    "no_facts_negation": (PEERS, "manages(A, B)", "manages(B, A)", "unknown"),
    "no_facts_collection": (f"{NO_FACTS} all(L) :- findall(A, manages(A, B), L), B = B.", "findall(A", "findall(B", "unknown"),
    "no_such_fact": ("tier(ann, low). rate(C, 20) :- tier(C, top). rate(C, 0) :- tier(C, low).", "20", "90", "unknown"),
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


def test_a_fact_that_reaches_an_edit_settles_it(gate):
    child = MAY.replace("N > 50, manages(A, B)", "manages(A, B), N > 50")
    unseen = gate(MAY, child)
    assert "manages(A, B)) in may/3, which ran to its end on no goal" in unseen.reason
    assert gate(f"{MAY} manages(ann, bob).", f"{child} manages(ann, bob).").verdict == "tested"


def test_a_new_constraint_on_an_oracle_does_not_pass(gate, start):
    parent = start(LIMITS, lambda request: "meal" if "kind" in str(request.messages[-1]) else "20")
    assert parent.query("ok(r1)")
    for constraint in ("total(_, A), A > 5000", "total(r9, A), A =:= 77 * 13"):
        assert gate(parent, f"{LIMITS} false :- {constraint}.").verdict == "unknown"


def test_a_new_constraint_passes_if_it_cannot_bear_on_what_is_judged(gate, start):
    spec = """a(X) :- @("'X' is red"). b(X) :- @("'X' is tall")."""
    parent = start(spec, lambda request: "no", ["a(1)", "b(1)"])
    assert gate(parent, f"{spec} false :- a(1), b(1).").verdict == "tested"
    assert gate(parent, f"{spec} false :- b(X), X == 7.", predicates=["a/1"]).verdict == "tested"


def test_what_an_action_runs_is_never_exercised_so_a_change_to_it_cannot_pass(gate):
    comparison = gate(PAY, PAY.replace("print(I)", "print(twice(I))"), predicates=["pay/1"])
    assert comparison.verdict == "unknown" and "print(A) in charge/1" in comparison.reason
