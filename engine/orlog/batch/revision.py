"""Running again the rows whose answers a later row has withdrawn."""

from __future__ import annotations

import itertools
import pickle
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import IO, Any, TypeAlias, TypeVar

from orlog.batch.outcome import RowResult
from orlog.batch.runner import MOST_ROWS, Runner
from orlog.ledger.store import to_json
from orlog.questions.claim import Claim
from orlog.running.session import Session

T = TypeVar("T")

Basis: TypeAlias = frozenset[tuple[int, bool | None, str]]
"""The answers of oracles that a result used: each one's number in the ledger, truth and goal."""


def withdraws(session: Session) -> bool:
    """Tell whether the spec can take back an answer that it has given."""
    return any(each.constrained or each.settings.backtrack_to for each in session.spec.oracles)


def revise(runner: Runner, results: Collection[RowResult]) -> None:
    """Bring results up to date, in place."""
    suspects = [(result, _basis(result.claims)) for result in results]
    while stale := _stale(runner.session, suspects):
        again = itertools.chain.from_iterable(runner.chunks(result.source for result in stale))
        for result, newer in zip(stale, again, strict=True):
            result.become(newer)
        before = {id(result): basis for result, basis in suspects}
        suspects = [(result, _basis(result.claims)) for result, _ in suspects]
        if all(basis == before[id(result)] for result, basis in suspects):
            return


def settled(
    runner: Runner, results: Iterable[RowResult], render: Callable[[RowResult], T]
) -> Iterator[T]:
    """Yield each result, rendered, once no later row can change it. Until then it is on disk."""
    if not withdraws(runner.session):
        yield from map(render, results)
        return
    with tempfile.TemporaryFile() as spool, tempfile.TemporaryFile() as spare:
        for result in results:
            _keep(spool, result, render)
        while _rewrite(runner, spool, spare, render):
            spool, spare = spare, spool
        for _, _, rendered in _kept(spare):
            yield rendered


def _rewrite(
    runner: Runner, old: IO[bytes], new: IO[bytes], render: Callable[[RowResult], Any]
) -> bool:
    """Copy a spool with its stale rows run again. Tell whether any now rests on other answers."""
    new.seek(0)
    new.truncate()
    changed, entries = False, _kept(old)
    while page := list(itertools.islice(entries, MOST_ROWS)):
        stale = _stale(runner.session, [(at, basis) for at, (_, basis, _) in enumerate(page)])
        again = itertools.chain.from_iterable(runner.chunks(page[at][0] for at in stale))
        newer = dict(zip(stale, again, strict=True))
        for at, entry in enumerate(page):
            if at in newer:
                changed |= _keep(new, newer[at], render) != entry[1]
            else:
                pickle.dump(entry, new)
    return changed


def _keep(spool: IO[bytes], result: RowResult, render: Callable[[RowResult], Any]) -> Basis:
    basis = _basis(result.claims)
    pickle.dump((result.source, basis, render(result)), spool)
    return basis


def _kept(spool: IO[bytes]) -> Iterator[Any]:
    end = spool.seek(0, 2)
    spool.seek(0)
    while spool.tell() < end:
        yield pickle.load(spool)


def _basis(claims: Iterable[Claim]) -> Basis:
    return frozenset(
        (claim.id, claim.truth, str(claim)) for claim in claims if claim.id and claim.grade
    )


def _stale(session: Session, suspects: Collection[tuple[T, Basis]]) -> list[T]:
    """Return those that used an answer which the ledger no longer gives."""
    used = {number for _, basis in suspects for number, _, _ in basis}
    # Only a withdrawal or a conflict ends an answer, and few questions have met either.
    touched = {
        number
        for number, *_ in session.ledger.questions(
            "id IN (SELECT value FROM json_each(?)) AND (start > 0 OR grade IS NULL)",
            [to_json(sorted(used))],
        )
    }
    now = _basis(
        session.ledger.claims("id IN (SELECT value FROM json_each(?))", [to_json(sorted(touched))])
    )
    return [
        suspect
        for suspect, basis in suspects
        if any(answer[0] in touched and answer not in now for answer in basis)
    ]
