"""Confirming, denying and forgetting."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from orlog.errors import QueryError, Rejected, UsageError
from orlog.ledger.matching import Rulings, covers
from orlog.ledger.views import Record
from orlog.options import suggestion
from orlog.questions.claim import Claim
from orlog.questions.kinds import kind_of
from orlog.questions.question import Question, has_variable, unifiable
from orlog.running.session import Session
from orlog.terms import Term, Value, Var, prolog_text
from orlog.wire import Wire, decode, encode, well_formed


def read_claim(session: Session, goal: str | Term | Claim, bindings: Mapping[str, Any]) -> Value:
    """Return the goal that a person names, as text with bindings, as a term or as a claim."""
    if isinstance(goal, Claim):
        return goal.goal
    if isinstance(goal, Term) and goal.name in ("@", "action"):
        return goal
    text = well_formed(str(goal))
    wire, _, kind = session.spec.call(["read", text, encode(dict(bindings))], goal=text)
    claim = decode(wire)
    name = indicator(claim)
    if not name.startswith("@/") and _action_key(claim) is None:
        known = [f"{name}/{arity}" for name, arity in session.spec.indicators("oracle")]
        if kind != "oracle":
            raise UsageError(
                f"{name} reaches no oracle, so there is nothing to rule on.{suggestion(name, known)}"
            )
        if name not in known:
            raise UsageError(f"A ruling is on one predicate of the spec. Rule on each in {text}.")
    return _typed(session, claim)


def _typed(session: Session, claim: Value) -> Value:
    """Read the outputs in `claim` by their types, as a model's reply would be."""
    problem = None
    for oracle in session.spec.oracles:
        values: dict[str, Value] = {}
        if oracle.site.fallback and unifiable(oracle.site.head, claim, values):
            read: dict[str, Value] = {}
            try:
                for name, declared in oracle.types.items():
                    given = values.get(name, Var(name))
                    if declared != "any" and not has_variable([declared, given]):
                        read[name] = kind_of(declared, Path(oracle.site.file).parent).read(given)
            except Rejected as rejection:
                problem = problem or f"In {prolog_text(claim)}, {name}: {rejection}"
            else:
                return _overlaid(oracle.site.head, claim, read)
    if problem:
        raise UsageError(problem)
    return claim


def _overlaid(head: Value, claim: Value, values: Mapping[str, Value]) -> Value:
    """Return `claim` with each of `values` in the place that its name has in `head`."""
    match head, claim:
        case Var(name), _:
            return values.get(name, claim)
        case Term(name, parts), Term(_, args):
            return Term(name, [_overlaid(*pair, values) for pair in zip(parts, args, strict=True)])
        case list(parts), list(items):
            return [_overlaid(*pair, values) for pair in zip(parts, items, strict=True)]
    return claim


def _lacks_a_value(session: Session, claim: Value) -> bool:
    """Tell whether `claim` has a variable, other than where its fallback hides an argument."""
    for oracle in session.spec.oracles:
        values: dict[str, Value] = {}
        if oracle.site.fallback and unifiable(oracle.site.head, claim, values):
            hidden = dict.fromkeys(values.keys() - set(oracle.names), "hidden")
            return has_variable(_overlaid(oracle.site.head, claim, hidden))
    return has_variable(claim)


def indicator(goal: Value) -> str:
    """Return a goal's Name/Arity."""
    return f"{goal.name}/{len(goal.args)}" if isinstance(goal, Term) else f"{goal}/0"


def rule(session: Session, claim: Value, truth: bool, by: str | None, note: str | None) -> int:
    """Record that a person confirms or denies `claim`, and return the ruling's number."""
    if truth and _lacks_a_value(session, claim):
        raise UsageError(f"To confirm {prolog_text(claim)}, give every argument a value.")
    store, spec = session.store, session.spec
    author, note = well_formed(by) if by else _user(), note and well_formed(note)
    if (key := _action_key(claim)) is not None:
        _rule_on_action(session, claim, key, truth)
        kind = "happened" if truth else "did not happen"
        return store.add_history(kind, encode(claim), author, note)
    general = decode(spec.call(["general", encode(claim)]))

    def replaced(earlier: Record) -> bool:
        if earlier.kind == "deny":
            return covers(claim, earlier.goal)  # a wider denial goes on holding for the rest
        return unifiable(general if truth else claim, earlier.goal)  # a typed output has one value

    try:
        with store.database:
            store.end_rulings([r.id for r in session.ledger.history(standing=True) if replaced(r)])
            store.clear_dependants(_contradicted(session, Claim(claim, truth, None)))
            number = store.add_history("confirm" if truth else "deny", encode(claim), author, note)
            spec.knows = None
            session.refresh()
            spec.call(["try_ruling", encode(Term("ruling", [claim, truth, number]))])
    except QueryError as error:
        raise UsageError(
            f"{prolog_text(claim)} cannot be {'confirmed' if truth else 'denied'}. {error}"
        ) from None
    finally:
        spec.knows = None  # this transaction, or a query's around it, may be rolled back
    return number


def rule_on_question(
    session: Session, question: Question, rows: Sequence[Sequence[Value]], by: str | None
) -> int:
    """Record that `rows` are all the answers to `question`. Return the last ruling's number."""
    rulings = [(question.claim(row), True) for row in rows]
    if not rows or question.oracle.settings.many:
        rulings.insert(0, (question.claim(), False))
    with session.store.database:
        return max(rule(session, claim, truth, by, None) for claim, truth in rulings)


def forget(session: Session, claim: Value) -> int:
    """Withdraw the rulings and the answers that match `claim`, and return how many there were."""
    store, ledger = session.store, session.ledger
    if (key := _action_key(claim)) is not None:
        with session.journal.held():
            count = int(session.journal.entry(key).state is not None)
            session.journal.record(key, None)
    else:
        with store.database:
            ended = [each.id for each in ledger.history(standing=True) if covers(claim, each.goal)]
            store.end_rulings(ended)
            questions = list(ledger.questions(*ledger.about(claim, heads=True)))
            for number, question, *_ in questions:
                store.withdraw(number, question, "forget", None)
        count = len(ended) + sum(answers is not None for *_, answers, _, _ in questions)
        session.spec.knows = None
    if count:
        store.add_history("forget", encode(claim), _user(), None)
    return count


def _contradicted(session: Session, ruling: Claim) -> set[int]:
    """Return the questions whose answers `ruling` overturns."""
    rulings = Rulings([ruling])
    return {
        claim.id
        for claim in session.ledger.claims(*session.ledger.about(ruling.goal))
        if rulings.overrule(claim)
        and (claim.truth != ruling.truth or (claim.truth and claim.goal != ruling.goal))
    }


def _rule_on_action(session: Session, claim: Value, key: Wire, happened: bool) -> None:
    with session.journal.held():
        done = session.journal.entry(key).state == "done"
        if done and not happened:
            raise UsageError(f"{prolog_text(claim)} has finished. To run it again, forget it.")
        if not done:
            session.journal.record(key, "done" if happened else None, "true")


def _action_key(claim: Value) -> Wire:
    """Return the Key of action(Key), or None for any other claim."""
    if not (isinstance(claim, Term) and indicator(claim) == "action/1"):
        return None
    if has_variable(claim):
        raise UsageError(f"{prolog_text(claim)} must name one action: give its whole key.")
    return encode(claim.args[0])


def _user() -> str | None:
    import getpass

    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return None
