"""A private Ollama server, with its own port and its own store of models."""

import asyncio
import os
import re
import shutil
import sys
from pathlib import Path

from orlog.errors import ModelError, SetupError
from orlog.files import cache_folder
from orlog.models.process import POLL, Tethered, run

INSTALL_OLLAMA = (
    "Install Ollama 0.24 or later from https://ollama.com/download "
    "or with `conda install -c conda-forge ollama`."
)
_SETTINGS = {
    "OLLAMA_KEEP_ALIVE": "30m",
    "OLLAMA_NO_CLOUD": "1",
    # Another command may be in the middle of an import into the same store.
    "OLLAMA_NOPRUNE": "1",
    # The older engine splits text differently from the model's own tokenizer.
    "OLLAMA_NEW_ENGINE": "1",
}
_SEVERAL_PROMPTS = {
    # Four cache slots, so that alternating prompts keep their prefixes, each at half size.
    "OLLAMA_NUM_PARALLEL": "4",
    "OLLAMA_MULTIUSER_CACHE": "1",
    "OLLAMA_FLASH_ATTENTION": "1",
    "OLLAMA_KV_CACHE_TYPE": "q8_0",
}
_START_SECONDS = 60


def store() -> Path:
    """Return the folder that holds the imported models."""
    return cache_folder() / "ollama"


def is_installed(name: str) -> bool:
    """Say whether the model is ready to serve with no download."""
    *path, last = name.lower().split("/")
    model, _, tag = last.partition(":")
    full = [*["registry.ollama.ai", "library"][: max(0, 2 - len(path))], *path, model]
    wanted = "/".join([*full, tag or "latest"])
    manifests = store() / "manifests"
    return any(str(p.relative_to(manifests)).lower() == wanted for p in _manifests())


def _manifests() -> list[Path]:
    return [path for path in (store() / "manifests").rglob("*") if path.is_file()]


def _remove_unused_blobs() -> None:
    """Delete the two full-size copies of the weights that an import leaves behind."""
    used = "".join(path.read_text() for path in _manifests())
    for blob in (store() / "blobs").glob("sha256-*"):
        if blob.name.replace("-", ":", 1) not in used:
            blob.unlink()


class Ollama:
    """The server's process. A user's own Ollama, and its settings, are left alone."""

    def __init__(self, *, several_prompts: bool) -> None:
        program = shutil.which("ollama")
        if program is None:
            raise SetupError(
                f"The local model needs Ollama, which is not on PATH. {INSTALL_OLLAMA} "
                "Or name a hosted model."
            )
        self._program = program
        self._env = {k: v for k, v in os.environ.items() if not k.startswith("OLLAMA_")}
        self._env |= _SETTINGS | (_SEVERAL_PROMPTS if several_prompts else {})
        self._env |= {"HOME": str(store()), "OLLAMA_MODELS": str(store())}
        # Port 0 lets the kernel choose, so two commands cannot race for one port.
        self.process = Tethered([program, "serve"], self._env | {"OLLAMA_HOST": "127.0.0.1:0"})

    async def serve(self, name: str) -> str:
        """Return the server's URL, once it listens and has the model."""
        url = self._env["OLLAMA_HOST"] = await self._url()
        if not is_installed(name):
            from filelock import AsyncFileLock

            async with AsyncFileLock(cache_folder() / "import.lock", run_in_executor=False):
                if not is_installed(name):
                    await self._install(name)
        return url

    async def _url(self) -> str:
        for _ in range(int(_START_SECONDS / POLL)):
            if found := re.search(r"Listening on (127\.0\.0\.1:\d+) ", self.process.output()):
                return f"http://{found[1]}"
            if self.process.status is not None:
                break
            await asyncio.sleep(POLL)
        raise ModelError(f"Ollama did not start: {self.process.last_line()}")

    async def _install(self, name: str) -> None:
        print(f"Downloading {name} into {cache_folder()}. This happens once.", file=sys.stderr)
        failure = f"Could not download the model {name}. Check its name and the network."
        if name.count("/") != 1 or ":" in name:
            await run([self._program, "pull", name], self._env, failure=failure)
            return
        # An interrupted download stays here, and the next run takes it up.
        folder = cache_folder() / "downloads" / name.replace("/", "--")
        download = [sys.executable, "-P", "-m", "orlog.models.download", name, str(folder)]
        await run(download, None, failure=failure)
        print(f"Importing {name} into Ollama.", file=sys.stderr)
        modelfile = folder / "Modelfile"
        modelfile.write_text("FROM .\n")
        create = [self._program, "create", name.lower(), "-q", "q8_0", "-f", str(modelfile)]
        try:
            await run(create, self._env, failure=f"Ollama could not import {name}.")
        finally:
            _remove_unused_blobs()
        shutil.rmtree(folder)
