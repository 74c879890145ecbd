import random
import re
import subprocess
import sys
from fractions import Fraction

import pytest

from orlog.errors import Rejected, SpecError
from orlog.solvers.arithmetic import SOLVER
from orlog.solvers.arithmetic.quantities import numbers_in
from orlog.solvers.base import Task
from orlog.solvers.isolated import TimedOut


def number_task(text="", **settings):
    return Task(text, outputs={"N": "number"}, **settings)


def result(source, text="", **settings):
    [[value]] = SOLVER.solve(source, number_task(text, **settings)).rows
    return value


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("2 + 3 * 4", 14),
        ("10 - 3 - 2", 5),
        ("0.1 + 0.2", Fraction(3, 10)),
        ("1 / 3 * 6", 2),
        ("-2^2", -4),
        ("2 ** 3 ** 2", 512),
        ("2^-2", Fraction(1, 4)),
        ("-7 // 2", -4),
        ("-7 mod 4", 1),
        ("17 % 5", 2),
        ("15% of 80", 12),
        ("80 * 15%", 12),
        ("18.40 + 15%", Fraction("21.16")),
        ("40 + 40 - 25% + 3", 63),
        ("200 * (10% + 5%)", 30),
        ("tip = 15%\n80 + tip", 92),
        ("rate = 5%; rate += 2%; 200 * rate", 14),
        ("2 x 89.50 + $1,200", 1379),
        ("8 × 3 ÷ 2 − 1", 11),
        ("1.5e3 + .5", Fraction("1500.5")),
        ("min(100,200) + 1", 101),
        ("min(1,200, 900) + 1", 901),
        ("sum([1, 2], 4)", 7),
        ("round(2.5) + round(-0.5)", 2),
        ("round(2.675, 2)", Fraction("2.68")),
        ("floor(-1.5) + ceil(1.2) + int(-1.7) + abs(-5)", 4),
        ("sqrt(6.25) + 9^0.5", Fraction("5.5")),
        ("6 * 7 = 42", 42),
        ("6 * 7 =", 42),
        ("# eggs\na = 2  # each\nanswer = a * 3\nb = a + 9", 6),
        ("n = 2\nn = n + 1\nn *= 4", 12),
        ("2x + 3 = 11", 4),
        ("3(x + 1) = 12", 3),
        ("x = x / 2 + 5", 10),
        ("total = a + b; a = 3; b = 4; total", 7),
        ("x + y = 10; x - y = 2; answer = x * y", 24),
        ("n + y = 10; n - y = 2", 6),
        ("x + y = 10; answer = 2 * (x + y)", 20),
        ("x^2 = 9; x < 0", -3),
        ("12 / x = 4", 3),
        ("x + 20% = 60", 50),
        ('x = Symbol("x"); r = solve(Eq(2 * x, 8), x)[x]; (x + 1).subs(x, r)', 5),
        ("solve(2 * x - 8, x)[x]", 4),
        ("80 * (1 + 15% + 20%)", 108),
        ("80 * (1 - 15% - 20%)", 52),
        ("tax = 15%; tip = 20%; 80 * (1 + tax + tip)", 108),
        ("f = 1; f += 15%; f += 20%; 80 * f", 108),
        ("(80 + 15%) + 20%", Fraction("110.4")),
        ("3.20 + 0.80 + 10%", Fraction("4.4")),
        ("costs = [100,200,80]\nanswer = sum(costs)", 380),
        ("max(80,100) + 1,200", 1300),
        ("max(80,100) + round(1,200 / 7, 0)", 271),
        ("pow(3,100)", 3**100),
        ("total = 80\n  - 15  # x = y\n  - 20", 45),
        ("80 +\n15\n+ 20\n= 115", 115),
        ("x + y = 10\n-x + y = 2\nanswer = x", 4),
        ("total = 80; x + 15 = total", 65),
        ("x = 2x - 70 - 10", 80),
        ("x = 5; x = 2x + 1", 11),
        ("3a + 7b = 80; a = b; answer = a", 8),
        ("n = 3\nAnswer: 80 * n.", 240),
        ("share = 80 / 3 = 26.67", Fraction(80, 3)),
        ("import math\nprint(math.ceil(80 / 3))", 27),
        (r"80 \times 3 \div 2 – 5", 115),
        ("\\(2 \\times 89.50 + 12\\)", 191),
        ("+".join(["1"] * 5_000), 5_000),
    ],
    ids=lambda value: str(value)[:30],
)
def test_result_is_exact(source, expected):
    found = result(source)
    assert (found, type(found)) == (expected, type(expected))


@pytest.mark.parametrize(
    "source",
    ["42", "-42", "42.5", "42%", "answer = 42", "42 + 0", "1 * (42)", "42 + 6 - 6", "42 + 0 * 7"]
    + ["round(42)", "max(42, 6)", "a = 6 * 7; answer = 42", "x + 0 = 42", "42 = 42"],
)
def test_stated_result_is_discarded(source):
    with pytest.raises(Rejected, match="only states a result"):
        result(source, "6 boxes of 7, on 1 shelf")


