"""Calls to the local model, through Ollama's own API, which can refuse to cut a prompt."""

import asyncio
import os
import re
from collections.abc import Callable
from typing import Any

import aiohttp
import msgspec

from orlog.errors import ModelError, UsageError
from orlog.models.base import Outage, Reply, Request
from orlog.models.ollama import Ollama
from orlog.models.pattern import grammar_pattern
from orlog.models.threads import Threads
from orlog.models.wire import TOP_LOGPROBS, Token, encode, fault_of, first_odds

CONTEXT = 4096
_SAMPLING = {
    "temperature": 0.5,
    # The default penalty would push the model away from copying the question's numbers.
    "repeat_penalty": 1.0,
}
_SHORT_REPLY = 32
_FIRST_LOOK = 0.3
"""Seconds spent seeing how busy the machine is, before the model is loaded."""
_TIMEOUT = aiohttp.ClientTimeout(total=900)


class _Message(msgspec.Struct):
    content: str = ""


class _Chat(msgspec.Struct):
    message: _Message = msgspec.field(default_factory=_Message)
    error: str | None = None
    done_reason: str | None = None
    logprobs: list[Token] | None = None
    prompt_eval_count: int = 0
    eval_count: int = 0


def _context() -> int:
    setting = os.environ.get("ORLOG_LOCAL_CONTEXT", str(CONTEXT))
    if not setting.isdecimal() or int(setting) < 256:
        raise UsageError(f"ORLOG_LOCAL_CONTEXT is {setting!r}; give 256 tokens or more.")
    return int(setting)


class LocalSession:
    """One private Ollama server, started by the first call, and again if it dies."""

    gives_logprobs = True

    def __init__(self, name: str) -> None:
        self._name = name
        self._context = _context()
        self._turn = asyncio.Lock()
        self._ollama: Ollama | None = None
        self._starting: asyncio.Task[tuple[aiohttp.ClientSession, Threads]] | None = None
        self._several_prompts = True
        self._http: aiohttp.ClientSession | None = None

    async def call(self, request: Request, may_retry: Callable[[], bool]) -> Reply:
        async with self._turn:
            try:
                return await self._reply(request)
            except Outage:
                if self._starting is not None or not may_retry():
                    raise
                return await self._reply(request)

    async def close(self) -> None:
        ollama, http = self._ollama, self._http
        self._ollama = self._http = self._starting = None
        if ollama is not None:
            ollama.process.stop()
        if http is not None:
            await http.close()

    async def _start(self) -> tuple[aiohttp.ClientSession, Threads]:
        self._ollama = Ollama(several_prompts=self._several_prompts)
        url = await self._ollama.serve(self._name)
        self._http = aiohttp.ClientSession(url, timeout=_TIMEOUT)
        threads = Threads(self._ollama.process.pid)
        await asyncio.sleep(_FIRST_LOOK)
        return self._http, threads

    async def _reply(self, request: Request) -> Reply:
        pattern = request.pattern
        grammar = None if pattern is None else grammar_pattern(pattern)
        if pattern is None or grammar is None:
            return await self._chat(request, None)
        if not request.logprobs and request.max_tokens > _SHORT_REPLY:
            return await self._chat(request, grammar)
        # A grammar's reply comes in quotes, which doubles a short reply's cost and hides the
        # odds of its first token. So a short reply is first tried without one.
        free = await self._chat(request, None)
        if free.fault is None and re.fullmatch(pattern, free.text.strip()):
            return free
        held = await self._chat(request, grammar)
        held.logprobs = free.logprobs
        held.input_tokens += free.input_tokens
        held.output_tokens += free.output_tokens
        return held

    async def _chat(self, request: Request, grammar: str | None) -> Reply:
        chat = await self._post(self._body(request, grammar))
        if chat.error is not None:
            if self._several_prompts and re.search("runner|memory", chat.error):
                # The slots need memory, and they crash architectures left to the older engine.
                self._several_prompts = False
                await self.close()
                raise Outage(f"the local model had to restart: {chat.error}")
            raise self._failure(chat.error)
        text = chat.message.content
        if grammar is not None:
            text = text.rstrip().removeprefix('"').removesuffix('"')
        return Reply(
            text,
            fault=fault_of(text, chat.done_reason or "length"),
            logprobs=first_odds(chat.logprobs),
            input_tokens=chat.prompt_eval_count,
            output_tokens=chat.eval_count,
            cost=0.0,
        )

    def _body(self, request: Request, grammar: str | None) -> dict[str, Any]:
        messages = [dict(message) for message in request.messages]
        # The quotes around a grammar's reply take a few tokens more.
        options = _SAMPLING | {"num_ctx": self._context, "num_predict": request.max_tokens + 4}
        body: dict[str, Any] = {"model": self._name, "messages": messages, "options": options}
        body |= {"stream": False, "think": False, "truncate": False, "shift": False}
        if grammar is not None:
            body["format"] = {"type": "string", "pattern": grammar}
            # Without quotes in the worked examples, the model would not know to close its own.
            for message in messages:
                if message["role"] == "assistant":
                    message["content"] = f'"{message["content"]}"'
        elif request.logprobs:
            body |= {"logprobs": True, "top_logprobs": TOP_LOGPROBS}
        return body

    async def _post(self, body: dict[str, Any]) -> _Chat:
        if self._starting is None:
            self._starting = asyncio.create_task(self._start())
        try:
            # A cancelled call leaves the download running for the next one.
            http, threads = await asyncio.shield(self._starting)
            if count := threads.count():
                body["options"]["num_thread"] = count
            async with http.post("/api/chat", data=encode(body)) as response:
                return msgspec.json.decode(await response.read(), type=_Chat)
        except (aiohttp.ClientError, TimeoutError, msgspec.DecodeError) as error:
            await self.close()
            raise Outage(f"the local model stopped answering ({error!r})") from None
        except Exception:
            await self.close()
            raise

    def _failure(self, error: str) -> Exception:
        if "context length" in error:
            return Outage(
                f"the prompt is too long for the local model, which reads {self._context:,} "
                "tokens; split the text with passage/3, or raise ORLOG_LOCAL_CONTEXT"
            )
        if re.search("not found|system memory|unable to load|does not support", error):
            return ModelError(f"Ollama cannot serve {self._name}: {error}")
        return Outage(f"the local model failed: {error}")
