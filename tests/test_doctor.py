"""The doctor finds what is missing, and says what to run."""

import os
import sys

import pytest

from orlog.doctor import checks


def found(model="local", base_url=None):
    return {check.name: check for check in checks(model, base_url)}


def test_the_projects_environment_has_all_that_is_required():
    assert [check for check in found().values() if check.required and not check.ok] == []


def test_missing_programs_and_extras_each_say_what_to_run(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setitem(sys.modules, "up_fast_downward", None)
    results = found()
    for name, advice, required in [
        ("SWI-Prolog", "conda install -c conda-forge swi-prolog", True),
        ("Ollama", "conda install -c conda-forge ollama", True),
        ("sandbox", "Install bubblewrap", False),
        ("planner extra", "pip install unified-planning", False),
    ]:
        assert (results[name].ok, results[name].required) == (False, required)
        assert advice in results[name].detail


def test_an_old_prolog_that_janus_is_not_linked_to_is_reported(monkeypatch, tmp_path):
    swipl = tmp_path / "swipl"
    swipl.write_text("#!/bin/sh\necho 'SWI-Prolog version 9.0.4'\necho 'PLBASE=\"/other\";'\n")
    swipl.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    results = found()
    assert "too old (version 9.0.4)" in results["SWI-Prolog"].detail
    assert not results["janus"].ok
    assert "--no-cache-dir janus-swi" in results["janus"].detail


@pytest.mark.parametrize("key", ["", "secret"])
def test_a_hosted_model_needs_a_key_and_no_ollama(monkeypatch, key):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", key)
    results = found("gpt-4o-mini")
    assert not results["Ollama"].required
    assert results["model"].ok == bool(key)
    assert "secret" not in results["model"].detail
