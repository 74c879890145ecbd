"""A scripted OpenAI-compatible server on a loopback port.

    with Loopback(lambda body: "yes", latency=0.05) as server:
        Engine(text=spec, model="scripted", base_url=server.url)

The script gets each request's JSON body. It returns the reply's text, a whole `Response`, `HANG`
or `DROP`. `python tests/loopback.py --latency 0.05` serves "yes" from a process of its own.
"""

import argparse
import asyncio
import contextlib
import json
import math
import random
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from aiohttp import web

HANG = object()
"""Never answer."""
DROP = object()
"""Close the connection without a word."""

Body = dict[str, Any]
Script = Callable[[Body], Any]


@dataclass
class Response:
    """A response whose body is bytes, or else anything that JSON can hold."""

    body: Any
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)


def completion(
    text: Any,
    *,
    finish_reason: str = "stop",
    odds: Mapping[str, float] | None = None,
    refusal: str | None = None,
    **fields: Any,
) -> Response:
    """Return a chat completion. `odds` are the first token's probabilities."""
    message = {"role": "assistant", "content": text, "refusal": refusal}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason, "logprobs": None}
    if odds:
        ranked = sorted(odds.items(), key=lambda pair: -pair[1])
        top = [{"token": token, "logprob": math.log(p), "bytes": None} for token, p in ranked]
        choice["logprobs"] = {"content": [{**top[0], "top_logprobs": top}]}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    head = {"id": "chatcmpl-1", "object": "chat.completion", "created": 0, "model": "scripted"}
    return Response({**head, "choices": [choice], "usage": usage, **fields})


def error(status: int, message: str, headers: Mapping[str, str] | None = None, **fields: Any):
    """Return an error in OpenAI's shape."""
    return Response({"error": {"message": message, **fields}}, status, headers or {})


def question_of(body: Body) -> str:
    """Return a request's last message."""
    return body["messages"][-1]["content"]


def in_turn(*replies: Any) -> Script:
    """Return a script that gives each reply once, then the last one for ever."""
    rest = iter(replies)
    return lambda body: next(rest, replies[-1])


FAULTS: dict[str, Callable[[str], Any]] = {
    "429": lambda text: error(429, "Rate limit reached", {"retry-after-ms": "20"}),
    "500": lambda text: error(500, "The server had an error"),
    "hang": lambda text: HANG,
    "drop": lambda text: DROP,
    "html": lambda text: Response(b"<html>yes</html>", headers={"content-type": "text/html"}),
    "error in a 200": lambda text: error(200, "Provider returned error", code=502),
    "half a body": lambda text: Response(json.dumps(completion(text).body).encode()[:150]),
    # What is left of a cut reply can read as the opposite answer.
    "cut reply": lambda text: completion("no" if text == "yes" else "yes", finish_reason="length"),
    "no usage": lambda text: completion(text, usage=None),
}
"""Each way that a server spoils the reply `text`."""


class Faulty:
    """A script that spoils a share of another's replies at random, and counts how."""

    def __init__(self, script: Script, rate: float, seed: int = 0) -> None:
        self.script, self.rate, self.random = script, rate, random.Random(seed)
        self.counts: Counter[str] = Counter()

    def __call__(self, body: Body) -> Any:
        kind = self.random.choice(list(FAULTS)) if self.random.random() < self.rate else "healthy"
        self.counts[kind] += 1
        text = self.script(body)
        return FAULTS[kind](text) if kind in FAULTS else text


class Loopback:
    """The server, on a thread of this process. `script` and `latency` may change while it runs.

    With `confidence`, a text reply to a request for logprobs gets that probability.
    """

    def __init__(
        self,
        script: Script = lambda body: "yes",
        *,
        latency: float = 0.0,
        confidence: float | None = None,
        port: int = 0,
    ) -> None:
        self.script, self.latency, self.confidence, self.port = script, latency, confidence, port
        self.requests: list[Body] = []
        self.headers: list[Mapping[str, str]] = []
        self.in_flight = 0
        self.peak = 0
        """The most requests that were in flight at once."""

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}/v1"

    def __enter__(self) -> "Loopback":
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_: object) -> None:
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self) -> None:
        app = web.Application(client_max_size=2**30)
        app.router.add_post("/v1/chat/completions", self._handle)
        self._runner = web.AppRunner(
            app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port, backlog=1024).start()
        self.port = self._runner.addresses[0][1]

    async def _handle(self, request: web.Request) -> web.Response:
        body = json.loads(await request.read())
        self.requests.append(body)
        self.headers.append(request.headers)
        self.in_flight += 1
        self.peak = max(self.peak, self.in_flight)
        try:
            reply = self.script(body)
            await asyncio.sleep(math.inf if reply is HANG else self.latency)
        finally:
            self.in_flight -= 1
        if reply is DROP:
            request.transport.abort()
            return web.Response()
        if isinstance(reply, str):
            odds = None
            if self.confidence and body.get("logprobs"):
                odds = {"no" if reply == "yes" else "yes": 1 - self.confidence}
                odds[reply] = self.confidence
            reply = completion(reply, odds=odds)
        content = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        headers = {"content-type": "application/json", **reply.headers}
        return web.Response(body=content, status=reply.status, headers=headers)


@contextlib.contextmanager
def separate_process(*, reply: str = "yes", latency: float = 0.0) -> Iterator[str]:
    """Serve one reply from another process, so that a timing does not include it. Yield the URL."""
    command = [sys.executable, __file__, "--reply", reply, "--latency", str(latency)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield process.stdout.readline().decode().strip()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Print a URL and serve it until the input ends.")
    parser.add_argument("--reply", default="yes")
    parser.add_argument("--latency", type=float, default=0.0)
    arguments = parser.parse_args()
    with Loopback(lambda body: arguments.reply, latency=arguments.latency) as server:
        print(server.url, flush=True)
        sys.stdin.read()
