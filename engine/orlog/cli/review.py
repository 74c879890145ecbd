"""orlog review"""

from typing import Any

import click

from orlog.cli.shared import engine_options, open_engine
from orlog.errors import UsageError
from orlog.review import described, hint, settle


@click.command("review")
@click.argument("spec")
@click.option("--by", help="Who decides. By default, your user name.")
@click.option("--list", "only_list", is_flag=True, help="Print the queue, and ask nothing.")
@engine_options
def command(spec: str, by: str | None, only_list: bool, **options: Any) -> None:
    """Work through the undecided questions. An empty line skips one, and `q` stops."""
    engine = open_engine(spec, **options)
    queue = engine.ledger.undecided()
    click.echo(f"{len(queue)} to review." if queue else "Nothing to review.")
    for claim in queue:
        click.echo(f"\n{described(claim)}")
        while not only_list:
            try:
                reply = input(f"{hint(claim)}: ").strip()
            except EOFError:
                only_list, reply = True, ""
            if reply == "q":
                return
            try:
                if reply:
                    settle(engine, claim, reply, by=by)
                break
            except UsageError as error:
                click.echo(error, err=True)
