"""whisper_model.py FOLDER: get OpenAI's Whisper and convert it for faster-whisper.

CTranslate2's own converter needs PyTorch; its model description needs only numpy.
"""

from __future__ import annotations

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from hub import DownloadError, download

REPO = "openai/whisper-base"
FILES = ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors")


class Weights:
    """Fills the parts of a CTranslate2 model from the tensors of a checkpoint."""

    def __init__(self, path: Path) -> None:
        self.tensors = {k.removeprefix("model."): v for k, v in load_file(path).items()}

    def linear(self, part: Any, *names: str) -> None:
        """Stack the named layers into one. Key projections have no bias."""
        weights = [self.tensors[f"{n}.weight"] for n in names]
        zeros = np.zeros(len(weights[0]), np.float32)
        part.weight = np.concatenate(weights)
        part.bias = np.concatenate([self.tensors.get(f"{n}.bias", zeros) for n in names])

    def norm(self, part: Any, name: str) -> None:
        part.gamma, part.beta = self.tensors[f"{name}.weight"], self.tensors[f"{name}.bias"]

    def attention(self, part: Any, name: str, *groups: str) -> None:
        for linear, group in zip(part.linear, groups):
            self.linear(linear, *(f"{name}.{p}_proj" for p in group.split()))
        self.norm(part.layer_norm, f"{name}_layer_norm")

    def stack(self, part: Any, name: str) -> None:
        part.position_encodings.encodings = self.tensors[f"{name}.embed_positions.weight"]
        self.norm(part.layer_norm, f"{name}.layer_norm")
        for i, layer in enumerate(part.layer):
            at = f"{name}.layers.{i}"
            self.attention(layer.self_attention, f"{at}.self_attn", "q k v", "out")
            if name == "decoder":
                self.attention(layer.attention, f"{at}.encoder_attn", "q", "k v", "out")
            self.linear(layer.ffn.linear_0, f"{at}.fc1")
            self.linear(layer.ffn.linear_1, f"{at}.fc2")
            self.norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")


def convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    weights = Weights(source / "model.safetensors")
    weights.linear(spec.encoder.conv1, "encoder.conv1")
    weights.linear(spec.encoder.conv2, "encoder.conv2")
    weights.stack(spec.encoder, "encoder")
    weights.stack(spec.decoder, "decoder")
    embeddings = weights.tensors["decoder.embed_tokens.weight"]
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = embeddings

    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    spec.register_vocabulary([tokenizer.id_to_token(i) for i in range(config["vocab_size"])])
    generation = json.loads((source / "generation_config.json").read_bytes())
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())

    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    shutil.copy(source / "tokenizer.json", target)


def main(folder: Path) -> None:
    source = folder / "source"
    try:
        for name in FILES:
            download(source, REPO, name)
    except DownloadError as err:
        sys.exit(str(err))
    convert(source, folder)
    shutil.rmtree(source)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
