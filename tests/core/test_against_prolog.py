"""Generated programs, run by orlog and by plain SWI-Prolog with facts in place of the oracles."""

import itertools
import json
import os
import subprocess

from hypothesis import given, settings
from hypothesis import strategies as st

from orlog import Engine

ITEMS = (1, 2, 3)
QUESTIONS = [(name, item) for name in ("a", "v") for item in ITEMS]
EXAMPLES = int(os.environ.get("ORLOG_EXAMPLES", "60"))

ORACLES = """
ask_a(X) :- @("a 'X'").
ask_v(X, Y) :- @("v 'X' 'Y'", [Y : between(1, 3)]).
"""
COMMON = """
:- dynamic seen/1.
item(X) :- member(X, [1, 2, 3]).
a(X) :- item(X), ask_a(X).
v(X, Y) :- item(X), ask_v(X, Y).
by_a(Order, X, Y) :- ( ask_a(X) -> compare(Order, X, Y) ; compare(Order, Y, X) ).
add_v(X, S0, S) :- ask_v(X, Y), S is S0 + Y.
run(Goal, X) :- call(Goal, X).
items([X|Xs]) --> [X], { a(X) }, !, items(Xs).
items([]) --> [].
go(X, Y) :- retractall(seen(_)), catch(p0(X, Y), ball, X = thrown), term_variables(X-Y, Free),
    maplist(=(free), Free).
"""

term = st.sampled_from(["X", "Y", "Z", "X", "Y", "1", "2", "3", "_"])
variable = st.sampled_from(["X", "Y", "Z"])


def form(template, *parts):
    return st.tuples(*parts).map(lambda chosen: template.format(*chosen))


def goals(lower):
    leaves = [
        form("a({})", term),
        form("a({})", st.sampled_from(ITEMS)),
        form("v({}, {})", term, term),
        form("item({})", term),
        form("{} = {}", term, term),
        form("{} \\== {}", term, term),
        st.sampled_from(["!", "!", "true", "fail"]),
        st.one_of(
            form("maplist(a, [{}, {}])", term, term),
            form("include(a, [1, 2, 3], [{}|_])", term),
            form("foldl(add_v, [1, 2], 0, {})", variable),
            form("predsort(by_a, [2, 3, 1], [{}|_])", term),
            form("maplist([P, Q]>>v(P, Q), [1, 2], [{}, {}])", term, term),
            form("run(a, {})", term),
            form("phrase(items([{}|_]), [1, 2], _)", term),
            form("assertz(seen({}))", st.sampled_from(ITEMS)),
            form("seen({})", term),
            st.just("throw(ball)"),
        ),
        *(form(name + "({}, {})", term, term) for name in lower),
    ]
    return st.recursive(
        st.one_of(leaves),
        lambda goal: st.one_of(
            form("({}, {})", goal, goal),
            form("({}, {}, {})", goal, goal, goal),
            form("({} ; {})", goal, goal),
            form("({} -> {} ; {})", goal, goal, goal),
            form("({} *-> {} ; {})", goal, goal, goal),
            form("(\\+ {})", goal),
            form("{}({})", st.sampled_from(["once", "ignore", "call"]), goal),
            form("forall({}, {})", goal, goal),
            form("catch({}, ball, {})", goal, goal),
            form("limit(2, {})", goal),
            form("setup_call_cleanup(true, {}, true)", goal),
            form("distinct({}, {})", variable, goal),
            form("aggregate_all(count, {}, {})", goal, term),
            form("findall({}, {}, [{}|_])", variable, goal, term),
            form("{}({}, {}, [{}|_])", st.sampled_from(["bagof", "setof"]), variable, goal, term),
        ),
        max_leaves=6,
    )


def predicate(name, lower):
    clause = form(name + "({}, {}) :- {}.", term, term, goals(lower))
    return st.lists(clause, min_size=1, max_size=3).map("\n".join)


programs = form(
    "{}\n{}\n{}\n", predicate("p0", ["p1", "p2"]), predicate("p1", ["p2"]), predicate("p2", [])
)


def choices(question):
    return ["yes", "no"] if question[0] == "a" else ["1", "2", "3", "none"]


worlds = st.fixed_dictionaries({each: st.sampled_from(choices(each)) for each in QUESTIONS})


def by_prolog(program, settlings):
    """Return the answers of plain SWI-Prolog in each of several worlds."""
    runs = []
    for world in settlings:
        facts = [f"ask_a({x})" for (name, x), reply in world.items() if reply == "yes"]
        facts += [f"ask_v({x}, {reply})" for (_, x), reply in world.items() if reply.isdigit()]
        runs.append(f"world([{', '.join(facts)}]).")
    source = f"""{COMMON}{program}{chr(10).join(runs)}
        :- dynamic ask_a/1, ask_v/2.
        :- forall(world(Facts), (
            retractall(ask_a(_)), retractall(ask_v(_, _)), maplist(assertz, Facts),
            findall(A, (go(X, Y), format(string(A), "~w ~w", [X, Y])), As), print(As), nl)).
    """
    command = [
        "swipl",
        "-q",
        "-f",
        "none",
        "-g",
        "load_files(p, [stream(user_input)])",
        "-t",
        "halt",
    ]
    printed = subprocess.run(command, input=source, capture_output=True, text=True).stdout
    return [json.loads(line[line.index("[") :]) for line in printed.splitlines() if "[" in line]


def by_orlog(program, world, undecided=(), **options):
    def model(request):
        question = ("v" if "from 1" in repr(request) else "a", request.inputs["X"])
        if question in undecided:
            raise ConnectionError
        return world[question]

    with Engine(text=ORACLES + COMMON + program, model=model, ahead_by=1, **options) as engine:
        result = engine.query("go(X, Y)")
        return result, [f"{answer['X']} {answer['Y']}" for answer in result.answers]


@settings(max_examples=EXAMPLES)
@given(programs, worlds, st.sampled_from([None, 60]))
def test_answers_and_their_order_are_those_of_swi_prolog(program, world, timeout):
    # With a timeout, a function is called from threads, and so the scout runs too.
    result, answers = by_orlog(program, world, timeout=timeout)
    assert [answers] == by_prolog(program, [world])
    assert result.complete


@settings(max_examples=EXAMPLES)
@given(programs, worlds, st.lists(st.sampled_from(QUESTIONS), min_size=1, max_size=3, unique=True))
def test_no_way_of_settling_the_undecided_questions_contradicts_a_result(program, world, undecided):
    result, answers = by_orlog(program, world, undecided)
    ways = itertools.product(*map(choices, undecided))
    settlings = [world | dict(zip(undecided, way, strict=True)) for way in ways]
    expected = by_prolog(program, settlings)
    assert len(expected) == len(settlings)
    for settled in expected:
        assert set(answers) <= set(settled)
        assert set(answers) == set(settled) or not result.complete


@settings(max_examples=EXAMPLES)
@given(programs, worlds, worlds)
def test_an_answer_stands_whenever_its_listed_assumptions_do(program, world, other):
    result, answers = by_orlog(program, world)

    def keeping(assumptions):
        kept = {(claim.goal.name[-1], claim.goal.args[0]) for claim in assumptions}
        return other | {question: world[question] for question in kept}

    if not answers:
        assert by_prolog(program, [keeping(result.assumptions)]) == [[]]
        return
    altered = by_prolog(program, [keeping(answer.assumptions) for answer in result.answers])
    for answer, found in zip(answers, altered, strict=True):
        assert answer in found
