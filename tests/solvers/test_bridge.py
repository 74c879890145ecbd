"""What lies between a solver and the vote: replies, output types and a user's slips."""

import datetime
from dataclasses import dataclass

import pytest

from orlog import Engine, OrlogError, Prompt, Rejected, Solution, Term

SPEC = """p(X, A) :- @("'A' of 'X'", [A : {}, solver({})])."""


@dataclass
class Returns:
    solution: object
    name = "mine"
    purpose = "tests"

    def prompt(self, task):
        return Prompt("Write.", [], task.text)

    def solve(self, source, task):
        return self.solution

    def recheck(self, source, task, solution):
        return True


def query(kind, solver, model, **options):
    with Engine(text=SPEC.format(kind, solver), model=model, **options) as engine:
        return engine.query("p('2 and 3', A)")


@pytest.mark.parametrize("reply", ["`2 * 3`", "```2 * 3```", "`2 * 3`."])
def test_input_may_stand_in_backticks(reply):
    assert query("number", "arithmetic", lambda request: reply).answers[0]["A"] == 6


@pytest.mark.parametrize(
    ("solver", "kind", "reply"),
    [
        ("logic", "number", "6"),
        ("logic", "oneof([good, bad])", "good"),
        ("arithmetic", "oneof([good, bad])", "good"),
        ("arithmetic", "optional(date)", "2024-03-01"),
        ("constraints", "move(atom, atom)", "move(a, b)"),
    ],
)
def test_solver_that_cannot_give_the_type_is_an_error_and_auto_assumes(solver, kind, reply):
    result = query(kind, "auto", lambda request: solver if "Task" in request.inputs else reply)
    assert (result.status, result.grade, result.usage.calls) == ("true", "assumed", 6)
    with pytest.raises(OrlogError, match="does not fit A"):
        query(kind, solver, lambda request: reply)


@pytest.mark.parametrize(
    ("solution", "slip"),
    [
        (None, "None. Return a Solution"),
        (Solution([4]), r"the rows \[4\]. Each answer is a list"),
        (Solution(["4"]), "the rows"),
        (Solution([[4]], evidence={"a"}), "a Solution whose evidence"),
        (Solution([[4]], weight=0), "the weight 0"),
    ],
)
def test_slip_in_a_users_solver_is_named(solution, slip):
    with pytest.raises(OrlogError, match=f"solver mine returned {slip}"):
        query("number", "mine", lambda request: "x", solvers=[Returns(solution)])


def test_reply_with_several_code_blocks_is_asked_for_again():
    def model(request):
        second = "2 * 3" if request.feedback else "2"
        return f"```\n{second}\n```\nThat is:\n```\n2 * 3\n```"

    result = query("number", "arithmetic", model)
    assert (result.answers[0]["A"], result.usage.calls) == (6, 6)


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("atom", "Acme Inc."),
        ("atom", "sorry, closed"),
        ("list(atom)", ["*Star*", "Acme Inc."]),
        ("set(atom)", ["Bob", "bob"]),
        ("pair(atom, integer)", Term("pair", ["'x'", 1])),
    ],
)
def test_result_is_not_tidied_as_a_reply_would_be(kind, value):
    result = query(kind, "mine", lambda request: "x", solvers=[Returns(Solution([[value]]))])
    assert result.answers[0]["A"] == value


class Strict(Returns):
    def recheck(self, source, task, solution):
        return self.solution.rows == solution.rows


@pytest.mark.parametrize("value", [True, datetime.date(2024, 1, 2), (1, 2), {"a": 1}])
def test_python_value_from_a_users_solver_passes_the_audit(load, value):
    spec = """p(X, A) :- @("'A' of 'X'", [solver(mine)])."""
    engine = load(spec, lambda request: "x", solvers=[Strict(Solution([[value]]))])
    assert engine.query("p(x, A)").grade == "solved"
    assert engine.audit()


def test_users_solver_is_run_again_on_the_stored_input(load):
    solver = Returns(Solution([[1]]))
    engine = load(SPEC.format("integer", "mine"), lambda request: "x", solvers=[solver])
    engine.query("p(x, A)")
    solver.solution = Solution([[2]])
    result = engine.query("p(x, A)")
    assert (result.answers[0]["A"], result.usage.calls) == (2, 0)


def test_rejected_input_is_solved_once_however_often_it_comes():
    sources = []

    class Refuses(Returns):
        def solve(self, source, task):
            sources.append(source)
            raise Rejected("It ran out of time.")

    result = query("integer", "mine", lambda request: "x", solvers=[Refuses(None)])
    assert (result.status, result.usage.calls > 3, sources) == ("unknown", True, ["x"])


@pytest.mark.parametrize(
    ("goal", "status"),
    [
        ("p(a, c), retract(edge(b, c)), p(a, c)", "false"),
        ("\\+ p(a, d), assertz(edge(c, d)), p(a, d)", "true"),
    ],
)
def test_rules_see_what_the_query_has_changed(load, goal, status):
    spec = ":- dynamic edge/2. edge(a, b). edge(b, c).\n" + SPEC.format("atom", "rules")
    engine = load(spec, lambda request: "p(X, Y) :- edge(X, Y). p(X, Y) :- edge(X, Z), p(Z, Y).")
    assert engine.query(goal).status == status
