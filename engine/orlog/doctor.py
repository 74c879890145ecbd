"""Check what orlog needs from the machine, and say what to run for whatever is missing."""

import importlib.util
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from orlog.errors import OrlogError, SetupError
from orlog.models import local_name, ollama, open_model
from orlog.models.server import find_endpoint
from orlog.solvers.sandbox import sandboxed

INSTALL_PROLOG = (
    "Install SWI-Prolog 9.2.9 or later: `conda install -c conda-forge swi-prolog`, "
    "or see https://www.swi-prolog.org/download/stable."
)
REBUILD_JANUS = "Run `CC='cc -std=gnu17' pip install --force-reinstall --no-cache-dir janus-swi`."
_OLDEST_PROLOG = (9, 2, 9)
_OLDEST_OLLAMA = (0, 24, 0)
_JANUS_HOME = "import janus_swi as j; print(j.apply_once('system', 'current_prolog_flag', 'home'))"
_EXTRAS = {
    "planner": ("unified-planning", "up-fast-downward"),
    "pandas": ("pandas",),
    "dask": ("dask", "distributed"),
}
_SECONDS = 30


@dataclass(frozen=True)
class Check:
    """One finding. If it is not `ok`, `detail` says what to run."""

    name: str
    ok: bool
    detail: str
    required: bool
    """Whether queries with the chosen model need it."""


def checks(model: str, base_url: str | None) -> Iterator[Check]:
    """Check the installation for this model. Nothing is downloaded, and no model is called."""
    yield _check("SWI-Prolog", _prolog)
    yield _check("janus", _janus)
    yield _check("Ollama", _ollama, required=local_name(model) is not None)
    yield _check("model", lambda: _model(model, base_url))
    yield _check("sandbox", _sandbox, required=False)
    for extra, packages in _EXTRAS.items():
        ok = all(importlib.util.find_spec(name.replace("-", "_")) for name in packages)
        detail = "installed" if ok else f"Not installed. Run `pip install {' '.join(packages)}`."
        yield Check(f"{extra} extra", ok, detail, required=False)


def _check(name: str, probe: Callable[[], str], *, required: bool = True) -> Check:
    try:
        return Check(name, True, probe(), required)
    except (OrlogError, TimeoutError) as error:
        return Check(name, False, str(error), required)


def _output(command: list[str], advice: str, env: dict[str, str] | None = None) -> str:
    name = Path(command[0]).name
    try:
        done = subprocess.run(
            command, input="", capture_output=True, errors="replace", timeout=_SECONDS, env=env
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise SetupError(f"{name} does not run: {error}. {advice}") from None
    if done.returncode:
        said = done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
        raise SetupError(f"{name} failed: {said}. {advice}")
    return done.stdout


def _program(
    name: str, oldest: tuple[int, ...], advice: str, env: dict[str, str] | None = None
) -> str:
    path = shutil.which(name)
    if path is None:
        raise SetupError(f"{name} is not on PATH. {advice}")
    found = re.search(r"(\d+)\.(\d+)\.(\d+)", _output([path, "--version"], advice, env))
    if found is None or tuple(map(int, found.groups())) < oldest:
        version = found[0] if found else "unknown"
        raise SetupError(f"{path} is too old (version {version}). {advice}")
    return f"{found[0]} at {path}"


def _prolog() -> str:
    return _program("swipl", _OLDEST_PROLOG, INSTALL_PROLOG)


def _ollama() -> str:
    # Asked for its version, Ollama first asks any server that it finds. Port 0 has none.
    env = {"OLLAMA_HOST": "127.0.0.1:0", "HOME": str(Path.home())}
    return _program("ollama", _OLDEST_OLLAMA, ollama.INSTALL_OLLAMA, env)


def _janus() -> str:
    # In a process of its own, because a janus linked to the wrong Prolog can crash on import.
    linked = _output([sys.executable, "-P", "-c", _JANUS_HOME], REBUILD_JANUS)
    home = Path(linked.strip().rpartition("\n")[2])
    variables = _output(["swipl", "--dump-runtime-variables"], INSTALL_PROLOG)
    on_path = re.search(r'PLBASE="(.*)"', variables)
    if on_path is None or Path(on_path[1]).resolve() != home.resolve():
        raise SetupError(f"It is linked to {home}, not to the swipl on PATH. {REBUILD_JANUS}")
    return f"linked to {home}"


def _model(model: str, base_url: str | None) -> str:
    open_model(model, base_url=base_url).close()
    local = local_name(model)
    if local is None:
        endpoint = find_endpoint(base_url)
        endpoint.check_key()
        key = f"with {endpoint.key_name}" if endpoint.key else f"and {endpoint.key_name} is not set"
        return f"{model} at {endpoint.host}, {key} (not called)"
    if ollama.is_installed(local):
        return f"{local} is ready in {ollama.store()}"
    return f"{local} will be downloaded when a question first needs it"


def _sandbox() -> str:
    if sandboxed("print(6 * 7)", b"", readable=(), seconds=_SECONDS).strip() != b"42":
        raise SetupError("Python does not run under bubblewrap. Reinstall bubblewrap (bwrap).")
    return "bubblewrap works"
