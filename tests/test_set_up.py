"""`./run` builds a working environment in a new copy of the project, even after a kill."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

pytestmark = [pytest.mark.network, pytest.mark.timeout(900)]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Run commands in a copy whose first set-up was killed half way."""
    clone = tmp_path_factory.mktemp("set-up") / "clone"
    shutil.copytree(ROOT, clone, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    first = subprocess.Popen([clone / "run", "true"], start_new_session=True)
    while first.poll() is None and not (clone / ".environment/bin/swipl").exists():
        time.sleep(0.01)
    os.killpg(first.pid, signal.SIGKILL)
    assert first.wait() == -signal.SIGKILL

    def in_clone(*command):
        done = subprocess.run([clone / "run", *command], cwd=clone, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    recovered = in_clone("true")
    assert (recovered.stdout, "Setting up" in recovered.stderr) == ("", True)
    in_clone.prefix = clone / ".environment"
    yield in_clone
    shutil.rmtree(clone)


def test_once_it_is_set_up_it_adds_no_output(run):
    done = run("orlog", "query", "examples/taxonomy.pl", "is_a(dog, animal)", "--ledger", "none")
    assert (done.stdout, done.stderr) == ("true  [derived]\n", "")


def test_janus_is_linked_to_this_prolog_though_another_environment_built_it_before(run):
    assert f"linked to {run.prefix}" in run("orlog", "doctor").stdout


def test_ollama_is_the_build_that_picks_vector_kernels_at_run_time(run):
    assert list(run.prefix.glob("conda-meta/ollama-*-cpu_*.json"))
    assert len(list(run.prefix.glob("lib/ollama/libggml-cpu-*"))) > 1
