"""The example specs of the arithmetic, logic and constraints solvers, through the engine."""

from pathlib import Path

from orlog import Engine

EXAMPLES = Path(__file__).parents[2] / "examples"


def query(example, goal, replies):
    def model(request):
        return replies[request.index]

    with Engine(EXAMPLES / f"{example}.pl", model=model, ledger=None) as engine:
        result = engine.query(goal)
        return result, result.why()


def test_calculations_vote_by_result_and_a_stated_one_casts_no_vote():
    replies = ["307867347", "738291 * 417", "417*738291", "weeks = 417; weeks * 738291"]
    result, _ = query("word_problems", "problem(mill, T), answer(T, N)", replies)
    assert (result.answers[0]["N"], result.grade, result.usage.calls) == (307867347, "solved", 4)


def test_two_proofs_decide_and_show_their_premises():
    replies = ["C(kim); all x. C(x) -> E(x); V(kim); E(kim)"] * 2
    result, why = query("entailment", "argument(badge, T), verdict(T, V)", replies)
    assert (result.answers[0]["V"], result.usage.calls) == ("entailed", 2)
    assert "The proof uses" in why


def test_option_label_takes_the_declared_type():
    replies = ["order x, y, z; z is before x; y is before z; A: x = 1; B: y = 1"] * 3
    result, _ = query("line_up", "puzzle(servers, T), choice(T, C)", replies)
    assert result.answers[0]["C"] == "b"


def test_rota_wins_only_when_the_rules_agree():
    rules = "mon, tue in {ann, cy}; tue = cy"
    replies = [rules, f"{rules}; mon != cy", rules, rules, rules]
    result, _ = query("rota", "week_rota(usual, R)", replies)
    assert list(map(str, result.answers[0]["R"])) == ["shift(mon, ann)", "shift(tue, cy)"]
    assert result.usage.calls == 5


def test_agreed_conflict_is_false_and_names_the_rules():
    replies = ["mon, wed in {ann, bob}\nwed != ann # Ann is away\nwed != bob # Bob is away"] * 3
    result, why = query("rota", "week_rota(holidays, R)", replies)
    assert (result.status, result.grade) == ("false", "solved")
    assert "These rules cannot all hold" in why
    assert "Bob is away" in why
