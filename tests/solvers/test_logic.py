import itertools
import random
import re

import pytest

from orlog.errors import Rejected, SpecError
from orlog.solvers.base import Solution, Task
from orlog.solvers.isolated import TimedOut
from orlog.solvers.logic import SOLVER

TASK = Task("", outputs={"Verdict": None})
ENDLESS = "all x. exists y. R(x, y); all x. -R(x, x); all x y z. R(x, y) & R(y, z) -> R(x, z); P(a)"


def verdict(source):
    return SOLVER.solve(source, TASK).rows[0][0]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("all x. (Man(x) -> Mortal(x)); Man(s); Mortal(s)", "entailed"),
        ("∀x (Man(x) → ¬God(x))\nMan(s)\nGod(s)", "refuted"),
        ("all x. (Man(x) -> Mortal(x)); Mortal(s); Man(s)", "open"),
        ("forall x: Man(x) => Mortal(x).\nMan(s).  % given\nexists y. Mortal(y).", "entailed"),
        ("∃x∀y L(x, y); ∀y∃x L(x, y)", "entailed"),
        ("∀y∃x L(x, y); ∃x∀y L(x, y)", "open"),
        ("all x y. R(x, y); exists x, y. -R(y, x)", "refuted"),
        ("A ⊕ B; A; B", "refuted"),
        ("A <-> B; not B; A", "refuted"),
        ("A | B & C; -C; A", "entailed"),
        ("A -> B -> C; -A; C", "open"),
        ("-A & B; B", "entailed"),
        ("all x. P(x) -> Q(x); P(a); Q(a)", "entailed"),
        ("all x. (P(x)) -> Q; P(a); Q", "open"),
        ("-exists x. P(x) & Q(x); P(a); Q(a)", "refuted"),
        ("all x. P(x) -> exists y. R(x, y) & Q(y); P(a); exists z. R(a, z) & Q(z)", "entailed"),
        ("all x. P(x) | all x. Q(x); -P(a); Q(b)", "entailed"),
        ("Man(x) -> Mortal(x); Man(s); Mortal(s)", "entailed"),
        ("Man(X) -> Mortal(X); Man(s); Mortal(s)", "entailed"),
        ("all x. (Rates(x, y) & y > 9 -> Good(x)); Rates(a, 10); Good(a)", "entailed"),
        ("Owns(ann, x) & Cat(x); exists y. Cat(y)", "entailed"),
        ("Older(x, y); all a b. (Older(a,b) -> -Older(b,a)); Older(y, x)", "refuted"),
        ("Guilty(x) | Guilty(y); Guilty(x)", "open"),
        ("Man(x) -> Mortal(x); Man(x); Mortal(x)", "entailed"),
        ("x > 5; y > x; y < 3", "refuted"),
        ("x > 5 -> y > 3; y > 3", "open"),
        ("Rain -> Wet\n- Wet\n- Rain", "entailed"),
        ("Due(a) = 2024-03-01; Paid(a) = 2024-04-15; Paid(a) - Due(a) = 45", "entailed"),
        ("Born(a, 2020-01-05); Born(a, 2020-05-01)", "open"),
        ("Rate(a) > 5% -> Risky(a); Rate(a) > 4%", "open"),
        ("Rate(a) > 5% -> Risky(a); Rate(a) = 7%  % given\nRisky(a)", "entailed"),
        ("Tall(ann) = true; Tall(ann)", "entailed"),
        ("Tall(ann) = true; Tall(ann) = False", "refuted"),
        ("Premises:\n1. A -> B\n2) A\nConclusion:\nB", "entailed"),
        ("* A -> B\nPremise 2: A\n∴ B", "entailed"),
        ("(∀x)(P(x) → Q(x)); P(a); (∃y) Q(y)", "entailed"),
        ("∃!x King(x); King(a); King(b); a = b", "entailed"),
        ("Age(a) = 70; 18 <= Age(a) <= 65", "refuted"),
        ("all x. (P(x) &\nR(x)\n  -> Q(x)\n)\nP(a)\n& R(a)\nQ(a)", "entailed"),
        ("a = b; P(a); P(b)", "entailed"),
        ("P(a); a = b", "open"),
        ("Born(ann) = 1990; Born(ann) = 1991", "refuted"),
        ("all x. Age(x) >= 18 -> Adult(x); Age(ann) = 20; Adult(ann)", "entailed"),
        ("all x y. Rent(x, y) & y > 1500 -> Dear(x); Rent(flat, 900); Dear(flat)", "open"),
        ("Age(ann) = 2 * (Age(bob) + 1); Age(bob) = 4.5; Age(ann) < 11", "refuted"),
        ("T(oslo) = -3; T(oslo) < 0", "entailed"),
        ("c ∈ {red, green}; c ≠ red; c = green", "entailed"),
        ('In(Pappy\'s, "The Show", Asia-Pacific); exists x y z. In(x, y, z)', "entailed"),
        ("Cat(Cat); Likes(Cat, Cat(tom)); exists x. Cat(x)", "entailed"),
        ("assert(a); exit(a) | -assert(a); exit(a)", "entailed"),
        *(
            (f"all x. (P(x) -> Q(x))\nP(a)\n{mark}Q(a)", "entailed")
            for mark in ["---\n", "----\n∴ ", "_____\n\n", "|- ", "|= ", "C: ", "**Conclusion:**\n"]
        ),
        ("**Premises:**\n1. P(a) -> Q(a) // a plain rule\n// a fact\n2. P(a)\nQ(a)", "entailed"),
        ("P(a)\n  | -Q(a)\nQ(a)\n---P(a)", "refuted"),
    ],
)
def test_verdict_is_that_of_first_order_logic(source, expected):
    assert verdict(source) == expected


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("P(a); R(b); -P(a); Q(a)", r"contradict each other: P\(a\); -P\(a\)$"),
        ("P(a)", "no premises"),
        ("-P(a); P(a)", "only state the conclusion"),
        ("P(a); Q | -Q", "by its form alone"),
        ("Likes(ann); Likes(ann, bob)", "Likes is used with different numbers"),
        ("Guilty(x) | Guilty(y); Guilty(y) -> Fled(y); Guilty(x)", "y has no quantifier"),
        ("Owns(ann, x) & Cat(x); Cat(bob)", "x has no quantifier"),
        ("Person(x) -> Loves(x, y); Person(a); Loves(a, b)", "y has no quantifier"),
        ("- Rain -> Wet\n- Rain\n- Wet", "bullet or a negation"),
        ("1. Rain -> Wet\n2. Rain\nConclusion:\n- Wet", "bullet or a negation"),
        ("Reign(a, 1990-1995); Reign(a, 2000-2005)", "1990-1995 is unclear"),
        ("Rate(a) > 5% -> Risky(a); Rate(a) = 3; Risky(a)", "5% is unclear"),
        ("n % 2 = 0 -> Even\nP\nn", "Syntax error on line 1"),
        ("ForAll([x], Implies(P(x), Q(x))); P(a); Q(a)", "ForAll is not a predicate"),
        ("Holds(P(a)); P(a)", "both as a statement and as a value"),
        ("Due(a) = 2024-03-01; Due(a) > 2025", "a year is unclear"),
        ("a != b != c; a = c", "unclear chain"),
        ("A\nConclusion: B\nA -> B", "Syntax error on line 3"),
        ("a = 1 / 0; a = 5", "may be zero"),
        ("a = 1 / b; a = 5", "may be zero"),
        ("P(a); 3", "value where a statement"),
        ("P((A & B)); Q", "statement where a value"),
        ("all x. x; Q", "variable x as a statement"),
        ("P(a\nQ", "Syntax error on line 1"),
        ("P(a)\n-\nP(a)", "Syntax error"),
        ("P(a)\n---\nQ(a)\nP(a)", "Syntax error"),
        ("R(a)\nP(a) |- Q(a)", "Syntax error"),
        ("-" * 5_000 + "P; Q", "nested more than"),
    ],
    ids=lambda value: value[:30],
)
def test_unusable_input_is_discarded_with_its_reason(source, reason):
    with pytest.raises(Rejected, match=reason):
        verdict(source)


