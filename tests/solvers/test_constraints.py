import itertools
import random
import re
from fractions import Fraction

import pytest

from orlog.errors import Rejected, SpecError
from orlog.solvers.base import Task
from orlog.solvers.constraints import SOLVER
from orlog.solvers.isolated import TimedOut
from orlog.terms import Term

ONE = Task("", outputs={"A": None})
ANY = Task("", outputs={"A": Term("list", ["atom"])}, args=("any",))
ROTA = Task("", outputs={"R": Term("list", [Term("shift", ["atom", "atom"])])}, args=("any",))
WEEK = "mon, tue, wed, thu, fri, sat, sun"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("x, y in 1..9; x + y = 10; x - y = 2; answer = x * y", 24),
        ("x in -9..9; x^2 = 49; x < 0", -7),
        ("[X, Y] ins 1..2.\nX #< Y.\nfind X.", 1),
        ("x, y in 1..9; x + y = 10; find x + y", 10),
        ("x in {2, 3, 5}; x mod 2 = 1; x not in 4..9", 3),
        ("x in 1..9; x / 2 = 3.5", 7),
        ("x in 1..9; x > 8; find x / 2", Fraction(9, 2)),
        ("x in 1..9; x > 8; find x // -2", -5),
        ("x in 1..9; x > 8; find round(x / 2)", 5),
        ("x in 0..3; y in 1..9; y / x = 9; find x", 1),
        ("x in 0..1; x = 0 or 1 // x = 7", 0),
        ("a, b in {red, blue}; a != b; a != red; find b", "red"),
        ('a, b in {"Mary Lou", Bo}; all_different([a, b]); a != "Mary Lou"; find b', "Mary Lou"),
        ("a, b in {mon, tue, wed}; a < b; b < wed; find a", "mon"),
        ("a, b, c in 0..1; count([a, b, c], 1) = 2; a = 1 -> b = 0; b = 0 <-> c = 0; find a", 0),
        ("a, b in 1..3; count(a > 2, b > 2) = 2; total = sum(a, b); find total", 6),
        ("a, b in {x, y}; 8 * (a = x) + 6 * (b = x) = 6; find a", "y"),
        ("x, y in 0..1000000; 3 * x + 5 * y <= 100001; maximize 2.5 * x + 4 * y; find y", 1),
        ("order a, b, c; a > b > c; A: a = 1; (B): c = 1; option C: b = 1", "B"),
        ("order a, b, c; a is to the left of b; c is leftmost; find a", 2),
        ("order a, b; a is less expensive than b; A: a is dearest; B: b is most expensive", "B"),
        (
            "order a, b, c; a is newer than b; b is second oldest; a: a is newest; c: c is newest",
            "a",
        ),
        ("order a, b, c; a is not next to b; a is before b; find b", 3),
        ("order a, b, c, d; a is second to last; find a", 3),
        ("order a, b, c; a is immediately left of b; c is not first; find b", 2),
        ("order a, b, c; a is higher than b; b is higher than c; find a is highest", "true"),
        ("order a, b, c; rule1: a < b; Clue 2: b < c; note: a < c; find b", 2),
        ("a, b, c in 0..1; count(a, b, c) = 2; a = 0; find b", 1),
        ("a, b, c in 1..2; count([a, b], c) = 2; a > 1; find c", 2),
        ("a, b in [0, 1]; a or b; not a; find b", 1),
        ("a, b in {true, false}; a <-> (not a and not b); find b", "true"),
        ("x in 1..9, x > 8, find x", 9),
        ("x in {1..9}; y in [1..9]; x + y = 18; find x", 9),
        ("x in 1..9, y, z in 1..9,\nx + y = 10, x - y = 4,\nfind x", 7),
        ("x, y in 1..9; 2x^2 + 5y = 13; find x", 2),
        ("a, b in 1..3; if a = 1, then b = 2; a < 2; find b", 2),
        ("order a, b, c; if a is first then b is last; a < 2; find c", 2),
        ("a, b in 1..2; a = 1 xor b = 1; a < 2; find b", 2),
        ("Variables:\na, b in 1..2\n\nConstraints:\n% in order\n// so\na < b\nfind b % 3", 2),
    ],
)
def test_result_is_what_all_solutions_agree_on(source, expected):
    assert SOLVER.solve(source, ONE).rows == [[expected]]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("x in 1..9; x > 7", "do not settle x: it can be 8 or 9"),
        ("x in 1..9; x > 3; x != 5; x < 2", "contradict each other: x > 3; x < 2$"),
        ("x in 0..0; y in 1..9; y = 1 // x; find y", "contradict"),
        ("x in 1..9; x = 4", "only states"),
        ("x in 4..4", "only states"),
        ("x, y in 1..9; x < y; find 4", "only states"),
        ("x, y in 1..9; x < y; answer = 4", "only states"),
        ("order a, b; a = 1; b = 2; A: a = 1; B: b = 1", "only states"),
        ("order a, b, c; a < b; A: a = 1; B: c = 1", "no option follows"),
        ("order a, b; a < b; A: a = 1; B: b = 2", "options A and B"),
        ("x in 1..9; x < y", "y has no domain.*It is in: x < y"),
        ("x, y in 1..9; x < y", "Say what is asked"),
        ("x in {a, b}; a != b", "mentions no variable"),
        ('x in {a, "b\ud800"}', "not text"),
        ("x in 1..9; y < x  # \ud800", "not text"),
        ("order a, b; known: a < b; find b", "known could label a rule or an option"),
        ("order a, b; A: a < b; B: b > 1; find b", "no choice between options"),
        ("order a, b; a < b; A: a = 1", "no choice between options"),
        ("order a, b; A: a = 1, b = 2; B: a = 2", "Syntax error"),
        ("x in [1, 9]; x > 3", "an interval or two values"),
        ("x in 1..9; x not in [2, 9]; x > 7", "an interval or two values"),
        ("a, b, c in 1..3; count(a, b, c) = 2; find a", "condition"),
        ("a in {x, y}; count(x) = 1; b in {x, y}; find a", "Declare every variable before"),
        ("a, b, c in 1..3; a != b != c; find a", "chain of !="),
        ("order a, b; a is higher than b; A: a is first; B: b is first", "either end"),
        ("order a, b, c; a > b; b is older than c; find a is oldest", "either end"),
        ("order a, b; a is taller than b; find a", "either end"),
        ("x in 9..1", "interval"),
        ("x in 1..9; x + 1", "condition"),
        ("x in {a, b}; x = 0", "named value is used as a number"),
        ("x in {a, b}; y in {b, a}; x < y", "within one domain"),
        ("x in {x, y}", "already in use"),
        ("order a, b, c; a is older than b; c is tallest; find c", "both age and height"),
        ("order a, b; a is greener than b; find a", "not a place"),
        ("a in 1..3; a is first", "variable of an order"),
        ("a, b in 1..2; a < b; B = 1; find b", "B has no domain, and nothing uses it"),
        ("a, b in 1..2; a < b; c = a; find b", "c has no domain, and nothing uses it"),
        ("a in {1-9}; b in 0..20; b = a + 10; find b", "interval or a difference"),
        ("a in 1..9; a in [1 - 3]; find a", "interval or a difference"),
        (", ".join(f"v{n}" for n in range(501)) + " in 1..2", "more than 500"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_unusable_input_is_discarded_with_its_reason(source, reason):
    with pytest.raises(Rejected, match=reason):
        SOLVER.solve(source, ONE)


def test_condition_answers_yes_or_no_only_when_it_is_settled():
    order = "order a, b, c; a < b; find "
    assert SOLVER.solve(order + "a < 3", Task("")).rows == [[]]
    assert SOLVER.solve(order + "b = 1", Task("")).rows == []
    with pytest.raises(Rejected, match="do not settle"):
        SOLVER.solve(order + "a = 1", Task(""))


def test_any_with_no_output_asks_whether_there_is_a_solution():
    task = Task("", args=("any",))
    assert SOLVER.solve("order a, b; a < b", task).rows == [[]]
    assert SOLVER.solve("order a, b; a < b; b < a", task).rows == []
    assert SOLVER.solve("a, b in 1..2; rule1: a < b; rule2: b < a", task).rows == []
    with pytest.raises(Rejected, match="no choice between options"):
        SOLVER.solve("a, b in 1..2; A: a < b; B: b < a", task)


def test_label_of_the_output_marks_an_option():
    task = Task("", outputs={"Who": Term("oneof", [["ann", "bob"]])})
    source = "order ann, bob; bob < ann; ann: ann is first; bob: bob is first"
    assert SOLVER.solve(source, task).rows == [["bob"]]


def test_several_outputs_are_found_by_name_or_in_order():
    task = Task("", outputs={"Y": None, "X": None})
    assert SOLVER.solve("order x, y; x < y", task).rows == [[2, 1]]
    assert SOLVER.solve("order a, b; a < b; find a, b", task).rows == [[1, 2]]


def test_rota_pairs_each_variable_with_its_value():
    solution = SOLVER.solve("tue, mon in {ann, bob}; mon != tue", ROTA)
    assert str(Term("r", solution.rows[0])) == "r([shift(tue, bob), shift(mon, ann)])"
    assert solution.key == SOLVER.solve("mon, tue in {bob, ann}; mon != tue", ROTA).key


def test_no_rota_is_false_with_just_the_rules_in_conflict():
    source = """mon, tue, wed in {ann, bob}
        mon != ann  # Ann is away
        wed = ann
        tue = bob
        # Bob works one day at most
        count(bob) <= 1"""
    solution = SOLVER.solve(source, ROTA)
    assert solution.rows == []
    assert solution.evidence.splitlines()[1:] == [
        "mon != ann  # Ann is away",
        "tue = bob",
        "count(bob) <= 1  # Bob works one day at most",
    ]


@pytest.mark.parametrize("source", ["1 = 2", "x in 1..2; 1 = 2", "x in 1..2; x != x"])
def test_stating_that_there_is_no_solution_is_discarded(source):
    with pytest.raises(Rejected):
        SOLVER.solve(source, ANY)


def test_large_sets_of_solutions_vote_apart_when_a_rule_differs():
    def key(people, *rules):
        return SOLVER.solve("\n".join([f"{WEEK} in {{{people}}}", *rules]), ROTA).key

    limit, away = f"count([{WEEK}], cy) <= 3", "sat != bob"
    both = key("ann, bob, cy", limit, away)
    assert both == key("cy, bob, ann", "sat in {ann, cy}", f"not count([{WEEK}], cy) > 3")
    assert both != key("ann, bob, cy", limit)
    assert both != key("ann, bob, cy", limit.replace("3", "4"), away)


def test_hard_problem_times_out_and_is_not_infeasible():
    source = "x, y, z in -10^9..10^9; x^3 + y^3 + z^3 = 114"
    with pytest.raises(TimedOut):
        SOLVER.solve(source, Task("", outputs={"A": None}, args=("any",), seconds=0.5))


def test_unknown_argument_is_a_fault_of_the_spec():
    with pytest.raises(SpecError, match=r"constraints\(any\)"):
        SOLVER.prompt(Task("", args=("all",)))


@pytest.mark.parametrize(
    "task", [ONE, ANY, Task("Who is left?\n(A) Ann\n(B) Bob", outputs={"A": None})]
)
def test_worked_examples_fit_their_own_patterns_and_solve(task):
    for question, reply in SOLVER.prompt(task).examples:
        asked = Task(question, outputs=task.outputs, args=task.args)
        assert re.fullmatch(SOLVER.prompt(asked).pattern, reply)
        assert SOLVER.solve(reply, asked).rows


def random_problem(chance):
    """Return rules that Python also reads, and their solutions by brute force."""
    forms = ["{} < {}", "{} != {}", "{} + {} == {}", "abs({} - {}) >= 2", "{} * {} % 3 != 1"]
    forms += ["{} == 1 or {} > {}", "max({}, {}) // 2 <= {}"]
    rules = [chance.choice(forms).format(*chance.sample("abc", 3)) for _ in range(3)]
    points = [dict(zip("abc", p, strict=True)) for p in itertools.product(range(-1, 3), repeat=3)]
    return rules, [[*p.values()] for p in points if all(eval(rule, {}, p) for rule in rules)]


def test_results_and_votes_agree_with_brute_force():
    chance, keys = random.Random(3), {}
    for _ in range(60):
        rules, solutions = random_problem(chance)
        source = "\n".join(["a, b, c in -1..2", *rules])
        found = SOLVER.solve(source, ANY)
        assert found.rows == [[solution] for solution in solutions[:1]]
        assert keys.setdefault(found.key, solutions) == solutions
        assert found.key == SOLVER.solve("\n".join(["a, b, c in -1..2", *rules[::-1]]), ANY).key
        if len({a for a, _, _ in solutions}) == 1:
            assert SOLVER.solve(f"{source}\nfind a", ONE).rows == [[solutions[0][0]]]
        else:
            with pytest.raises(Rejected, match="contradict|do not settle"):
                SOLVER.solve(f"{source}\nfind a", ONE)
