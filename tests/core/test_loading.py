"""Loading specs, reading goals, and the errors of both."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orlog import DataError, Engine, QueryError, SpecError, String, Term, UsageError


@pytest.mark.parametrize(
    ("line", "message", "under_caret"),
    [
        ("p(X :- q.", "Syntax error", ""),
        (
            """p(X) :- @("'X'", [ahead_bi(2)]).""",
            "Unknown option ahead_bi. Did you mean ahead_by?",
            "ahead_bi",
        ),
        (
            """p(X) :- @("'X'", [X : intger]).""",
            "Unknown type intger. Did you mean integer?",
            "intger",
        ),
        ("""p(X) :- @("'X'", [solver(arithmetik)]).""", "Did you mean arithmetic?", "arithmetik"),
        ("""p(X) :- @("'X'", [many(0)]).""", "N of 1 or more", "many"),
        ("""p(X) :- @("'X'", [X : integer, verify(1 > 0)]).""", "ignores the output X", "verify"),
        (
            """p(X, Y) :- @("'X' 'Y'", [X : atom, Y : atom, verify(X = a)]).""",
            "ignores the output Y",
            "verify",
        ),
        ("""p(X) :- @("'X'", [X : grammar("missing.lark")]).""", "missing.lark", "missing.lark"),
        ("""p(X) :- @("'X'", [backtrack_to(q/1)]).""", "q/1, which has no oracle", "backtrack_to"),
        ("""p(T) :- @("{T} is urgent"), true.""", "in single quotes: 'T'", "p(T)"),
        (":- include(missing).", "does not exist", "missing"),
        (":- fail.", "directive failed", ":-"),
        (":- example(a, maybe).", "An example is", ":-"),
        ("false :- a.", "break this constraint", "false"),
    ],
)
def test_a_load_error_has_file_line_and_caret(tmp_path, line, message, under_caret):
    path = tmp_path / "spec.pl"
    path.write_text(f"a.\n{line}\nb.\n")
    with pytest.raises(SpecError) as raised:
        Engine(path)
    *_, shown, caret = str(raised.value).splitlines()
    assert message in str(raised.value)
    assert "spec.pl:2:" in str(raised.value)
    assert shown.strip() == line
    assert shown[caret.index("^") :].startswith(under_caret)


def test_a_missing_spec_is_named(tmp_path):
    with pytest.raises(SpecError, match="nowhere.pl"):
        Engine(tmp_path / "nowhere.pl")


@pytest.mark.parametrize("body", ["Y is X / 0, Y > 1", """@("yes"), Y is X / 0, Y > 1"""])
def test_an_error_points_at_the_line_of_the_spec(load, body):
    with pytest.raises(QueryError, match=r"(?s)^<text>:2:.*zero_divisor") as raised:
        load(f"top :- p(1), true.\np(X) :- {body}.", lambda request: "yes").query("top")
    assert "orlog_" not in str(raised.value)


def test_an_undefined_predicate_gets_a_suggestion(load):
    with pytest.raises(
        QueryError, match=r"<text>:2:.*Unknown predicate parnet/2. Did you mean parent/2\?"
    ):
        load("parent(a, b).\np :- parnet(_, _), true.").query("p")


@pytest.mark.parametrize("goal", ["true. halt", "", "foo(", "X = [X]"])
def test_a_bad_goal_is_an_error_and_the_engine_goes_on(load, goal):
    engine = load("")
    with pytest.raises(QueryError):
        engine.query(goal)
    assert engine.query("?- true. % a comment") and engine.query("X = '.' % another")


def test_keywords_are_checked(load):
    with pytest.raises(UsageError, match="Did you mean max_calls"):
        load("").query("true", max_call=1)
    with pytest.raises(QueryError, match="no variable Y"):
        load("").query("X = 1", Y=2)


def test_a_spec_may_span_files_and_modules(tmp_path):
    (tmp_path / "judge.pl").write_text(
        """:- module(judge, [good/1]).
        good(X) :- hidden(X), !.
        hidden(X) :- @("'X' is é").""",
        encoding="utf-8",
    )
    (tmp_path / "facts.pl").write_text("item(a).")
    (tmp_path / "main.pl").write_text(
        ":- use_module(judge).\n:- include(facts).\ntop(X) :- item(X), good(X)."
    )
    with Engine(
        tmp_path / "main.pl", model=lambda r: "yes" if "é" in str(r.messages) else "no"
    ) as engine:
        assert engine.query("top(X)").answers[0]["X"] == "a"
        assert sorted(file.stem for file in engine.session.spec.files) == ["facts", "judge", "main"]


def test_a_spec_may_redefine_library_and_prelude_predicates(load):
    spec = """append(a, b, c).  member(x, y).  action(go, left, right).  p(X) :- action(X, _, _), @("'X'")."""
    assert load(spec, lambda request: "yes").query("p(go), append(a, b, c)")


def test_the_other_meanings_of_at_are_left_alone(load):
    assert load("p(X) :- @(X = @(true), user), @(none) \\== @(false).").query("p(@(true))")


def test_a_lambda_shares_what_it_does_in_plain_prolog(load):
    assert load("scale(K, Xs, Ys) :- maplist([X, Y]>>(Y is K * X), Xs, Ys).").query(
        "scale(2, [1, 2], [2, 4])"
    )


def test_grammar_rules_and_queries_may_hold_oracles(load):
    engine = load("""noun(W) --> [W], { @("'W' is a noun") }.""", lambda request: "yes")
    assert engine.query("phrase(noun(W), [cat])").grade == "assumed"
    assert engine.query("""atom(X), @("'X' is a noun", [ahead_by(1)])""", X="dog").usage.calls == 1


def test_a_users_init_file_is_not_loaded(load, tmp_path, monkeypatch):
    (tmp_path / "swi-prolog").mkdir()
    (tmp_path / "swi-prolog" / "init.pl").write_text("leaked.")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setenv("LC_ALL", "C")
    assert load("word(é).").query("\\+ current_predicate(leaked/0), word(W), atom_length(W, 1)")


def test_a_broken_reload_keeps_the_old_spec(load):
    engine = load("a.")
    with pytest.raises(SpecError):
        engine.reload("b(")
    assert engine.query("a")
    engine.reload("b.")
    assert engine.predicates() == [("b", 0)]


def test_unbound_variables_and_their_constraints_come_back(load):
    answer = load(":- use_module(library(clpfd)).").query("X #> 3, Y = f(X, _)").answers[0]
    assert str(answer["Y"]).startswith("f(X, _")
    assert "X in 4..sup" in repr(answer)


@pytest.fixture(scope="module")
def plain():
    with Engine(text="") as engine:
        yield engine


texts = st.text(max_size=8) | st.sampled_from(
    ["Nobody", "[]", "a b", "halt.", "-", "\0", ",", "|", "{}"]
)
values = st.recursive(
    st.one_of(
        texts,
        texts.map(String),
        st.integers(),
        st.floats(allow_nan=False),
        st.just(Fraction(-1, 3)),
    ),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.builds(
            Term,
            st.sampled_from(["f", "eval", "-", ",", ":-", "\\+", "^", "A b", "@"]),
            st.lists(inner, min_size=1, max_size=3),
        )
    ),
    max_leaves=6,
)


@given(values)
def test_a_value_crosses_unchanged_and_its_text_reads_back(plain, value):
    wrapped = Term("w", [value])
    answer = plain.query(
        "Y = X, term_string(Z, Text), Z == X", X=wrapped, Text=str(wrapped)
    ).answers
    assert answer[0]["Y"] == wrapped


def test_a_term_is_never_run_on_its_way_to_python(plain):
    assert str(plain.query("X = eval(len([1, 2]))").answers[0]["X"]) == "eval(len([1, 2]))"
    assert plain.query("X is 7 ** 10000").answers[0]["X"] == 7**10000
    assert plain.query("Y = X", X="a\ud800b").answers[0]["Y"] == "a\ufffdb"


def test_values_past_the_limits_are_refused(plain):
    cycle = []
    cycle.append(cycle)
    with pytest.raises(DataError, match="cyclic"):
        plain.query("Y = X", X=cycle)
    with pytest.raises(DataError, match="reserved"):
        plain.query("Y = X", X=Term("$name", ["Z"]))
    with pytest.raises(QueryError, match="nested more than 200"):
        plain.query("length(_L, 500), foldl([_, A, s(A)]>>true, _L, 0, X)")
