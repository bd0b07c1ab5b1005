"""The peers' models as ONNX files, exported once into the cache."""

import shutil
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from crosslens.inference.cache import build_once, cache_folder
from crosslens.inference.hub import download
from crosslens.inference.models import DEFAULT_MODEL, find_model

MODEL = find_model(DEFAULT_MODEL)
BATCH, SIDE, TOKENS = 8, 224, 64
CLIP_TOKENS, CLIP_VOCABULARY = 77, 49_408


def exported(*, small: bool) -> Path:
    """The folder of our model, or with `small` of CLIP B/32. That has random weights, which take the same time."""
    folder = cache_folder() / MODEL.fingerprint / ("peer-clip" if small else "peer")
    build_once(folder, partial(_export_in_child, small))
    return folder


def _export_in_child(small: bool, folder: Path) -> None:
    """Keeps PyTorch's threads and memory out of the process that is timed."""
    with ProcessPoolExecutor(1, get_context("spawn")) as child:
        child.submit(_export, small, folder).result()


def _export(small: bool, folder: Path) -> None:
    import torch
    from transformers import AutoModel, CLIPConfig

    class Pooled(torch.nn.Module):
        def __init__(self, tower: torch.nn.Module, projection: torch.nn.Module) -> None:
            super().__init__()
            self.tower, self.projection = tower, projection

        def forward(self, values: torch.Tensor) -> torch.Tensor:
            return self.projection(self.tower(values).pooler_output)

    if small:
        network = AutoModel.from_config(CLIPConfig(), attn_implementation="eager")
        projections = network.visual_projection, network.text_projection
    else:
        network = AutoModel.from_pretrained(MODEL.source, revision=MODEL.revision, attn_implementation="eager")
        projections = torch.nn.Identity(), torch.nn.Identity()
    tokens = torch.zeros(1, CLIP_TOKENS if small else TOKENS, dtype=torch.int64)
    for name, tower, projection, example, axes in (
        ("image", network.vision_model, projections[0], torch.zeros(BATCH, 3, SIDE, SIDE), {"input": {0: "batch"}}),
        ("text", network.text_model, projections[1], tokens, None),
    ):
        pooled, path = Pooled(tower, projection).eval(), folder / f"{name}.onnx"
        torch.onnx.export(pooled, (example,), path, input_names=["input"], dynamic_axes=axes, dynamo=False)
    shutil.copyfile(download(MODEL.source, "tokenizer.model", MODEL.revision), folder / "tokenizer.model")
