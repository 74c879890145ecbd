"""What lies between a solver and the vote: replies, output types and a user's slips."""

from dataclasses import dataclass

import pytest

from orlog import Engine, OrlogError, Prompt, Solution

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
