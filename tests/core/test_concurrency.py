"""Independent questions go out together, and nothing else changes."""

import threading
import time

import pytest

SPEC = """
p(X) :- @("p 'X'").
next(X, Y) :- @("'Y' follows 'X'", [Y : integer]).
checked(X, Y) :- @("'Y' follows 'X'", [Y : integer, verify(Y =:= X + 1)]).
chain(0, X, X) :- !.
chain(N, X, Z) :- next(X, Y), M is N - 1, chain(M, Y, Z).
first(X) :- between(1, 40, X), p(X), !.
"""


class Watched:
    """Says yes, except to one number, and notes how many calls overlap."""

    def __init__(self, no=None):
        self.no, self.asked, self.out, self.most = no, [], 0, 0
        self.lock = threading.Lock()

    def __call__(self, request):
        number = request.inputs["X"]
        with self.lock:
            self.asked.append(number)
            self.out += 1
            self.most = max(self.most, self.out)
        time.sleep(0.04)
        with self.lock:
            self.out -= 1
        if "follows" in request.messages[-1]["content"]:
            return str(number + 1)
        return "no" if number == self.no else "yes"


@pytest.mark.parametrize(
    "goal",
    [
        "findall(X, (between(1, 24, X), p(X)), L)",
        "between(1, 24, X), p(X)",
        "between(1, 24, X), checked(X, _)",
        "between(1, 24, X), ( p(X) -> true ; fail )",
        "between(1, 24, X), outcome(p(X), true)",
        "forall(between(1, 24, X), p(X))",
        "forall(between(1, 24, X), ( p(X) -> write(X) ; true ))",
        "aggregate_all(count, (between(1, 24, X), p(X)), N)",
        "numlist(1, 24, L), maplist(next, L, _)",
        "numlist(1, 24, L), include(p, L, _)",
        "assertz(begun), once(findall(X, (between(1, 24, X), p(X)), L)), assertz(got(L))",
    ],
)
def test_independent_questions_fill_the_concurrency_limit(load, goal):
    model = Watched()
    assert load(SPEC, model, ahead_by=1, concurrency=8).query(goal).status == "true"
    assert sorted(model.asked) == list(range(1, 25))
    assert 6 <= model.most <= 8


def test_dependent_questions_go_out_in_waves_and_equal_ones_once(load):
    model = Watched()
    goal = "member(X, [10, 20, 30, 40, 10]), next(X, Y), next(Y, Z)"
    result = load(SPEC, model, ahead_by=1).query(goal)
    assert [answer["Z"] for answer in result] == [12, 22, 32, 42, 12]
    assert (len(model.asked), model.most) == (8, 4)


@pytest.mark.parametrize(
    ("goal", "options"),
    [
        ("once((between(1, 40, X), p(X)))", {}),
        ("first(X)", {}),
        ("limit(1, (between(1, 40, X), p(X)))", {}),
        ("between(1, 40, X), p(X)", {"limit": 1}),
        ("findall(X, first(X), _)", {}),
        ("\\+ \\+ (between(1, 40, X), p(X))", {}),
    ],
)
def test_a_goal_that_wants_one_answer_asks_nothing_more(load, goal, options):
    model = Watched(no=1)
    assert load(SPEC, model, ahead_by=1).query(goal, **options)
    assert model.asked == [1, 2]


def test_a_loop_that_a_no_ends_asks_fewer_than_concurrency_too_many(load):
    model = Watched(no=10)
    engine = load(SPEC, model, ahead_by=1, concurrency=8)
    assert engine.query("forall(between(1, inf, X), p(X))").status == "false"
    assert 10 <= len(model.asked) <= 17


def test_side_effects_happen_once_and_in_order(load, capsys):
    engine = load(SPEC, Watched(no=2), ahead_by=1)
    engine.query("forall(between(1, 4, X), ( write(X), p(X) -> write(y) ; write(n) ))")
    engine.query("between(5, 7, X), flag(count, N, N + 1), p(X), write(N)")
    assert capsys.readouterr().out == "1y2n3y4y012"


def test_a_long_chain_keeps_no_frames(load):
    spec = (
        SPEC
        + """
        loop(N, N, Used) :- !, garbage_collect, statistics(localused, A), statistics(globalused, B), Used is A + B.
        loop(X, N, Used) :- checked(X, Y), loop(Y, N, Used)."""
    )
    engine = load(spec, lambda request: str(request.inputs["X"] + 1))
    short, long = (engine.query("loop(0, N, Used)", N=n).answers[0] for n in (1500, 4500))
    assert long["Used"] <= short["Used"] + 10_000
    assert long.grade == "verified"
    assert len(long.why().splitlines()) < 100


def test_looking_ahead_leaves_calls_to_finish_the_answers_that_it_begins(load):
    spec = """a(X) :- @("'X' is a receipt").  b(X) :- @("'X' is allowed")."""
    engine = load(spec, lambda _: time.sleep(0.002) or "yes", concurrency=32)
    # One call at a time would give 100.
    assert len(engine.query("between(1, 1000, X), a(X), b(X)", max_calls=600).answers) >= 50
