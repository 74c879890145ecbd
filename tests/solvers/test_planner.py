"""The planner, plan/3 and valid_plan/3, with the real Fast Downward."""

import itertools
import random
from pathlib import Path

import pytest

from orlog.errors import DataError, Rejected, SetupError, SpecError
from orlog.solvers.base import Solution, Task
from orlog.solvers.isolated import GaveUp
from orlog.solvers.planner import SOLVER, downward, plan, valid_plan
from orlog.terms import Term

HERE = Path(__file__).parent
LIMITS = {"folder": HERE, "seconds": 60}
TASK = Task("", outputs={"Plan": None}, args=["lifts.pddl"], **LIMITS)
UP = "(:init (lift-at lobby) (waits ann lobby)) (:goal (waits ann top))"


def random_problem(seed):
    dice = random.Random(seed)
    floors = ["lobby", "mid", "top"]
    return f"""(define (problem p) (:domain lifts)
        (:objects ann - guest pat - porter mid top - floor)
        (:init (lift-at {dice.choice(floors)}) (= (total-cost) 0)
               {" ".join(f"(locked {floor})" for floor in floors if dice.random() < 0.5)}
               (waits ann {dice.choice(floors)}) (waits pat {dice.choice(floors)}))
        (:goal (and (waits ann {dice.choice(floors)}) (not (lift-at {dice.choice(floors)})))))"""


def is_valid(problem, steps):
    try:
        valid_plan("lifts.pddl", problem, steps, **LIMITS)
    except Rejected:
        return False
    return True


@pytest.mark.filterwarnings("ignore:'parseString' deprecated")
@pytest.mark.parametrize("seed", range(8))
def test_verdicts_agree_with_a_search_of_unified_plannings_simulator(seed):
    from unified_planning.engines import UPSequentialSimulator
    from unified_planning.io import PDDLReader

    text = random_problem(seed)
    theirs = PDDLReader().parse_problem_string((HERE / "lifts.pddl").read_text(), text)
    simulator = UPSequentialSimulator(theirs)
    moves = [
        (action, objects)
        for action in theirs.actions
        for objects in itertools.product(*(theirs.objects(p.type) for p in action.parameters))
    ]
    paths = {simulator.get_initial_state(): []}
    pending, solvable = list(paths), False
    while pending and not solvable:
        state = pending.pop(0)
        solvable = simulator.is_goal(state)
        assert is_valid(text, paths[state]) == solvable
        for action, objects in moves:
            steps = [*paths[state], Term(action.name, map(str, objects))]
            if not simulator.is_applicable(state, action, objects):
                with pytest.raises(Rejected, match=f"Step {len(steps)},"):
                    valid_plan("lifts.pddl", text, steps, **LIMITS)
            elif (after := simulator.apply(state, action, objects)) not in paths:
                paths[after] = steps
                pending.append(after)
    assert bool(SOLVER.solve(text, TASK).rows) == solvable


def test_plan_is_a_list_of_action_terms():
    assert plan("lifts.pddl", UP, **LIMITS) == [
        Term("get-in", ["ann", "lobby"]),
        Term("move", ["lobby", "top"]),
        Term("all-out", ["top"]),
    ]
    assert plan("lifts.pddl", "(:init) (:goal (alarm))", **LIMITS) == ["ring"]
    assert plan("lifts.pddl", "(:init (alarm)) (:goal (alarm))", **LIMITS) == []


def test_provably_no_plan_is_false():
    locked = UP.replace("(:init", "(:init (locked top)")
    assert SOLVER.solve(locked, TASK).rows == []
    assert SOLVER.recheck(locked, TASK, Solution([]))
    assert not SOLVER.recheck(UP, TASK, Solution([]))
    with pytest.raises(Rejected, match="No plan"):
        plan("lifts.pddl", locked, **LIMITS)


def test_running_out_of_time_is_not_false():
    with pytest.raises(TimeoutError):
        plan("lifts.pddl", UP, folder=HERE, seconds=0)
    with pytest.raises(GaveUp):
        SOLVER.solve(UP, Task("", args=["lifts.pddl"], folder=HERE, seconds=0))
    many = " ".join(f"?v{n}" for n in range(40))
    endless = f"(:objects a b - floor) (:init) (:goal (exists ({many}) (alarm)))"
    with pytest.raises(TimeoutError):
        valid_plan("lifts.pddl", endless, [], folder=HERE, seconds=0.05)