def test_number_of_the_question_may_be_the_result():
    assert result("1200.5", "Flight, $1,200.50") == Fraction("1200.5")
    assert result("12", "a dozen eggs") == 12


def test_result_may_happen_to_equal_a_constant():
    assert result("144 / 12", "144 inches in feet") == 12
    assert result("3 * 7 * 4 / 12", "3 eggs a day for 4 weeks, in dozens") == 7


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("1 / (2 - 2)", "divides by zero"),
        ("1 // 0", "divides by zero"),
        ("0 ^ -1", "divides by zero"),
        ("y = 0; x = 1 / y", "divides by zero"),
        ("y + y = 0; answer = 1 / y", "no solution"),
        ("1 / x = 0", "no solution"),
        ("x + 1 = x", "no solution"),
        ("6 * 7 = 41", "contradict"),
        ("x = 6; x = 7", "contradict"),
        ("x^2 = 4", "More than one result"),
        ("price * 3", "unknowns are price"),
        ("x * x = 2; x > 0", "not a rational"),
        ("x + y = 10; x - y = 2", "which unknown"),
        ("x + y = 80; y = 3 * x", "which unknown"),
        ("y = 3 * x; x + y = 80", "which unknown"),
        ("N = 80 * 3; b = 2 * 7", "Both N and the last line"),
        ("80 + 15% + 20%", "Two percentages"),
        ("80 * (1 + 0.2 + 15%)", "a rate or an amount"),
        ("sum([$1,500,$2,500])", "one number or several"),
        ("max(1,000,900)", "one number or several"),
        ("costs = 100,200,300; sum(costs)", "several values"),
        ("total = 80\n-15", "stray sign"),
        ("- 80 * 3\n- 15 * 7", "stray sign"),
        ("2024-03-15 - 2024-03-01", "reads as a date"),
        ("80 / 3 = 26.5", "contradict"),
        ("80 / 2x = 20", "two ways"),
        ("15%(80)", "Syntax error"),
        ("80 % -3", "Syntax error"),
        ("2^x = 8", "exponent"),
        ("sqrt(2)", "no exact value"),
        ("sqrt(-4)", "no exact value"),
        ("1 < 2", "must be a number"),
        ("[1, 2] + 3", "needs numbers"),
        ("exec(1)", "no function exec"),
        ("abs(1, 2)", "cannot take 2"),
        ("9^9^9^9", "3,000 digits"),
        ("0.5^(10^9)", "3,000 digits"),
        ("9" * 5_000, "3,000 digits"),
        ("x = 9\n" + "x = x * x\n" * 50, "3,000 digits"),
        ("round(1, 10^9)", "places"),
        ("x = 6 * 7\n---\nanswer = x + 1", "stray sign"),
        ("\\(2 + 3\\) * 4", "Syntax error"),
        ("2 * \\[3 + 4\\]", "Syntax error"),
        ("-" * 200 + "1", "nested more than 100"),
        ("1+" * 10_000 + "1", "limit is 20,000"),
    ],
    ids=lambda value: value[:30],
)
def test_unusable_input_is_discarded_with_its_reason(source, reason):
    with pytest.raises(Rejected, match=reason):
        result(source)


def test_number_of_the_question_is_not_split_at_its_comma():
    with pytest.raises(Rejected, match="1,200 could be one number or several"):
        result("max(1,200,90) + 5", "$1,200 or $90, plus $5")


def test_syntax_error_shows_the_line_and_a_caret():
    with pytest.raises(Rejected) as reason:
        result("a = 1\nb = a + * 2")
    assert str(reason.value) == "Syntax error on line 2:\nb = a + * 2\n        ^"


def test_hard_equations_time_out_and_give_no_result():
    source = "floor(x)^3 + floor(y)^3 + floor(z)^3 = 114; answer = x"
    with pytest.raises(TimedOut):
        result(source, seconds=0.5)


@pytest.mark.parametrize(
    ("source", "holds"),
    [("6 * 7 > 40", True), ("6 * 7 = 41", False), ("n = 6 * 7; n = 42", True)]
    + [("6 < 7 < 7", False), ("not (6 > 7 or 7 < 6)", True), ("x * 6 = 42; x >= 7", True)]
    + [("6 * 7 = 42 > 40", True), ("n = 6 * 7 = 42 > 50", False), ("40 < 6 * 7 = 42", True)]
    + [("x * 6 = 42 > 50", False), ("answer = 6 * 7 > 50", False)],
)
def test_comparison_answers_yes_or_no(source, holds):
    assert SOLVER.solve(source, Task("6 boxes of 7")).rows == ([[]] if holds else [])
    boolean = Task("6 boxes of 7", outputs={"B": "boolean"})
    assert SOLVER.solve(source, boolean).rows == [[str(holds).lower()]]


