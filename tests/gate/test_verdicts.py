"""Whole comparisons, with a scripted model."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from orlog import Engine, UsageError, compare
from orlog.testing import scripted

RANGE = "ok(X) :- X > 50, X < 100."
TAXONOMY = (Path(__file__).parents[2] / "examples/taxonomy.pl").read_text()
BIG = """big(N) :- @("'N' is big")."""
TOTAL = """
total(R, A) :- @("'A' is the total of 'R'", [A : number]).
ok(R) :- total(R, A), A =< 50.
"""


def big(request):
    return "yes" if request.inputs["N"] > 10 else "no"


@pytest.fixture
def settled(start):
    return start(BIG, big, [f"big({n})" for n in range(1, 21)])


def test_a_new_helper_is_proved_and_a_new_order_is_tested(gate):
    same = gate(RANGE, "ok(X) :- big(X), X < 100. big(N) :- N > 50.")
    alike = gate(RANGE, "ok(X) :- X < 100, 50 < X.")
    assert (same.verdict, alike.verdict) == ("proved", "tested")
    assert same and alike and alike.count > 10 and same.behaviour == alike.behaviour
    assert (
        str(alike)
        == f"tested: the child gives the parent's answers on {alike.count} goals, with the facts now loaded."
    )


@pytest.mark.parametrize(
    ("parent", "child", "expected"),
    [
        (RANGE, RANGE.replace(">", ">="), ("ok(50)", "false", "true")),
        ("ok(X) :- 7 * X + X // 3 > 1000.", "ok(X) :- 7 * X + X // 3 > 1004.", ("ok(137)", "true", "false")),
        ("p(1).", "p(_) :- fail.", ("p(1)", "true", "false")),
        ("p(1). q(2).", "p(1).", ("q(A)", "defined", "not defined")),
        ("p(X) :- member(X, [a, b]), !.", "p(X) :- !, member(X, [a, b]).", ("p(A)", "p(a)", "p(b); p(a)")),
        ("p :- write(a).", "p.", ("p", 'true, printing "a"', "true")),
        (":- dynamic c/1. p :- assertz(c(1)).", ":- dynamic c/1. p :- assertz(c(2)).", ("p", "true, leaving [c(1)]", "true, leaving [c(2)]")),
        (TAXONOMY, f"is_a(dog, plant).\n{TAXONOMY}", ("is_a(dog, animal), is_a(dog, plant)", "false", "true")),
        (f"{BIG} :- example(big(1), false).", "big(_).", ("big(1)", "false, by its example", "true")),
    ],
)  # fmt: skip
def test_a_refutation_shows_a_goal_and_both_answers(gate, parent, child, expected):
    comparison = gate(parent, child)
    assert (comparison.refines, bool(comparison)) == (False, False)
    assert comparison.counterexample == expected


def test_a_child_that_always_fails_or_always_succeeds_is_refuted_by_the_ledger(gate, settled):
    never, always = gate(settled, "big(_) :- fail."), gate(settled, "big(_).")
    assert (never.counterexample.goal, always.counterexample.goal) == ("big(11)", "big(1)")
    assert never.behaviour != always.behaviour


def test_another_order_of_answers_passes_and_is_mentioned(gate):
    comparison = gate("p(1). p(2).", "p(2). p(1).")
    assert comparison.verdict == "tested" and "another order" in comparison.reason


def test_with_no_evidence_the_verdict_is_unchecked(gate):
    comparison = gate(BIG, "big(_).")
    assert (comparison.verdict, comparison.refines, bool(comparison)) == ("unchecked", None, False)


def test_a_question_never_asked_is_no_evidence_unless_an_example_settles_it(gate, start):
    parent = start(TAXONOMY, lambda request: "no", ["is_a(oak, animal)"])
    assert gate(parent, f"is_a(cat, animal).\n{TAXONOMY}").verdict == "tested"
    guess = gate(parent, f"is_a(cow, animal).\n{TAXONOMY}")
    assert guess.verdict == "unknown" and guess.doubt.goal.startswith("is_a(cow, ")


def test_a_threshold_behind_an_oracle_is_found_by_supposing_its_answer(gate, start):
    comparison = gate(start(TOTAL, lambda request: "7", ["ok(r1)"]), TOTAL.replace("=<", "<"))
    assert comparison.verdict == "unknown" and ", 50)" in comparison.reason


def test_a_child_may_decide_what_a_split_vote_left_open(gate, start):
    split = scripted({1: "no"}, otherwise=lambda request: ["yes", "no"][request.index % 2])
    assert gate(start(BIG, split, ["big(1)", "big(7)"]), f"big(7). {BIG}").verdict == "tested"


def test_a_child_may_ask_more_only_if_no_answer_could_change_what_rules_decide(gate):
    parent = f"{BIG} p(N) :- N > 5, big(N)."
    assert gate(parent, f"{BIG} p(N) :- big(N), N > 5.").verdict == "tested"
    assert gate(f"big(3). {BIG}", BIG).counterexample == ("big(3)", "true", "false")


def test_outcome_does_not_make_evidence_of_a_question_never_asked(gate):
    spec = f"{BIG} route(N, S) :- outcome(big(N), S)."
    assert not gate(spec, f"{BIG} route(_, unknown).")


def test_a_dropped_constraint_does_not_pass(gate):
    broken = gate(
        f"{BIG} dog(rex). false :- big(X), dog(X).", f"big(rex). {BIG} dog(rex).", held_out=[]
    )
    dropped = gate(f"{BIG} false :- big(1), big(2).", BIG)
    assert broken.reason == "the child breaks a constraint of the parent."
    assert dropped.refines is None and "lacks the constraint" in dropped.reason


def test_a_rule_may_not_evade_a_constraint_on_facts_that_are_still_to_come(gate, start):
    spec = f":- dynamic banned/1. false :- big(N), banned(N). {BIG}"
    parent = start(spec, big, ["big(5)", "big(50)"])
    evading = gate(parent, f"big(N) :- number(N), N > 10, !. {spec}", held_out=["big(50)"])
    assert evading.verdict == "refuted" and "assertz(banned(" in evading.counterexample.goal
    heeding = f"big(N) :- number(N), N > 10, \\+ banned(N), !. {spec}"
    assert gate(parent, heeding, held_out=["big(50)"]).verdict == "tested"


def test_held_out_goals_do_not_hide_an_error_on_others(gate, start):
    sizes = "".join(f"size(p{n}, {n}). " for n in range(2_000))
    spec = (
        f":- table big/1. {sizes} same(a, b). same(b, a). big(N) :- same(N, M), big(M). RULE {BIG}"
    )
    parent = start(spec.replace("RULE", ""), asked=["big(p1)"])
    child = spec.replace("RULE", "big(N) :- \\+ ( same(N, M), big(M) ), size(N, _), !.")
    comparison = gate(parent, child, held_out=["big(p1)"])
    assert comparison.verdict == "unknown" and "through a negation" in comparison.doubt.child


def test_a_term_that_holds_its_own_kind_gets_goals(gate):
    spec = "p(f(X), X). p(g(X, Y), f(Y)) :- p(X, f(f(Y))), p(Y, X)."
    assert gate(spec, spec.replace(", p(Y, X)", "")).verdict == "refuted"


def test_a_timeout_proves_nothing_even_under_a_catch_all(gate):
    child = "p(1). p(2) :- \\+ catch(loop, _, fail). loop :- loop."
    comparison = gate("p(1). p(2).", child, timeout=2)
    assert comparison.refines is None and "a timeout proves nothing" in comparison.reason


def test_only_the_named_predicates_are_judged(gate):
    assert gate("p(X) :- h(X). h(1). q(1).", "p(1). q(2).", predicates=["p/1"]).verdict == "proved"
    with pytest.raises(UsageError, match=r"no predicate pp/1\. Did you mean p/1"):
        gate("p(1).", "p(1).", predicates=["pp/1"])


def test_held_out_answers_tell_a_rule_from_a_table_within_a_tolerance(gate, settled):
    held_out = settled.ledger.assumptions()[::2]
    assert gate(settled, "big(N) :- N > 10.").verdict == "unknown"
    near = gate(settled, "big(N) :- N > 11.", held_out=held_out, tolerance=0.1)
    assert (near.verdict, near.count, near.tolerated) == ("tested", 9, 1)
    assert "held-out" in near.reason and "1 of the 10 answers" in near.reason
    table = gate(settled, "big(12). big(14).", held_out=held_out, tolerance=0.1)
    assert table.verdict == "refuted"


def test_the_tolerance_does_not_cover_what_rules_decide(gate):
    assert gate(RANGE, RANGE.replace(">", ">="), tolerance=0.9).verdict == "refuted"


def test_only_ask_calls_the_model_and_it_adds_only_samples(gate, settled):
    child, ledger = BIG.replace('big"', 'large"'), settled.ledger
    before = (ledger.assumptions(), ledger.queries(), settled.usage.calls)
    assert gate(settled, child).refines is None
    assert settled.usage.calls == before[2]
    short = gate(settled, child, ask=True, max_calls=30)
    assert (short.verdict, short.usage.calls) == ("unknown", 30)
    rest = gate(settled, child, ask=True)
    assert (rest.verdict, rest.count, rest.usage.calls) == ("tested", 20, 30)
    assert list(map(str, ledger.assumptions())) == list(map(str, before[0]))
    assert ledger.queries() == before[1]


@pytest.mark.parametrize(
    "spec",
    [TOTAL, """ok(R) :- @("'A' is the total of 'R'", [A : number]), A =< 50."""],
)
def test_a_new_oracle_does_not_hide_a_change_to_the_rule_that_uses_it(gate, start, spec):
    parent = start(spec, lambda request: request.inputs["R"][1:], ["ok(r20)", "ok(r900)"])
    for child in (spec.replace("total of", "cost of"), spec.replace("number", "integer")):
        assert gate(parent, child, ask=True).verdict == "tested"
        assert gate(parent, child.replace("50", "500"), ask=True).verdict == "unknown"
    tidied = spec.replace("total of", "cost of").replace("A =< 50", "50 >= A")
    assert gate(parent, tidied, ask=True).verdict == "tested"


def test_giving_an_oracle_the_wrong_sort_of_value_is_refuted_without_asking(gate, start):
    spec = """fits(Item, Size) :- @("'Item' fits size 'Size'"). ok(I, S) :- fits(I, S)."""
    swapped = gate(start(spec, asked=["ok(hat, 3)"]), spec.replace("- fits(I, S)", "- fits(S, I)"))
    assert swapped.verdict == "refuted" and "a number for 'Item'" in swapped.reason
    # An answer that an example says is wrong is not held against the child.
    spec += " :- example(ok(hat, 3), false)."
    wrong = gate(start(spec, asked=["ok(hat, 3)"]), spec.replace("- fits(I, S)", "- fits(S, I)"))
    assert wrong.refines is None
    parent = start(TOTAL, lambda request: "7", ["ok(r1)"])
    unbound = gate(parent, TOTAL.replace("- total(R, A)", "- total(_, A), R = R"))
    assert unbound.verdict == "refuted" and "no value for 'R'" in unbound.reason
    # Another value of the same sort may well get the same answer.
    upper = gate(parent, TOTAL.replace("- total(R, A)", "- upcase_atom(R, U), total(U, A)"))
    assert upper.refines is None


def test_with_no_model_named_the_ledger_s_own_is_used_and_the_file_is_untouched(tmp_path):
    def model(request):
        return big(request)

    model.model_id = "recorded"
    parent, child, ledger = (tmp_path / name for name in ("a.pl", "b.pl", "a.pl.ledger"))
    parent.write_text(BIG)
    child.write_text("big(_).")
    with Engine(parent, model=model) as engine:
        engine.query("big(3)")
    before = ledger.read_bytes()
    assert compare(parent, child).counterexample == ("big(3)", "false", "true")
    assert ledger.read_bytes() == before


def test_the_child_gets_the_facts_and_the_functions_of_the_parent(gate, start):
    parent = start("p(X) :- row(X), even(X).")
    parent.add_facts("row", [(1,), (2,)])
    parent.register(lambda n: n % 2 == 0, "even")
    assert gate(parent, "p(X) :- row(X), \\+ even(X).").counterexample.goal in ("p(1)", "p(2)")


def test_nothing_reaches_outside_the_process(gate, tmp_path):
    spec = """
        direct(1) :- open(a, write, _).
        caught(1) :- catch(shell("touch b"), _, true).
        built(1) :- atom_concat(make_, directory, N), G =.. [N, c], call(G).
        mapped(1) :- maplist(make_directory, [d]).
        formatted(1) :- format("~@", [make_directory(e)]).
        asserted(1) :- assertz((f :- make_directory(f))), f.
        guarded(X) :- @("n", [X : integer, verify((X > -9, make_directory(g)))]).
        cleaned(1) :- setup_call_cleanup(true, halt, make_directory(h)).
        acted(1) :- action(i, make_directory(i), []).
        matched(X), X = 1, make_directory(j) => true.
        bound(1) :- bagof(X, Y^(X = Y, make_directory(k)), _).
    """
    comparison = gate(spec, f":- op(700, xfx, so).\n{spec}", ask=True)
    assert comparison.verdict == "tested" and "were not run" in comparison.reason
    assert [path.name for path in tmp_path.iterdir()] == ["child.pl"]


def test_actions_are_compared_and_not_run(gate):
    spec = "p(X) :- X > 1, action(mail(X), make_directory(sent), [])."
    assert gate(spec, "p(X) :- X > 1.").verdict == "refuted"
    unseen = gate(
        "p(1). p(2) :- make_directory(sent).", "p(1). p(2) :- make_directory(sent), fail."
    )
    assert unseen.verdict == "unknown" and not Path("sent").exists()


def test_the_command_exits_with_the_verdict_and_writes_no_ledger(tmp_path):
    texts = {"a": f"{RANGE} {BIG}", "b": f"ok(_). {BIG}", "c": f"{RANGE} big(_)."}
    for name, text in texts.items():
        (tmp_path / f"{name}.pl").write_text(text)
    command = [sys.executable, "-m", "orlog", "compare", "--json", "a.pl"]
    runs = [
        subprocess.run([*command, f"{name}.pl"], cwd=tmp_path, capture_output=True, text=True)
        for name in "abcd"
    ]
    assert [run.returncode for run in runs] == [0, 1, 3, 2]
    assert json.loads(runs[1].stdout)["counterexample"]["parent"] == "false"
    assert len(list(tmp_path.iterdir())) == 3
