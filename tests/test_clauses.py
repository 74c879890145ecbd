"""Reading and checking the clauses that a model writes."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orlog.clauses import Clause, check_clauses, parse_clauses
from orlog.errors import Rejected
from orlog.terms import String, Term, Var

PROGRAM = r"""
% a comment
path(X, X, [X]).  /* another
one */
path(X, Y, [X, Z|Rest]) :- edge(X, Z), \+ X == Z, path(Z, Y, Rest).
a(X) :- ( X > 1, X =< 5 -> b ; X =:= -1 -> c ; \+(d), \+ (e, f) ).
b(Y) :- Y is 1-2 - -3*4 mod(5) // 2 + 2**3 - 2^3^4 - (- Y) + -(1) - abs(Y)/2.5e3 + 1r3.
c('it''s', 'a\'b\n', "say \"x\" ""y"" % no", '\xe9\', [], [a|[b]], is, modulo, k-v, 'A b'(1)).
d(R, K) :- @("'K' is the kind of 'R'", [K : oneof([a, b]), check((K \== a, true))]).
e(L) :- setof(X, Y^f(X, Y), L), X @< Y, X =.. L, !.
"""


def test_clauses_are_read_as_prolog_reads_them(tmp_path):
    (tmp_path / "theirs").write_text(PROGRAM)
    (tmp_path / "ours").write_text("\n".join(map(str, parse_clauses(PROGRAM))), "utf-8")
    read = "read_file_to_terms({0}, {1}, [encoding(utf8)])".format
    goal = f"{read('theirs', 'A')}, {read('ours', 'B')}, length(A, 7), maplist(=@=, A, B)"
    subprocess.run(["swipl", "-f", "none", "-g", goal, "-t", "halt"], cwd=tmp_path, check=True)


NAMES = st.sampled_from(["f", "is", "-", "+", "*", "mod", ",", ";", "=", "^", ":", "\\+", "A b"])
TERMS = st.recursive(
    st.text(max_size=4)
    | st.text(max_size=4).map(String)
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.sampled_from([Var("X"), Var("_")]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.builds(Term, NAMES, st.lists(inner, min_size=1, max_size=3))
    ),
    max_leaves=8,
)


@given(TERMS)
@settings(max_examples=300, derandomize=True, deadline=None)
def test_a_printed_clause_parses_back(term):
    clause = Clause(Term("p", [term]))
    assert parse_clauses(str(clause)) == [clause]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("p :- shell(ls).", "shell/1 is not defined"),
        ("p :- catch(p, _, fail).", "catch/3"),
        ("p :- findall(X, (true, \\+ assertz(X)), _).", "assertz/1"),
        ("p :- setof(X, Y^halt, _).", "halt/0"),
        ("p(G) :- G.", "G cannot be a goal"),
        ("p :- system:true.", "':'/2"),
        ("user:p.", "cannot be defined"),
        ("term_expansion(a, b).", "cannot be defined"),
        ("length(a, b).", "cannot be defined"),
        ("p(X) :- X is 1 + random(5).", "not a number or an allowed function"),
        ("p(X) :- sum_list([cputime], X).", "not a number or an allowed function"),
        ("p :- !.", "A cut is not allowed"),
        ("p :- edge(a).", "There is edge/2"),
        ('p :- @("It rains").', "'@'/1"),
        (":- initialization(halt).", "A directive is not allowed on line 1"),
        ("p({|html||x|}).", "Syntax error on line 1"),
        ("p(a). q(b)", "ends too soon"),
        ("p(1e999).", "too large"),
        ("p('\\xd800\\').", "not a character"),
        ("p :- " + "true, " * 2000 + "true.", "longer or deeper"),
    ],
    ids=lambda value: value[:30],
)
def test_what_is_off_the_allowlist_is_rejected(source, reason):
    with pytest.raises(Rejected, match=reason):
        check_clauses(parse_clauses(source), [("edge", 2)])


@pytest.mark.parametrize(
    ("options", "reason"),
    [("[verify(shell(X))]", "shell/1"), ("X", "as a list"), ("[X]", "as a list")],
)
def test_the_guards_of_an_oracle_keep_to_the_allowlist(options, reason):
    check_clauses(parse_clauses('p(X) :- @("x", [X : integer, check(X > 1)]).'), oracles=True)
    with pytest.raises(Rejected, match=reason):
        check_clauses(parse_clauses(f'p(X) :- @("x", {options}).'), oracles=True)
