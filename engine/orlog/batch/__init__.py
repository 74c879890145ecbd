"""A goal for each row of a table: `engine.map` and `orlog map`. See docs/data.md."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from orlog.batch.allowance import Allowance
from orlog.batch.binding import Binding
from orlog.batch.results import Results
from orlog.batch.runner import Runner
from orlog.data.reading import OPTIONS, Reading
from orlog.options import Options

if TYPE_CHECKING:
    from orlog.engine import Engine


def map_rows(
    engine: Engine,
    goal: str,
    rows: Any,
    /,
    *,
    inputs: Any = None,
    client: Any = None,
    ask_empty: bool = False,
    **keywords: Any,
) -> Results:
    """Check the goal, the options and the table now, and return results that are run on demand."""
    reading = Reading.of({name: keywords.pop(name) for name in OPTIONS if name in keywords})
    fixed, options = engine.split_keywords(keywords)
    session = engine.session
    with session.lock:
        session.need_idle()
        binding = Binding(session, str(goal), fixed, rows, reading, inputs)
    chosen = "max_calls" in keywords or options.max_calls != Options().max_calls
    cluster = None
    if client is not None:
        from orlog.batch.cluster import Cluster

        cluster = Cluster(client)
    allowance = Allowance(options, calls_for_each_row=not chosen)
    return Results(Runner(session, binding, options, allowance, cluster, ask_empty=ask_empty))