@pytest.mark.parametrize(
    "source", ["6 * 7", "1 == 1", "x + 7 > 6", "6 * 7 = 41 > 40", "6 * 7 = 42 > 40 and 6 < 7"]
)
def test_yes_or_no_needs_a_settled_comparison_about_the_question(source):
    with pytest.raises(Rejected):
        SOLVER.solve(source, Task("6 boxes of 7"))


def test_several_outputs_are_found_by_name():
    task = Task("6 by 4", outputs={"Area": None, "Edge": None})
    assert SOLVER.solve("edge = 2 * (6 + 4); Area = 6 * 4", task).rows == [[24, 20]]
    with pytest.raises(Rejected, match="Nothing is assigned to Edge"):
        SOLVER.solve("Area = 6 * 4", task)


def test_output_that_is_not_a_number_is_a_fault_of_the_spec():
    with pytest.raises(SpecError, match="D : date"):
        SOLVER.prompt(Task("When?", outputs={"D": "date"}))


def test_plain_calculation_does_not_load_z3():
    program = (
        "import sys; from orlog.solvers.arithmetic import SOLVER, Task;"
        "SOLVER.solve('a = 6; a * 7', Task('', outputs={'N': None}));"
        "sys.exit('z3' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_text_that_is_only_an_input_is_asked_without_quotes():
    inputs = {"Q": "What is 6 times 7?"}
    bare, framed = '"What is 6 times 7?"', 'Double "What is 6 times 7?"'
    assert SOLVER.prompt(number_task(bare, inputs=inputs)).question == inputs["Q"]
    assert SOLVER.prompt(number_task(framed, inputs=inputs)).question == framed


def test_numbers_are_found_in_digits_and_in_words():
    found = numbers_in("Twenty-five at $1,200.50, two at 12,50 EUR, and .5 more.")
    assert found.keys() >= {25, Fraction("1200.5"), 2, Fraction("12.5"), Fraction(1, 2)}


@pytest.mark.parametrize(
    ("text", "allowed", "refused"),
    [
        ("How many are 6 boxes of 7?", "(7 * 6)", "42"),
        ("How many minutes are in 3 hours?", "3 * 60", "3 * 24"),
        ("The total of: lunch 18.40, tip 15%", "18.40 + 15%", "18.40 + 2.76"),
        ("The total of: two nights at $89.50 plus 12 tax", "2 * 89.50 + 12", "89.50 + 12"),
        ("The total of: 2 nights at 180 in total", "180", "360"),
        ("The total of: lunch for 2 guests at 45.10", "45.10", "90.20"),
    ],
)
def test_decoding_is_held_to_the_numbers_of_the_question(text, allowed, refused):
    pattern = SOLVER.prompt(number_task(text)).pattern
    assert re.fullmatch(pattern, allowed)
    assert not re.fullmatch(pattern, refused)


@pytest.mark.parametrize(
    "task", [number_task("How many?"), number_task("The total"), Task("Is it?")]
)
def test_worked_examples_fit_their_own_patterns_and_solve(task):
    for question, reply in SOLVER.prompt(task).examples:
        asked = Task(question, outputs=task.outputs)
        assert re.fullmatch(SOLVER.prompt(asked).pattern, reply)
        assert SOLVER.solve(reply, asked).rows is not None


def random_expression(chance, depth):
    """Return an expression in x, and a function that computes it."""
    if depth == 0:
        number = chance.randint(1, 9)
        return chance.choice([("x", lambda x: x), (str(number), lambda x: Fraction(number))])
    (a, f), (b, g) = random_expression(chance, depth - 1), random_expression(chance, depth - 1)
    return chance.choice(
        [
            (f"({a} + {b})", lambda x: f(x) + g(x)),
            (f"({a} - {b})", lambda x: f(x) - g(x)),
            (f"({a} * {b})", lambda x: f(x) * g(x)),
            (f"({a} / {b})", lambda x: f(x) / g(x)),
            (f"({a} // {b})", lambda x: Fraction(f(x) // g(x))),
            (f"({a} mod {b})", lambda x: f(x) % g(x)),
            (f"max({a}, {b})", lambda x: max(f(x), g(x))),
            (f"ceil({a})", lambda x: -Fraction(-f(x) // 1)),
            (f"int({a})", lambda x: Fraction(int(f(x)))),
        ]
    )


@pytest.mark.parametrize("seed", range(60))
def test_assignment_and_equation_both_agree_with_fractions(seed):
    expression, compute = random_expression(random.Random(seed), 3)
    for source in (f"x = -7 / 2; {expression}", f"2 * x = -7; {expression}"):
        try:
            expected = compute(Fraction(-7, 2))
        except ZeroDivisionError:
            with pytest.raises(Rejected, match="zero|no solution"):
                result(source)
        else:
            assert result(source, "1 2 3 4 5 6 7 8 9") == expected
