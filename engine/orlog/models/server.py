"""A model on an OpenAI-compatible server: where it is, and which key it gets."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from orlog.errors import ModelError, UsageError
from orlog.models.remote import RemoteModel, Session

if TYPE_CHECKING:
    from orlog.models.pacing import Patience

OPENAI = "https://api.openai.com/v1"
DEFAULT_CONCURRENCY = 32


@dataclass(frozen=True)
class Endpoint:
    """A server, and the key that may be sent to it."""

    url: str = field(repr=False)
    host: str
    """The server's name in messages: the URL may hold a password."""
    key_name: str
    key: str = field(repr=False)

    def check_key(self) -> None:
        """Refuse a key that cannot work, before anything is sent."""
        if not self.key and self.host == urlsplit(OPENAI).netloc:
            raise ModelError(
                "OPENAI_API_KEY is not set. Set it, give the base_url of another server, "
                'or use the model "local".'
            )
        if not (self.key.isascii() and self.key.isprintable()):
            raise ModelError(f"{self.key_name} holds a character that no key has. Set it again.")

    def redact(self, text: str) -> str:
        """Return a server's words without the secrets that it may have echoed."""
        for secret in filter(None, (self.key, urlsplit(self.url).password)):
            text = text.replace(secret, "[key]").replace(secret.replace("/", "\\/"), "[key]")
        return text

    def is_echoed(self, reply: str) -> bool:
        """Tell whether a reply holds the key. A short one is a placeholder, such as "ollama"."""
        return len(self.key) >= 16 and self.key in reply


def find_endpoint(base_url: str | None) -> Endpoint:
    """Return the server to use. OPENAI_API_KEY goes only to OpenAI or to OPENAI_BASE_URL."""
    default = (os.environ.get("OPENAI_BASE_URL") or OPENAI).rstrip("/")
    url = default if base_url is None else base_url.rstrip("/")
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        source = "OPENAI_BASE_URL" if base_url is None else "base_url"
        raise UsageError(f"{source} is not a URL such as http://localhost:8000/v1.")
    key_name = "OPENAI_API_KEY" if url in (default, OPENAI) else "ORLOG_API_KEY"
    host = parts.netloc.rpartition("@")[2]
    return Endpoint(url, host, key_name, os.environ.get(key_name, "").strip())


class ServerModel(RemoteModel):
    """A model on an OpenAI-compatible server. Its id is its name, wherever it is served."""

    def __init__(
        self,
        name: str,
        *,
        base_url: str | None = None,
        concurrency: int | None = None,
        patience: Patience | None = None,
    ) -> None:
        super().__init__(name, concurrency or DEFAULT_CONCURRENCY)
        self._endpoint = find_endpoint(base_url)
        self._patience = patience

    def _new_session(self) -> Session:
        from orlog.models.pacing import Patience
        from orlog.models.server_session import ServerSession

        return ServerSession(self.id, self._endpoint, self._patience or Patience.from_environment())
