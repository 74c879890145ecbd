"""orlog check"""

import re
from typing import Any

import click

from orlog.cli.shared import engine_options, open_engine
from orlog.files import shown_path
from orlog.options import suggestion


@click.command("check")
@click.argument("spec")
@engine_options
def command(spec: str, **options: Any) -> None:
    """Load a spec, and print the best grade that each oracle can reach."""
    engine = open_engine(spec, **options | {"ledger": "none"})
    rows = [
        (
            f"{shown_path(oracle.site.file)}:{oracle.site.line}",
            oracle.site.predicate,
            oracle.best_grade,
        )
        for oracle in engine.oracles
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
    for row, oracle in zip(rows, engine.oracles, strict=True):
        if not oracle.names and not oracle.site.predicate.endswith("/0"):
            click.echo(
                f"warning: {row[0]}: this oracle sees no variable, so every call gets one answer.",
                err=True,
            )
        for name in re.findall(r"'([A-Z]\w*)'", str(oracle.text)):
            if name not in oracle.names:
                click.echo(
                    f"warning: {row[0]}: '{name}' names no variable of its clause.", err=True
                )
    known = [f"{name}/{arity}" for name, arity in engine.predicates()]
    for name, arity, caller, caller_arity in engine.session.spec.call(["undefined"]):
        missing = f"{name}/{arity}"
        click.echo(
            f"warning: {caller}/{caller_arity} calls {missing}, which the spec does not define."
            + suggestion(missing, known),
            err=True,
        )
    click.echo(f"{spec} loads. Predicates: {len(known)}. Oracles: {len(rows)}.")
