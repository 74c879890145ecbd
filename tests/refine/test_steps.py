import re

import pytest

from orlog import Engine, Rejected, compare
from orlog.clauses import parse_clauses
from orlog.refine.candidates import check_candidate
from orlog.refine.version import Version

TOTAL = """% Totals.
total(Bill, Amount) :-   @("'Amount' is the total cost of 'Bill'").   % bare
:- example(total("3 pens at 14", 42), true).
"""
FACTOR = """factor(N, F) :- @("'F' is the least prime factor of 'N'", [F : integer]).\n"""
PETS = """small_pet(hamster).
small_pet(X) :- @("'X' is a small animal that is kept at home").
"""
ANIMALS = {"cat": (4, True), "horse": (500, True), "wren": (1, False), "rat": (1, True)}
PARTS = """
weight(X, Kilos) :- @("'Kilos' is the weight of 'X'", [Kilos : integer]).
tame(X) :- @("'X' is tame").
"""


def shopkeeper(prompt, bill):
    count, price = re.findall(r"\d+", bill)
    return str(int(count) * int(price)) if "Amount is a" in prompt else f"{count} * {price}"


def zoologist(prompt, animal):
    weight, tame = ANIMALS[animal]
    if "weight" in prompt:
        return str(weight)
    return tame if "tame" in prompt else weight < 10 and (tame or "home" not in prompt)


def ask_about_animals(engine):
    return [engine.query("small_pet(X)", X=name).status for name in ANIMALS]


def test_formalize_raises_the_grade_after_a_wrong_and_a_forbidden_candidate(proposing):
    engine, model = proposing(
        TOTAL,
        shopkeeper,
        "[Amount : between(1, 45), solver(arithmetic)]",
        "[Amount : number, verify(shell(Amount))]",
        "[Amount : number, solver(arithmetic)]",
    )
    assert engine.query('total("5 mugs at 12", A)').grade == "assumed"
    refinement = engine.refine(step="formalize")
    assert '?- total("5 mugs at 12"' in model.feedback
    assert "shell/1 is not defined, or not allowed" in model.feedback
    note = re.search("% Formalized: tested on .*\n", refinement.text)[0]
    assert refinement.text.replace(note, "") == TOTAL.replace(
        "'Bill'\")", "'Bill'\", [Amount : number, solver(arithmetic)])"
    )
    engine.reload(refinement.text)
    result = engine.query('total("5 mugs at 12", A)')
    assert (result.answers[0]["A"], result.grade, result.usage.calls) == (60, "solved", 0)


def test_a_verifier_must_refuse_other_answers(proposing):
    least = {15: 3, 49: 7, 22: 2, 143: 11}
    right = "verify((F > 1, N mod F =:= 0, G is F - 1, \\+ (between(2, G, D), N mod D =:= 0)))"
    engine, model = proposing(
        FACTOR, lambda _, n: str(least[n]), "[verify((F > 0, N > 0))]", f"[{right}]"
    )
    for number in least:
        engine.query("factor(N, F)", N=number)
    refinement = engine.refine("formalize")
    assert "does not decide which is right" in model.feedback
    assert not engine.ledger.facts()
    assert refinement
    engine.reload(refinement.text)
    assert engine.query("factor(49, F)", limit=1).grade == "verified"


def test_decompose_splits_an_oracle_after_a_wrong_and_a_forbidden_candidate(proposing):
    engine, model = proposing(
        PETS,
        zoologist,
        "small_pet(X) :- weight(X, K), K < 900, tame(X)." + PARTS,
        ":- initialization(halt).\nsmall_pet(X) :- weight(X, K), K < 10, tame(X)." + PARTS,
        "small_pet(X) :- weight(X, K), K < 10, tame(X)." + PARTS,
    )
    before = ask_about_animals(engine)
    refinement = engine.refine("decompose")
    assert "?- small_pet(horse)" in model.feedback
    assert "A directive is not allowed" in model.feedback
    assert [step.verdict for step in refinement.steps] == ["tested"]
    assert refinement.saving.calls < 0
    engine.reload(refinement.text)
    assert ask_about_animals(engine) == before
    stated = engine.query("small_pet(hamster)")
    assert (len(stated.answers), stated.complete, stated.usage.calls) == (1, True, 0)


