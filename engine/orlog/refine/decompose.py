"""decompose: one oracle into a clause over smaller oracles and plain goals."""

from __future__ import annotations

import re
from collections.abc import Sequence

from orlog.clauses import Clause, arguments, goals, indicator, parse_clauses, variables
from orlog.errors import Rejected
from orlog.gate.shapes import replaced
from orlog.prompt import Prompt
from orlog.questions.question import substituted
from orlog.refine.bench import Bench, Passed
from orlog.refine.candidates import check_candidate, oracles_in
from orlog.refine.memorised import check_general
from orlog.refine.printing import (
    clause_text,
    conjunction,
    conjuncts,
    model_clause_text,
    name_for,
)
from orlog.refine.target import Target
from orlog.terms import String, Term, Value, Var, prolog_text

_CLAUSES = """\
Split the oracle into one Prolog clause with the same head, over smaller oracles and plain goals. \
Define each new oracle as a predicate with a new name, whose body is @("text") or \
@("text", [Variable : Type]); the text names variables in single quotes. The types are number, \
integer, date, atom and oneof([a, b]). Let Prolog do comparisons and sums. No cuts, no directives \
and no input or output. Reply with only the clauses, or none if it cannot be split."""
_CLAUSES_EXAMPLE = (
    "may_drive(Person) :-\n    @(\"'Person' is an adult who has not been banned\").",
    "may_drive(Person) :- age(Person, Age), Age >= 18, \\+ banned(Person).\n"
    "age(Person, Age) :- @(\"'Age' is the age in years of 'Person'\", [Age : integer]).\n"
    "banned(Person) :- @(\"'Person' has been banned from driving\").",
)
_OUTLINE = """\
Split the statement into two or three simpler statements, one on each line. \
First write "all" if all of them must be true, or "any" if one is enough."""
_OUTLINE_EXAMPLES = (
    ("'Car' is a red vehicle with two doors", "all\n'Car' is red\n'Car' has two doors"),
    ("'Day' is a weekend day or a holiday", "any\n'Day' is a weekend day\n'Day' is a holiday"),
    ("'Name' is a city in Spain", "all\n'Name' is a city\n'Name' is in Spain"),
)
_SINGLE = {
    "@",
    "true",
    "fail",
    "\\+",
    "not",
    "once",
    "forall",
    "findall",
    "aggregate_all",
    "memberchk",
}
_SINGLE |= {
    "is",
    "<",
    ">",
    "=<",
    ">=",
    "=:=",
    "=\\=",
    "=",
    "\\=",
    "==",
    "\\==",
    "number",
    "integer",
}


def decompose(bench: Bench, target: Target) -> Passed:
    """Return the spec with `target` split as the model proposes."""
    if target.written.best_grade != "assumed":
        raise Rejected("It has a solver or a verifier, which its parts would lose.")
    if any(indicator(option) == ("check", 1) for option in target.options):
        raise Rejected("It has a check, which its parts would lose.")
    guards = target.guards()
    bench.need_evidence(target)
    if bench.small and target.inputs and not target.outputs:
        line = f"\n'({'|'.join(target.inputs)})' [a-z][A-Za-z0-9 ']{{4,70}}"
        prompt = Prompt(_OUTLINE, _OUTLINE_EXAMPLES, target.text, 80, f"(all|any)({line}){{2,3}}")
    else:
        known = ", ".join(f"{name}/{arity}" for name, arity in target.version.harmless[:50])
        question = f"{target.clause}\n\nThe spec has: {known}"
        prompt = Prompt(_CLAUSES, [_CLAUSES_EXAMPLE], question, 400)
    return bench.propose(
        "decompose", target.clause, prompt, lambda reply: _judge(bench, target, guards, reply)
    )


