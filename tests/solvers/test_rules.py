"""The rules solver, with real Prolog in a worker."""

import random
import threading
from dataclasses import dataclass, field, replace

import pytest

from orlog.errors import Rejected, SpecError
from orlog.solvers.base import Solution, Task
from orlog.solvers.isolated import GaveUp
from orlog.solvers.rules import SOLVER
from orlog.terms import Term, Var

PATH = "path(X, X, [X]). path(X, Y, [X|P]) :- edge(X, Z), path(Z, Y, P)."


@dataclass
class Edges:
    pairs: list
    asked: list = field(default_factory=list)

    def predicates(self):
        return [("edge", 2), ("private", 1)]

    def solutions(self, goal):
        assert threading.current_thread() is threading.main_thread()
        self.asked.append(goal)
        if goal.name == "private":
            raise Rejected("private/1 cannot be run.")
        return [
            Term("edge", pair)
            for pair in self.pairs
            if all(isinstance(a, Var) or a == b for a, b in zip(goal.args, pair, strict=True))
        ]


def task(name, *inputs, pairs=("ab", "bc", "ad"), outputs="R", **rest):
    goal = Term(name, [*inputs, *map(Var, outputs)])
    return Task("text", outputs=dict.fromkeys(outputs), goal=goal, spec=Edges(pairs), **rest)


def test_clauses_run_over_the_specs_facts():
    assert SOLVER.solve(PATH, task("path", "a", "c")).rows == [[["a", "b", "c"]]]
    assert SOLVER.solve(PATH, task("path", "c", "a")).rows == []
    assert SOLVER.solve(PATH, task("path", "a", "a")).rows == [[["a"]]]
    assert SOLVER.solve(PATH, task("path", "a", "d", ["a", "d"], outputs="")).rows == [[]]


@pytest.mark.parametrize("seed", range(10))
def test_left_recursion_and_negation_give_the_closure_of_any_graph(seed):
    dice = random.Random(seed)
    pairs = [(dice.randrange(9), dice.randrange(9)) for _ in range(12)]
    reached = {0}
    for _ in pairs:
        reached |= {b for a, b in pairs if a in reached}
    source = r"""
        :- table reach/2.
        reach(X, Y) :- reach(X, Z), edge(Z, Y).
        reach(X, X).
        apart(X, Y) :- between(0, 8, Y), \+ reach(X, Y).
    """
    rows = SOLVER.solve(source, task("apart", 0, pairs=pairs)).rows
    assert rows == [[node] for node in range(9) if node not in reached]


def test_repeated_facts_are_summed_and_asked_for_once():
    question = task("sum", "a", pairs=[("a", 5), ("a", 5)])
    source = "sum(X, S) :- edge(X, _), findall(N, edge(X, N), Ns), sum_list(Ns, S)."
    assert SOLVER.solve(source, question).rows == [[10]]
    assert len(question.spec.asked) == 1


PARTS = "cost(X, C) :- edge(X, C), number(C). cost(X, C) :- edge(X, Y), cost(Y, C)."


@pytest.mark.parametrize(
    ("clauses", "expected"),
    [
        ("p(R) :- findall(C, cost(a, C), R).", [40, 10, 10]),
        ("p(R) :- bagof(C, cost(a, C), Cs), sumlist(Cs, R).", 60),
        ("p(R) :- aggregate_all(sum(C), own(C), R). own(C) :- cost(a, C).", 60),
        ("p(R) :- aggregate_all(count, cost(a, _), R).", 3),
        ("p(R) :- setof(C, cost(a, C), R).", [10, 40]),
        (":- table cost/2.\np(R) :- aggregate_all(count, cost(a, _), R).", 2),
        ("p(R) :- maplist(cost, [b, c], Cs), maplist(dif(5), Cs), max_member(R, Cs).", 40),
    ],
)
def test_collection_over_recursion_gives_prologs_result(clauses, expected):
    pairs = ["ab", "ac", "ad", ("b", 40), ("c", 10), ("d", 10)]
    assert SOLVER.solve(f"{PARTS}\n{clauses}", task("p", pairs=pairs)).rows == [[expected]]


@pytest.mark.parametrize("body", ["once(big(L, R))", "(big(L, X) -> R = X ; R = 0)"])
@pytest.mark.parametrize("seed", range(3))
def test_the_first_answer_of_a_recursion_is_prologs(body, seed):
    items = random.Random(seed).sample(range(100), 20)
    source = f"p(L, R) :- {body}. big([H|_], H) :- H > 50. big([_|T], X) :- big(T, X)."
    assert SOLVER.solve(source, task("p", items)).rows == [[next(n for n in items if n > 50)]]


def test_the_first_answer_does_not_need_every_path():
    pairs = [(low, low + step) for low in range(60) for step in (1, 2) if low + step <= 60]
    source = """p(R) :- once((path(0, R), \\+ edge(R, _))).
        path(X, Y) :- edge(X, Y). path(X, Y) :- edge(X, Z), path(Z, Y)."""
    assert SOLVER.solve(source, task("p", pairs=pairs)).rows == [[60]]


