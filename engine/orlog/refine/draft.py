"""draft: a document into a spec whose open parts are oracles."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from orlog.clauses import Clause, goals, indicator
from orlog.errors import QueryError, Rejected
from orlog.gate.tally import counted
from orlog.refine.bench import Bench, Passed
from orlog.refine.candidates import check_candidate
from orlog.refine.document import Document, quoted_case, read_document
from orlog.refine.outline import ACTION, Cited, draft_prompt, read_draft
from orlog.refine.printing import clause_text, comment, model_clause_text
from orlog.terms import String, Term, prolog_text

# The examples are read before any clause is proposed, so that no candidate can bend them.
_READER = """
verdict(Example, Verdict) :-
    @("'Verdict' is what happens in this example: 'Example'", [Verdict : oneof([accepted, refused])]).
case(Example, Case) :-
    @("'Case' is the part of 'Example' that gives the facts and not the outcome, word for word",
      [Case : string, check(( sub_string(Example, _, _, _, Case), \\+ atom_string(Example, Case) ))]).
"""


@dataclass(frozen=True, slots=True)
class _Example:
    text: str
    case: String
    status: str


def draft(bench: Bench, text: str, name: str) -> Passed:
    """Return the spec with clauses for the document `text` after what it has."""
    document = read_document(text)
    examples = _read_examples(bench, document)
    prompt = draft_prompt(document, small=bench.small)
    return bench.propose(
        "draft", text, prompt, lambda reply: _judge(bench, document, name, examples, reply)
    )


def _read_examples(bench: Bench, document: Document) -> list[_Example]:
    if not document.examples:
        return []
    rows = [{"Example": text, "Quoted": quoted_case(text) or ""} for text in document.examples]
    goal = "verdict(Example, Verdict), ( Quoted == '' -> case(Example, Case) ; Case = Quoted )"
    return [
        _Example(
            text, String(answer["Case"]), "true" if answer["Verdict"] == "accepted" else "false"
        )
        for text, result in zip(document.examples, bench.ask(_READER, goal, rows), strict=True)
        for answer in result.answers[:1]
    ]


def _judge(
    bench: Bench, document: Document, name: str, examples: Sequence[_Example], reply: str
) -> Passed:
    version = bench.version
    cited = read_draft(reply, document, version)
    clauses = [each.clause for each in cited]
    checked = [Clause(each.head) if each.body == ACTION else each for each in clauses]
    check_candidate(version, checked, None, oracles=True)
    entry, arity = indicator(clauses[0].head)
    runnable = arity == 1 and not _acts(clauses)
    if examples and not runnable and reply.lstrip().startswith("%"):
        raise Rejected("The first clause must take one case, and reach no action.")
    examples = examples if runnable else []
    covered = {document.requirements[n - 1] for each in cited for n in each.sentences}
    covered |= {each.text for each in examples}
    left = [each for each in (*document.requirements, *document.examples) if each not in covered]
    actions = [each for each in clauses if each.body == ACTION]
    verdict = "tested" if examples else "unchecked"
    evidence = f"tested on {counted(len(examples), 'example')} from the text"
    if not examples:
        evidence = "unchecked, as no example in the text could judge it"
    parts = [
        version.text.rstrip(),
        comment(f"{'Draft' if examples else 'UNCHECKED DRAFT'} of {name}: {evidence}."),
        "\n".join(["% No clause covers these:", *(comment(f"- {each}") for each in left)])
        * bool(left),
        *(_clause_text(each, document) for each in _together(cited)),
        "\n".join(f":- example({Term(entry, [each.case])}, {each.status})." for each in examples),
    ]
    text = "\n\n".join(filter(None, parts)) + "\n"
    with version.trial(text) as trial:
        for each in examples:
            try:
                (result,) = bench.run(
                    trial.engine, f"{prolog_text(entry)}(Case)", [{"Case": each.case}]
                )
            except QueryError as error:
                raise Rejected(f"An example raises an error: {error}") from None
            if result.status != each.status:
                found = "; ".join(map(str, result.claims))
                raise Rejected(
                    f"{Term(entry, [each.case])} must be {each.status}, and is {result.status}. {found}"
                )
    notes = [
        f"{evidence}; {counted(len(clauses), 'clause')}",
        *(f"to write, as an action: {prolog_text(each.head)}" for each in actions),
        *(f"not covered: {each}" for each in left),
    ]
    return Passed(text, verdict, "\n".join(notes), repr((verdict, left)))


def _acts(clauses: Sequence[Clause]) -> bool:
    """Tell whether the first clause can reach a step that is left for a person."""
    reached = [indicator(clauses[0].head)]
    for called in reached:  # the list grows
        bodies = (each.body for each in clauses if indicator(each.head) == called)
        reached += {indicator(goal) for body in bodies for goal in goals(body)} - set(reached)
    return (ACTION, 0) in reached


def _together(cited: Sequence[Cited]) -> list[Cited]:
    """Put the clauses of each predicate next to each other, as Prolog wants them."""
    order = [indicator(each.clause.head) for each in cited]
    return sorted(cited, key=lambda each: order.index(indicator(each.clause.head)))


def _clause_text(cited: Cited, document: Document) -> str:
    quotes = [comment(f'"{document.requirements[n - 1]}"') for n in cited.sentences]
    head = cited.clause.head
    if cited.clause.body != ACTION:
        return "\n".join([*quotes, model_clause_text(cited.clause)])
    note = "% TO WRITE: this step changes the world, so it needs action(Key, Goal, Options)."
    return "\n".join([*quotes, note, clause_text(head, [Term("existence_error", (ACTION, head))])])
