"""Run a Python script under bubblewrap: no network, no user's files, no new processes."""

from __future__ import annotations

import errno
import platform
import shutil
import struct
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryFile

from orlog.errors import SetupError

MAX_MEMORY = 1 << 30
MAX_FILES = 32 << 20
"""The bytes that fit in /tmp, the one folder that can be written."""
MAX_OUTPUT = 1 << 20

_READY = b"ready\n"
_PRELUDE = f"""
import os, resource, sys
for limit, size in [("AS", {MAX_MEMORY}), ("FSIZE", {MAX_FILES}), ("NOFILE", 128), ("CORE", 0)]:
    resource.setrlimit(getattr(resource, "RLIMIT_" + limit), (size, size))
os.write(1, {_READY!r})
exec(sys.argv.pop())
"""
_SYSTEM = ("/usr/lib", "/usr/lib64", "/lib", "/lib64", "/etc/ld.so.cache", "/usr/share/zoneinfo")

# Each process has a memory limit of its own, and these calls hold memory outside any limit:
# fork, vfork, memfd_create, shmget, msgget, semget. Each row is AUDIT_ARCH, clone, and those.
_CALLS = {
    "x86_64": (0xC000003E, 56, (57, 58, 319, 29, 68, 64)),
    "aarch64": (0xC00000B7, 220, (279, 194, 186, 190)),
}
_CLONE3, _CLONE_THREAD, _X32 = 435, 0x10000, 0x40000000


def sandboxed(script: str, given: bytes, *, readable: Iterable[Path], seconds: float) -> bytes:
    """Return the output of `script`, which gets `given` as its input and may read `readable`.

    Raise `TimeoutError` after `seconds`, and `SetupError` if there is no working sandbox.
    """
    bwrap = shutil.which("bwrap")
    if bwrap is None or platform.machine() not in _CALLS:
        raise SetupError(
            "Code that a model wrote runs only in a sandbox. Install bubblewrap (bwrap), "
            "on Linux for x86-64 or ARM64."
        )
    python = Path(sys.executable).resolve()
    if sys.prefix != sys.base_prefix:  # A virtual environment's python may be a copy.
        python = Path(vars(sys)["_base_executable"]).resolve()
    shown = [*_SYSTEM, python, Path(sys.base_prefix, "lib").resolve(), *readable]
    with TemporaryFile() as rules, TemporaryFile() as output:
        rules.write(_seccomp_filter())
        rules.seek(0)
        command = [
            *(bwrap, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"),
            *("--uid", "65534", "--gid", "65534", "--unshare-user", "--hostname", "sandbox"),
            *("--size", str(MAX_FILES), "--tmpfs", "/tmp", "--chdir", "/tmp", "--dev", "/dev"),
            *(word for path in shown for word in ("--ro-bind-try", str(path), str(path))),
            *("--remount-ro", "/", "--remount-ro", "/dev", "--seccomp", str(rules.fileno())),
            *(str(python), "-S", "-P", "-B", "-X", "utf8", "-c", _PRELUDE, script),
        ]
        try:
            subprocess.run(
                command,
                input=given,
                stdout=output,
                stderr=output,
                env={"PYTHONHASHSEED": "0", "MALLOC_ARENA_MAX": "1", "OMP_NUM_THREADS": "1"},
                pass_fds=[rules.fileno()],
                timeout=seconds,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise TimeoutError(f"The code did not finish in {seconds:g} s.") from None
        output.seek(0)
        before, ready, after = output.read(MAX_OUTPUT).partition(_READY)
    if not ready:
        said = before.decode(errors="replace").strip()
        raise SetupError(f"The sandbox does not start, so no code was run: {said}")
    return after


def _seccomp_filter() -> bytes:
    """Return a classic BPF program that allows threads, and refuses the calls in `_CALLS`."""
    architecture, clone, refused = _CALLS[platform.machine()]
    load, if_equal, if_at_least, if_set, give = 0x20, 0x15, 0x35, 0x45, 0x06
    allow, deny = (give, 0, 0, 0x7FFF0000), (give, 0, 0, 0x50000 | errno.EPERM)
    program = [
        *[(load, 0, 0, 4), (if_equal, 1, 0, architecture), deny],
        *[(load, 0, 0, 0), (if_at_least, 0, 1, _X32), deny],
        *[line for call in refused for line in [(if_equal, 0, 1, call), deny]],
        # A filter cannot read the flags of clone3. Told that it is missing, libc uses clone.
        *[(if_equal, 0, 1, _CLONE3), (give, 0, 0, 0x50000 | errno.ENOSYS)],
        *[(if_equal, 0, 3, clone), (load, 0, 0, 16), (if_set, 1, 0, _CLONE_THREAD), deny],
        allow,
    ]
    return b"".join(struct.pack("HBBI", *line) for line in program)
