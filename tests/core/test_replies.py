"""Reading replies by type, and the vote as a function of them."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loopback import Loopback, completion
from orlog import Engine, String, Term
from orlog.voting.vote import clear_leader

DISCARDED = object()


@pytest.fixture(scope="module")
def read():
    """Return what an output of some type makes of a reply."""
    spec = """p(N, Type, X) :- @("'X' for 'N'", [X : Type, ahead_by(1), max_samples(1)]), true.
        judged(N) :- @("'N'", [ahead_by(1), max_samples(1)])."""
    replies = []
    with Engine(text=spec, model=lambda request: replies[-1]) as engine:

        def value(declared, reply):
            replies.append(reply)
            result = engine.query(
                f"p(N, {declared}, X)" if declared else "judged(N)", N=len(replies)
            )
            if result.status == "unknown":
                return DISCARDED
            return result.answers[0].get("X", True) if result.answers else False

        yield value


@pytest.mark.parametrize(
    ("declared", "reply", "expected"),
    [
        (None, "No.", False),
        (None, "**YES**", True),
        (None, '"false"', False),
        (None, '{"answer": true}', True),
        (None, "<think>no? no.</think>\n```\nyes\n```", True),
        (None, "no? no.\n</think>\nyes", True),
        ("atom", "I'm afraid I can't help with that.", DISCARDED),
        ("atom", '{"X": "par', DISCARDED),
        ("string", "I'm sorry, but I can't help with that.", DISCARDED),
        ("text", "I cannot assist with this request.", DISCARDED),
        ("text", "I'm sorry that it came late.", "I'm sorry that it came late."),
        ('quote("It is nonrefundable.")', "refundable", DISCARDED),
        ('quote("It is non-refundable.")', "refundable", DISCARDED),
        ('quote("2-No refunds")', "No refunds", Term("quote", ["No refunds", 2, 12])),
        ('quote("10×20 cm")', "20 cm", Term("quote", ["20 cm", 3, 8])),
        ('quote("Pay 1,500 now.")', "500 now", DISCARDED),
        ('quote("Pay 150.75 now.")', "Pay 150", DISCARDED),
        ('quote("We can’t sell it.")', "We can", DISCARDED),
        ('quote("We can’t sell it.")', "we can't", Term("quote", ["We can’t", 0, 8])),
        ('quote("费用是150元。")', "是150", Term("quote", ["是150", 2, 6])),
        (None, "<think>yes", DISCARDED),
        (None, "not sure, could be yes", DISCARDED),
        (None, "", DISCARDED),
        (None, '{"refusal": true}', DISCARDED),
        ("oneof(['None', 'Some'])", "None", "None"),
        ("oneof([null, a])", "null", "null"),
        ("atom", "'it''s'", "it's"),
        ("atom", "I cannot answer that.", DISCARDED),
        ("text", '{"x": 1, "y": 2}', '{"x": 1, "y": 2}'),
        ("set(string)", '["a", "A"]', ["A", "a"]),
        ("set(p(integer))", "[p(10), p(9)]", [Term("p", [9]), Term("p", [10])]),
        ("oneof([positive, very_bad])", "Positive", "positive"),
        ("oneof([positive, very_bad])", "X = 'Very bad'.", "very_bad"),
        ("oneof([positive, very_bad])", '{"X": "positive"}', "positive"),
        ("oneof([positive, very_bad])", "not positive", DISCARDED),
        ("oneof([none, some])", "None", "none"),
        ("oneof([1, f(a, b)])", "f(a,b)", Term("f", ["a", "b"])),
        ("integer", "1,200", 1200),
        ("integer", "12,00", DISCARDED),
        ("integer", "12.5", DISCARDED),
        ("integer", "9" * 5000, DISCARDED),
        ("integer", "1e999999999", DISCARDED),
        ("number", "$12.50", 12.5),
        ("number", "-3.", -3),
        ("number", "12 or 13", DISCARDED),
        ("number", "NaN", DISCARDED),
        ("between(1, 3)", "4", DISCARDED),
        ("boolean", "No", "false"),
        ("date", "4th May 2026", Term("date", [2026, 5, 4])),
        ("date", "01/02/2026", DISCARDED),
        ("date", "2026-02-30", DISCARDED),
        ("atom", "eval(len([1,2]))", "eval(len([1,2]))"),
        ("atom", "'Mary Ann'", "Mary Ann"),
        ("atom", "none", False),
        ("string", "use `x` here.", String("use `x` here.")),
        ("text", "Here:\n```python\ndef f():\n    return '`'\n```", "def f():\n    return '`'"),
        *(
            ("text", whole, whole)
            for whole in (
                "I can't do this Friday. How about Monday?",
                "As an AI startup, we build tools.",
                "First run this:\n```\nls\n```\nThen reboot.",
                "```\nx = 1\n```\n```\ny = 2\n```",
                'def f():\n    """\n    ```\n    f() + f() + f() + f() + f()\n    ```\n    """',
            )
        ),
        ("optional(integer)", "null", "none"),
        ("list(integer)", "[3, 1, 3]", [3, 1, 3]),
        ("list(integer)", "[3, 1", DISCARDED),
        ("list(atom)", "[new york, Oslo]", ["new york", "Oslo"]),
        ("set(integer)", "[3, 1, 3]", [1, 3]),
        ("list(integer)", "[" * 100_000, DISCARDED),
        ("move(integer, oneof([a, b]))", "move(1, B).", Term("move", [1, "b"])),
        ("move(integer, oneof([a, b]))", '[1, "b"]', Term("move", [1, "b"])),
        ("move(integer, oneof([a, b]))", "move(1, b). halt", DISCARDED),
        ("integer", '"\\ud800"', DISCARDED),
        ("string", '"\\ud800"', "\ufffd"),
        ("string", "x" * 300_000, DISCARDED),
        ("string", "a\ud800\0b", "a\ufffd\0b"),
    ],
    ids=lambda value: ascii(value)[:30] if value is not DISCARDED else "discarded",
)
def test_a_reply_is_normalised_by_its_type(read, declared, reply, expected):
    assert read(declared, reply) == expected


def test_a_grammar_type_takes_only_its_language(read, tmp_path):
    grammar = tmp_path / "code.lark"
    grammar.write_text('start: /[A-Z]{2}/ "-" /[0-9]+/')
    assert read(f'grammar("{grammar}")', "AB-12") == "AB-12"
    assert read(f'grammar("{grammar}")', "AB12") is DISCARDED


@pytest.fixture(scope="module")
def voter():
    script = []
    spec = """p(N, K, X) :- @("'X' for 'N'", [X : atom, ahead_by(K), max_samples(12)]), true."""
    with Engine(text=spec, model=lambda request: script[-1][request.index]) as engine:
        yield engine, script


@given(
    st.lists(st.sampled_from(["a", "a", "b", "c", ""]), min_size=12, max_size=12), st.integers(1, 4)
)
def test_the_first_to_be_ahead_wins_and_no_sample_is_drawn_after_it(voter, replies, margin):
    engine, script = voter
    script.append(replies)
    result = engine.query("p(N, K, X)", N=len(script), K=margin)
    for drawn in range(1, 13):
        (count, best), (second, _) = sorted(
            ((replies[:drawn].count(x), x) for x in "abc"), reverse=True
        )[:2]
        if count - second >= margin:
            assert (result.answers[0]["X"], result.usage.calls) == (best, drawn)
            return
    assert result.status == "unknown"


@pytest.mark.parametrize(
    ("odds", "labels", "leader"),
    [
        ({"yes": 0.6, " Yes": 0.37, "no": 0.03}, ["yes", "no"], 0),
        ({"yes": 0.95, "no": 0.05}, ["yes", "no"], None),
        ({"The": 0.9, "no": 0.09, "yes": 0.001}, ["yes", "no"], None),
        ({"tr": 0.99, "meal": 0.01}, ["train", "travel", "meal"], None),
        ({"yes": 0.6}, ["yes", "no"], None),
    ],
)
def test_logprobs_settle_only_a_clear_leader(odds, labels, leader):
    found = clear_leader({token: math.log(p) for token, p in odds.items()}, labels, 3)
    assert (found and found[0]) == leader


@pytest.mark.parametrize(("sure", "calls"), [(0.99, 1), (0.8, 3)])
def test_one_confident_call_stands_in_for_a_vote(sure, calls):
    odds = {"yes": sure, "no": 1 - sure}
    with Loopback(lambda body: completion("yes", odds=odds)) as server:
        engine = Engine(text="""p(X) :- @("'X'").""", model="any", base_url=server.url)
        assert engine.query("p(a)").usage.calls == calls
        assert engine.query("p(b)", logprobs=False).usage.calls == 3
        assert engine.query("p(a)", logprobs=False).usage.calls == 3 - calls


@pytest.mark.parametrize(
    ("declared", "reply", "token", "expected"),
    [("boolean", "no", "no", "false"), ("oneof([meal, travel])", "T: meal", "T", "meal")],
)
def test_odds_count_only_for_a_label_that_the_reply_spells(declared, reply, token, expected):
    with Loopback(lambda body: completion(reply, odds={token: 0.999, "x": 0.001})) as server:
        spec = f"""p(T) :- @("'T' fits", [T : {declared}])."""
        engine = Engine(text=spec, model="any", base_url=server.url)
        assert [answer["T"] for answer in engine.query("p(T)")] == [expected]