def _judge(bench: Bench, target: Target, guards: Sequence[Value], reply: str) -> Passed:
    first, *lines = filter(None, map(str.strip, reply.splitlines()))
    clauses = (
        _from_outline(target, first, lines) if first in ("all", "any") else parse_clauses(reply)
    )
    own = indicator(target.head)
    check_candidate(target.version, clauses, own, oracles=True)
    mine = [clause for clause in clauses if indicator(clause.head) == own]
    called = [indicator(goal) for clause in clauses for goal in goals(clause.body)]
    if not mine:
        raise Rejected(f"There is no clause for {prolog_text(target.head)}.")
    if any(oracle.args[0] == target.text for oracle in oracles_in(clauses)):
        raise Rejected("A part asks the same question as the whole. Split it into smaller ones.")
    if (
        own in called
        or len([each for each in called if each != ("@", 1)]) + len(oracles_in(mine)) < 2
    ):
        raise Rejected("That is not a split. Use two or more goals, other than the head itself.")
    if unused := {indicator(clause.head) for clause in clauses} - {own, *called}:
        raise Rejected("{}/{} is never called.".format(*min(unused)))
    check_general(target, clauses)
    # The oracle held once, so a split that could hold in several ways commits to the first.
    commits = len(mine) > 1 or not _at_most_once(clauses, mine[0].body)
    texts = [_guarded(target, guards, clause, commits=commits) for clause in mine]
    helpers = [model_clause_text(clause) for clause in clauses if clause not in mine]

    def edit(evidence: str) -> str:
        return target.with_clauses(
            "\n".join(f"% Decomposed: {evidence}.\n{text}" for text in texts),
            "\n\n".join(f"% Part of {target.name}: {evidence}.\n{text}" for text in helpers),
        )

    return bench.gate(target, edit, ask=True, settled_only=False)


def _at_most_once(clauses: Sequence[Clause], body: Value, entered: Sequence[Clause] = ()) -> bool:
    """Tell whether `body` can be seen to have one solution at most."""
    match body:
        case Term(",", parts):
            pass
        case Term(";", (Term("->", (_, then)), otherwise)):
            parts = (then, otherwise)
        case _:
            called = indicator(body)
            own = [each for each in clauses if indicator(each.head) == called]
            if len(own) == 1 and own[0] not in entered:
                return _at_most_once(clauses, own[0].body, [*entered, *own])
            return called[0] in _SINGLE and not own
    return all(_at_most_once(clauses, each, entered) for each in parts)


def _guarded(target: Target, guards: Sequence[Value], clause: Clause, *, commits: bool) -> str:
    """Return a clause for the oracle's head, which applies only where the oracle did."""
    renaming: dict[str, Value] = {}
    for mine, theirs in zip(arguments(target.head), arguments(clause.head), strict=True):
        if isinstance(mine, Var) and (isinstance(theirs, Var) or mine.name in target.outputs):
            renaming[mine.name] = theirs
        elif mine != theirs:
            raise Rejected(f"The head must be {prolog_text(target.head)}, and not one case of it.")
    renaming.pop("_", None)
    for name in {each.name for each in variables(list(guards))} - {*renaming, "_"}:
        renaming[name] = Var(f"{name}#guard")
    own = [substituted(guard, renaming) for guard in guards]
    head, ending = clause.head, list[Value](["!"] * commits)
    # A value that the caller brings is compared after the cut, or it would choose the branch.
    # A number is left to the part that gives it, which takes 12.5 for 25r2.
    for place, mine in enumerate(arguments(target.head)):
        kind = target.written.types.get(mine.name) if isinstance(mine, Var) else None
        if commits and kind not in (None, "number"):
            result = Var(f"{mine}#result")
            ending.append(Term("=", (result, arguments(head)[place])))
            head = replaced(head, [place], result)
    return clause_text(head, [*own, *conjuncts(clause.body), *ending])


def _from_outline(target: Target, joint: str, statements: Sequence[str]) -> list[Clause]:
    parts: dict[str, Clause] = {}
    for statement in dict.fromkeys(statements):
        names = list(dict.fromkeys(re.findall(r"'([A-Z]\w*)'", statement)))
        if not names or not set(names) <= set(target.inputs):
            raise Rejected(
                f"Each statement must name, in single quotes, some of: {', '.join(target.inputs)}."
            )
        name = target.version.free_name(name_for(statement), len(names), parts)
        parts[name] = Clause(Term(name, map(Var, names)), Term("@", [String(statement)]))
    heads = [clause.head for clause in parts.values()]
    if len(heads) < 2:
        raise Rejected("Give two or more different statements.")
    body = conjunction(heads)
    if joint == "any":
        body = heads[-1]
        for head in reversed(heads[:-1]):
            body = Term(";", (Term("->", (head, "true")), body))
    return [Clause(target.head, body), *parts.values()]
