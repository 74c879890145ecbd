"""The script that python_tests.py runs inside the sandbox. It can import nothing of orlog's."""

from __future__ import annotations

import builtins
import json
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

_CANARY = "test_orlog_canary"


class Recorder:
    """A pytest plugin that notes every way in which a run falls short of passing."""

    def __init__(self) -> None:
        self.faults: list[str] = []
        self.waiting: set[str] = set()
        self.passed = 0
        self.canary_failed = self.out_of_room = False

    def pytest_pycollect_makeitem(self, name: str, obj: object) -> list[Any] | None:
        """Collect nothing that the tests import from the code, whatever its name."""
        return [] if vars(sys.modules["solution"]).get(name) is obj else None

    def pytest_itemcollected(self, item: Any) -> None:
        self.waiting.add(item.nodeid)

    def pytest_exception_interact(self, call: Any) -> None:
        self.note(call.excinfo.value)

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self.faults.append(f"The tests cannot be loaded:\n{report.longreprtext}")

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.when == "teardown":
            self.waiting.discard(report.nodeid)
        name = report.nodeid.partition("::")[2]
        if name == _CANARY:
            self.canary_failed |= report.failed
        elif report.failed:
            self.faults.append(f"{name} failed:\n{report.longreprtext}")
        elif report.skipped or hasattr(report, "wasxfail"):
            self.faults.append(f"{name} was skipped. Every test must run and pass.")
        elif report.when == "call":
            self.passed += 1

    def note(self, error: BaseException) -> None:
        full = isinstance(error, OSError) and error.errno in (27, 28)  # EFBIG, ENOSPC
        self.out_of_room |= full or isinstance(error, MemoryError)


def run(code: str, tests: str, imports_solution: bool) -> Recorder:
    """Load `code` as the module `solution`, and run `tests` against it."""
    import pytest

    recorder = Recorder()
    Path("solution.py").write_text(code)
    # A test that must fail shows that failures are still being reported.
    Path("test_solution.py").write_text(f"{tests}\n\ndef {_CANARY}():\n    assert False\n")
    sys.path.append(str(Path.cwd()))
    try:
        names = vars(import_module("solution"))
    except BaseException as error:
        recorder.note(error)
        recorder.faults.append(f"Loading the code raises {type(error).__name__}: {error}")
        return recorder
    # As built-ins, the code's names are visible to the tests, but replace none and add no test.
    shadows = [
        name
        for name, value in names.items()
        if vars(builtins).setdefault(name, value) is not value and name[0] != "_"
    ]
    if not imports_solution:
        recorder.faults += [f"The code redefines the built-in {name}." for name in shadows]
    names["__all__"] = shadows  # `import *` need bring no others, and so brings no test or fixture.
    options = "-x -s --tb=short --noconftest -c /dev/null --rootdir . -p no:cacheprovider"
    pytest.main([*options.split(), "test_solution.py"], plugins=[recorder])
    if not recorder.faults and (
        recorder.waiting or not (recorder.passed and recorder.canary_failed)
    ):
        recorder.faults.append("The tests did not all run.")
    return recorder


def main() -> None:
    """Read the job, silence the code, and report under a token that only the caller knows."""
    job = json.load(sys.stdin)
    sys.path += job["path"]
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    import_module("pytest")
    report = os.dup(1)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    os.write(report, job["token"].encode())
    recorder = run(job["code"], job["tests"], job["imports_solution"])
    verdict = [recorder.out_of_room, "\n".join(recorder.faults)[:100_000]]
    os.write(report, (job["token"] + json.dumps(verdict)).encode())
    os._exit(0)  # Threads that the code left running are not waited for.


if __name__ == "__main__":
    main()