def test_decompose_goes_to_the_given_depth_from_outlines(proposing):
    def outline(request):
        if "at home" in request.inputs["Subject"]:
            return "all\n'X' is small\n'X' is tame"
        return (
            "any\n'X' is very small\n'X' is fairly small"
            if "small" in str(request.inputs)
            else "none"
        )

    engine, _ = proposing(PETS, zoologist, outline)
    before = ask_about_animals(engine)
    refinement = engine.refine("decompose", depth=2)
    passed = [step.subject for step in refinement.steps if step.verdict == "tested"]
    assert passed == ["small_pet/1", "small/1"]
    assert len(refinement.steps) == 3
    engine.reload(refinement.text)
    assert ask_about_animals(engine) == before


@pytest.mark.parametrize(
    "table",
    [
        "small_pet(X) :- member(X, [cat, rat]), tame(X).",
        "small_pet(X) :- X \\== horse, tame(X).",
        "small_pet(X) :- known(X), tame(X). known(cat). known(rat).",
        "small_pet(X) :- downcase_atom(X, Y), once((Y = cat ; Y = rat)), tame(X).",
    ],
)
def test_decompose_takes_no_table_of_the_cases_seen(proposing, table):
    engine, model = proposing(PETS, zoologist, table + """ tame(X) :- @("'X' is tame").""")
    ask_about_animals(engine)
    assert engine.refine("decompose").text is None
    assert "names single cases of 'X'" in model.feedback


@pytest.mark.parametrize(
    "table",
    [
        "verify(member(N-F, [15-3, 49-7, 22-2]))",
        "verify((N =:= 15, F =:= 3 ; N =:= 49, F =:= 7 ; N =:= 22, F =:= 2))",
    ],
)
def test_formalize_takes_no_table_of_the_cases_seen(proposing, table):
    least = {15: 3, 49: 7, 22: 2}
    engine, model = proposing(FACTOR, lambda _, n: str(least[n]), f"[{table}]")
    for number in least:
        engine.query("factor(N, F)", N=number)
    assert engine.refine("formalize").text is None
    assert "names single cases of 'N'" in model.feedback


@pytest.mark.parametrize(
    "split",
    [
        "pet(X) :- small(X) ; tame(X).",
        "pet(X) :- small(X). pet(X) :- tame(X).",
        "pet(X) :- either(X), X \\== none. either(X) :- small(X). either(X) :- tame(X).",
    ],
)
def test_a_split_holds_once_where_the_oracle_did(proposing, split):
    def keeper(prompt, animal):
        small, tame = ANIMALS[animal][0] < 10, ANIMALS[animal][1]
        return small or tame if "or tame" in prompt else tame if "tame" in prompt else small

    parts = """ small(X) :- @("'X' is small"). tame(X) :- @("'X' is tame")."""
    engine, _ = proposing("""pet(X) :- @("'X' is small or tame").""", keeper, split + parts)
    assert all(engine.query("pet(X)", X=name) for name in ANIMALS)
    engine.reload(engine.refine("decompose").text)
    assert [len(engine.query("pet(X)", X=name).answers) for name in ANIMALS] == [1] * 4


def test_a_split_gives_one_value_even_to_a_caller_that_brings_another(proposing):
    def sorter(prompt, animal):
        weight = ANIMALS[animal][0]
        return str(weight) if "weight" in prompt else "large" if weight > 99 else "small"

    spec = """size(X, Size) :- @("'Size' is the size of 'X'", [Size : oneof([small, large])])."""
    split = "size(X, large) :- weight(X, K), K > 99. size(X, small) :- weight(X, K), K > 0."
    engine, _ = proposing(spec, sorter, split + PARTS.partition("tame")[0])
    assert all(engine.query("size(X, S)", X=name) for name in ("cat", "rat"))
    engine.reload(engine.refine("decompose").text)
    assert [answer["S"] for answer in engine.query("size(horse, S)")] == ["large"]
    assert engine.query("size(horse, small)").status == "false"


