"""`python_passes/2`: run the spec's tests on code that a model wrote, in a sandbox."""

from __future__ import annotations

import ast
import json
import secrets
import textwrap
from importlib.metadata import distribution
from pathlib import Path

from orlog.errors import DataError, Rejected, SetupError
from orlog.solvers.sandbox import sandboxed
from orlog.terms import Term, Value
from orlog.wire import well_formed

MAX_CODE = 200_000
MAX_FEEDBACK = 1500

_HARNESS = Path(__file__).with_name("pytest_harness.py")


def python_passes(code: Value, tests: Value, *, folder: Path, seconds: float) -> None:
    """Raise `Rejected`, with the first failure, unless every test runs and passes.

    `tests` is the text of a pytest file, or `file(Name)`. A limit raises `TimeoutError`.
    """
    source = _tests_text(tests, folder)
    imports_solution = "solution" in _imports(_parsed_tests(source))
    if not isinstance(code, str) or len(code) > MAX_CODE:
        raise Rejected(f"The code must be text of at most {MAX_CODE:,} characters.")
    packages = Path(str(distribution("pytest").locate_file(""))).resolve()
    token = secrets.token_hex()
    job = {
        "code": well_formed(code),
        "tests": source,
        "imports_solution": imports_solution,
        "path": [str(packages)],
        "token": token,
    }
    output = sandboxed(
        _HARNESS.read_text("utf-8"), json.dumps(job).encode(), readable=[packages], seconds=seconds
    )
    before, *reports = output.decode(errors="replace").split(token)
    if not reports:
        raise SetupError(f"pytest does not start in the sandbox: {before[-MAX_FEEDBACK:]}")
    try:
        out_of_room, faults = json.loads(reports[1])
    except (IndexError, ValueError):
        raise Rejected("The code exited before the tests finished.") from None
    if out_of_room:
        raise TimeoutError("The code ran out of memory or disk space.")
    if faults:
        raise Rejected(_shortened(well_formed(faults)))


def _tests_text(tests: Value, folder: Path) -> str:
    match tests:
        case str():
            return textwrap.dedent(tests)
        case Term("file", (str(name),)):
            try:
                return (folder / name).read_text("utf-8-sig")
            except (OSError, ValueError) as error:
                raise DataError(f"The tests in {name} cannot be read: {error}") from None
    raise DataError("The tests of python_passes/2 must be Python text, or file(Name).")


def _parsed_tests(source: str) -> list[ast.AST]:
    try:
        nodes = list(ast.walk(ast.parse(source, "the tests")))
    except (SyntaxError, ValueError) as error:
        raise DataError(f"The tests of python_passes/2 are not Python: {error}") from None
    if not any(isinstance(node, ast.FunctionDef) and node.name[:4] == "test" for node in nodes):
        raise DataError(
            "The tests of python_passes/2 define no function whose name starts with test. "
            "To read them from a file, write file(Name)."
        )
    return nodes


def _imports(nodes: list[ast.AST]) -> set[str | None]:
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    return modules | {node.name for node in nodes if isinstance(node, ast.alias)}


def _shortened(text: str) -> str:
    """Keep the test's name, at the start, and the error, at the end."""
    half = MAX_FEEDBACK // 2
    return text if len(text) <= MAX_FEEDBACK else f"{text[:half]}\n...\n{text[-half:]}"
