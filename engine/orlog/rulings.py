"""Confirming, denying and forgetting."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from orlog.claim import Claim
from orlog.errors import QueryError, UsageError
from orlog.ledger.views import Record
from orlog.options import suggestion
from orlog.question import Question, unifiable
from orlog.session import Session
from orlog.terms import Term, Value, Var, prolog_text
from orlog.wire import decode, encode, well_formed


def read_claim(session: Session, goal: str | Term | Claim, bindings: Mapping[str, Any]) -> Value:
    """Return the goal that a person names, as text with bindings, as a term or as a claim."""
    if isinstance(goal, Claim):
        return goal.goal
    if isinstance(goal, Term) and goal.name in ("@", "action"):
        return goal
    text = well_formed(str(goal))
    wire, _, kind = session.spec.call(["read", text, encode(dict(bindings))], goal=text)
    claim = decode(wire)
    if kind != "oracle" and not _is_action(claim):
        name = f"{claim.name}/{len(claim.args)}" if isinstance(claim, Term) else f"{claim}/0"
        known = [f"{name}/{arity}" for name, arity in session.spec.indicators("oracle")]
        raise UsageError(
            f"{name} reaches no oracle, so there is nothing to rule on.{suggestion(name, known)}"
        )
    return claim


def rule(session: Session, claim: Value, truth: bool, by: str | None, note: str | None) -> int:
    """Record that a person confirms or denies `claim`, and return the ruling's number."""
    if truth and _has_variable(claim):
        raise UsageError(f"To confirm {prolog_text(claim)}, give every argument a value.")
    store = session.store
    author = well_formed(by) if by else _user()
    if _is_action(claim):
        session.journal.record(encode(claim.args[0]), "done" if truth else None, "true")  # type: ignore[union-attr]
        return store.add_history(
            "happened" if truth else "did not happen", encode(claim), author, note
        )
    session.refresh()
    try:
        session.spec.call(["try_ruling", encode(Term("ruling", [claim, truth, 0]))])
    except QueryError as error:
        raise UsageError(
            f"{prolog_text(claim)} cannot be {'confirmed' if truth else 'denied'}. {error}"
        ) from None
    general = decode(session.spec.call(["general", encode(claim)]))

    def replaced(earlier: Record) -> bool:
        if truth and earlier.kind == "confirm":
            return unifiable(general, earlier.goal)  # a typed output has one value
        return unifiable(claim, earlier.goal) and (
            truth or earlier.kind == "confirm" or earlier.goal == claim
        )

    with store.database:
        store.end_rulings([record.id for record in session.rulings.values() if replaced(record)])
        store.clear_dependants([number for number, _ in _questions(session, claim)])
        number = store.add_history(
            "confirm" if truth else "deny", encode(claim), author, note and well_formed(note)
        )
    session.spec.knows = None
    return number


def forget(session: Session, claim: Value) -> int:
    """Withdraw the rulings and the answers that match `claim`, and return how many there were."""
    store = session.store
    store.add_history("forget", encode(claim), _user(), None)
    if _is_action(claim):
        key = encode(claim.args[0])  # type: ignore[union-attr]
        known = session.journal.entry(key)[0] is not None
        session.journal.record(key, None)
        return int(known)
    questions = list(_questions(session, claim))
    ended = [
        record.id
        for record in session.ledger.history(standing=True)
        if unifiable(claim, record.goal)
    ]
    with store.database:
        store.end_rulings(ended)
        for number, question in questions:
            store.withdraw(number, question, "forget", None)
    session.spec.knows = None
    return len(ended) + len(questions)


def _questions(session: Session, claim: Value) -> Iterator[tuple[int, Question]]:
    """Yield the questions that `claim` answers, or whose clause has it as its head."""
    condition, parameters = "1", []
    if not (isinstance(claim, Term) and claim.name == "@"):
        condition = "oracle IN (SELECT id FROM oracles WHERE predicate = ?)"
        parameters = [
            f"{claim.name}/{len(claim.args)}" if isinstance(claim, Term) else f"{claim}/0"
        ]
    for number, question, *_ in session.ledger.questions(condition, parameters):
        if unifiable(question.claim(), claim) or unifiable(question.head(), claim):
            yield number, question


def _is_action(claim: Value) -> bool:
    return isinstance(claim, Term) and claim.name == "action" and len(claim.args) == 1


def _has_variable(value: Value) -> bool:
    parts = value.args if isinstance(value, Term) else value if isinstance(value, list) else ()
    return isinstance(value, Var) or any(map(_has_variable, parts))


def _user() -> str | None:
    import getpass

    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return None
