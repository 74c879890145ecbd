"""orlog estimate"""

from typing import Any

import click

from orlog.options import estimate


@click.command("estimate")
@click.option("--steps", type=int, required=True, help="How many oracle steps must all be right.")
@click.option(
    "--error-rate",
    type=float,
    required=True,
    help="How often one sample is wrong, as `orlog test` measures.",
)
@click.option(
    "--reliability",
    type=float,
    default=0.95,
    show_default=True,
    help="The chance that all are right.",
)
@click.option("--cost-per-call", type=click.FloatRange(0), help="In US dollars.")
def command(**target: Any) -> None:
    """Print the margin, the calls and the cost of a long chain, without spending anything."""
    click.echo(estimate(**target))
