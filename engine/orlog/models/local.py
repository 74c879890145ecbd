"""`local` and `local:NAME`: a model that orlog downloads and serves by itself."""

import re

from orlog.errors import UsageError
from orlog.models.remote import RemoteModel, Session

_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*){0,2}(:\w[\w.-]*)?", re.ASCII)


class LocalModel(RemoteModel):
    """A Hugging Face or Ollama model, served by a private Ollama."""

    def __init__(self, name: str) -> None:
        if not _NAME.fullmatch(name):
            raise UsageError(
                f'{name!r} is not a model\'s name. After "local:" comes a Hugging Face name, '
                "such as HuggingFaceTB/SmolLM2-360M-Instruct, or an Ollama one, such as qwen3:4b."
            )
        # One call at a time: each further sample then finds its whole prompt in the cache.
        super().__init__(f"local:{name}", concurrency=1)
        self._name = name

    def _new_session(self) -> Session:
        from orlog.models.local_session import LocalSession

        return LocalSession(self._name)