def test_evidence_is_the_premises_that_the_proof_used():
    solution = SOLVER.solve("P(a)\nR(a)\nall x. P(x) -> Q(x)\nP(b)\nQ(a)", TASK)
    assert solution.evidence.splitlines()[1:] == ["P(a)", "all x. P(x) -> Q(x)"]


def test_one_proof_does_not_win_but_outweighs_an_open_result():
    proof, unsettled = SOLVER.solve("A & B; A", TASK), SOLVER.solve("A | B; A", TASK)
    assert (proof.weight, unsettled.weight, SOLVER.ahead_by) == (3, 1, 4)


def test_with_no_output_open_is_neither_yes_nor_no():
    rows = [SOLVER.solve(s, Task("")).rows for s in ("A & B; A", "-A & B; A", "A | B; A")]
    assert rows == [[[]], [], None]


def test_what_the_prover_cannot_decide_is_not_open():
    hurried = Task("", seconds=0.5)
    with pytest.raises(TimedOut):
        SOLVER.solve(ENDLESS, hurried)
    with pytest.raises(TimedOut):
        SOLVER.recheck(ENDLESS, hurried, Solution(None))


def test_tautology_that_is_hard_to_see_is_never_entailed():
    source = "all x y. (P(x) & R(x, y) -> -Q(y) | A); P(c) & R(a, f(b)); "
    source += "exists x y z. (x = y - Q(z) xor A)"
    for _ in range(6):
        with pytest.raises(Rejected, match="form alone|0.3 s"):
            SOLVER.solve(source, Task("", seconds=0.3))


