"""Models: where replies come from."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orlog.errors import UsageError

if TYPE_CHECKING:
    from orlog.models.base import Model

DEFAULT_LOCAL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


def local_name(name: str) -> str | None:
    """Return the model that `local` or `local:NAME` stands for, or None for any other name."""
    if name == "local":
        return DEFAULT_LOCAL
    return name.removeprefix("local:") if name.startswith("local:") else None


def open_model(name: str, *, base_url: str | None = None, concurrency: int | None = None) -> Model:
    """Return the model of this name. Nothing connects or starts until its first call."""
    if not name.strip():
        raise UsageError('The model has no name. Use "local", or name a model on a server.')
    local = local_name(name)
    if local is None:
        from orlog.models.server import ServerModel

        return ServerModel(name, base_url=base_url, concurrency=concurrency)
    if base_url is not None:
        raise UsageError(
            f'orlog serves the model "{name}" by itself, so it takes no base_url. '
            "To use that server, also give the name of a model on it."
        )
    from orlog.models.local import LocalModel

    return LocalModel(local)
