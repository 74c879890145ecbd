"""Download a Hugging Face model's weights: `python -m orlog.models.download NAME FOLDER`.

This runs as a process of its own, so that a download can be stopped at once.
"""

import sys
from pathlib import Path

_NEEDED = ["*.safetensors", "*.json", "*.jinja", "merges.txt", "tokenizer.model"]


def main(name: str, folder: str) -> None:
    from huggingface_hub import snapshot_download

    try:
        snapshot_download(name, local_dir=folder, allow_patterns=_NEEDED, ignore_patterns="*/*")
    except Exception as error:  # The parent shows one line, whatever went wrong.
        sys.exit(" ".join(str(error).split()))
    if not any(Path(folder).glob("*.safetensors")):
        sys.exit(f"It has no safetensors weights. For GGUF weights, use local:hf.co/{name}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
