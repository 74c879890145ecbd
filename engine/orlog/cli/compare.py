"""orlog compare"""

import json
from typing import Any

import click

from orlog.cli.shared import engine_keywords, engine_options

_EXIT = {True: 0, False: 1, None: 3}


@click.command("compare")
@click.argument("parent")
@click.argument("child")
@click.option(
    "--predicates",
    "--predicate",
    multiple=True,
    metavar="NAME/ARITY,...",
    help="Judge only these, and let the child change or drop the rest.",
)
@click.option("--ask", is_flag=True, help="Let the child put its new questions to the model.")
@click.option(
    "--tolerance",
    type=float,
    default=0.0,
    help="The share of the parent's assumed answers that the child may contradict.",
)
@click.option(
    "--held-out",
    multiple=True,
    metavar="GOAL",
    help="Judge by these goals and the examples alone. Repeat it for each.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@engine_options
def command(
    parent: str,
    child: str,
    predicates: tuple[str, ...],
    ask: bool,
    tolerance: float,
    held_out: tuple[str, ...],
    as_json: bool,
    **options: Any,
) -> int:
    """Tell whether CHILD refines PARENT. Exit 0 if it does, 1 if not, 3 if there is no telling."""
    from orlog.gate import compare

    named = [name.strip() for group in predicates for name in group.split(",")]
    comparison = compare(
        parent,
        child,
        predicates=named or None,
        ask=ask,
        tolerance=tolerance,
        held_out=held_out or None,
        **engine_keywords(**options),
    )
    click.echo(json.dumps(comparison.to_dict()) if as_json else str(comparison))
    return _EXIT[comparison.refines]
