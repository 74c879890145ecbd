"""What holds for every solver. To cover another one, add a `Case` to `CASES`."""

import random
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from orlog.errors import Rejected
from orlog.solvers import builtin_solver
from orlog.solvers.base import Solution, Task
from orlog.terms import Term, Value, Var


@dataclass(frozen=True)
class Case:
    name: str
    task: Task
    source: str
    rows: Sequence[Sequence[Value]]
    """The result of `source`."""
    reworded: str
    """Other text that must vote with `source`."""
    different: str
    """An input that must vote against it."""
    unusable: Sequence[str]
    """Inputs that parse, but contradict themselves, are ambiguous or only state a result."""

    @property
    def solver(self):
        return builtin_solver(self.name)

    def solve(self, source: str) -> Solution:
        return self.solver.solve(source, self.task)

    def ballot(self, source: str):
        solution = self.solve(source)
        return solution.key or solution.rows


CASES = [
    Case(
        "arithmetic",
        Task("What do 6 boxes of 7 hold?", outputs={"N": "integer"}),
        source="6 * 7",
        rows=[[42]],
        reworded="boxes = 6\nanswer / boxes = 7",
        different="6 + 7",
        unusable=["42", "x = 6; x = 7", "x + y = 7; answer = x"],
    ),
    Case(
        "logic",
        Task("Cats purr. Tom is a cat. Does Tom purr?", outputs={"Verdict": None}),
        source="all x. (Cat(x) -> Purrs(x))\nCat(tom)\nPurrs(tom)",
        rows=[["entailed"]],
        reworded="Feline(t)\n¬∃y (Feline(y) ∧ ¬Purr(y))\nPurr(t)",
        different="all x. (Purrs(x) -> Cat(x))\nCat(tom)\nPurrs(tom)",
        unusable=["entailed", "Purrs(tom)\nPurrs(tom)", "Cat(tom)\n-Cat(tom)\nPurrs(tom)"],
    ),
    Case(
        "constraints",
        Task("Ann is before Bob, who is before Cy. Where is Bob?", outputs={"Place": "integer"}),
        source="ann, bob, cy in 1..3\nann < bob\nbob < cy\nfind bob",
        rows=[[2]],
        reworded="order c, b, a; c > b > a; answer = b",
        different="order ann, bob, cy; bob < ann; bob < cy; find bob",
        unusable=["bob in 1..3; bob = 2", "order a, b, c; a < b; find b", "order a, b; a = b"],
    ),
    Case(
        "constraints",
        Task("Two days, two people.", outputs={"Rota": Term("list", ["atom"])}, args=("any",)),
        source="mon, tue in {ann, bob}\nmon != tue\nfind mon, tue",
        rows=[[["ann", "bob"]]],
        reworded="a, b in {bob, ann}; count([a, b], bob) = 1; find a, b",
        different="mon, tue in {ann, bob}\ntue = bob\nfind mon, tue",
        unusable=["mon, tue in {ann, bob}; mon = ann; tue = bob; find mon, tue"],
    ),
    Case(
        "planner",
        Task(
            "The lift is in the lobby. Send it to the top.",
            outputs={"Plan": None},
            args=("lifts.pddl",),
            folder=Path(__file__).parent,
        ),
        source="(:objects top - floor)\n(:init (lift-at lobby) (alarm))\n"
        "(:goal (and (lift-at top)))",
        rows=[[[Term("move", ["lobby", "top"])]]],
        reworded="(define (problem p) (:INIT (alarm) (lift-at lobby)) (:goal (lift-at top)))",
        different="(:init (lift-at top)) (:goal (lift-at lobby))",
        unusable=[
            "(:init (alarm)) (:goal (and))",
            "(:init (alarm) (not (alarm))) (:goal (alarm))",
            "(:init) (:goal (and (alarm) (not (alarm))))",
            "(:init (alarm) (locked lobby)) (:goal (and (alarm) (locked lobby)))",
        ],
    ),
    Case(
        "rules",
        Task("F is the factorial of 5.", outputs={"F": None}, goal=Term("fact", [5, Var("F")])),
        source="fact(0, 1).\nfact(N, F) :- N > 0, M is N - 1, fact(M, G), F is N * G.",
        rows=[[120]],
        reworded="fact(N, F) :- ( N =< 1 -> F = 1 ; M is N - 1, fact(M, G), F is G * N ).",
        different="fact(N, F) :- F is N * N.",
        unusable=["fact(5, 120).", "fact(_, F) :- F is 120.", "fact(N, _) :- N > 0."],
    ),
]

pytestmark = pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)


def test_solver_says_what_it_is(case):
    assert case.solver.name == case.name
    assert len(case.solver.purpose.splitlines()) == 1


def test_good_input_gives_its_result(case):
    assert case.solve(case.source).rows == case.rows


def test_vote_is_over_results_and_not_text(case):
    assert case.ballot(case.source) == case.ballot(case.reworded)
    assert case.ballot(case.source) != case.ballot(case.different)


def test_unusable_input_is_discarded_for_its_meaning(case):
    for source in case.unusable:
        with pytest.raises(Rejected) as reason:
            case.solve(source)
        assert "^" not in str(reason.value)


@pytest.mark.parametrize(
    "source",
    ["", " \n", "I think it is 42, probably.", "\x00", "\ud800", "(" * 5_000, "a " * 200_000],
    ids=["empty", "blank", "prose", "nul", "surrogate", "deep", "long"],
)
def test_what_does_not_parse_is_discarded_with_a_short_reason(case, source):
    with pytest.raises(Rejected) as reason:
        case.solve(source)
    assert 0 < len(str(reason.value).encode()) < 1_000


def test_model_text_is_never_run(case, tmp_path):
    mark = tmp_path / "mark"
    for code in (
        f"__import__('pathlib').Path('{mark}').touch()",
        f'(set-option :regular-output-channel "{mark}") (echo "x")',
        f":- open('{mark}', write, S), close(S).",
    ):
        with suppress(Rejected):
            case.solve(f"{code}\n{case.source}")
    assert not mark.exists()


def test_recheck_accepts_the_result_and_nothing_else(case):
    solution = case.solve(case.source)
    assert case.solver.recheck(case.source, case.task, solution)
    forged = replace(solution, rows=[["forged"] * len(case.task.outputs)])
    assert not case.solver.recheck(case.source, case.task, forged)


def test_prompt_has_the_question_and_worked_examples(case):
    prompt = case.solver.prompt(case.task)
    assert case.task.text in prompt.question
    assert prompt.examples
    assert prompt.pattern is None or not re.fullmatch(prompt.pattern, "I cannot say!")


def test_threads_each_get_their_own_result(case):
    sources = [case.source, case.different] * 2
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(case.ballot, sources)) == list(map(case.ballot, sources))


def test_damaged_input_is_solved_or_discarded_but_never_crashes(case):
    chance = random.Random(7)
    for _ in range(25):
        start, other = chance.randrange(len(case.source)), chance.randrange(len(case.reworded))
        patch = case.reworded[other : other + chance.randrange(4)]
        try:
            case.solve(case.source[:start] + patch + case.source[start + chance.randrange(4) :])
        except Rejected as reason:
            assert "crashed" not in str(reason)
