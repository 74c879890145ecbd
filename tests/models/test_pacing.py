"""Retries, waits, timeouts, and how many calls are out at once."""

import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest

from loopback import HANG, Loopback, error, in_turn
from orlog.errors import UsageError
from orlog.models import open_model
from orlog.models.base import Outage


def test_the_sdk_makes_no_attempt_that_the_budget_did_not_allow(server, connect, ask):
    server.script = in_turn(error(500, "Oops"))
    allowed = iter([True, True, False])
    with pytest.raises(Outage, match="HTTP 500.*Oops"):
        ask(connect(), may_retry=lambda: next(allowed))
    assert len(server.requests) == 3


@pytest.mark.parametrize("header", [{"retry-after": "0.3"}, {"retry-after-ms": "300"}])
def test_no_attempt_comes_before_retry_after(server, connect, ask, header):
    arrivals, script = [], in_turn(error(429, "Slow down", header), "yes")
    server.script = lambda body: arrivals.append(time.monotonic()) or script(body)
    assert ask(connect()).text == "yes"
    assert arrivals[1] - arrivals[0] >= 0.3


@pytest.mark.parametrize("form", [lambda: "3600", lambda: formatdate(time.time() + 3600)])
def test_a_retry_after_of_an_hour_is_an_outage_with_no_more_calls(server, connect, ask, form):
    server.script = in_turn(error(429, "Slow down", {"retry-after": form()}))
    model = connect()
    for _ in range(3):
        with pytest.raises(Outage, match="asks for a wait of 3[56]"):
            ask(model)
    assert len(server.requests) == 1


def test_a_server_that_is_down_gets_one_attempt_a_call_until_it_is_back(server, connect, ask):
    server.script = in_turn(error(503, "Down"))
    model = connect(attempts=4)
    for _ in range(10):
        with pytest.raises(Outage):
            ask(model)
    assert len(server.requests) == 4 + 9
    server.script = in_turn("yes", error(503, "Down"), "yes")
    assert [ask(model).text, ask(model).text] == ["yes", "yes"]


def test_a_closed_port_is_an_outage_until_a_server_listens(connect, ask):
    with Loopback() as gone:
        model = connect(base_url=gone.url)
    with pytest.raises(Outage, match="connection to 127.0.0.1"):
        ask(model)
    with Loopback(port=gone.port):
        assert ask(model).text == "yes"


def test_a_request_that_hangs_is_tried_again(server, connect, ask):
    server.script = in_turn("yes", HANG, "no")
    model = connect(shortest_timeout=0.1)
    assert [ask(model).text, ask(model).text] == ["yes", "no"]


def test_a_server_that_only_hangs_is_left_alone(server, connect, ask):
    model = connect(shortest_timeout=0.5, longest_timeout=0.5)
    server.script = in_turn(HANG)
    for _ in range(20):
        with pytest.raises(Outage, match="no reply came in 0.5 s"):
            ask(model)
    assert len(server.requests) <= 2


def test_a_bad_timeout_setting_is_named(server, ask, monkeypatch):
    monkeypatch.setenv("ORLOG_REQUEST_TIMEOUT", "soon")
    with pytest.raises(UsageError, match="ORLOG_REQUEST_TIMEOUT is 'soon'"):
        ask(open_model("scripted", base_url=server.url))


def test_429s_reduce_the_calls_in_flight(server, connect, ask):
    server.latency = 0.01
    server.script = lambda body: "yes" if server.in_flight <= 4 else error(429, "Too many")
    model = connect()
    with ThreadPoolExecutor(model.concurrency) as pool:
        assert set(pool.map(lambda _: ask(model).text, range(200))) == {"yes"}
    # With no reduction, every wave would have all but four of its calls refused.
    assert len(server.requests) < 400


def test_calls_in_flight_grow_again_after_a_429(server, connect, ask, submit):
    server.latency = 0.01
    server.script = in_turn(error(429, "Too many"), "yes")
    model = connect()
    ask(model)
    for call in [submit(model) for _ in range(100)]:
        call.result()
    assert 4 <= server.peak <= 50


def test_a_call_that_hangs_does_not_block_a_narrowed_window(server, connect, ask, submit):
    server.script = in_turn("yes", error(429, "Too many"), HANG, "yes")
    model = connect()
    ask(model)
    hanging = submit(model)
    while len(server.requests) < 3:
        time.sleep(0.01)
    assert ask(model).text == "yes"
    assert len(server.requests) == 4
    assert not hanging.done()


def test_a_cancelled_call_is_abandoned_and_frees_its_place(server, connect, ask, submit):
    server.script = in_turn(error(429, "Too many"), HANG, "yes")
    model = connect()
    call = submit(model)
    while len(server.requests) < 2:
        time.sleep(0.01)
    assert call.cancel()
    assert ask(model).text == "yes"
