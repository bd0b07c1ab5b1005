"""Runs the compiled towers."""

import mmap
import sys
import threading
from collections import deque
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import openvino as ov

from crosslens.errors import FailedPreconditionError
from crosslens.inference.models import Model
from crosslens.inference.preprocessing import Pixels
from crosslens.inference.siglip.installation import install
from crosslens.inference.siglip.tokens import TokenTable
from crosslens.inference.towers import Vectors
from crosslens.priority import give_way, with_nice_threads


def settings(tower: str, precision: str) -> dict[str, object]:
    """Pictures come in bulk, so each takes one core. A text is most often a query, so it takes them all."""
    floats = "f32" if precision in ("int8", "int8-paired") else precision.removeprefix("int8+")
    # Pinned threads could not step aside for the decoders and servers that share the cores.
    shared: dict[str, object] = {"INFERENCE_PRECISION_HINT": floats, "ENABLE_CPU_PINNING": False}
    if tower == "text":
        return shared | {"PERFORMANCE_HINT": "LATENCY"}
    cores = ov.Core().get_property("CPU", "RANGE_FOR_STREAMS")[1]
    return shared | {"PERFORMANCE_HINT": "THROUGHPUT", "NUM_STREAMS": cores}


class Network:
    """A compiled tower that any number of threads may call."""

    def __init__(self, compiled: ov.CompiledModel, blob: ov.Tensor | None = None) -> None:
        self._compiled = compiled
        self._blob = blob  # an imported model points into its blob, and does not keep it alive
        self._idle: deque[ov.InferRequest] = deque()

    def embed(self, inputs: Iterable[np.ndarray], *, queued: bool = True) -> Vectors:
        """Work that is not `queued` begins at once, on the caller's thread, which spares two changes of thread."""
        try:
            request = self._idle.pop()
        except IndexError:
            request = self._compiled.create_infer_request()
        rows = []
        for values in inputs:
            request.get_input_tensor().data[:] = values
            if queued:  # OpenVINO serves started requests in order.
                request.start_async()
                request.wait()
            else:
                request.infer(share_outputs=True)
            rows.append(request.get_output_tensor().data.copy())
        self._idle.append(request)
        vectors = np.array(rows, np.float32).reshape(-1, self._compiled.output().shape[-1])
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors


class SiglipImageTower:
    def __init__(self, model: Model) -> None:
        self._network, self.precision = with_nice_threads(partial(_load, install(model).compiled, "image"))

    def embed(self, pixels: Sequence[Pixels]) -> Vectors:
        return self._network.embed(pixels)


class SiglipTextTower:
    def __init__(self, model: Model) -> None:
        installation = install(model)
        self._network, self.precision = _load(installation.compiled, "text")
        self._table = TokenTable(installation.weights)
        self._bulk = threading.Lock()

    def embed(self, texts: Sequence[str]) -> Vectors:
        if len(texts) < 2:
            return self._network.embed(map(self._table.rows, texts), queued=False)
        with self._bulk:  # One long call at a time, so that a query has at most one text before it.
            return self._network.embed(map(self._rows_in_turn, texts))

    def _rows_in_turn(self, text: str) -> np.ndarray:
        give_way()
        return self._table.rows(text)


def _load(folder: Path, tower: str) -> tuple[Network, str]:
    try:
        precision = (folder / f"{tower}.precision").read_text()
        with (folder / f"{tower}.blob").open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        blob = ov.Tensor(np.frombuffer(mapped, np.uint8), shared_memory=True)
        compiled = ov.Core().import_model(blob, "CPU", settings(tower, precision))
    except (OSError, RuntimeError, ValueError) as error:
        raise FailedPreconditionError(
            f"the converted model in {folder} is damaged: delete that folder, and the next start makes it again"
        ) from error
    if sys.platform != "win32":
        mapped.madvise(mmap.MADV_DONTNEED)  # OpenVINO has repacked the weights, so the originals need not stay resident
    return Network(compiled, blob), precision
