import json

SPEC = """
:- dynamic count/1.
limit(meal, 50).
limit(travel, L) :- limit(meal, M), L is 2 * M.
kind(R, K) :- @("'K' is the kind of 'R'", [K : oneof([meal, travel])]).
allowed(R, Amount) :- kind(R, K), limit(K, L), Amount =< L.
allowed(R, _) :- exempt(R).
exempt(boss).
noisy(R) :- assertz(count(R)), write(hello), kind(R, meal).
"""


def travel(request):
    return "travel"


def test_a_proof_expands_native_goals_down_to_stated_facts(load):
    assert load(SPEC, travel).query("allowed(taxi, 80)").why() == (
        "allowed(taxi, 80)  [rule, <text>:6]\n"
        "├─ kind(taxi, travel)  [assumed: vote travel x3]\n"
        "├─ limit(travel, 100)  [rule, <text>:4]\n"
        "│  ├─ limit(meal, 50)  [stated, <text>:3]\n"
        "│  └─ 100 is 2*50\n"
        "└─ 80=<100"
    )


def test_why_not_shows_where_each_clause_failed(load):
    assert load(SPEC, travel).query("allowed(taxi, 200)").why() == (
        "allowed(taxi, 200)  [fails]\n"
        "├─ allowed(taxi, 200)  [clause, <text>:6]\n"
        "│  └─ 200=<100  [fails]\n"
        "└─ allowed(taxi, 200)  [clause, <text>:7]\n"
        "   └─ exempt(taxi)  [fails]\n"
        "      └─ no clause matches"
    )


def test_why_unknown_lists_the_open_questions(load):
    assert (
        "kind(taxi, K)  [undecided: the model raised" in load(SPEC).query("allowed(taxi, 1)").why()
    )


def test_why_repeats_no_side_effect_and_makes_no_call(load, capsys):
    engine = load(SPEC, travel)
    for goal in ("noisy(a)", "ignore(noisy(b))"):
        assert "kind(" in engine.query(goal).why()
    assert (capsys.readouterr().out, engine.usage.calls) == ("hellohello", 6)
    assert len(engine.query("count(_)").answers) == 2


def test_the_record_for_an_auditor_names_the_spec_the_model_and_who_confirmed(load):
    def model(request):
        return "travel"

    model.model_id = "scripted"
    engine = load(SPEC, model)
    engine.confirm("kind(bus, travel)", by="finance", note="checked the ticket")
    record = engine.query("allowed(taxi, 80), allowed(bus, 80)").to_dict(proof=True)
    assert json.loads(json.dumps(record)) == record
    assert (record["models"], len(record["spec"]["sha256"])) == (["scripted"], 64)
    assert record["answers"][0]["confirmed"][0]["certificate"]["by"] == "finance"
    assert "confirmed by finance" in json.dumps(record["proof"])


def test_a_proof_does_not_copy_a_long_list(load):
    items = list(range(20_000))
    (answer,) = load(SPEC, travel).query("member(7, L), kind(a, _)", L=items).answers
    assert answer["L"] == items
    assert "member(7, [0, 1," in answer.why()
    assert len(answer._proof) < 1_000


def test_text_in_a_proof_cannot_drive_the_terminal(load):
    result = load(SPEC, travel).query("allowed(R, 1)", R="\x1b[2Jx")
    assert "\x1b" not in result.why() + repr(result)
