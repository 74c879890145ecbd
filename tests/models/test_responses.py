"""What each kind of response from a server turns into."""

import contextlib
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loopback import FAULTS, Response, completion, error, in_turn
from orlog.errors import ModelError
from orlog.models.base import MAX_REPLY, Outage
from orlog.models.completion import failure, read_completion
from orlog.models.server import find_endpoint
from orlog.models.wire import encode


def test_a_reply_carries_its_tokens_and_logprobs(server, connect, ask):
    server.confidence = 0.9
    reply = ask(connect(), logprobs=True)
    assert (reply.text, reply.input_tokens, reply.output_tokens) == ("yes", 100, 10)
    assert reply.logprobs == pytest.approx({"yes": math.log(0.9), "no": math.log(0.1)})


def test_cost_is_the_servers_figure_or_the_list_price_or_unknown(server, connect, ask):
    assert ask(connect("scripted")).cost is None
    assert ask(connect("gpt-4o-mini")).cost == pytest.approx((100 * 0.15 + 10 * 0.6) / 1e6)
    server.script = in_turn(completion("yes", usage={"cost": 0.25}), completion("yes", usage=None))
    assert ask(connect("gpt-4o-mini")).cost == 0.25
    assert ask(connect("gpt-4o-mini")).cost is None


@pytest.mark.parametrize(
    ("response", "fault"),
    [
        (completion(None), "empty"),
        (completion(" \n"), "empty"),
        (completion(None, refusal="I cannot help"), "refused"),
        (completion("no", finish_reason="content_filter"), "refused"),
        (completion("no", finish_reason="length"), "cut off"),
        (completion("no", finish_reason="abort"), "cut off"),
        (completion("no", finish_reason="MAX_TOKENS"), "cut off"),
        (completion("no", finish_reason="SAFETY"), "refused"),
        (completion("x" * (MAX_REPLY + 1)), "longer than 200,000"),
    ],
)
def test_a_spoilt_reply_has_its_own_reason(server, connect, ask, response, fault):
    server.script = in_turn(response)
    assert fault in ask(connect()).fault


@pytest.mark.parametrize("usage", [[], "none", {"prompt_tokens": 2**64 - 1}])
@pytest.mark.parametrize("impossible", [None, -math.inf])
def test_an_odd_optional_field_does_not_cost_the_reply(server, connect, ask, usage, impossible):
    response = completion("yes", finish_reason="STOP", odds={"yes": 1, "no": 0.1}, usage=usage)
    response.body["choices"][0]["logprobs"]["content"][0]["top_logprobs"][1]["logprob"] = impossible
    server.script = in_turn(Response(encode(response.body)))
    reply = ask(connect(), logprobs=True)
    assert (reply.text, reply.fault, reply.logprobs) == ("yes", None, {"yes": 0})
    assert reply.input_tokens == 0


@pytest.mark.parametrize("text", ["my credit balance", "invalid API key", "no such model"])
@pytest.mark.parametrize("status", [400, 500])
def test_an_error_that_quotes_the_prompt_concerns_that_question(server, connect, ask, text, status):
    server.script = in_turn(error(status, f"Cannot process: {text}"))
    with pytest.raises(Outage):
        ask(connect(), text)


def test_a_reply_in_parts_leaves_out_the_thinking(server, connect, ask):
    parts = [{"type": "thinking", "thinking": ["no"]}, {"type": "text", "text": "yes"}]
    server.script = in_turn(completion(parts))
    assert ask(connect()).text == "yes"


@pytest.mark.parametrize("status", [200, 500])
def test_a_response_of_100_megabytes_is_refused(server, connect, ask, status):
    server.script = in_turn(Response(bytes(100_000_000), status), "yes")
    model = connect()
    reply = ask(model)
    assert reply.text == ""
    assert "longer than" in reply.fault
    assert ask(model).text == "yes"


@pytest.mark.parametrize("kind", ["429", "500", "drop", "html", "error in a 200", "half a body"])
def test_a_passing_fault_is_tried_again(server, connect, ask, kind):
    server.script = in_turn(FAULTS[kind]("no"), "yes")
    assert ask(connect()).text == "yes"
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (error(401, "Incorrect API key provided"), "Set ORLOG_API_KEY"),
        (error(200, "No auth credentials found", code=401), "refused the API key"),
        (Response([{"error": {"message": "API key not valid."}}], 400), "refused the API key"),
        (error(429, "Check your plan", type="insufficient_quota"), "no credit"),
        (error(429, "Check your plan", code="insufficient_quota"), "no credit"),
        (error(402, "Payment required"), "no credit"),
        (error(400, "Your credit balance is too low"), "no credit"),
        (error(404, "The model `scripted` does not exist"), "does not serve the model scripted"),
        (error(400, "scripted is not a valid model ID"), "does not serve the model"),
        (Response(b"", 307, {"location": "/elsewhere"}), "base_url"),
    ],
)
def test_a_fault_that_cannot_pass_stops_at_once(server, connect, ask, response, message):
    server.script = in_turn(response)
    with pytest.raises(ModelError, match=message):
        ask(connect(), logprobs=True)
    assert len(server.requests) == 1


def test_a_prompt_too_long_leaves_only_its_own_question_undecided(server, connect, ask):
    server.script = in_turn(error(400, "This model's maximum context length is 8192"), "yes")
    model = connect()
    with pytest.raises(Outage, match="maximum context length"):
        ask(model, logprobs=True)
    assert model.gives_logprobs
    assert ask(model).text == "yes"


def test_a_bad_request_that_is_not_about_logprobs_does_not_turn_them_off(server, connect, ask):
    server.script = in_turn(error(400, "Bad request"))
    model = connect()
    with pytest.raises(Outage, match="Bad request"):
        ask(model, logprobs=True)
    assert model.gives_logprobs


def test_nul_and_lone_surrogates_reach_the_server_as_valid_text(server, connect, ask):
    ask(connect(), "a\0b\ud800é")
    assert server.requests[0]["messages"][0]["content"] == "a\0b?é"


_KEYS = st.sampled_from(["choices", "message", "content", "error", "code", "usage", "logprobs"])
_JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_KEYS, inner, max_size=3),
)


@settings(derandomize=True, deadline=None)
@given(_JSON.map(encode) | st.binary(), st.integers(200, 599), st.text())
def test_any_response_is_a_reply_or_a_printable_fault(body, status, retry_after):
    read = read_completion(body)
    if read.reply() is None:
        assert 200 <= read.error_status() < 600
    endpoint = find_endpoint("http://127.0.0.1:1/v1")
    headers = {"retry-after": retry_after}
    fault = failure(
        status, body, headers, model="m", prompt="", endpoint=endpoint, sent_logprobs=False
    )
    assert str(fault).isprintable()


def test_a_deeply_nested_body_is_no_reply(server, connect, ask):
    server.script = in_turn(Response(b'{"error":' + b"[" * 100_000))
    with contextlib.closing(connect(attempts=1)) as model, pytest.raises(Outage):
        ask(model)
