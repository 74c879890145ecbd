"""orlog map"""

from __future__ import annotations

import contextlib
import sys
from typing import Any

import click

from orlog.cli.rows import row_keywords, row_options
from orlog.cli.shared import EXIT, engine_options, open_engine


@click.command("map")
@click.argument("spec")
@click.argument("goal")
@click.argument("rows")
@click.option(
    "-o",
    "--output",
    metavar="OUT",
    help="A .csv, .tsv or .jsonl file. Without it, JSON Lines are printed.",
)
@click.option(
    "--inputs",
    multiple=True,
    metavar="VAR[=COLUMN],...",
    help="The variables to bind. By default, all that name a column.",
)
@click.option(
    "--sample",
    type=click.IntRange(1),
    metavar="N",
    help="Run N rows, project time and cost, and stop.",
)
@click.option("--why", is_flag=True, help="Add each row's proof to JSON Lines.")
@click.option("--limit", type=int, help="Stop each row after this many answers.")
@click.option(
    "--scheduler", metavar="ADDRESS", help="Call models and run solvers on this Dask cluster."
)
@row_options
@engine_options
def command(
    spec: str, goal: str, rows: str, output: str | None, inputs: tuple[str, ...],
    sample: int | None, why: bool, scheduler: str | None, **options: Any,
) -> int:  # fmt: skip
    """Run a goal for each row of a CSV or JSON Lines file.

    --max-calls and --max-cost count all rows, and --timeout each row. Run it again to resume.
    Exits with 0 if every row is true or false, 2 for an error, and 3 if any row is unknown.
    """
    from orlog.batch.results import tally

    keywords = row_keywords(options)
    if options["max_calls"] is not None:
        keywords["max_calls"] = options["max_calls"]
    if scheduler:
        from orlog.batch.cluster.workers import connect

        keywords["client"] = click.get_current_context().with_resource(connect(scheduler))
    stdout = sys.stdout
    with contextlib.redirect_stdout(sys.stderr):  # what the spec prints is not a result
        engine = open_engine(spec, progress=False, **options)
        results = engine.map(goal, rows, inputs=",".join(inputs) or None, **keywords)
        bound = (f"{name} to the column {column}" for name, column in results.inputs.items())
        outputs = f" Left as outputs: {', '.join(results.outputs)}." * bool(results.outputs)
        click.echo(f"Bound {', '.join(bound) or 'nothing'}.{outputs}", err=True)
        if sample:
            click.echo(results.sample(sample), stdout)
            return 0
        length = results.length or 0
        hidden = not sys.stderr.isatty() or (stdout.isatty() and not output)
        with click.progressbar(
            range(length), file=sys.stderr, show_pos=True, hidden=hidden,
            item_show_func=lambda _: str(results.usage),
            update_min_steps=length // 2_000 + 1,
        ) as bar:  # fmt: skip
            counts = results.save(output or stdout, proof=why, on_row=lambda _: bar.update(1))
    where = f" Wrote {output}." if output else ""
    click.echo(f"{tally(counts).capitalize()} ({results.usage}).{where}", err=True)
    return EXIT["unknown"] if counts["unknown"] or counts["bad"] else 0
