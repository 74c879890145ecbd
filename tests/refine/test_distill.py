import random

import pytest

from orlog import Engine, Term
from orlog.refine.features import Feature
from orlog.refine.search import search
from orlog.terms import Var
from orlog.testing import noisy

DRAW = random.Random(0)
PARCELS = {f"p{n}": (DRAW.randint(1, 99), DRAW.choice(["air", "sea", "road"])) for n in range(500)}
FACTS = "".join(f"weight({name}, {weight}).\n" for name, (weight, _) in PARCELS.items()) + "".join(
    f"route({name}, {route}).\n" for name, (_, route) in PARCELS.items()
)
ORACLE = """cheap(Parcel) :- @("'Parcel' is cheap to send").\n"""


def is_cheap(_, parcel):
    weight, route = PARCELS[parcel]
    return weight <= 60 and route != "air"


def is_light(_, parcel):
    return PARCELS[parcel][0] <= 50


def settle(engine, goal="cheap(P)", count=100):
    return [engine.query(goal, P=name) for name in list(PARCELS)[:count]]


def test_the_search_cuts_calls_tenfold_with_no_model_and_no_loss():
    model = noisy(lambda request: "yes" if is_cheap("", request.inputs["Parcel"]) else "no", 0.05)
    with Engine(text=ORACLE + FACTS, model=model) as parent:
        settle(parent, count=200)
        spent = parent.usage.calls
        refinement = parent.refine("distill", offline=True)
        assert parent.usage.calls == spent
        assert parent.text == ORACLE + FACTS
    assert refinement.saving.before == spent > 10 * refinement.saving.after
    assert "held-out answers.\ncheap(Parcel) :-" in refinement.text
    fresh = list(PARCELS)[200:]
    with Engine(text=refinement.text, model=model) as child:
        assert [bool(child.query("cheap(P)", P=n)) for n in fresh] == [
            is_cheap("", n) for n in fresh
        ]
        assert child.usage.calls * 10 < 3 * len(fresh)
        assert child.query("cheap(unheard_of)", offline=True).status == "unknown"
        assert child.query("cheap(P)", offline=True).status == "unknown"


def test_random_answers_give_no_rules(proposing):
    engine, _ = proposing(ORACLE + FACTS, lambda _, parcel: random.Random(parcel).random() < 0.5)
    settle(engine, count=200)
    refinement = engine.refine("distill", offline=True)
    assert refinement.text is None
    assert "found no rule" in str(refinement)


@pytest.mark.parametrize("share", [0.5, 0.8, 0.95])
@pytest.mark.parametrize("size", [24, 60, 200])
def test_the_search_finds_nothing_in_noise_of_any_size_or_bias(share, size):
    draw = random.Random(f"{share} {size}")
    features = [
        Feature("number", (), Var(f"N{n}"), range(50), [draw.randrange(50) for _ in range(size)])
        for n in range(8)
    ]
    labels = [int(draw.random() < share) for _ in range(size)]
    assert search(features, list(map(str, range(size))), labels, 0) == []


@pytest.mark.parametrize("seed", range(6))
def test_rules_take_both_clear_ends_and_stay_out_of_the_grey_zone_between_them(seed):
    draw = random.Random(seed)
    weights = [draw.randrange(500) for _ in range(200)]
    labels = [int(weight < draw.choice([150, 300])) for weight in weights]
    feature = Feature("number", (), Var("W"), range(500), weights)
    no, yes = search([feature], list(map(str, range(200))), labels, 0)
    assert (no.goals[-1].name, yes.goals[-1].name) == (">=", "=<")
    assert 300 <= no.goals[-1].args[1] < 400
    assert 50 < yes.goals[-1].args[1] < 150


def test_a_model_is_corrected_past_a_wrong_rule_a_forbidden_one_and_a_table(proposing, tmp_path):
    def table(request):
        shown = [line for line in request.messages[-1]["content"].splitlines() if ": yes" in line]
        return "\n".join(line.partition(":")[0] + "." for line in shown if line.startswith("cheap"))

    engine, model = proposing(
        ORACLE + FACTS,
        is_light,
        "cheap(P) :- weight(P, W), W =< 80.",
        f"cheap(P) :- open('{tmp_path}/written', write, _), weight(P, W), W =< 50.",
        table,
        "cheap(P) :- spin(P).\nspin(P) :- spin(P).",
        "cheap(P) :- weight(P, W), W =< 50.\ncheap(P) :- weight(P, W), W > 50, !, fail.",
    )
    settle(engine)
    refinement = engine.refine("distill", search=False)
    assert "Rule 1 is wrong here. The oracle's answer is cheap(p" in model.feedback
    assert "open/3 is not defined, or not allowed" in model.feedback
    assert "must hold beyond the cases shown" in model.feedback
    assert "does not end" in model.feedback
    assert not list(tmp_path.iterdir())
    assert refinement.saving.after == 0
    with Engine(text=refinement.text, offline=True) as child:
        for name in list(PARCELS)[100:140]:
            assert bool(child.query("cheap(P)", P=name)) == is_light("", name)


def test_rules_give_values_and_yield_to_the_clauses_above(proposing):
    above = "tier(p400, special).\ntier(P, express) :- weight(P, 9).\n"
    oracle = """tier(P, Tier) :- @("'Tier' suits 'P'", [Tier : oneof([small, large])]).\n"""
    engine, _ = proposing(
        above + oracle + FACTS, lambda _, p: "small" if is_light("", p) else "large"
    )
    settle(engine, "tier(P, Tier)")
    text = engine.refine("distill", offline=True).text
    with Engine(text=text, offline=True) as child:

        def tiers(weight):
            name = next(n for n in reversed(PARCELS) if PARCELS[n][0] == weight)
            return [answer["T"] for answer in child.query("tier(P, T)", P=name)]

        assert [answer["T"] for answer in child.query("tier(p400, T)")] == ["special"]
        assert (tiers(9), tiers(20), tiers(80)) == (["express"], ["small"], ["large"])


