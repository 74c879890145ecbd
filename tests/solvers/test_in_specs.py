"""The planner, rules and checked-code examples through the engine, with a scripted model."""

import re
from pathlib import Path

from orlog import Engine, Term

EXAMPLES = Path(__file__).parents[2] / "examples"
ROUTE = "route(X, X, [X]). route(X, Y, [X|T]) :- edge(X, Z), route(Z, Y, T)."
CACHE = """
class LRUCache(dict):
    def __init__(self, capacity): self.capacity = capacity
    def get(self, key):
        if key in self: self[key] = self.pop(key)
        return super().get(key, -1)
    def put(self, key, value):
        self.pop(key, None)
        self[key] = value
        if len(self) > self.capacity: del self[next(iter(self))]
"""


def example(name, model):
    return Engine(EXAMPLES / name, model=model, ledger=None)


def audited(engine):
    audit = engine.audit()
    return audit.checked, audit.failures


def translate(request):
    phrase = request.inputs["Phrase"]
    named = ", ".join(re.findall(r"\b[xy]\b", phrase))
    name = next((x for x in ("courier_at", "lies_at", "road") if x[:4] in phrase), None)
    return f"{name}({named})" if name else "bag_empty"


def test_a_phrase_is_translated_once_for_all_statements():
    with example("courier/courier.pl", translate) as engine:
        first = engine.query("job(vaccine, Text), courier_plan(Text, Plan)")
        second = engine.query("job(stranded, Text), courier_plan(Text, Plan)")
    assert first.answers[0]["Plan"][-1] == Term("deliver", ["vaccine", "clinic"])
    assert (first.grade, second.status) == ("assumed", "false")
    assert (first.usage.calls, second.usage.calls) == (12, 0)


def test_a_whole_problem_gives_a_solved_plan_or_a_solved_no():
    with example("courier/courier.pl", lambda request: request.inputs["Statement"]) as engine:
        problem = "(:init (courier_at a) (road a b)) (:goal (courier_at {}))".format
        there, nowhere = (engine.query("whole_plan(S, Plan)", S=problem(x)) for x in "bc")
        assert audited(engine) == (2, [])
    assert (there.answers[0]["Plan"], there.grade) == ([Term("ride", "ab")], "solved")
    assert (nowhere.status, nowhere.grade) == ("false", "solved")


def test_the_step_that_fails_is_shown_to_the_next_attempt():
    spec = """trip(Domain, Plan) :- atom(Domain), @("'Plan' gets to c", [Plan : text, verify(
        valid_plan(Domain, "(:init (courier_at a) (road a b) (road b c)) (:goal (courier_at c))",
                   Plan))])."""

    def model(request):
        told = any("Step 1, (ride b c), fails" in reason for reason in request.feedback)
        return "(ride a b) " * told + "(ride b c)"

    with Engine(text=spec, model=model) as engine:
        result = engine.query("trip(D, Plan)", D=str(EXAMPLES / "courier/courier.pddl"))
    assert (result.grade, result.usage.calls) == ("verified", 2)


def test_rules_find_the_right_arm_and_a_guess_casts_no_vote():
    def model(request):
        return ROUTE if request.feedback else "route(n12, n40, [n12, n55, n40])."

    with example("star_graph.pl", model) as engine:
        result = engine.query("route(n12, n40, Nodes)")
        assert engine.query("route(n55, n40, _)").status == "false"
        assert audited(engine) == (2, [])
    assert [answer["Nodes"] for answer in result.answers] == [["n12", "n23", "n69", "n40"]]
    assert result.grade == "solved"


def test_rules_see_the_facts_as_they_are_now():
    spec = """:- dynamic edge/2.
        route(X, Y, Nodes) :- @("'Nodes' leads from 'X' to 'Y'", [solver(rules)])."""
    with Engine(text=spec, model=lambda request: ROUTE) as engine:
        assert engine.query("route(a, b, Nodes)").status == "false"
        engine.query("assertz(edge(a, b))")
        assert engine.query("route(a, b, Nodes)").status == "true"
        assert engine.query("retract(edge(a, b)), route(a, b, Nodes)").status == "false"


def test_code_is_rewritten_until_its_tests_pass():
    def model(request):
        told = any("test_an_absent_key_gives_minus_one" in reason for reason in request.feedback)
        return f"```python{CACHE if told else CACHE.replace('-1', 'None')}```"

    with example("lru_cache/lru_cache.pl", model) as engine:
        result = engine.query("lru_cache(Code)")
        assert audited(engine) == (1, [])
    assert (result.grade, result.usage.calls) == ("verified", 2)
