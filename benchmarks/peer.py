"""The strongest peer's recipe (rclip's) on our model: ONNX Runtime in fp32, reduced JPEG decoding, exact search."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
import psutil
from PIL import Image, ImageOps
from sentencepiece import SentencePieceProcessor

from benchmarks.peer_models import BATCH, CLIP_TOKENS, CLIP_VOCABULARY, SIDE, TOKENS, exported

Tower = Callable[[np.ndarray], np.ndarray]


class Peer:
    """Holds one collection in memory. Making one loads and warms the model, so that timings leave that out.

    With `small`, the model is CLIP B/32. With `stock_openvino`, that runs it, in the precision that it picks.
    """

    def __init__(self, *, small: bool = False, stock_openvino: bool = False) -> None:
        folder, load = exported(small=small), _openvino if stock_openvino else _onnx_runtime
        self._cores = min(psutil.cpu_count(logical=False) or 1, os.process_cpu_count() or 1)
        # A batch on each core beats all cores on one batch, and lets decoding overlap inference.
        self._image, self._text = load(folder / "image.onnx", 1), load(folder / "text.onnx", self._cores)
        self._tokenizer, self._small = SentencePieceProcessor(model_file=str(folder / "tokenizer.model")), small
        self._vectors = self._image(np.zeros((BATCH, 3, SIDE, SIDE), np.float32))[:0]
        self.search("a photo", 1)

    def ingest(self, paths: list[Path]) -> None:
        """Replace the collection with these pictures."""
        batches = [paths[start : start + BATCH] for start in range(0, len(paths), BATCH)]
        with ThreadPoolExecutor(self._cores) as pool:
            self._vectors = np.concatenate([self._vectors[:0], *pool.map(self._embed_files, batches)])

    def repeat_to(self, count: int) -> None:
        """An exact search takes the same time whatever the vectors are."""
        self._vectors = np.resize(self._vectors, (count, self._vectors.shape[1]))

    def search(self, text: str, limit: int) -> list[int]:
        """The best matches, as indices into the ingested paths."""
        ids = [*self._tokenizer.encode(text.lower())[: TOKENS - 1], self._tokenizer.eos_id()]
        padding = [self._tokenizer.pad_id()] * ((CLIP_TOKENS if self._small else TOKENS) - len(ids))
        padded = np.array([ids + padding], np.int64)
        return self._nearest(self._text(padded % CLIP_VOCABULARY if self._small else padded)[0], limit)

    def search_by_item(self, index: int, limit: int) -> list[int]:
        """The pictures most like an ingested one, leaving it out."""
        return [other for other in self._nearest(self._vectors[index], limit + 1) if other != index][:limit]

    def _embed_files(self, paths: list[Path]) -> np.ndarray:
        vectors = self._image(np.stack([_decode(path) for path in paths]))
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def _nearest(self, query: np.ndarray, limit: int) -> list[int]:
        # BLAS threads would spin on after a product, and take cores from the next query's model.
        distances = -np.einsum("nd,d->n", self._vectors, query)
        best = np.argpartition(distances, limit)[:limit] if limit < len(distances) else np.arange(len(distances))
        return best[np.argsort(distances[best])].tolist()


def _decode(path: Path) -> np.ndarray:
    with Image.open(path) as picture:
        picture.draft("RGB", (SIDE, SIDE))
        resized = ImageOps.exif_transpose(picture).convert("RGB").resize((SIDE, SIDE), Image.Resampling.BILINEAR)
    return np.asarray(resized, np.float32).transpose(2, 0, 1) / 127.5 - 1


def _onnx_runtime(path: Path, threads: int) -> Tower:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    return lambda values: session.run(None, {"input": values})[0]


def _openvino(path: Path, threads: int) -> Tower:
    from crosslens.inference.siglip.runtime import ov  # That package turns its telemetry off first.

    streams = {"PERFORMANCE_HINT": "THROUGHPUT", "NUM_STREAMS": os.process_cpu_count()}
    compiled, own = ov.Core().compile_model(path, "CPU", streams if threads == 1 else {}), threading.local()

    def run(values: np.ndarray) -> np.ndarray:
        own.request = getattr(own, "request", None) or compiled.create_infer_request()
        return own.request.infer(values)[0]

    return run
