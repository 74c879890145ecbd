"""Read what an OpenAI-compatible server sent: a reply, or one of many kinds of error."""

import json
import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Annotated, Any, TypeAlias, TypeVar

import msgspec

from orlog.errors import ModelError
from orlog.models.base import MAX_REPLY, Outage, Reply
from orlog.models.pacing import Amended, Passing
from orlog.models.server import Endpoint
from orlog.models.wire import Token, fault_of, first_odds

_NO_CREDIT = re.compile(r"insufficient_quota|credit balance|insufficient (credits|balance)", re.I)
_BAD_KEY = re.compile(
    r"invalid[ _](x-)?api[ _-]key|api[ _]key[ _](not valid|invalid)|valid api key", re.I
)
_NO_MODEL = re.compile(
    r"model_not_found|(invalid|unknown|not a valid|no such) model"
    r"|model\b.{0,100}(not found|does not exist)",
    re.I,
)
_THIS_PROMPT = re.compile(r"context.(length|size|window)|too long|flagged|content.filter", re.I)
_ERROR_BYTES = 4000

T = TypeVar("T")
_Count: TypeAlias = Annotated[int, msgspec.Meta(ge=0, le=10**12)]


class _Part(msgspec.Struct):
    type: str = "text"
    text: str = ""


class _Message(msgspec.Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None


class _Logprobs(msgspec.Struct):
    content: list[Token] | None = None


class _Choice(msgspec.Struct):
    message: _Message | None = None
    finish_reason: str | None = None
    logprobs: Any = None
    error: Any = None


class _Details(msgspec.Struct):
    cached_tokens: _Count | None = None


class Usage(msgspec.Struct):
    prompt_tokens: _Count | None = None
    completion_tokens: _Count | None = None
    prompt_tokens_details: _Details | None = None
    cost: Any = None


class Completion(msgspec.Struct):
    choices: list[_Choice] | None = None
    usage: Any = None
    system_fingerprint: Any = None
    error: Any = None

    def __post_init__(self) -> None:
        self.usage = _if_readable(self.usage, Usage)

    def reply(self) -> Reply | None:
        """Return the reply, or None if the server sent an error in its place."""
        choice = self.choices[0] if self.choices else _Choice()
        if self.error or choice.error or not choice.message or choice.finish_reason == "error":
            return None
        text = choice.message.content or ""
        if not isinstance(text, str):
            text = "".join(part.text for part in text if part.type == "text")
        usage = self.usage or Usage()
        logprobs = _if_readable(choice.logprobs, _Logprobs)
        return Reply(
            text[:MAX_REPLY],
            fault=fault_of(text, "refusal" if choice.message.refusal else choice.finish_reason),
            logprobs=first_odds(logprobs.content if logprobs else None),
            input_tokens=usage.prompt_tokens or 0,
            output_tokens=usage.completion_tokens or 0,
        )

    def error_status(self) -> int:
        """Return the HTTP status that an error inside a 200 stands for."""
        error = self.error or (self.choices and self.choices[0].error)
        code = str(error.get("code")) if isinstance(error, dict) else ""
        return int(code) if re.fullmatch("[45][0-9][0-9]", code) else 200


def _if_readable(data: Any, form: type[T]) -> T | None:
    """Read an optional part, so that an odd one does not cost a reply that was paid for."""
    try:
        return None if data is None else msgspec.convert(data, form, strict=False)
    except (ValueError, RecursionError):
        return None


def read_completion(body: bytes) -> Completion:
    """Decode a body. One that is not a completion gives a completion with no reply."""
    try:
        return msgspec.convert(json.loads(body), Completion, strict=False)
    except (ValueError, RecursionError):
        return Completion()


def failure(
    status: int,
    body: bytes,
    headers: Mapping[str, str],
    *,
    model: str,
    prompt: str,
    endpoint: Endpoint,
    sent_logprobs: bool,
) -> Exception:
    """Return what to raise for a response that holds no reply."""
    text = endpoint.redact(body.decode(errors="replace"))[:_ERROR_BYTES]
    host, said = endpoint.host, _gist(text)

    def says(words: re.Pattern[str]) -> bool:
        """An error may quote the prompt, whose words must not pass for the server's."""
        return bool(words.search(text)) and not words.search(prompt)

    if status == 402 or says(_NO_CREDIT):
        return ModelError(f"The account at {host} has no credit left. It said: {said}")
    if status in (400, 403, 413, 422) and (status == 413 or _THIS_PROMPT.search(text)):
        return Outage(f"{host} refused this prompt: {said}")
    if sent_logprobs and status != 429 and "logprob" in text.lower() and status != 200:
        return Amended(f"{host} refused logprobs")
    if status in (401, 403) or says(_BAD_KEY):
        # The server's own words are left out: some quote a part of the key.
        state = "Check" if endpoint.key else "Set"
        return ModelError(
            f"{host} refused the API key for {model} (HTTP {status}). {state} {endpoint.key_name}."
        )
    if status in (404, 405) or 300 <= status < 400 or (status < 429 and says(_NO_MODEL)):
        return ModelError(
            f"{host} does not serve the model {model} (HTTP {status}). Check the model's name, "
            f"and the base_url, which usually ends in /v1. It said: {said}"
        )
    if status in (400, 422):
        refusal = f"{host} refused the request: {said}"
        return Amended(refusal) if sent_logprobs else Outage(refusal)
    return Passing(
        f"{host} sent no reply (HTTP {status}): {said}",
        crowded=status in (429, 529),
        wait=_retry_after(headers),
    )


def _gist(text: str) -> str:
    """Return an error's message on one printable line, wherever the server nested it."""
    found = re.search(r'"message"\s*:\s*"((?:[^"\\]|\\.)+)"', text)
    line = " ".join((found[1] if found else text).split())[:300]
    return "".join(filter(str.isprintable, line)) or "nothing"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    date = parsedate_tz(headers.get("retry-after", ""))
    return None if date is None or date[0] > 9999 else max(0.0, mktime_tz(date) - time.time())
