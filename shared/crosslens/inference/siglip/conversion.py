"""The two steps that turn the hub's files into compiled towers. `installation` runs each in a process of its own."""

import io
import platform
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import openvino as ov
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from crosslens.inference.preprocessing import Preprocessing, to_pixels
from crosslens.inference.siglip import reference
from crosslens.inference.siglip.graph import SIDE, GraphBuilder
from crosslens.inference.siglip.quantisation import Floats, load_grids
from crosslens.inference.siglip.runtime import Network, settings
from crosslens.inference.siglip.tokens import TokenTable

TOKEN_TABLE = "text_model.embeddings.token_embedding.weight"
LEAST_COSINE = 0.997
"""The lowest mean cosine to the reference vectors at which a precision is trusted.

Sound int8 gives 0.999. Int8 whose sums overflow gives 0.98 to 0.995.
"""


def unpack(checkpoint: Path, tokenizer: Path, folder: Path) -> None:
    """Keep all that later conversions need, in half precision, with the token table in a file of its own."""
    shutil.copyfile(tokenizer, folder / "tokenizer.model")
    with safe_open(checkpoint, "numpy") as source, (folder / "tokens.f16").open("wb") as table:
        rows = source.get_slice(TOKEN_TABLE)
        for start in range(0, rows.get_shape()[0], 16_000):
            table.write(rows[start : start + 16_000].astype(np.float16))
        names = set(source.keys()) - {TOKEN_TABLE}
        save_file({name: source.get_tensor(name).astype(np.float16) for name in names}, folder / "towers.safetensors")


def compile_towers(weights: Path, precision: str, folder: Path) -> None:
    """Compile each tower in the given precision, or with "auto" in the fastest that this CPU gets right."""
    capabilities = ov.Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    choices = candidates(platform.machine(), capabilities) if precision == "auto" else [precision]
    parameters, table = load_file(weights / "towers.safetensors"), TokenTable(weights)
    inputs: dict[str, Sequence[np.ndarray]] = {
        "image": [to_pixels(picture, Preprocessing(SIDE)) for picture in reference.pictures()],
        "text": [table.rows(text) for text in reference.TEXTS],
    }
    for tower, examples in inputs.items():
        for choice in choices:
            try:
                compiled = _compile(parameters, tower, choice)
                cosine = (Network(compiled).embed(examples) * reference.vectors(tower)).sum(axis=1).mean()
            except RuntimeError as error:  # OpenVINO may list a precision and lack one of its kernels
                fault = " ".join(str(error).split())
                continue
            if cosine >= LEAST_COSINE:
                break
            fault = f"its cosine to the reference vectors is {cosine:.3f}"
        else:
            sys.exit(f"its {tower} tower does not work in {choice} on this CPU: {fault}")
        blob = io.BytesIO()
        compiled.export_model(blob)
        (folder / f"{tower}.blob").write_bytes(blob.getbuffer())
        (folder / f"{tower}.precision").write_text(choice)


def candidates(machine: str, capabilities: Sequence[str]) -> list[str]:
    """The precisions worth trying, fastest first.

    OpenVINO claims int8 for every CPU. On x86 without VNNI or AMX the sums of `int8` overflow. The check finds
    that, and goes on to `int8-paired`.
    """
    if machine.lower() not in {"x86_64", "amd64"}:
        return ["f16", "f32"] if "FP16" in capabilities else ["f32"]
    return ["int8+bf16", "int8", "bf16", "f32"] if "BF16" in capabilities else ["int8", "int8-paired", "f32"]


def _compile(parameters: Mapping[str, Floats], tower: str, precision: str) -> ov.CompiledModel:
    grids = load_grids() if precision.startswith("int8") else {}
    builder = GraphBuilder(parameters, grids, paired=precision == "int8-paired")
    graph = builder.image_tower() if tower == "image" else builder.text_tower()
    return ov.Core().compile_model(graph, "CPU", settings(tower, precision))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["unpack", checkpoint, tokenizer, folder]:
            unpack(Path(checkpoint), Path(tokenizer), Path(folder))
        case ["compile", weights, precision, folder]:
            compile_towers(Path(weights), precision, Path(folder))
