"""One self-contained HTML page about a ledger. See docs/report.md."""

from __future__ import annotations

import datetime
import os
from pathlib import Path

from orlog.engine import Engine
from orlog.errors import UsageError
from orlog.report import figures, queries
from orlog.report.fragments import environment


def report_html(engine: Engine, *, any_model: bool = False) -> str:
    """Return the page. It makes no model call, and repeats no side effect.

    Proofs are replayed from the answers of the engine's model, or with `any_model`, of whichever
    models the ledger has.
    """
    session = engine.session
    with session.lock:
        session.store.flush()
        oracles = figures.oracle_figures(session)
        models = figures.models(session)
        return environment.get_template("page.html").render(
            spec=session.spec,
            time=datetime.datetime.now(datetime.UTC),
            models=models,
            oracles=oracles[: figures.MOST_ORACLES],
            total=figures.total(oracles),
            ranking=figures.ranking(oracles),
            lists=figures.listings(session, oracles),
            queries=queries.replayed(session, engine.options, models if any_model else ()),
            query_count=figures.query_count(session),
        )


def write_report(engine: Engine, path: str | os.PathLike[str], *, any_model: bool = False) -> None:
    """Write the page to a file that, like the ledger, only its owner can read."""
    target = Path(path)
    engine.session.protect(target)
    page = report_html(engine, any_model=any_model)
    try:
        target.touch(0o600)
        target.write_text(page, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"The report cannot be written to {target}: {error.strerror}.") from None
