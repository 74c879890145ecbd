"""Build the environment that ./run uses: `python3 scripts/set_up.py PREFIX STAMP`.

This runs on whatever Python 3 the machine has, so it starts from the standard library alone.
The stamp is written last: an environment without one is unfinished, and is built afresh.
"""

import asyncio
import fcntl
import importlib.util
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PINS = ROOT / "scripts" / "pins"
TOOLS = ["py-rattler<=0.30.0", "pyyaml", "uv<=0.14.0"]
PIP_ZIPAPP = os.environ.get("ORLOG_PIP_ZIPAPP", "https://bootstrap.pypa.io/pip/pip.pyz")
SYSTEM = {"darwin": "osx"}.get(sys.platform, sys.platform)


def run(*command, env=None):
    # Children keep the lock, so that one which outlives us cannot race the next set-up.
    subprocess.run([str(word) for word in command], env=env, check=True, close_fds=False)


def find_pip(scratch):
    """Return a command that runs pip, which some systems leave out of Python."""
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    if importlib.util.find_spec("ensurepip"):
        run(sys.executable, "-m", "venv", scratch / "venv")
        return [scratch / "venv" / "bin" / "python", "-m", "pip"]
    urllib.request.urlretrieve(PIP_ZIPAPP, scratch / "pip.pyz")
    return [sys.executable, scratch / "pip.pyz"]


def find_compiler(scratch):
    """Return a C compiler that can build a program here, or None."""
    source = scratch / "probe.c"
    source.write_text("#include <stdio.h>\nint main(void) { return 0; }\n")
    for compiler in filter(None, map(shutil.which, ["cc", "gcc", "clang"])):
        probe = subprocess.run([compiler, source, "-o", scratch / "probe"], capture_output=True)
        if probe.returncode == 0:
            return compiler
    return None


def fetch_tools(scratch):
    """Make py-rattler and PyYAML importable, and return the path of uv."""
    tools = scratch / "tools"
    quiet = {"PIP_ROOT_USER_ACTION": "ignore", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    env = {**os.environ, **quiet, "PIP_REQUIRE_VIRTUALENV": "0", "PIP_USER": "0"}
    options = ["--quiet", "--only-binary=:all:", "--no-warn-conflicts", "--target", tools]
    run(*find_pip(scratch), "install", *options, *TOOLS, env=env)
    sys.path.insert(0, str(tools))
    return tools / "bin" / "uv"


async def install_programs(prefix, extra):
    """Install environment.yml, at the pinned versions where this platform has pins."""
    import rattler
    import yaml

    declared = yaml.safe_load((ROOT / "environment.yml").read_text())
    specs = [
        spec.get(f"sel({SYSTEM})") if isinstance(spec, dict) else spec
        for spec in declared["dependencies"]
    ]
    pins = PINS / f"conda-{SYSTEM}-{platform.machine()}.txt"
    records = await rattler.solve(
        declared["channels"],
        [*filter(None, specs), *extra],
        virtual_packages=rattler.VirtualPackage.detect(),
        constraints=pins.read_text().split() if pins.exists() else [],
    )
    await rattler.install(records, prefix, show_progress=sys.stderr.isatty())


def install_packages(prefix, uv, compiler):
    python = prefix / "bin" / "python"
    env = {**os.environ, "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    # GCC 15 and later default to C23, in which janus does not compile.
    env.update(CC=f"{compiler} -std=gnu17", UV_SYSTEM_CERTS="1", UV_CONSTRAINT="python.txt")
    if "PIP_INDEX_URL" in env:
        env.setdefault("UV_DEFAULT_INDEX", env["PIP_INDEX_URL"])
    for name in ("PYTHONHOME", "SWI_HOME_DIR"):
        env.pop(name, None)
    install = [uv, "--directory", PINS, "pip", "install", "--quiet", "--python", python]
    # A cached build of janus would be linked to some other environment's Prolog.
    run(*install, "--no-cache", "janus-swi", env=env)
    run(*install, "--editable", f"{ROOT}[dev]", env=env)
    run(python, "-c", "import janus_swi", env=env)


def build(prefix, stamp):
    print(f"Setting up {prefix}. This happens once, and takes a minute or two.", flush=True)
    if prefix.exists():
        (prefix / "stamp").unlink(missing_ok=True)
        shutil.rmtree(prefix)
    with tempfile.TemporaryDirectory(prefix="orlog-set-up-") as folder:
        uv, compiler = fetch_tools(Path(folder)), find_compiler(Path(folder))
        print("Installing Python, SWI-Prolog and Ollama from conda-forge.", flush=True)
        asyncio.run(install_programs(prefix, [] if compiler else ["c-compiler"]))
        print("Installing orlog and its Python packages.", flush=True)
        install_packages(prefix, uv, compiler or prefix / "bin" / "cc")
    (prefix / "stamp").write_text(stamp)


def main(prefix, stamp):
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with prefix.with_suffix(".lock").open("w") as lock:
        os.set_inheritable(lock.fileno(), True)
        fcntl.flock(lock, fcntl.LOCK_EX)
        done = prefix / "stamp"
        if not done.exists() or done.read_text() != stamp:
            build(prefix, stamp)


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]), sys.argv[2])
    except KeyboardInterrupt:
        sys.exit("Set-up was interrupted. The next ./run starts it again.")
    except subprocess.CalledProcessError:
        sys.exit("Set-up failed, for the reason above. The next ./run starts it again.")
    except Exception as error:
        sys.exit(f"Set-up failed: {error}\nCheck the network and the disk, then use ./run again.")
