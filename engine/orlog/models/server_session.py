"""Calls to an OpenAI-compatible server. This is the only module that imports the openai SDK."""

import os
from collections.abc import AsyncIterator, Callable
from typing import Any

import httpx2
import openai

from orlog.models.base import Outage, Reply, Request
from orlog.models.completion import Completion, failure, read_completion
from orlog.models.pacing import Amended, Pacer, Passing, Patience
from orlog.models.prices import cost_of
from orlog.models.server import Endpoint
from orlog.models.wire import TOO_LONG, TOP_LOGPROBS, encode

MAX_BODY = 8_000_000
"""The most bytes read of one response: the longest reply, with its escapes and reasoning."""
_CONNECT_SECONDS = 10


class _Oversized(openai.OpenAIError):
    """Derived from the SDK's own base class, so that the SDK lets it through unchanged."""


class _Bounded(httpx2.AsyncByteStream):
    def __init__(self, stream: Any) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            size += len(chunk)
            if size > MAX_BODY:
                raise _Oversized
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


async def _bound(response: httpx2.Response) -> None:
    response.stream = _Bounded(response.stream)


class ServerSession:
    """The connections to one server, and what has been learnt about it."""

    def __init__(self, model: str, endpoint: Endpoint, patience: Patience) -> None:
        self.gives_logprobs = True
        self._model = model
        self._endpoint = endpoint
        self._pacer = Pacer(patience)
        self._client: openai.AsyncOpenAI | None = None

    async def call(self, request: Request, may_retry: Callable[[], bool]) -> Reply:
        if self._client is None:
            self._client = self._connect()
        client, wanted = self._client, request.logprobs

        async def attempt() -> Reply:
            nonlocal wanted
            try:
                return await self._attempt(client, request, wanted and self.gives_logprobs)
            except Amended:
                wanted = False
                raise

        reply = await self._pacer.call(attempt, may_retry)
        # Only a good reply shows that logprobs, and not this prompt, were what was refused.
        if request.logprobs and reply.logprobs is None and reply.fault is None:
            self.gives_logprobs = False
        return reply

    async def close(self) -> None:
        if self._client is not None:
            await self._client.close()

    def _connect(self) -> openai.AsyncOpenAI:
        self._endpoint.check_key()
        key = self._endpoint.key or "none"
        # A compressed body could swell past MAX_BODY after it was counted.
        headers: dict[str, Any] = {"Accept-Encoding": "identity"}
        if self._endpoint.key_name != "OPENAI_API_KEY":
            # The SDK takes these from the environment, where they are meant for OpenAI alone.
            lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
            names = [line.partition(":")[0].strip() for line in lines]
            headers |= dict.fromkeys([*names, "OpenAI-Organization", "OpenAI-Project"], openai.omit)
            headers["Authorization"] = f"Bearer {key}"
        return openai.AsyncOpenAI(
            base_url=self._endpoint.url,
            api_key=key,
            default_headers=headers,
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=openai.DefaultAioHttpClient(
                follow_redirects=False, event_hooks={"response": [_bound]}
            ),
        )

    async def _attempt(self, client: openai.AsyncOpenAI, request: Request, logprobs: bool) -> Reply:
        # Each of a temperature, a seed, `n`, a schema and a token cap is refused, ignored or
        # harmful on some server, so none is sent.
        body: dict[str, Any] = {"model": self._model, "messages": [*map(dict, request.messages)]}
        # Some gateways replay the reply to an identical request, which would let one sample win.
        body["messages"][-1]["content"] += " " * request.index
        if logprobs:
            body |= {"logprobs": True, "top_logprobs": TOP_LOGPROBS}
        try:
            response = await self._post(client, encode(body))
        except _Oversized:
            return Reply("", fault=TOO_LONG)
        completion = read_completion(response.content)
        reply = completion.reply() if response.is_success else None
        if reply is None:
            raise failure(
                completion.error_status() if response.is_success else response.status_code,
                response.content,
                response.headers,
                model=self._model,
                prompt="\n".join(message["content"] for message in request.messages),
                endpoint=self._endpoint,
                sent_logprobs=logprobs,
            )
        if _prompt_was_cut(request, reply, completion):
            raise Outage(
                f"Ollama at {self._endpoint.host} cut the prompt to {reply.input_tokens:,} tokens; "
                "raise its OLLAMA_CONTEXT_LENGTH"
            )
        if self._endpoint.is_echoed(reply.text):
            raise Passing(f"{self._endpoint.host} sent the API key in place of a reply")
        reply.cost = cost_of(completion.usage, self._model, self._endpoint.url)
        return reply

    async def _post(self, client: openai.AsyncOpenAI, content: bytes) -> httpx2.Response:
        try:
            return await client.post("/chat/completions", cast_to=httpx2.Response, content=content)
        except openai.APIStatusError as error:
            return error.response
        except openai.APIConnectionError as error:
            cause = self._endpoint.redact(str(error.__cause__ or error))
            raise Passing(f"the connection to {self._endpoint.host} failed: {cause}") from None


def _prompt_was_cut(request: Request, reply: Reply, completion: Completion) -> bool:
    """Ollama does not say so, but it reads a full context, or fewer tokens than were words."""
    read = reply.input_tokens
    if completion.system_fingerprint != "fp_ollama" or not read:
        return False
    words = sum(len(message["content"].split()) for message in request.messages)
    return read < words or (read >= 2048 and read.bit_count() == 1)
