"""orlog report"""

from pathlib import Path
from typing import Any

import click

from orlog.cli.shared import engine_options, open_engine


@click.command("report")
@click.argument("spec")
@click.option(
    "-o", "--output", metavar="FILE", help="Where to write the page: SPEC.html by default."
)
@engine_options
def command(spec: str, output: str | None, **options: Any) -> None:
    """Write one self-contained HTML page about what is in the ledger. It asks no model."""
    from orlog.report import write_report

    page = Path(output or f"{spec}.html").expanduser()
    write_report(open_engine(spec, **options), page, any_model=not options["model"])
    click.echo(f"Wrote {page}")
