"""Fixtures for talking to a model with no engine in between."""

import contextlib

import pytest

from loopback import Loopback
from orlog.models.base import Request
from orlog.models.pacing import Patience
from orlog.models.server import ServerModel


@pytest.fixture(autouse=True)
def no_ambient_keys(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "ORLOG_API_KEY", "ORLOG_REQUEST_TIMEOUT"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def server():
    with Loopback() as running:
        yield running


@pytest.fixture
def connect(server):
    """Return a function that opens a model on the server, with short back-offs."""
    with contextlib.ExitStack() as stack:

        def open_it(name="scripted", base_url=server.url, **patience):
            quick = Patience(**{"first_backoff": 0.002, **patience})
            model = ServerModel(name, base_url=base_url, patience=quick)
            return stack.enter_context(contextlib.closing(model))

        yield open_it


@pytest.fixture
def submit():
    """Return a function that starts one call, and returns its future."""

    def start(model, text="Is a cat an animal?", *, may_retry=lambda: True, before=(), **fields):
        messages = [*before, {"role": "user", "content": text}]
        return model.submit(Request(messages, {}, 0, **fields), may_retry=may_retry)

    return start


@pytest.fixture
def ask(submit):
    """Return a function that makes one call, and returns its reply."""
    return lambda *args, **fields: submit(*args, **fields).result()
