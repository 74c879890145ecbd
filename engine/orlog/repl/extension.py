"""Adding orlog's syntax, commands, completion and displays to an IPython shell."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

from IPython.core import magic
from IPython.core.completer import SimpleCompletion, context_matcher

from orlog.errors import OrlogError, UsageError
from orlog.proof import Proof, printable
from orlog.repl import syntax
from orlog.repl.commands import Commands
from orlog.repl.display import result_text
from orlog.running.result import Result
from orlog.terms import prolog_text

_COMMANDS = "why samples confirm deny forget add reload refine cost help"
_TAKES_A_GOAL = re.compile(r"\s*(%(query|confirm|deny|forget|add)\s|%%(spec|add)\b)")


class _Interrupted(KeyboardInterrupt):
    """Ctrl-C in a command, which IPython shows without a traceback."""

    def _render_traceback_(self) -> list[str]:
        return ["Interrupted. What was paid for is in the ledger."]


def extend(shell: Any, keywords: Mapping[str, Any] | None = None) -> None:
    """Extend `shell`, once. `keywords` go to each engine that `%spec` makes."""
    if syntax.to_python in shell.input_transformers_cleanup:
        return
    commands = Commands(shell, keywords or {})
    _add_commands(shell, commands)
    _add_syntax(shell)
    _add_displays(shell)
    shell.Completer.custom_matchers.append(_matcher(commands))

    def remember(execution: Any) -> None:
        if execution and isinstance(execution.result, Result):
            commands.last = execution.result

    shell.events.register("post_run_cell", remember)


def _add_commands(shell: Any, commands: Commands) -> None:
    def register(name: str, kind: str, command: Callable[..., Any], *marks: str) -> None:
        def call(*texts: str, **scope: Any) -> Any:
            try:
                return command(*texts, **scope)
            except KeyboardInterrupt:
                raise _Interrupted from None

        call.__doc__ = getattr(commands, name).__doc__
        # IPython would otherwise paste the values of $name and {name} into the text.
        for mark in (magic.MAGIC_NO_VAR_EXPAND_ATTR, *marks):
            setattr(call, mark, True)
        shell.register_magic_function(call, kind, name)

    def taking_text(command: Callable[[str], None]) -> Callable[..., None]:
        return lambda line, cell="": command(f"{line}\n{cell}".strip())

    for name in _COMMANDS.split():
        kind = "line_cell" if name == "add" else "line"
        register(name, kind, taking_text(getattr(commands, name)))
    register("spec", "line_cell", lambda line, cell=None: commands.spec(line.strip(), cell))
    register("query", "line", commands.query, "needs_local_scope")


def _add_syntax(shell: Any) -> None:
    shell.input_transformers_cleanup.append(syntax.to_python)
    manager = shell.input_transformer_manager
    check_python = manager.check_complete

    def check_complete(cell: str) -> Any:
        goal = syntax.open_query(cell)
        # An empty line ends a query however it stands, and Prolog then says what is wrong.
        if goal is not None and syntax.unfinished(goal) and cell.rpartition("\n")[2].strip():
            return "incomplete", 3
        return check_python(cell)

    manager.check_complete = check_complete


def _add_displays(shell: Any) -> None:
    def html(name: str) -> Callable[[Any], str]:
        def render(value: Any) -> str:
            from orlog.report import fragments

            return str(getattr(fragments, name)(value))

        return render

    def show(result: Result, printer: Any, cycle: bool) -> None:
        printer.text(result_text(result))

    formatters = shell.display_formatter.formatters
    formatters["text/plain"].for_type(Result, show)
    formatters["text/html"].for_type(Result, html("result_html"))
    formatters["text/html"].for_type(Proof, html("proof_html"))
    # IPython shows these lines in place of a traceback.
    OrlogError._render_traceback_ = _error_lines  # type: ignore[attr-defined]


def _error_lines(error: OrlogError) -> list[str]:
    return list(map(printable, f"error: {error}".split("\n")))


def _matcher(commands: Commands) -> Any:
    def predicates(context: Any) -> dict[str, Any]:
        lines = context.full_text.split("\n")[: context.cursor_line]
        before = "\n".join([*lines, context.text_until_cursor])
        in_prolog = _TAKES_A_GOAL.match(before) or syntax.open_query(before) is not None
        word = re.split(r"[^\w$]", before)[-1]
        if not in_prolog or word.startswith("$"):
            return {"completions": []}
        try:
            known = commands.engine.predicates()
        except UsageError:
            known = []
        found = [
            SimpleCompletion(prolog_text(name) + "(" * bool(arity), type=f"{name}/{arity}")
            for name, arity in known
            if name.startswith(word)
        ]
        return {"completions": found, "matched_fragment": word, "suppress": True}

    return context_matcher(priority=200, identifier="orlog.predicates")(predicates)
