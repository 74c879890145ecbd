"""Re-checking every committed fact, with no model."""

from __future__ import annotations

import dataclasses
import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from orlog.asking.asker import identity
from orlog.asking.bridges.solved import Solved
from orlog.errors import LedgerError, Rejected
from orlog.files import shown_path
from orlog.grades import ASSUMED
from orlog.ledger.store import digest
from orlog.options import Options
from orlog.proof import printable
from orlog.questions.claim import Claim
from orlog.questions.question import Oracle, Question, unifiable
from orlog.running.oracles import Oracles
from orlog.running.query import running
from orlog.running.session import Session
from orlog.running.spec import Spec, Written
from orlog.solvers.base import Solution
from orlog.terms import Term, Value, Var
from orlog.wire import decode, encode

_BATCH = 500


@dataclass(slots=True)
class Audit:
    """What an audit found. It is true if no fact failed."""

    checked: int = 0
    failures: list[tuple[Claim, str]] = field(default_factory=list)
    retired: int = 0
    """Facts whose oracle the spec no longer has, so that no query can use them."""
    empty: list[str] = field(default_factory=list)
    """If a fact failed, the predicates with no clauses, which a program may be meant to fill."""

    def __bool__(self) -> bool:
        return not self.failures

    def __str__(self) -> str:
        lines = [printable(f"FAILED {claim}: {why}") for claim, why in self.failures]
        retired = f", {self.retired:,} of oracles that the spec no longer has" * bool(self.retired)
        if self.empty:
            lines.append(
                f"Nothing is stated for {', '.join(self.empty)}. If a program supplies that, with "
                "add_facts or register, call engine.audit() from the program."
            )
        summary = f"{self.checked:,} facts checked, {len(self.failures):,} failed{retired}"
        return "\n".join([*lines, summary])


def audit(session: Session) -> Audit:
    """Run each solved fact's solver and checks, and each verified fact's guard, again."""
    need_named_ledger(session)
    found = Audit()
    with running(session, Options(offline=True), writes=False) as oracles:
        session.store.database.check()
        session.refresh()
        claims = (
            claim
            for claim in session.ledger.claims(f"grade > {ASSUMED}")
            if claim.truth is not None
        )
        questions = (list(group) for _, group in itertools.groupby(claims, lambda claim: claim.id))
        while batch := list(itertools.islice(questions, _BATCH)):
            guarded, checked = [], []
            for group in batch:
                assert group[0].question is not None
                oracle = group[0].question.oracle
                if (written := as_written(session.spec, oracle)) == []:
                    found.retired += len(group)
                    continue
                found.checked += len(group)
                group = [_moved(claim, written) for claim in group]
                if oracle.guard != "verify" or not group[0].truth:
                    why = _solver_failure(oracles, group)
                    if not why and any(map(_has_check, written or ())):
                        checked += [claim for claim in group if claim.truth]
                elif not (why := _certificate_failure(oracles, group[0], written)):
                    guarded += group
                found.failures += [(claim, why) for claim in group] if why else []
            found.failures += _guard_failures(oracles, guarded, found)
            found.failures += _check_failures(oracles, checked)
        found.empty = _empty_predicates(oracles) if found.failures else []
    return found


def need_named_ledger(session: Session) -> None:
    """Raise `LedgerError` if the ledger is missing, unless it is the one beside a new spec."""
    path = session.ledger.path
    if path and not path.exists() and path != Path(f"{session.spec.path}.ledger"):
        raise LedgerError(f"There is no ledger {shown_path(str(path))}. Check its name.")


def as_written(spec: Spec, oracle: Oracle) -> list[Written] | None:
    """Return each `@` of the spec that `oracle` may be, or None if it stood in a query."""
    if not oracle.site.line:
        return None
    return [
        each
        for each in spec.oracles
        if each.site.predicate == oracle.site.predicate
        and (each.text == oracle.text or not isinstance(each.text, str))
    ]


def _moved(claim: Claim, written: Sequence[Written] | None) -> Claim:
    """Return `claim` with its files sought beside the spec, wherever that was when it was asked."""
    assert claim.question is not None
    oracle = claim.question.oracle
    if not written or (folder := Path(written[0].site.file).parent) == oracle.folder:
        return claim
    question = Question(dataclasses.replace(oracle, folder=folder), claim.question.wire)
    return dataclasses.replace(claim, question=question)


def _certificate_failure(
    oracles: Oracles, claim: Claim, written: Sequence[Written] | None
) -> str | None:
    """Inside a clause's body, the certificate is the guard as it ran. It must be about this answer."""
    question = claim.question
    assert question is not None
    oracle = question.oracle
    if oracle.site.fallback or written is None or oracle.settings.many:
        return None
    if "guard" not in claim.certificate:
        return "it has no certificate"
    if not _was_asked(oracles, claim, question):
        return "its inputs are not those that the model was given"
    ran = decode(claim.certificate["guard"])
    row = dict(zip(oracle.types, _row(claim), strict=True))
    if any(_is_guard_on(each.options, ran, row) for each in written):
        return None
    return "its certificate is not the spec's guard on this answer"


