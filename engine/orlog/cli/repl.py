"""orlog repl"""

from typing import Any

import click

from orlog.cli.shared import engine_keywords, engine_options, open_engine


@click.command("repl")
@click.argument("spec", required=False)
@engine_options
def command(spec: str | None, **options: Any) -> None:
    """Start IPython with `engine` loaded. A line that starts with ?- is a query."""
    engine = open_engine(spec, **options)
    from orlog.repl.shell import run

    run(engine, engine_keywords(**options))
