"""orlog audit"""

from typing import Any

import click

from orlog.cli.shared import engine_options, open_engine


@click.command("audit")
@click.argument("spec")
@engine_options
def command(spec: str, **options: Any) -> int:
    """Re-check every committed fact, with no model. Exits with 1 if any fails."""
    found = open_engine(spec, **options).audit()
    click.echo(found)
    return 0 if found else 1
