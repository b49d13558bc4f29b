"""chat_model.py FOLDER [NAME]: get that chat model, or the best to be had, into FOLDER."""

from __future__ import annotations

import os
import shutil
import sys
from pathlib import Path

from hub import DownloadError, download

# Best first. A model with no GGUF file named is converted from its safetensors.
# All are 8-bit: conda-forge's x86 llama.cpp has no AVX, and runs 4-bit ones four times slower.
MODELS: tuple[tuple[str, str | None], ...] = (
    ("Qwen/Qwen3-1.7B-GGUF", "Qwen3-1.7B-Q8_0.gguf"),
    ("Qwen/Qwen3-0.6B-GGUF", "Qwen3-0.6B-Q8_0.gguf"),
    ("HuggingFaceTB/SmolLM2-1.7B-Instruct", None),
    ("HuggingFaceTB/SmolLM2-360M-Instruct", None),
    ("HuggingFaceTB/SmolLM2-135M-Instruct", None),
)


def get(folder: Path, repo: str, gguf: str | None) -> None:
    if gguf:
        download(folder, repo, gguf)
        return
    from smollm import convert  # only this path needs more than the standard library

    source = folder / Path(repo).name
    for name in ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"):
        download(source, repo, name)
    print(f"converting {source.name}", flush=True)
    convert(source, source / "converted")
    (source / "converted").replace(folder / f"{source.name}.gguf")
    shutil.rmtree(source)


def choices(cpus: int, name: str) -> list[tuple[str, str | None]]:
    if name:
        return [m for m in MODELS if name.lower() in m[0].lower()][:1]
    # On a small machine the large ones take too long over an answer.
    return [m for m in MODELS if cpus > 4 or "1.7B" not in m[0]]


def main(folder: Path, cpus: int, name: str = "") -> None:
    models = choices(cpus, name)
    if not models:
        sys.exit(f"PEEP_CHAT must be part of one of {', '.join(repo for repo, _ in MODELS)}")
    for repo, gguf in models:
        if any(folder.glob("*.gguf")):
            return
        try:
            get(folder, repo, gguf)
        except DownloadError as err:
            # A smaller model is no cure for a dead network, and the choice lasts.
            if not err.refused or repo == models[-1][0]:
                sys.exit(str(err))
            print(f"{err}; trying a smaller model", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), os.cpu_count() or 1, *sys.argv[2:])
