"""Run tagged clauses in a worker, and answer its calls to the spec's predicates meanwhile."""

from __future__ import annotations

import os
import socket
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from multiprocessing.connection import Client, Connection, wait
from tempfile import TemporaryDirectory
from typing import Any

from orlog.clauses import FUNCTIONS
from orlog.errors import Rejected
from orlog.files import PROLOG
from orlog.solvers.base import SpecView
from orlog.solvers.isolated import TimedOut, isolated
from orlog.terms import Value
from orlog.wire import Wire, decode, encode

MAX_ANSWERS = 10_000
_MEMORY = 256 << 20


def run(clauses: Sequence[Value], query: Value, spec: SpecView | None, *, seconds: float) -> Any:
    """Return the rows of `query`, which is `Row-Goal`. See prolog/rules.pl."""
    program = [encode(clause) for clause in clauses]
    # The worker is waited for on another thread, because the spec belongs to this one.
    with (
        TemporaryDirectory(prefix="orlog-") as folder,
        ThreadPoolExecutor(1) as waiter,
        socket.socket(socket.AF_UNIX) as door,
    ):
        address = f"{folder}/spec"
        door.bind(address)
        door.listen()
        result = waiter.submit(isolated, _work, program, encode(query), address, seconds=seconds)
        while not result.done():
            if wait([door], 0.05):
                with Connection(door.accept()[0].detach()) as worker:
                    _answer(worker, spec)
                break
        kind, value = result.result()
    if kind == "limit":
        raise TimedOut(f"The clauses never finish, or give too many answers: {value[:200]}.")
    if kind == "error":
        raise Rejected(f"The clauses raise an error: {value[:200]}.")
    return decode(value)


def _answer(worker: Connection[Any, Any], spec: SpecView | None) -> None:
    with suppress(EOFError, ConnectionError):  # The worker has finished, or has been stopped.
        while True:
            goal: Any = decode(worker.recv())
            assert spec is not None
            worker.send([encode(solution) for solution in spec.solutions(goal)])


def _work(program: list[Wire], query: Wire, address: str) -> Any:
    with Client(address) as caller:

        def ask(goal: Wire) -> Any:
            caller.send(goal)
            return caller.recv()

        functions = [list(function) for function in FUNCTIONS]
        return _janus().apply_once(
            "orlog_rules", "rules_result", program, functions, query, ask, MAX_ANSWERS
        )


@cache
def _janus() -> Any:
    os.environ["HOME"] = os.environ["XDG_CONFIG_HOME"] = os.devnull  # Load no user's init.pl.
    import janus_swi

    janus_swi.query_once(
        "use_module(File, []), set_prolog_flag(stack_limit, Bytes),"
        "set_prolog_flag(table_space, Bytes)",
        {"File": str(PROLOG / "rules.pl"), "Bytes": _MEMORY},
    )
    return janus_swi
