"""Starting IPython: on a terminal as itself, and on a pipe with no prompts."""

from __future__ import annotations

import re
import sys
from collections.abc import Mapping
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from orlog.engine import Engine
from orlog.repl.commands import summary
from orlog.repl.extension import extend
from orlog.repl.syntax import open_query, unfinished
from orlog.tables import colourful

_GOES_ON = re.compile(r"\s|#|(else|elif|except|finally)\b")


class _BareOutput(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        print(format_dict["text/plain"])


def run(engine: Engine, keywords: Mapping[str, Any]) -> None:
    """Run the REPL until its input ends."""
    config = Config()
    if not colourful():
        config.InteractiveShell.colors = "nocolor"
    if sys.stdin.isatty():
        _converse(engine, keywords, config)
    else:
        _read_pipe(engine, keywords, config)


def _prepare(shell: Any, keywords: Mapping[str, Any]) -> None:
    extend(shell, keywords)
    # The other commands work without their %, but Python's own help would hide this one.
    shell.input_transformers_cleanup.append(
        lambda lines: ["%help\n"] if "".join(lines).strip() == "help" else lines
    )


def _converse(engine: Engine, keywords: Mapping[str, Any], config: Config) -> None:
    from IPython.terminal.ipapp import TerminalIPythonApp

    config.TerminalIPythonApp.display_banner = False
    config.TerminalInteractiveShell.confirm_exit = False
    app: Any = TerminalIPythonApp.instance(config=config, user_ns={"engine": engine})
    app.initialize([])
    _prepare(app.shell, keywords)
    print(f"orlog. {summary(engine)} Ask with ?- goal. For the commands, type %help.")
    app.start()


def _read_pipe(engine: Engine, keywords: Mapping[str, Any], config: Config) -> None:
    config.HistoryManager.hist_file = ":memory:"
    config.InteractiveShell.separate_in = ""
    shell: Any = InteractiveShell.instance(
        config=config, user_ns={"engine": engine}, displayhook_class=_BareOutput
    )
    shell.display_formatter.active_types = ["text/plain"]
    ending: list[bool] = []
    shell.ask_exit = lambda: ending.append(True)
    _prepare(shell, keywords)
    cell = ""
    for line in sys.stdin:
        # As in a file, a block also ends at the next line that starts a statement of its own.
        if cell and _starts_afresh(shell, cell, line):
            shell.run_cell(cell, store_history=True)
            cell = ""
        cell += line
        if _status(shell, cell.removesuffix("\n")) != "incomplete":
            shell.run_cell(cell, store_history=True)
            cell = ""
        sys.stdout.flush()
        if ending:
            return
    shell.run_cell(cell, store_history=True)


def _starts_afresh(shell: Any, cell: str, line: str) -> bool:
    goal = open_query(cell)
    if goal is not None and line.startswith("?-"):
        return True
    if cell.startswith("%%") or _GOES_ON.match(line) or (goal is not None and unfinished(goal)):
        return False
    return _status(shell, cell) == "complete"


def _status(shell: Any, cell: str) -> str:
    return str(shell.check_complete(cell)[0])
