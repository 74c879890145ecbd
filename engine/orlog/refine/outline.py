"""A draft's two forms: clauses that cite sentences, and an outline from which code writes them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from orlog.clauses import Clause, parse_clauses
from orlog.errors import Rejected
from orlog.prompt import Prompt
from orlog.questions.replies import excerpt
from orlog.refine.document import Document
from orlog.refine.printing import conjunction, content_words, name_for
from orlog.refine.version import Version
from orlog.syntax import parse
from orlog.terms import String, Term, Value, Var

ACTION = "action"
"""The body of a step that a person must write."""

_SPAN = r"(\d{1,4})(?: *(?:[-–]|\.\.|to) *(\d{1,4}))?"
_CITED = rf"[\[(#]?{_SPAN}[\])]?"
# Bare numbers end the comment or are set off from the rest, unlike those of "% 30 days at most".
_CITATION = re.compile(
    rf"%+ *(?:from )?(?P<word>sentences?:? *)?(?P<numbers>{_CITED}(?:(?: *[,&] *|,? and ){_CITED})*)"
    r"(?(word)|(?: *$|[:.](?!\d)| +[-–—(\"“]))",
    re.IGNORECASE,
)
_LINE = re.compile(r"(\d{1,4})\.? (?:.* => )?(condition|exception|step|action|other)(?:: *(.+))?")
_CASE = Var("Case")

_CLAUSES = """\
Write the numbered text as Prolog. The first clause takes one case, described in words, and holds \
when the text accepts it. Before each clause, write a comment with the numbers of the sentences \
that it comes from. What takes reading or judgement is a predicate whose body is @("text") or \
@("text", [Variable : Type]); the text names variables in single quotes. The types are number, \
integer, date, atom, text and oneof([a, b]). Let Prolog do comparisons and sums. The body of a step \
that changes the world is the one word `action`, and the first clause does not call it. No cuts, \
no directives and no input or output. Reply with only the clauses."""
_OUTLINE = """\
Say what each numbered sentence is, and put it as a short statement about one case.
condition: it must be true. exception: if it is true, the case is refused.
step: something to work out. action: something to send, pay or change. other: none of these."""
_TEXT = (
    "1. Welcome to the pool.\n2. Swimmers must be at least 8 years old.\n"
    "3. People with a fever cannot swim.\n4. We email a ticket to each swimmer."
)
_AS_CLAUSES = """\
% 2, 3
may_swim(Case) :- age(Case, Age), Age >= 8, \\+ feverish(Case).
% 2
age(Case, Age) :- @("'Age' is the age in years of the swimmer in 'Case'", [Age : integer]).
% 3
feverish(Case) :- @("The swimmer in 'Case' has a fever").
% 4
admit(Case) :- may_swim(Case), email_ticket(Case).
% 4
email_ticket(Case) :- action."""
_AS_OUTLINE = """\
1. Welcome to the pool. => other
2. Swimmers must be at least 8 years old. => condition: the swimmer is at least 8 years old
3. People with a fever cannot swim. => exception: the swimmer has a fever
4. We email a ticket to each swimmer. => action: email a ticket"""


@dataclass(frozen=True, slots=True)
class Cited:
    """A clause, and the numbers of the sentences that it comes from, counting from 1."""

    clause: Clause
    sentences: tuple[int, ...]


def draft_prompt(document: Document, *, small: bool) -> Prompt:
    """Return the prompt for clauses or, for a small model, an outline."""
    numbers = range(1, len(document.requirements) + 1)
    text = "\n".join(f"{n}. {document.requirements[n - 1]}" for n in numbers)
    if not small:
        return Prompt(_CLAUSES, [(_TEXT, _AS_CLAUSES)], text, 200 + 100 * len(numbers))
    role = "(other|(condition|exception|step|action): [a-z][a-z0-9 $%-]{4,70})"
    # A small model loses its place unless it copies each sentence before it judges it.
    pattern = "\n".join(f"{re.escape(line)} => {role}" for line in text.split("\n"))
    return Prompt(
        _OUTLINE, [(_TEXT, _AS_OUTLINE)], text, 30 * len(numbers) + len(text) // 2, pattern
    )


def read_draft(reply: str, document: Document, version: Version) -> list[Cited]:
    """Return the clauses that a reply gives or outlines, or raise `Rejected`."""
    cited = list(
        _outlined(reply, document, version) if _LINE.match(reply) else _written(reply, document)
    )
    if not cited:
        raise Rejected("No sentence became a clause.")
    return cited


def _number(text: str, document: Document) -> int:
    if not 1 <= int(text) <= len(document.requirements):
        raise Rejected(f"There is no sentence {int(text)}.")
    return int(text)


def _stems(text: str) -> set[str]:
    return {word[:4] for word in content_words(text)}


def _written(reply: str, document: Document) -> Iterator[Cited]:
    clauses = parse_clauses(reply)
    trees: list[Any] = parse("clauses", reply).children
    sentences: list[int] = []
    end = 0
    for clause, tree in zip(clauses, trees, strict=True):
        # Only comments on lines of their own, between two clauses, are citations.
        lines = reply[end : tree.meta.start_pos].split("\n")[bool(end) :]
        end = tree.meta.end_pos
        sentences = [n for line in lines for n in _citation(line, document)] or sentences
        if not sentences:
            raise Rejected("Before each clause, give the numbers of its sentences, as in `% 2, 3`.")
        yield Cited(clause, tuple(dict.fromkeys(sentences)))


def _citation(line: str, document: Document) -> Iterator[int]:
    found = _CITATION.match(line.strip())
    for first, last in re.findall(_SPAN, found["numbers"]) if found else ():
        yield from range(_number(first, document), _number(last or first, document) + 1)


def _outlined(reply: str, document: Document, version: Version) -> Iterator[Cited]:
    names: list[str] = []

    def head(name: str, *more: Value) -> Term:
        names.append(version.free_name(name, 1 + len(more), names))
        return Term(names[-1], [_CASE, *more])

    parts: list[Cited] = []
    tests: dict[int, Value] = {}
    steps: dict[int, Value] = {}
    results: list[Value] = []
    for line in filter(None, map(str.strip, reply.splitlines())):
        found = _LINE.fullmatch(line)
        if not found or (found[2] != "other" and not found[3]):
            raise Rejected(f"{excerpt(line)} is not a number, a kind of sentence and a statement.")
        number, role, statement = _number(found[1], document), found[2], found[3]
        if number in tests or number in steps:
            raise Rejected(f"Sentence {number} has two lines.")
        if role == "other":
            continue
        if _stems(statement).isdisjoint(_stems(document.requirements[number - 1])):
            raise Rejected(f"{excerpt(statement)} is not what sentence {number} says.")
        body: Value = ACTION
        if role == "step":
            earlier: list[Value] = [Var("Earlier")] * bool(results)
            own = head(name_for(statement), *earlier, Var("Result"))
            text = "'Result' is the outcome of this step for 'Case'" + ", after 'Earlier'" * len(
                earlier
            )
            body = Term("@", (String(f"{text}: {statement}"), [Term(":", (Var("Result"), "text"))]))
            results.append(Var(f"Result{len(results) + 1}"))
            steps[number] = Term(own.name, [_CASE, *results[-2:]])
        elif role == "action":
            steps[number] = own = head(name_for(statement))
        else:
            own = head(name_for(statement))
            body = Term("@", [String(f"In 'Case', {statement}")])
            tests[number] = own if role == "condition" else Term("\\+", [own])
        parts.append(Cited(Clause(own, body), (number,)))
    first: list[Value] = [head("accepted")] * bool(tests)
    if tests:
        yield Cited(Clause(first[0], conjunction(list(tests.values()))), tuple(tests))
    if steps:
        whole = head("handled", *[results] * bool(results))
        yield Cited(Clause(whole, conjunction([*first, *steps.values()])), tuple(steps))
    yield from parts
