"""orlog review"""

from typing import Any

import click

from orlog.cli.shared import engine_options, open_engine
from orlog.errors import UsageError
from orlog.proof import printable
from orlog.review import described, hint, queue, settle


@click.command("review")
@click.argument("spec")
@click.option("--by", help="Who decides. By default, your user name.")
@click.option("--list", "only_list", is_flag=True, help="Print the queue, and ask nothing.")
@engine_options
def command(spec: str, by: str | None, only_list: bool, **options: Any) -> None:
    """Work through the undecided questions. An empty line skips one, and `q` stops."""
    engine = open_engine(spec, **options)
    waiting = queue(engine)
    click.echo(f"{len(waiting)} to review." if waiting else "Nothing to review.")
    for claim in waiting:
        click.echo(f"\n{described(claim)}")
        while not only_list:
            try:
                reply = input(f"{printable(hint(claim))}: ").strip()
            except EOFError:
                only_list, reply = True, ""
            if reply == "q":
                return
            try:
                if reply:
                    settle(engine, claim, reply, by=by)
                break
            except UsageError as error:
                click.echo(printable(str(error)), err=True)