def test_an_oracle_inside_a_body_gets_a_predicate_and_rules_over_its_own_inputs(proposing):
    spec = """fits(Box) :- Box = box(_, _), @("'Box' goes through the door").\n"""
    engine, _ = proposing(spec, lambda _, box: box.args[0] <= 20)
    for n in range(60):
        engine.query("fits(B)", B=Term("box", [n, n % 7]))
    with Engine(text=engine.refine("distill", offline=True).text, offline=True) as child:
        assert child.query("fits(box(3, 100))").status == "true"
        assert child.query("fits(box(99, 1))").status == "false"
        assert child.query("fits(box(wide, 1))").status == "unknown"


def test_an_answer_against_the_rule_is_overruled_only_within_a_tolerance(proposing):
    odd = next(name for name, (weight, _) in PARCELS.items() if 20 < weight < 30)
    engine, _ = proposing(ORACLE + FACTS, lambda _, p: is_light("", p) and p != odd)
    settle(engine, count=200)
    strict = engine.refine("distill", offline=True)
    lenient = engine.refine("distill", offline=True, tolerance=0.05)
    assert "overruling 1 assumed answer" in str(lenient)
    with Engine(text=strict.text, offline=True) as child:
        assert child.query("cheap(P)", P=odd).status != "true"


def test_a_second_distillation_does_not_repeat_the_first(proposing):
    engine, _ = proposing(ORACLE + FACTS, is_light)
    settle(engine)
    engine.reload(engine.refine("distill", offline=True).text)
    assert "0 settled answers that no rule gives" in str(engine.refine("distill", offline=True))


def test_a_negated_rule_says_nothing_of_a_thing_that_the_spec_never_met(proposing):
    fragile = [name for name in PARCELS if random.Random(name).random() < 0.5]
    facts = "".join(f"fragile({name}).\n" for name in fragile)
    engine, _ = proposing(ORACLE + FACTS + facts, lambda _, parcel: parcel not in fragile)
    settle(engine, count=48)
    with Engine(text=engine.refine("distill", offline=True).text, offline=True) as child:
        sturdy = next(name for name in reversed(PARCELS) if name not in fragile)
        assert child.query("cheap(P)", P=sturdy).status == "true"
        assert child.query("cheap(unheard_of)").status == "unknown"


def distilled(proposing, spec, oracle=is_light, goal="cheap(P)"):
    engine, _ = proposing(spec + FACTS, oracle)
    settle(engine, goal)
    return engine.refine("distill", offline=True)


def fresh(weight):
    return next(name for name in reversed(PARCELS) if PARCELS[name][0] == weight)


TIER = """tier(P, Tier) :- @("'Tier' suits 'P'", [Tier : oneof([small, large])]).\n"""


def tier(_, parcel):
    return "small" if is_light("", parcel) else "large"


def test_rules_stand_under_a_tabled_recursion(proposing):
    light, heavy, heavier = fresh(20), fresh(80), fresh(90)
    pairs = [(heavy, light), (light, heavy), (heavier, heavier)]
    links = "".join(f"same({one}, {other}).\n" for one, other in pairs)
    above = ":- table cheap/1.\ncheap(P) :- same(P, Q), cheap(Q).\n"
    with Engine(text=distilled(proposing, links + above + ORACLE).text, offline=True) as child:
        results = [child.query("cheap(P)", P=name) for name in (light, heavy, heavier)]
        assert [(each.status, len(each.answers)) for each in results] == [
            ("true", 1),
            ("true", 1),
            ("false", 0),
        ]


def test_no_rule_gives_a_value_that_a_tabled_recursion_could_give_too(proposing):
    above = "same(a, b).\n:- table tier/2.\ntier(P, T) :- same(P, Q), tier(Q, T).\n"
    refinement = distilled(proposing, above + TIER, tier, "tier(P, T)")
    assert refinement.text is None and "calls it again through a table" in str(refinement)


def test_rules_leave_to_the_oracle_what_a_constraint_forbids(proposing):
    constraints = """:- dynamic banned/1, promised/1.
        false :- cheap(P), banned(P).
        false :- promised(P), \\+ cheap(P).
    """
    light, heavy = fresh(20), fresh(80)
    with Engine(text=distilled(proposing, constraints + ORACLE).text, offline=True) as child:
        assert [child.query("cheap(P)", P=n).status for n in (light, heavy)] == ["true", "false"]
        assert child.query("assertz(banned(P)), cheap(P)", P=light).status == "false"
        assert child.query("assertz(promised(P)), cheap(P)", P=heavy).status == "unknown"


def test_a_constraint_on_one_value_leaves_the_others_to_the_rules(proposing):
    spec = ":- dynamic tall/1.\nfalse :- tier(P, small), tall(P).\n" + TIER
    with Engine(text=distilled(proposing, spec, tier, "tier(P, T)").text, offline=True) as child:
        goal = "assertz(tall(P)), tier(P, T)"
        assert child.query(goal, P=fresh(80)).answers[0]["T"] == "large"
        assert child.query(goal, P=fresh(20)).status == "unknown"


@pytest.mark.parametrize("body", ["cheap(P), dear(P)", "sent(P), weight(P, 0)"])
def test_a_constraint_that_rules_could_not_keep_stops_the_step(proposing, body):
    others = f"""dear(P) :- @("'P' is dear").\nsent(P) :- cheap(P).\nfalse :- {body}.\n"""
    refinement = distilled(proposing, ORACLE + others)
    assert refinement.text is None and "could not be kept" in str(refinement)
