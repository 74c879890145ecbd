"""The command line. Each command is a module here, imported only when it is run."""

from __future__ import annotations

import os
import sys
from importlib import import_module

import click

from orlog.errors import OrlogError

_COMMANDS = "query repl check test map audit review refine compare report estimate doctor"


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS.split()

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS.split():
            return None
        command: click.Command = import_module(f"orlog.cli.{cmd_name}").command
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="orlog")
def orlog() -> None:
    """Run Prolog specs in which some predicates are written in English."""


def main() -> None:
    """Run a command. What a user can fix ends in a message and status 2, with no traceback."""
    try:
        sys.exit(orlog.main(prog_name="orlog", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except (click.Abort, KeyboardInterrupt):
        click.echo("Interrupted. What was paid for is in the ledger.", err=True)
        sys.exit(130)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except OrlogError as error:
        click.echo(f"error: {error}", err=True)
        sys.exit(2)
    except Exception:
        # Python's own status for a crash is 1, which here means "false".
        import traceback

        traceback.print_exc()
        sys.exit(2)