def _was_asked(oracles: Oracles, claim: Claim, question: Question) -> bool:
    """Tell whether a question has the key that its inputs give. Editing a file changes that too."""
    name, model = claim.certificate.get("solver"), claim.certificate.get("model", "")
    arguments: Any = decode(claim.certificate.get("arguments", [0]))
    solver = Term(name, arguments) if name else None
    if name == "emulated" or (bridge := oracles.asker.bridge(question.oracle, solver)).files(
        question
    ):
        return True
    key = digest(identity(question, solver, bridge), model, question.wire)
    return oracles.session.store.entry(key, question, model).id == claim.id


def _is_guard_on(options: Sequence[Any], ran: Value, row: dict[str, Value]) -> bool:
    if not options or any(isinstance(option, Var) for option in options):
        return True  # an earlier goal computes them, so the spec does not show the guard
    goals = [each.args[0] for kind in ("check", "verify") for each in options if each.name == kind]
    guard = functools.reduce(
        lambda rest, goal: Term(",", [goal, rest]), reversed(goals or ["fail"])
    )
    values: dict[str, Value] = {}
    outputs = [(each.args[0], each.args[2]) for each in options if each.name == "typed"]
    return unifiable(Term(":", [Var("_"), guard]), ran, values) and all(
        values.get(fresh.name, row.get(name)) == row.get(name) for name, fresh in outputs
    )


def _solver_failure(oracles: Oracles, group: Sequence[Claim]) -> str | None:
    question, certificate = group[0].question, group[0].certificate
    assert question is not None
    if not certificate.keys() >= {"solver", "arguments", "source", "evidence"}:
        return "it has no certificate"
    arguments: Any = decode(certificate["arguments"])
    bridge = oracles.asker.bridge(question.oracle, Term(certificate["solver"], arguments))
    assert isinstance(bridge, Solved)
    rows = [_row(claim) for claim in group if claim.truth]
    source = certificate["source"]
    try:
        if bridge.solver.recheck(
            source, bridge.task(question), Solution(rows, certificate["evidence"])
        ):
            return None
        # The stored values have been through their types, and a check may have dropped some.
        again = bridge.read(source, question).rows
        if again is not None and bool(again) == bool(rows) and all(row in again for row in rows):
            return None
    except Rejected as rejection:
        return f"its input is rejected: {rejection}"
    return f"it does not follow from its input, {source[:200]}"


def _row(claim: Claim) -> list[Value]:
    assert claim.question is not None
    values: dict[str, Value] = {}
    unifiable(claim.question.claim(), claim.goal, values)
    return [values.get(name, name) for name in claim.question.oracle.types]


def _has_check(written: Written) -> bool:
    return any(isinstance(each, Term) and each.name == "check" for each in written.options)


def _check_failures(oracles: Oracles, claims: Sequence[Claim]) -> list[tuple[Claim, str]]:
    if not claims:
        return []
    spec = oracles.session.spec
    spec.call(["extend", "audit"])
    guards = spec.call(["checks", [encode(_fact(claim)) for claim in claims]])
    statuses = spec.call(["recheck", [["guard", each] for each in guards]], oracles.handle)
    found = zip(claims, statuses, strict=True)
    return [(claim, "its check rejects it") for claim, status in found if status == "false"]


def _fact(claim: Claim) -> Term:
    assert claim.question is not None
    oracle = claim.question.oracle
    name, _, arity = oracle.site.predicate.rpartition("/")
    values = claim.question.inputs | dict(zip(oracle.types, _row(claim), strict=True))
    bindings = [Term("=", pair) for pair in values.items()]
    return Term("fact", [Term("/", [name, int(arity)]), oracle.text, bindings])


def _empty_predicates(oracles: Oracles) -> list[str]:
    spec = oracles.session.spec
    spec.call(["extend", "audit"])
    undefined = [f"{name}/{arity}" for name, arity, *_ in spec.call(["undefined"])]
    return sorted({*undefined, *spec.call(["empty"])})


def _guard_failures(
    oracles: Oracles, claims: Sequence[Claim], found: Audit
) -> Iterator[tuple[Claim, str]]:
    facts = [
        ["guard", claim.certificate["guard"]]
        if "guard" in claim.certificate
        else encode(Term("claim", [claim.goal, claim.question and claim.question.oracle.text]))
        for claim in claims
    ]
    statuses = oracles.session.spec.call(["recheck", facts], oracles.handle) if facts else []
    for claim, status in zip(claims, statuses, strict=True):
        if status == "gone":
            found.checked, found.retired = found.checked - 1, found.retired + 1
        elif status != "true":
            yield (
                claim,
                "its guard rejects it" if status == "false" else "its guard cannot be decided",
            )
