"""OpenAI's Whisper models, converted once from their safetensors files into CTranslate2's format."""

import json
import os
import shutil
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from crosslens.errors import FailedPreconditionError
from crosslens.inference.cache import build_once, cache_folder
from crosslens.inference.hub import download
from crosslens.tensors import Dense

REVISIONS = {
    "tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "small": "973afd24965f72e36ca33b3055d56a652f456b4d",
}


def chosen_size() -> str:
    return os.environ.get("CROSSLENS_WHISPER") or "base"


def model_name(size: str) -> str:
    return f"whisper-{size}-{REVISIONS.get(size, '')[:8]}-int8"


def install(size: str) -> Path:
    """The converted model's folder. Only the first call needs the network."""
    if size not in REVISIONS:
        raise FailedPreconditionError(f'CROSSLENS_WHISPER is "{size}": set it to one of {", ".join(REVISIONS)}')
    folder = cache_folder() / model_name(size)
    build_once(folder, partial(_convert, size))
    return folder


def load(folder: Path) -> Any:
    from faster_whisper import WhisperModel
    from joblib import cpu_count

    class Whisper(WhisperModel):  # type: ignore[misc]
        def encode(self, features: Dense) -> Any:
            """Sound comes padded with zeros to 30 seconds. Under 10 seconds, 15 do as well, and are faster."""
            short = not features[..., 10 * self.frames_per_second :].any()
            return super().encode(features[..., : 15 * self.frames_per_second] if short else features)

    return Whisper(str(folder), device="cpu", compute_type="int8", cpu_threads=min(cpu_count(), 8))


def _convert(size: str, folder: Path) -> None:
    from ctranslate2.specs import WhisperSpec
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    fetch = partial(download, f"openai/whisper-{size}", revision=REVISIONS[size])
    shape, generation = (json.loads(fetch(name).read_bytes()) for name in ("config.json", "generation_config.json"))
    spec = WhisperSpec(
        *(shape[f"{half}_{count}"] for half in ("encoder", "decoder") for count in ("layers", "attention_heads"))
    )
    _fill(spec, load_file(fetch("model.safetensors")))
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    tokenizer = Tokenizer.from_file(str(shutil.copyfile(fetch("tokenizer.json"), folder / "tokenizer.json")))
    spec.register_vocabulary([tokenizer.id_to_token(number) for number in range(shape["vocab_size"])])
    spec.validate()
    spec.optimize("int8")
    spec.save(str(folder))


def _fill(spec: Any, weights: dict[str, Dense]) -> None:
    def linear(target: Any, *names: str) -> None:
        """Several layers are fused into one. A key's projection has no bias."""
        matrices = [weights[f"{name}.weight"] for name in names]
        target.weight = np.concatenate(matrices)
        target.bias = np.concatenate(
            [weights.get(f"{name}.bias", np.zeros(len(m), m.dtype)) for name, m in zip(names, matrices, strict=True)]
        )

    def norm(target: Any, name: str) -> None:
        target.gamma, target.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(target: Any, name: str, fused: tuple[str, ...]) -> None:
        norm(target.layer_norm, f"{name}_layer_norm")
        for layer, letters in zip(target.linear[:-1], fused, strict=True):
            linear(layer, *(f"{name}.{letter}_proj" for letter in letters))
        linear(target.linear[-1], f"{name}.out_proj")

    for half, name in ((spec.encoder, "model.encoder"), (spec.decoder, "model.decoder")):
        half.position_encodings.encodings = weights[f"{name}.embed_positions.weight"]
        norm(half.layer_norm, f"{name}.layer_norm")
        for number, layer in enumerate(half.layer):
            prefix = f"{name}.layers.{number}"
            attention(layer.self_attention, f"{prefix}.self_attn", ("qkv",))
            if half is spec.decoder:
                attention(layer.attention, f"{prefix}.encoder_attn", ("q", "kv"))
            norm(layer.ffn.layer_norm, f"{prefix}.final_layer_norm")
            linear(layer.ffn.linear_0, f"{prefix}.fc1")
            linear(layer.ffn.linear_1, f"{prefix}.fc2")
    linear(spec.encoder.conv1, "model.encoder.conv1")
    linear(spec.encoder.conv2, "model.encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["model.decoder.embed_tokens.weight"]
