"""Which key goes where, and that none is shown."""

import traceback

import pytest

from loopback import Response, error, in_turn
from orlog.errors import ModelError, UsageError
from orlog.models import open_model
from orlog.models.base import Outage
from orlog.models.server import OPENAI, find_endpoint


@pytest.fixture
def keys(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret-openai")
    monkeypatch.setenv("ORLOG_API_KEY", "key-other")


def test_openais_key_is_chosen_only_for_openai(keys):
    assert find_endpoint(None).key == find_endpoint(OPENAI + "/").key == "secret-openai"
    for url in ("http://api.openai.com/v1", "https://api.openai.com.example/v1"):
        assert find_endpoint(url).key == "key-other"


def test_openai_base_url_gets_openais_key(server, connect, ask, keys, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    ask(connect(base_url=None))
    assert server.headers[0]["authorization"] == "Bearer secret-openai"


def test_another_server_gets_nothing_meant_for_openai(server, connect, ask, keys, monkeypatch):
    for name in ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, "secret")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: secret\nauthorization: secret")
    ask(connect())
    monkeypatch.delenv("ORLOG_API_KEY")
    ask(connect())
    assert server.headers[0]["authorization"] == "Bearer key-other"
    assert "secret" not in str([dict(headers) for headers in server.headers])


def test_openai_with_no_key_is_refused_before_anything_is_sent():
    with pytest.raises(ModelError, match="OPENAI_API_KEY is not set"):
        find_endpoint(None).check_key()


@pytest.mark.parametrize("status", [200, 400, 401, 402, 404, 500])
def test_a_key_that_the_server_echoes_is_in_no_message(server, connect, ask, keys, status):
    server.script = in_turn(error(status, "You sent key-other"))
    with pytest.raises((ModelError, Outage)) as caught:
        ask(connect())
    assert "key-other" not in "".join(traceback.format_exception(caught.value))


def test_a_key_that_no_header_can_hold_is_refused_unseen(connect, ask, monkeypatch):
    monkeypatch.setenv("ORLOG_API_KEY", "secret\nkey")
    with pytest.raises(ModelError, match="ORLOG_API_KEY holds") as caught:
        ask(connect())
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize("url", ["localhost:8000", "", "ftp://host", "http://", "http://h:x/v1"])
def test_a_base_url_that_is_no_url_is_refused(url):
    with pytest.raises(UsageError, match="base_url is not a URL"):
        open_model("any", base_url=url)


@pytest.mark.parametrize(
    "echo",
    ["Bad token sk-abc/0123456789secret", Response(rb'{"error": "sk-abc\/0123456789secret"}', 400)],
)
def test_a_key_that_is_echoed_as_a_reply_or_escaped_is_unseen(
    server, connect, ask, monkeypatch, echo
):
    monkeypatch.setenv("ORLOG_API_KEY", "sk-abc/0123456789secret")
    server.script = in_turn(echo)
    with pytest.raises(Outage) as caught:
        ask(connect())
    assert "secret" not in str(caught.value)