def test_collection_over_a_cycle_has_each_answer_once():
    reach = "reach(X, Y) :- edge(X, Y). reach(X, Y) :- reach(X, Z), edge(Z, Y). "
    question = task("p", pairs=["ab", "ba"], seconds=1)
    nested = r"p(R) :- findall(L, (setof(Y, reach(a, Y), L), \+ reach(a, c)), R)."
    assert SOLVER.solve(reach + nested, question).rows == [[[["a", "b"]]]]
    counted = reach + "p(R) :- aggregate_all(count, reach(a, _), R)."
    assert SOLVER.solve(counted, question).rows == [[2]]


def test_collection_does_not_work_out_one_goal_twice():
    double = "d(0, 1). d(N, S) :- N > 0, M is N - 1, d(M, A), d(M, B), S is A + B. "
    source = double + "p(R) :- findall(S, d(60, S), R)."
    assert SOLVER.solve(source, task("p", pairs=["ab"])).rows == [[[2**60]]]


def test_one_program_leaves_nothing_for_the_next():
    for pairs, path in [(["ab", "bc"], ["a", "b", "c"]), (["ac"], ["a", "c"])]:
        assert SOLVER.solve(PATH, task("path", "a", "c", pairs=pairs)).rows == [[path]]


def test_terms_are_never_evaluated_on_their_way_to_python():
    source = "p(R) :- edge(a, X), X == b, R = eval(len([X]))."
    assert SOLVER.solve(source, task("p")).rows == [[Term("eval", [Term("len", [["b"]])])]]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("path(a, c, [a, b, c]).", "merely state"),
        ("path(_, _, P) :- P = [a, b, c].", "merely state"),
        ("path(_, _, P) :- it(P). it([a, b, c]).", "merely state"),
        ("path(a, c, [a, c]). " + PATH, "merely state"),
        ("path(_, _, _) :- fail.", "merely state"),
        ("edge(a, c). " + PATH, "edge/2 is given"),
        ("route(X, X, [X]).", "No clause defines path/3"),
        ("path(X, Y, [X|P]) :- edge(X, Z), path(Z, Y, P).", "ends the recursion"),
        ("path(X, Y, P) :- edge(X, _), \\+ path(X, Y, P).", "inside a negation"),
        ("path(X, Y, P) :- edge(X, _).", "without a value"),
        ("path(X, Y, P) :- edge(X, Z), P is Z + 1.", "raise an error"),
        ("path(X, Y, P) :- edge(X, _), E = random(9), P is E.", "evaluable"),
        ("path(X, Y, P) :- edge(X, _), P = f(P).", "cyclic"),
        ("path(X, Y, P) :- private(P).", "private/1 cannot be run"),
        ("path(X, Y, P) :- maplist(shell, P).", "shell/1 is not defined"),
        ("path(X, Y, P) :- maplist(once, P).", "cannot be a goal"),
        ("path(X, Y, P) :- maplist(X, P).", "cannot be a goal"),
        ("path(X, Y, P) :- maplist(is, P, [random(9)]).", "evaluable"),
        ("path(X, Y, P) :- shell(P).", "shell/1 is not defined"),
    ],
)
def test_unusable_clauses_are_discarded_with_the_reason(source, reason):
    with pytest.raises(Rejected, match=reason):
        SOLVER.solve(source, task("path", "a", "c"))


@pytest.mark.parametrize(
    "goal", ["between(1, inf, N), N < 0", "length(L, 1000000000)", "X is 7 ** (10 ** 10)"]
)
def test_a_limit_is_never_a_no(goal):
    with pytest.raises(GaveUp):
        SOLVER.solve(f"p(R) :- \\+ ({goal}), R = none.", task("p", seconds=1))


def test_recheck_refuses_other_rows():
    question = task("path", "a", "c")
    assert SOLVER.recheck(PATH, question, Solution([[["a", "b", "c"]]]))
    assert not SOLVER.recheck(PATH, question, Solution([[["a", "c"]]]))
    assert not SOLVER.recheck(PATH, question, Solution([]))


def test_a_list_narrows_what_the_model_sees_and_calls():
    question = task("p", "unnamed", args=[[Term("/", ["edge", 2])]])
    assert SOLVER.prompt(question).question == "Given: edge(A, B)\nTask: text\nDefine: p(Arg1, R)"
    with pytest.raises(Rejected, match="private/1 is not defined"):
        SOLVER.solve("p(_, R) :- private(R).", question)
    with pytest.raises(SpecError, match="edge/3 in solver"):
        SOLVER.prompt(replace(question, args=[[Term("/", ["edge", 3])]]))


def test_an_output_outside_the_head_is_asked_for_as_answer():
    question = Task("text", {"N": 4}, {"R": None}, goal=Term("big", [4]))
    assert SOLVER.prompt(question).question.endswith("answer(N, R)")
    assert SOLVER.solve("answer(N, R) :- R is N * N.", question).rows == [[16]]
