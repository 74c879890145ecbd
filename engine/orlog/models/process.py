"""Child processes that cannot outlive this one, however it ends."""

import asyncio
import contextlib
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence

from orlog.errors import ModelError

# The watcher waits on a pipe that only we hold. The kernel closes it when we die, even by
# SIGKILL, and the watcher then kills its process group: the command and all that it started.
_TETHER = 'exec 3<&0; (read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-'
POLL = 0.02


class Tethered:
    """A running command. Its output is kept, unless `shown` sends it to the terminal."""

    def __init__(
        self, command: Sequence[str], env: Mapping[str, str] | None = None, *, shown: bool = False
    ) -> None:
        self._log = tempfile.TemporaryFile("ab+")  # noqa: SIM115 (closed by stop)
        self._process = subprocess.Popen(
            ["/bin/sh", "-c", _TETHER, "sh", *command],
            env=env,
            stdin=subprocess.PIPE,
            stdout=self._log,
            stderr=None if shown else self._log,
            start_new_session=True,
        )
        self.pid = self._process.pid

    @property
    def status(self) -> int | None:
        """The exit status, or None while it runs."""
        return self._process.poll()

    def output(self) -> str:
        """Return what it has printed so far."""
        self._log.seek(0)
        return self._log.read().decode(errors="replace")

    def last_line(self) -> str:
        """Return the last line that it printed, which usually says why it failed."""
        return self.output().strip().rpartition("\n")[2]

    def stop(self) -> None:
        """Kill it and all that it started."""
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        self._process.communicate()
        self._log.close()


async def run(command: Sequence[str], env: Mapping[str, str] | None, *, failure: str) -> None:
    """Run a command to its end, with its progress bars if there is a terminal to show them."""
    child = Tethered(command, env, shown=sys.stderr.isatty())
    try:
        while child.status is None:
            await asyncio.sleep(POLL)
        if child.status:
            raise ModelError(f"{failure} {child.last_line()}".strip())
    finally:
        child.stop()
