"""Building proofs from a query's events and from what prolog/why.pl says."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterable, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

from orlog.asking.budget import Spent
from orlog.options import Options
from orlog.proof import Proof
from orlog.questions.claim import Claim
from orlog.running.oracles import Halt, Oracles
from orlog.running.recovery import Restart
from orlog.running.session import Session
from orlog.running.trace import Intervals, Trace
from orlog.terms import Term, Value, Var, plain_text, prolog_text
from orlog.wire import Wire, decode, encode
from orlog.worker.process import Overdue, Worker, countdown

_SECONDS = 20.0
_MOST_EVENTS = 200
_DEEPEST = 60
_WIDEST = 160
_NOTES = {
    "fact": "stated, {}",
    "rule": "rule, {}",
    "builtin": "",
    "native": "plain Prolog",
    "checked": "checked",
    "failed": "",
    "collected": "",
    "outcome": "an undecided goal is allowed here",
    "earlier": "",
    "fails": "fails",
    "clause": "clause, {}",
    "instead": "stated instead, {}",
    "holds": "holds now: the database has changed, or a cut pruned it",
    "unrepeatable": "cannot be run again to see why",
}
_TEXTS = {
    "failed": "not: {}",
    "earlier": "as tabled earlier",
    "unmatched": "no clause matches",
    "pruned": "the cut prunes the clauses below",
    "elided": "... and {} more steps",
}


class Explainer:
    """Explains one query, when asked. It makes no model call and repeats no side effect."""

    def __init__(
        self, session: Session, options: Options, goal: str, bindings: Wire, trace: Trace
    ) -> None:
        self.session, self.spec, self.options = session, session.spec, options
        self.goal, self.bindings, self.trace = goal, bindings, trace
        pairs: Any = decode(bindings)
        self.given: dict[str, Value] = dict(pair.args for pair in pairs)

    def why(self, bindings: dict[str, Value], recorded: str, events: Intervals) -> Proof:
        """Return the proof of an answer."""
        bound = {name: value for name, value in bindings.items() if not isinstance(value, Var)}
        request = (
            ["why", recorded] if recorded else ["why_plain", self.goal, encode(self.given | bound)]
        )
        lines, _ = self._lines(request)
        root = _tree(lines, self.trace, self.goal)
        if not lines:
            root.children = _events(self.trace, self.trace.numbers(events))
        return root

    def why_not(self) -> Proof:
        """Return where each clause failed."""
        lines, trace = self._lines(["why_not", self.goal, self.bindings])
        root = _tree(lines, trace, self.goal)
        if (
            len(trace) < len(self.trace)
            and any(line[1] in ("holds", "unrepeatable") for line in lines)
            or not lines
        ):
            root.children += _events(self.trace, range(1, len(self.trace) + 1))
        return root

    def why_unknown(self, unknowns: Sequence[Claim]) -> Proof:
        """Return the questions that are open."""
        return Proof("unknown", self.goal, "unknown", children=list(map(claim_proof, unknowns)))

    def variables(self) -> Sequence[str]:
        """Return the names that an answer would show, or none once the spec is gone."""
        read, _ = self._lines(["read", self.goal, self.bindings])
        return read[1] if read else []

    def _lines(self, request: list[Any]) -> tuple[list[Any], Trace]:
        session = self.session
        with session.lock:
            if session.closed or session.running or session.spec is not self.spec:
                # Without the spec, the recorded steps can be shown but not expanded.
                return (Worker().call(request) if request[0] == "why" else []), Trace()
            options = dataclasses.replace(self.options, offline=True, timeout=None)
            oracles = Oracles(session, options, writes=False)
            session.refresh()
            worker = self.spec.worker
            worker.seconds_left = countdown(_SECONDS)
            try:
                return self.spec.call(request, oracles.handle), oracles.trace
            except (Overdue, Halt, Spent, Restart):
                return [], Trace()
            finally:
                worker.seconds_left = None
                oracles.close()


def claim_proof(claim: Claim) -> Proof:
    """Return the leaf that shows how a claim was settled, or why it is open."""
    certificate = claim.certificate
    text = shortened(claim.goal)
    if isinstance(claim.goal, Term) and claim.goal.name == "@" and claim.question:
        outputs = [
            pair for pair in claim.goal.args[1] if pair.args[0] in claim.question.oracle.types
        ]
        text = " ".join(f"@ {claim.text}".split())
        text = (
            text if len(text) <= _WIDEST else f"{text[: _WIDEST // 2]} ... {text[-_WIDEST // 2 :]}"
        )
        text += "".join(
            f", {pair.args[0]} = {shortened(pair.args[1])}" for pair in outputs if claim.truth
        )
    proof = Proof("oracle", f"not: {text}" if claim.truth is False else text, claim=claim)
    if claim.truth is None:
        proof.kind, proof.note = "open", f"undecided: {claim.reason}"
    elif "by" in certificate:
        who = f" by {certificate['by']}" if certificate["by"] else ""
        remark = f": {certificate['note']}" if certificate["note"] else ""
        proof.kind = "ruling"
        proof.note = (
            f"{'confirmed' if claim.truth else 'denied'}{who}, {certificate['time'][:10]}{remark}"
        )
    elif claim.grade == "derived":
        acted = "done" if claim.truth else "it failed; forget it to run it again"
        proof.note = f"no call needed. {why}" if (why := certificate.get("refuted")) else acted
    else:
        proof.note = f"{claim.grade}: {_basis(claim)}"
    if certificate.get("source") is not None:
        proof.details.append(
            f"{certificate.get('solver', 'solver')} input: {certificate['source']}"
        )
    if certificate.get("evidence"):
        proof.details.append(certificate["evidence"])
    return proof


def shortened(value: Value) -> str:
    """Return Prolog text in which long atoms and lists are cut."""

    def cut(part: Value) -> Value:
        match part:
            case str() if len(part) > 100:
                return type(part)(part[:90] + "...")
            case list():
                return [*map(cut, part[:24]), *[Var("...")] * (len(part) > 24)]
            case Term(name, args):
                return Term(name, map(cut, args))
            case Fraction():
                return Var(plain_text(part))
        return part

    return prolog_text(cut(value))


def _basis(claim: Claim) -> str:
    certificate = claim.certificate
    parts = []
    if claim.reason:
        parts.append(claim.reason)
    elif "odds" in certificate:
        odds = certificate["odds"]
        parts.append(
            f"one call, at odds of {f'{odds:,}' if odds < 10**6 else 'over a million'} to 1"
        )
    elif "votes" in certificate:
        parts.append(
            "vote " + ", ".join(f"{label} x{count}" for label, count in certificate["votes"][:6])
        )
    elif claim.question is None:
        parts.append("its verify goal holds")
    else:
        site = claim.question.oracle.site
        guard = claim.question.oracle.guard
        parts.append(
            "the first sample"
            if guard == "none"
            else f"accepted by the {guard} goal{_at(site.file, site.line, ' at ')}"
        )
    if discarded := certificate.get("discarded"):
        parts.append(f"{discarded} discarded")
    return "; ".join(parts)


def _at(file: str, line: int, prefix: str = "") -> str:
    return f"{prefix}{Path(file).name}:{line}" if line else "added" * (not prefix)


def _events(trace: Trace, numbers: Iterable[int]) -> list[Proof]:
    remaining = iter(numbers)
    proofs = list(map(claim_proof, trace.distinct(itertools.islice(remaining, _MOST_EVENTS))))
    if more := sum(1 for _ in remaining):
        proofs.append(Proof("elided", f"... and {more:,} more answers"))
    return proofs


def _step(line: Sequence[Any], trace: Trace) -> Proof:
    _, kind, text, file, number, after, last = line
    if kind == "event":
        claims = trace.claims(last)
        values: Any = decode(text)
        own = (
            each
            for each in claims
            if each.question and values and each.goal == each.question.claim(values)
        )
        return claim_proof(next(own, claims[0]))
    note = _NOTES.get(kind, "").format(_at(file, number))
    step = Proof(kind, _TEXTS.get(kind, "{}").format(text), note)
    step.children = _events(trace, range(after + 1, last + 1))
    # An oracle's own "no" says all that its clause or its negation would.
    if [child.text for child in step.children] == [f"not: {text}"]:
        return step.children[0]
    return step


def _tree(lines: Sequence[Any], trace: Trace, goal: str) -> Proof:
    root = Proof("query", goal)
    path: list[tuple[int, Proof]] = [(-1, root)]
    for number, line in enumerate(lines):
        depth, step = line[0], _step(line, trace)
        while path[-1][0] >= depth:
            path.pop()
        parent = path[-1][1]
        # A loop reads better as a list of its turns than as a staircase.
        looping = step.kind == parent.kind == "rule" and _name(step) == _name(parent)
        if len(path) > _DEEPEST or (looping and len(path) > 3 and _is_last(lines, number)):
            path.pop()
            parent = path[-1][1]
        parent.children.append(step)
        path.append((depth, step))
    return root.children[0] if len(root.children) == 1 else root


def _name(step: Proof) -> str:
    return step.text.partition("(")[0]


def _is_last(lines: Sequence[Any], number: int) -> bool:
    depth = lines[number][0]
    return bool(next((line[0] for line in lines[number + 1 :] if line[0] <= depth), -1) < depth)