def test_a_wrong_plan_from_the_planner_is_not_passed_on(monkeypatch):
    monkeypatch.setattr("orlog.solvers.planner.search", lambda *_, seconds: "(ring)")
    with pytest.raises(TimeoutError, match="without reaching"):
        plan("lifts.pddl", UP.replace("ann", "bea"), **LIMITS)


def test_missing_planner_says_what_to_install(monkeypatch):
    monkeypatch.setattr(downward, "find_spec", lambda name: None)
    with pytest.raises(SetupError, match="pip install up-fast-downward"):
        plan("lifts.pddl", UP.replace("ann", "cy"), **LIMITS)


@pytest.mark.parametrize(
    "steps",
    [
        "(GET-IN ann lobby) ; aboard\n(move lobby top)\n(all-out top)\n",
        "1. get_in(ann, lobby)\n2. move(lobby, top)\n3. all_out(top)",
        ["(get-in ann lobby)", Term("move", ["lobby", "top"]), Term("all_out", ["top"]), "ring"],
    ],
)
def test_a_plan_may_be_text_or_terms(steps):
    assert is_valid(UP, steps)


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ("(ring) (all-out top)", "Step 2, (all-out top), fails: it needs (lift-at top)."),
        ("(fly)", "Step 1, (fly), fails: the actions are move, get-in, all-out, ring."),
        ("(move lobby)", "Step 1, (move lobby), fails: move takes 2 arguments."),
        ("(move lobby ann)", "Step 1, (move lobby ann), fails: there is no floor called ann."),
        ("", "The plan ends without reaching the goal (waits ann top)."),
        (7, "A plan is a list of actions, or text with one (action ...) a line."),
    ],
)
def test_rejection_names_the_step_that_fails(steps, reason):
    with pytest.raises(Rejected) as caught:
        valid_plan("lifts.pddl", UP, steps, **LIMITS)
    assert str(caught.value) == reason


@pytest.mark.parametrize(
    ("problem", "reason"),
    [
        ("(:init (flies ann)) (:goal (alarm))", "no predicate flies"),
        ("(:init (aboard)) (:goal (alarm))", "aboard takes 1 arguments, not 0"),
        ("(:objects ann - guest) (:init (aboard bob)) (:goal (alarm))", "bob is not declared"),
        ("(:init (aboard x) (locked x)) (:goal (alarm))", "x is of type person, not floor"),
        ("(:objects x - cat) (:init) (:goal (alarm))", "no type cat"),
        ("(:init) (:goal (aboard ?p))", r"\?p is not declared"),
        ("(:init) (:goal (forall (- guest) (alarm)))", "needs variables"),
        pytest.param(f"(:init ({'a' * 999})) (:goal (alarm))", "Syntax error", id="long name"),
        ("(:init (alarm))", r"one \(:goal"),
        ("(get-in ann lobby)", "Syntax error on line 1"),
    ],
)
def test_a_faulty_problem_is_an_error_and_not_a_no(problem, reason):
    with pytest.raises(DataError, match=reason):
        plan("lifts.pddl", problem, **LIMITS)
    with pytest.raises(DataError, match=reason):
        valid_plan("lifts.pddl", problem, [], **LIMITS)


def test_problems_with_the_same_plan_still_vote_apart():
    plain, more = (SOLVER.solve(UP.replace("(:init", f"(:init {x}"), TASK) for x in ("", "(alarm)"))
    assert plain.rows == more.rows
    assert plain.key != more.key


@pytest.mark.parametrize("text", [None, "(define (domain d) (:derived (p) (q)))", UP])
def test_a_faulty_domain_is_a_spec_error(text, tmp_path):
    if text:
        (tmp_path / "d.pddl").write_text(text)
    with pytest.raises(SpecError, match="d.pddl cannot be read"):
        SOLVER.prompt(Task("", args=["d.pddl"], folder=tmp_path))
