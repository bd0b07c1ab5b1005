"""The strongest peer's recipe (rclip's) on our model: ONNX Runtime in fp32, reduced JPEG decoding, exact search."""

import os
import shutil
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import onnxruntime
import psutil
from PIL import Image, ImageOps
from sentencepiece import SentencePieceProcessor

from crosslens.inference.cache import build_once, cache_folder
from crosslens.inference.hub import download
from crosslens.inference.models import DEFAULT_MODEL, find_model

MODEL = find_model(DEFAULT_MODEL)
BATCH, SIDE, TOKENS = 8, 224, 64


class Peer:
    """Holds one collection in memory. Making one loads and warms the model, so that timings leave that out."""

    def __init__(self) -> None:
        folder = cache_folder() / MODEL.fingerprint / "peer"
        build_once(folder, _export_in_child)
        onnxruntime.disable_telemetry_events()
        self._cores = min(psutil.cpu_count(logical=False) or 1, _usable_threads())
        # A batch on each core beats all cores on one batch, and lets decoding overlap inference.
        self._image = _session(folder / "image.onnx", threads=1)
        self._text = _session(folder / "text.onnx", threads=self._cores)
        self._tokenizer = SentencePieceProcessor(model_file=str(folder / "tokenizer.model"))
        self._vectors = np.empty((0, MODEL.dimensions), np.float32)
        self._image.run(None, {"input": np.zeros((BATCH, 3, SIDE, SIDE), np.float32)})
        self.search("a photo", 1)

    def ingest(self, paths: list[Path]) -> None:
        """Replace the collection with these pictures."""
        batches = [paths[start : start + BATCH] for start in range(0, len(paths), BATCH)]
        with ThreadPoolExecutor(self._cores) as pool:
            self._vectors = np.concatenate([self._vectors[:0], *pool.map(self._embed_files, batches)])

    def search(self, text: str, limit: int) -> list[int]:
        """The best matches, as indices into the ingested paths."""
        ids = [*self._tokenizer.encode(text.lower())[: TOKENS - 1], self._tokenizer.eos_id()]
        padded = np.array([ids + [self._tokenizer.pad_id()] * (TOKENS - len(ids))], np.int64)
        return self._nearest(self._text.run(None, {"input": padded})[0][0], limit)

    def search_by_item(self, index: int, limit: int) -> list[int]:
        """The pictures most like an ingested one, leaving it out."""
        return [other for other in self._nearest(self._vectors[index], limit + 1) if other != index][:limit]

    def _embed_files(self, paths: list[Path]) -> np.ndarray:
        vectors = self._image.run(None, {"input": np.stack([_decode(path) for path in paths])})[0]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def _nearest(self, query: np.ndarray, limit: int) -> list[int]:
        # BLAS threads would spin on after a product, and take cores from the next query's model.
        distances = -np.einsum("nd,d->n", self._vectors, query)
        best = np.argpartition(distances, limit)[:limit] if limit < len(distances) else np.arange(len(distances))
        return best[np.argsort(distances[best])].tolist()


def _usable_threads() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _decode(path: Path) -> np.ndarray:
    with Image.open(path) as picture:
        picture.draft("RGB", (SIDE, SIDE))
        resized = ImageOps.exif_transpose(picture).convert("RGB").resize((SIDE, SIDE), Image.Resampling.BILINEAR)
    return np.asarray(resized, np.float32).transpose(2, 0, 1) / 127.5 - 1


def _session(path: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def _export_in_child(folder: Path) -> None:
    """Keeps PyTorch's threads and memory out of the process that is timed."""
    with ProcessPoolExecutor(1, get_context("spawn")) as child:
        child.submit(_export, folder).result()


def _export(folder: Path) -> None:
    import torch
    from transformers import AutoModel

    class Pooled(torch.nn.Module):
        def __init__(self, tower: torch.nn.Module) -> None:
            super().__init__()
            self.tower = tower

        def forward(self, values: torch.Tensor) -> torch.Tensor:
            return self.tower(values).pooler_output

    network = AutoModel.from_pretrained(MODEL.source, revision=MODEL.revision, attn_implementation="eager")
    for name, tower, example, axes in (
        ("image", network.vision_model, torch.zeros(BATCH, 3, SIDE, SIDE), {"input": {0: "batch"}}),
        ("text", network.text_model, torch.zeros(1, TOKENS, dtype=torch.int64), None),
    ):
        path = folder / f"{name}.onnx"
        torch.onnx.export(
            Pooled(tower).eval(), (example,), path, input_names=["input"], dynamic_axes=axes, dynamo=False
        )
    shutil.copyfile(download(MODEL.source, "tokenizer.model", MODEL.revision), folder / "tokenizer.model")
