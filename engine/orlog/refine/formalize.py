"""formalize: types, and a solver or a guard, for an oracle that has none."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from orlog.clauses import Clause, arguments, indicator, parse_clauses, variables
from orlog.errors import Rejected
from orlog.prompt import Prompt
from orlog.questions.question import substituted
from orlog.questions.replies import prolog_value
from orlog.refine.bench import Bench, Passed
from orlog.refine.candidates import check_candidate
from orlog.refine.memorised import check_general
from orlog.refine.printing import option_text
from orlog.refine.source import subterms
from orlog.refine.target import Case, Target
from orlog.terms import Term, Value, Var, prolog_text

_INSTRUCTIONS = """\
Choose options for the oracle, as a Prolog list. `Variable : Type` says what it gives: number, \
integer, date, atom or oneof([a, b]). Add solver(arithmetic) if the answer is calculated from \
numbers, solver(logic) if it follows from premises, or solver(constraints) if it is found from \
clues. Add verify(Goal) if a Prolog goal decides whether an answer is right. \
Reply none if the oracle is a matter of judgement."""
_EXAMPLES = (
    ("'Argument' is valid\nIt is true or false.", "[solver(logic)]"),
    (
        "'Hours' is how long 'Trip' takes in all\nIt gives Hours.",
        "[Hours : number, solver(arithmetic)]",
    ),
    ("'Letter' is polite\nIt is true or false.", "none"),
    (
        "'Seat' is where Ann sits, given 'Clues'\nIt gives Seat.",
        "[Seat : atom, solver(constraints)]",
    ),
    ("'Load' is less than half of 900\nIt is true or false.", "[solver(arithmetic)]"),
)
_REFUSED = 2 / 3
"""The share of other answers that a `verify` goal must reject. A few of them may be right too."""


def formalize(bench: Bench, target: Target) -> Passed:
    """Return the spec with the options that the model chose for `target`."""
    if target.written.best_grade != "assumed" or target.written.settings.solver:
        raise Rejected("It has a solver or a verifier already.")
    if arguments(target.oracle)[1:] not in ((), (target.options,)):
        raise Rejected("Its options are computed by the clause around it.")
    bench.need_evidence(target)
    if target.outputs or target.claims:
        outputs = target.outputs
    else:  # nothing shows how it is called, so go by "'Total' is the ..."
        outputs = [n for n in target.inputs if target.text.startswith(f"'{n}' is the ")]
    question = (
        f"{target.text}\nIt {'gives ' + ' and '.join(outputs) if outputs else 'is true or false'}."
    )
    if not bench.small:
        known = ", ".join(f"{name}/{arity}" for name, arity in target.version.plain[:50])
        shown = [
            prolog_text(substituted(target.goal(c), c.outputs or {}))[:300]
            for c in target.cases[:3]
        ]
        question += f"\nIt is written {target.oracle_text}"
        question += f"\nIt was asked: {'; '.join(shown)}" * bool(shown)
        question += f"\nA guard may call: {known}" * bool(known)
    prompt = Prompt(_INSTRUCTIONS, _EXAMPLES, question, 80, _pattern(target, outputs))
    return bench.propose(
        "formalize", target.oracle_text, prompt, lambda r: _judge(bench, target, r)
    )


def _pattern(target: Target, outputs: Sequence[str]) -> str:
    def typed(kinds: str) -> str:
        return "".join(f"{n} : ({kinds}), " for n in outputs if n not in target.written.types)

    other = "constraints" if outputs else "logic"
    choices = rf"{typed('number|integer')}solver\(arithmetic\)|{typed('atom')}solver\({other}\)"
    return rf"(\[({choices})\]|none)"


def _judge(bench: Bench, target: Target, reply: str) -> Passed:
    options = [each for each in _read(target, reply) if each not in target.options]
    visible = Term("orlog_oracle", map(Var, target.written.names))
    oracle = Term("@", (target.written.text, options))
    check_candidate(target.version, [Clause(visible, oracle)], None, oracles=True)
    typed = [
        each.args[0].name for each in subterms(options) if each in options and each.name == ":"
    ]
    kinds = {indicator(each)[0] for each in options}
    if wrong := [n for n in typed if n in target.written.types or n not in target.written.names]:
        raise Rejected(f"{wrong[0]} cannot be given a type: it has one, or is not in the oracle.")
    if not typed and not kinds & {"solver", "verify"}:
        raise Rejected(
            "That would leave its grade as it is. Give a type, a solver or verify(Goal)."
        )
    check_general(target, [Clause(target.head, oracle)])
    for guard in (each for each in options if indicator(each) == ("verify", 1)):
        _check_decides(target, arguments(guard)[0], [*target.written.types, *typed])
    passed = bench.gate(
        target,
        lambda evidence: target.with_options(options, f"% Formalized: {evidence}."),
        ask=True,
        settled_only="verify" in kinds or ("check" in kinds and bool(target.cases)),
    )
    grade = "verified" if "verify" in kinds else "solved" if "solver" in kinds else "still assumed"
    note = (
        f"{passed.evidence}; with [{', '.join(map(option_text, options))}], its answers are {grade}"
    )
    return replace(passed, evidence=note, behaviour=f"{grade} {passed.behaviour}")


def _read(target: Target, reply: str) -> list[Value]:
    """Return the options in a reply, which is their list or the whole clause."""
    if reply.lstrip().startswith("["):
        options = prolog_value(reply)
        if isinstance(options, list):
            return options
    match parse_clauses(reply):
        case [Clause(head, Term("@", (text, list(options))))] if (
            text == target.text and head == target.head
        ):
            return options
    raise Rejected("Only the oracle's options may change. Reply with their list.")


def _check_decides(target: Target, guard: Value, outputs: Sequence[str]) -> None:
    """Reject a `verify` goal that accepts other answers too, as it would call guesses verified."""
    cases = [case for case in (*target.cases, *_example_cases(target)) if case.outputs][:20]
    cases = [case for case in cases if set(case.outputs or ()) == set(outputs)]
    goals = []
    for case in cases:
        for name, value in (case.outputs or {}).items():
            rivals = [(other.outputs or {})[name] for other in cases]
            rivals += (
                [value + 1, value - 1, value * 2 + 1] if isinstance(value, int | float) else []
            )
            for rival in {repr(each): each for each in rivals if each != value}.values():
                goals.append(
                    substituted(guard, {**case.inputs, **(case.outputs or {}), name: rival})
                )
    found = target.version.solutions(goals, 0)
    if not found or not set(outputs) <= {each.name for each in variables(guard)}:
        raise Rejected("That verify goal cannot be tried on wrong answers. Use check(Goal).")
    if (accepted := sum(map(bool, found))) > (1 - _REFUSED) * len(found):
        raise Rejected(
            f"That verify goal accepts {accepted} of {len(found)} other answers, so it does not "
            "decide which is right. Use check(Goal) for a goal that is only necessary."
        )


def _example_cases(target: Target) -> list[Case]:
    cases = []
    for values, status in target.example_values:
        if status == "true" and (outputs := target.outputs or list(values)[-1:]):
            inputs = {name: value for name, value in values.items() if name not in outputs}
            cases.append(Case(inputs, {name: values[name] for name in outputs}))
    return cases