def test_two_outputs_are_a_fault_of_the_spec():
    with pytest.raises(SpecError, match="one result"):
        SOLVER.prompt(Task("", outputs={"A": None, "B": None}))


def test_worked_examples_fit_the_pattern_and_show_each_verdict():
    prompt = SOLVER.prompt(TASK)
    assert all(re.fullmatch(prompt.pattern, reply) for _, reply in prompt.examples)
    assert {verdict(reply) for _, reply in prompt.examples} == {"entailed", "refuted", "open"}


def random_formula(chance, depth):
    """Return a formula, and the set of the eight worlds in which it holds."""
    worlds = set(itertools.product([False, True], repeat=3))
    if depth == 0:
        at = chance.randrange(3)
        return "ABC"[at], {world for world in worlds if world[at]}
    (a, p), (b, q) = random_formula(chance, depth - 1), random_formula(chance, depth - 1)
    connectives = {"& ∧": p & q, "| ∨": p | q, "xor ⊕": p ^ q}
    connectives |= {"-> →": (worlds - p) | q, "<-> ↔": worlds - (p ^ q)}
    spellings, holds = chance.choice(list(connectives.items()))
    text = f"({a} {chance.choice(spellings.split())} {b})"
    return chance.choice([(text, holds), (f"-{text}", worlds - holds)])


@pytest.mark.parametrize("seed", range(80))
def test_verdict_agrees_with_a_truth_table(seed):
    chance = random.Random(seed)
    (a, p), (b, q), (c, conclusion) = (random_formula(chance, depth) for depth in (2, 2, 1))
    source, given = f"{a}\n{b}\n{c}", p & q
    if not given or len(conclusion) in (0, 8):
        with pytest.raises(Rejected, match="contradict|form alone"):
            verdict(source)
    else:
        expected = (
            "entailed" if given <= conclusion else "open" if given & conclusion else "refuted"
        )
        assert verdict(source) == expected
