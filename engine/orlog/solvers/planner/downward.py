"""Search for a plan with Fast Downward, as the unified-planning project packages it."""

from __future__ import annotations

import subprocess
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from orlog.errors import SetupError, SpecError
from orlog.solvers.isolated import GaveUp, isolated

# Greedy search prunes only dead ends, so running out of states proves that there is no plan.
_SEARCH = "let(h, ff(), lazy_greedy([h], preferred=[h]))"
_SOLVED, _UNSOLVABLE = 0, 11


def search(domain: str, problem: str, *, seconds: float) -> str | None:
    """Return a plan's text, or None when there is provably none. Raise `GaveUp` at a limit."""
    # Importing the package would load unified-planning, which takes two seconds.
    package = find_spec("up_fast_downward")
    if package is None or package.origin is None:
        raise SetupError("Planning needs Fast Downward: pip install up-fast-downward.")
    program = Path(package.origin).parent / "downward/builds/release/bin/downward"
    with TemporaryDirectory(prefix="orlog-plan-") as name:
        folder = Path(name)
        (folder / "domain").write_text(domain, "utf-8")
        (folder / "problem").write_text(problem, "utf-8")
        return isolated(_translate_and_search, program, folder, seconds=seconds)


def _translate_and_search(program: Path, folder: Path) -> str | None:
    from fast_downward.translate import main, options, pddl_parser

    task, plan = folder / "task", folder / "plan"
    options.set_options([f"{folder}/domain", f"{folder}/problem", "--sas-file", str(task)])
    try:
        main.main()
    except (pddl_parser.ParseError, SystemExit) as error:
        raise SpecError(f"Fast Downward cannot use this domain: {error}") from None
    with task.open() as translated:
        command = [str(program), "--search", _SEARCH, "--internal-plan-file", str(plan)]
        status = subprocess.run(command, stdin=translated, cwd=folder, check=False).returncode
    if status not in (_SOLVED, _UNSOLVABLE):
        raise GaveUp(f"Fast Downward stopped with no verdict (exit code {status}).")
    return plan.read_text() if status == _SOLVED else None