def test_with_no_evidence_no_call_is_made(proposing):
    engine, _ = proposing(PETS, zoologist, "none")
    refinement = engine.refine("decompose")
    assert (refinement.text, refinement.usage.calls) == (None, 0)
    assert "no settled answer and no example" in str(refinement)


def test_proposals_and_the_gate_share_one_budget(proposing):
    engine, _ = proposing(PETS, zoologist, "small_pet(X) :- weight(X, K), K < 10, tame(X)." + PARTS)
    ask_about_animals(engine)
    spent = engine.usage.calls
    refinement = engine.refine("decompose", max_calls=8)
    assert refinement.text is None
    assert 0 < refinement.usage.calls == engine.usage.calls - spent <= 8


def test_with_no_step_the_costliest_oracle_goes_first_and_the_rest_follow(proposing):
    def oracle(prompt, value):
        return value > 17 if isinstance(value, int) else shopkeeper(prompt, value)

    spec = TOTAL + """adult(Age) :- @("someone of 'Age' may vote").\n"""
    engine, _ = proposing(spec, oracle, "[Amount : number, solver(arithmetic)]")
    engine.query('total("5 mugs at 12", A)')
    for age in range(48):
        engine.query("adult(A)", A=age)
    refinement = engine.refine()
    passed = [(step.name, step.subject) for step in refinement.steps if step.verdict != "failed"]
    assert passed == [("distill", "adult/1"), ("formalize", "total/2")]
    assert refinement.saving.calls == 48 * 3
    with Engine(text=refinement.text) as child:
        assert compare(engine, child).verdict != "refuted"


@pytest.fixture(scope="module")
def version():
    spec = "p(X) :- @(\"'X' holds\").\nlimit(3).\nlog(X) :- assertz(seen(X)).\nrun(G) :- call(G).\n"
    with Engine(text=spec + "act(X) :- p(X), action(X, true, []).") as engine:
        loaded = Version(engine, engine.text)
        yield loaded
        loaded.close()


@pytest.mark.parametrize(
    ("candidate", "reason"),
    [
        ("p(X) :- py_call(X, _).", "py_call/2 is not defined"),
        ("p(X) :- log(X).", "log/1 is not defined"),
        ("p(X) :- run(X).", "run/1 is not defined"),
        ("p(X) :- act(X).", "act/1 is not defined"),
        ("limit(4).", "limit/1 already exists"),
        ("member(_, _).", "member/2 already exists"),
        ("false :- p(a).", "cannot be defined"),
        ("example(p(a), true).", "cannot be defined"),
        ("p(X) :- @(X).", "An oracle is written"),
        ("p(X) :- @(\"'Y' is so\").", "not a variable of its clause"),
        ("p(X) :- @(\"'X'\", [model(other)]).", "is not allowed"),
        ("p(X) :- @(\"'X'\", [solver(planner('a.pddl'))]).", "is not allowed"),
        ("p(X) :- @(\"'X'\", [X : list(grammar('a.lark'))]).", "may not name a file"),
        ("p(X) :- T = grammar(a), @(\"'X'\", [X : T]).", "must be written out"),
        ("p(X) :- @(\"'X'\", [check(write(X))]).", "write/1 is not defined"),
    ],
)
def test_a_candidate_can_neither_act_nor_edit_its_judges(version, candidate, reason):
    with pytest.raises(Rejected, match=reason):
        check_candidate(version, parse_clauses(candidate), ("p", 1), oracles=True)


def test_one_candidate_that_passes_among_failures_is_not_a_vote(proposing):
    right = "small_pet(X) :- weight(X, K), K < 10, tame(X)." + PARTS
    engine, _ = proposing(PETS, zoologist, right, "small_pet(X) :- halt.")
    ask_about_animals(engine)
    refinement = engine.refine("decompose")
    assert refinement.text is None
    assert "1 candidate passed the gate, and none won the vote" in str(refinement)
