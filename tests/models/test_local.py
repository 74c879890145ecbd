"""The local model: names and patterns, then live tests with a small real model."""

import contextlib
import re
import subprocess
import sys

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orlog.errors import ModelError, SetupError, UsageError
from orlog.models import ollama, open_model
from orlog.models.base import Outage
from orlog.models.pattern import grammar_pattern
from orlog.models.threads import threads_for
from processes import ends_soon

SMALL = "local:HuggingFaceTB/SmolLM2-135M-Instruct"
PATTERNS = [
    r"(?:12|7\.5)(\ [-+*/]\ (?:12|7\.5)){1,3}",
    r"a = \d{2,4}\nb = (\(|)[^\n]{1,5}é",
    r'"[\w\]\\^]{2}" (yes|no)?!',
]


def test_the_default_model_has_one_id_under_both_names():
    assert open_model("local").id == open_model("local:HuggingFaceTB/SmolLM2-1.7B-Instruct").id


@pytest.mark.parametrize("name", ["local:", "local:../x", "local:--help", "local:a b", "local:/x"])
def test_a_name_that_is_no_models_is_refused(name):
    with pytest.raises(UsageError, match="not a model's name"):
        open_model(name)


def test_a_base_url_with_the_local_model_is_refused():
    with pytest.raises(UsageError, match="name of a model on it"):
        open_model("local", base_url="http://127.0.0.1:1/v1")


def test_without_ollama_the_message_says_what_to_run(ask, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SetupError, match="conda install -c conda-forge ollama"):
        ask(open_model("local"))


def test_a_failed_download_names_the_model_and_leaves_no_process(
    server, ask, monkeypatch, tmp_path
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    before = set(psutil.Process().children())
    with contextlib.closing(open_model("local:no/such-model")) as model:
        with pytest.raises(ModelError, match="Could not download the model no/such-model"):
            ask(model)
        assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize("pattern", PATTERNS)
@settings(derandomize=True, deadline=None, max_examples=30)
@given(data=st.data())
def test_a_rewritten_pattern_allows_only_what_the_original_does(pattern, data):
    text = data.draw(st.from_regex(grammar_pattern(pattern), fullmatch=True))
    assert re.fullmatch(pattern, text)


def test_a_pattern_that_no_grammar_can_express_is_not_sent():
    assert grammar_pattern(r"(a)\1") is None


@pytest.mark.parametrize(
    ("busy", "logical", "physical", "threads"),
    [(0.1, 2, 2, None), (0.7, 2, 2, 1), (2, 2, 2, 1), (3, 8, 4, None), (6, 8, 4, 2)],
)
def test_threads_are_left_to_ollama_unless_cores_are_busy(busy, logical, physical, threads):
    assert threads_for(busy, logical, physical) == threads


@pytest.fixture(scope="module")
def small():
    with contextlib.closing(open_model(SMALL)) as model:
        yield model


@pytest.mark.live
@pytest.mark.timeout(600)
def test_two_commands_that_start_at_once_import_the_model_once(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path))
    code = f"""
from orlog.models import open_model
from orlog.models.base import Request
request = Request([{{"role": "user", "content": "Hello"}}], {{}}, 0, max_tokens=1)
assert open_model("{SMALL}").submit(request, may_retry=bool).result().text
"""
    commands = [subprocess.Popen([sys.executable, "-c", code], stderr=-1, text=True) for _ in "ab"]
    said = "".join(command.communicate()[1] for command in commands)
    assert [command.returncode for command in commands] == [0, 0], said
    assert said.count("Downloading HuggingFaceTB") == 1
    assert ollama.is_installed(SMALL.removeprefix("local:"))
    # The download alone is 270 MB, and the imported model 145 MB.
    assert sum(path.stat().st_size for path in tmp_path.rglob("*")) < 200e6
    assert not (tmp_path / ".ollama").exists()
    left = [p for p in psutil.process_iter(["environ"]) if serves(p, ollama.store())]
    assert all(ends_soon(process.pid) for process in left)


def serves(process, store):
    return (process.info["environ"] or {}).get("OLLAMA_MODELS") == str(store)


@pytest.mark.live
@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_live_reply_is_bare_text_that_matches_the_pattern(small, ask, pattern):
    reply = ask(small, "What is 12 plus 7.5?", pattern=pattern)
    assert reply.fault is None
    assert re.fullmatch(pattern, reply.text)


@pytest.mark.live
def test_live_logprobs_favour_the_right_first_token(small, ask):
    before = []
    for country, capital in (("Italy", "Rome"), ("Spain", "Madrid"), ("England", "London")):
        before.append({"role": "user", "content": f"Capital of {country}?"})
        before.append({"role": "assistant", "content": capital})
    reply = ask(small, "Capital of France?", before=before, logprobs=True, max_tokens=4)
    assert max(reply.logprobs, key=reply.logprobs.get) == "Paris"


@pytest.mark.live
def test_live_samples_differ(small, ask):
    assert len({ask(small, "Invent a story.", max_tokens=20).text for _ in range(4)}) > 1


@pytest.mark.live
def test_a_prompt_too_long_is_refused_not_cut(small, ask):
    before = [{"role": "user", "content": "word " * 5000}, {"role": "assistant", "content": "ok"}]
    with pytest.raises(Outage, match="too long for the local model"):
        ask(small, "Hello", before=before)


@pytest.mark.live
def test_a_server_that_dies_is_started_again(small, ask):
    ask(small, max_tokens=1)
    for child in psutil.Process().children():
        if child.name() == "ollama":
            child.kill()
    assert ask(small, max_tokens=1).text
