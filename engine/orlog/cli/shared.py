"""The options that commands share, which carry the names of `Engine`'s."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from orlog.grades import GRADES
from orlog.worker.process import start_early

if TYPE_CHECKING:
    from orlog.engine import Engine

F = TypeVar("F", bound=Callable[..., Any])

EXIT = {"true": 0, "false": 1, "unknown": 3}

_OPTIONS = (
    click.option("--model", multiple=True, help='"local" (the default), "local:NAME", or a model on a server. Repeat it for a cascade.'),
    click.option("--base-url", help="The address of an OpenAI-compatible server."),
    click.option("--ledger", metavar="FILE", help='Where answers are kept: SPEC.ledger by default, or "none".'),
    click.option("--offline", is_flag=True, help="Ask no model: what the ledger lacks is unknown."),
    click.option("--require", type=click.Choice(GRADES), help="Treat any weaker answer as unknown."),
    click.option("--max-calls", type=int, help="The most model calls to make (10,000 for a query)."),
    click.option("--max-cost", type=float, help="The most US dollars to spend."),
    click.option("--timeout", type=float, help="The most seconds to take."),
    click.option("--concurrency", type=int, help="The most calls to have out at once."),
    click.option("--ahead-by", type=int, help="The margin that wins a vote (3)."),
    click.option("--logprobs/--no-logprobs", default=None, help="Let one confident call stand in for a vote (on)."),
    click.option("--solver", type=click.Choice(["auto"]), help="Choose a solver for each oracle that has none."),
    click.option("--reliability", type=float, help="With --steps and --error-rate, derive the margin."),
    click.option("--steps", type=int, help="How many oracle steps must all be right."),
    click.option("--error-rate", type=float, help="How often one sample is wrong."),
)  # fmt: skip


def engine_options(command: F) -> F:
    """Give a command every option of `Engine`. Pass them on to `open_engine`."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def engine_keywords(**options: Any) -> dict[str, Any]:
    """Return the keywords of `Engine` for the options that were given."""
    given = {name: value for name, value in options.items() if value is not None and value != ()}
    if given.get("ledger", "").lower() == "none":
        given["ledger"] = None
    return given


def open_engine(spec: str | None, **options: Any) -> Engine:
    """Return the engine for a command, which closes when the command ends."""
    start_early()
    from orlog.engine import Engine

    engine = Engine(spec, text="" if spec is None else None, **engine_keywords(**options))
    return click.get_current_context().with_resource(engine)
