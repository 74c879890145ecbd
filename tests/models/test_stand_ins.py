"""Default settings work on a stand-in for each well-known server, with that server's traps."""

import contextlib
import itertools

import pytest

from loopback import Response, completion, error, question_of
from orlog.models import open_model
from orlog.models.base import Outage

_fresh = itertools.count()
ODDS = {"yes": 0.99, "no": 0.01}


def sample(body, seed=None, **fields):
    """Return a reply that differs from every other, unless a seed fixes it."""
    text = f"sample {next(_fresh) if seed is None else seed}"
    return completion(text, odds=ODDS if body.get("logprobs") else None, **fields)


def openai_reasoning(body):
    for name in {"max_tokens", "temperature", "top_p"} & set(body):
        return error(400, f"Unsupported parameter: '{name}'", param=name)
    if "logprobs" in body:
        return error(403, "You are not allowed to request logprobs from this model")
    if body.get("max_completion_tokens", 10_000) < 5000:
        return completion("", finish_reason="length")
    return sample(body)


def ollama(body):
    tokens = min(4096, 10 + len(question_of(body)) // 4)
    usage = {"prompt_tokens": tokens, "completion_tokens": 2}
    return sample(body, usage=usage, system_fingerprint="fp_ollama")


def llama_server(body):
    return error(400, "n exceeds the slots") if body.get("n", 1) > 1 else sample(body)


def vllm(body):
    return sample(body, seed=body.get("seed"))


def openrouter(body):
    if next(_fresh) % 3 == 0:
        return error(200, "Provider returned error", code=502)
    response = sample(body, seed=body.get("seed"))
    response.body["usage"]["cost"] = 0.001
    return response


def anthropic(body):
    if body.get("n", 1) != 1 or "temperature" in body:
        return error(400, "This field is not supported", type="invalid_request_error")
    return sample({})


def gemini(body):
    for name in set(body) - {"model", "messages", "temperature", "max_tokens"}:
        message = f'Invalid JSON payload received. Unknown name "{name}": Cannot find field.'
        return Response([{"error": {"code": 400, "message": message}}], 400)
    return sample(body)


def terse(body):
    return error(422, "Bad request") if "logprobs" in body else sample(body)


@pytest.mark.parametrize(
    ("stand_in", "gives_logprobs"),
    [
        (openai_reasoning, False),
        (ollama, True),
        (llama_server, True),
        (vllm, True),
        (openrouter, True),
        (anthropic, False),
        (gemini, False),
        (terse, False),
    ],
)
def test_default_settings_give_separate_samples(server, ask, stand_in, gives_logprobs):
    server.script = stand_in
    with contextlib.closing(open_model("any", base_url=server.url)) as model:
        replies = [ask(model, logprobs=True, pattern="yes|no", max_tokens=4) for _ in range(5)]
        assert model.gives_logprobs == gives_logprobs
    assert len({reply.text for reply in replies}) == 5
    assert {reply.fault for reply in replies} == {None}
    assert {reply.logprobs is not None for reply in replies} == {gives_logprobs}
    if not gives_logprobs:
        assert sum("logprobs" in body for body in server.requests) == 1


def test_a_request_holds_only_the_model_and_the_messages(server, connect, ask):
    ask(connect(), "Hello", pattern="yes|no")
    messages = [{"role": "user", "content": "Hello"}]
    assert server.requests == [{"model": "scripted", "messages": messages}]


@pytest.mark.parametrize("text", ["word " * 6000, "x" * 50_000], ids=["words", "letters"])
def test_a_prompt_that_ollama_cut_gives_no_reply(server, connect, ask, text):
    server.script = ollama
    with pytest.raises(Outage, match="OLLAMA_CONTEXT_LENGTH"):
        ask(connect(), text)
