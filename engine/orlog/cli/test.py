"""orlog test"""

import contextlib
import json
import sys
from typing import Any

import click

from orlog.cli.rows import row_keywords, row_options
from orlog.cli.shared import engine_options, open_engine


@click.command("test")
@click.argument("spec")
@click.argument("cases", required=False)
@click.option("--goal", help="The goal whose variables a table's columns bind.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, and nothing else.")
@row_options
@engine_options
def command(spec: str, cases: str | None, goal: str | None, as_json: bool, **options: Any) -> int:
    """Run the spec's examples, or CASES: a Prolog file of examples, or a table.

    Exits with 1 if any case fails or is undecided. --reliability (0.95) and --steps (100) set the
    target for which each oracle's margin is worked out.
    """
    from orlog.evaluate import evaluate

    keywords = row_keywords(options)
    target = {name: options[name] for name in ("reliability", "steps") if options[name] is not None}
    if options["error_rate"] is None:
        options |= dict.fromkeys(target)
    with contextlib.redirect_stdout(sys.stderr) if as_json else contextlib.nullcontext():
        found = evaluate(open_engine(spec, **options), cases, goal=goal, **target, **keywords)
    click.echo(json.dumps(found.to_dict()) if as_json else found)
    return 0 if found else 1
