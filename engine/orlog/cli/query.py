"""orlog query"""

import contextlib
import sys
from typing import Any

import click

from orlog.cli.shared import EXIT, engine_options, open_engine


@click.command("query")
@click.argument("spec")
@click.argument("goal")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, and nothing else.")
@click.option("--why", is_flag=True, help="Add the proof.")
@click.option("--limit", type=int, help="Stop after this many answers.")
@engine_options
def command(spec: str, goal: str, as_json: bool, why: bool, **options: Any) -> int:
    """Run a goal. Exits with 0 for true, 1 for false, 2 for an error and 3 for unknown."""
    with contextlib.redirect_stdout(sys.stderr if as_json else sys.stdout):
        result = open_engine(spec, **options).query(goal)
    if as_json:
        import json

        click.echo(json.dumps(result.to_dict(proof=why)))
    else:
        click.echo(f"{result.text()}\n\n{result.why()}" if why else result.text())
        if result.usage.calls:
            click.echo(f"({result.usage})", err=True)
    return EXIT[result.status]
