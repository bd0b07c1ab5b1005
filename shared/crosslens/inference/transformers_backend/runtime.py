"""The towers of the `transformers` back end: half precision on a GPU where there is one, else floats on the CPU."""

import json
import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from crosslens.errors import FailedPreconditionError
from crosslens.inference.models import Model
from crosslens.inference.preprocessing import Pixels
from crosslens.inference.towers import Vectors
from crosslens.inference.transformers_backend.installation import install

BATCH = 32


class _Tower:
    def __init__(self, model: Model, unused: str) -> None:
        self._folder = install(model)
        self._dimensions = model.dimensions
        self._device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        self.precision, self._dtype = ("f32", torch.float32) if self._device.type == "cpu" else ("f16", torch.float16)
        network = _load(AutoModel, self._folder, dtype=self._dtype)
        delattr(network, unused)
        self._network = network.to(self._device).eval()

    def _stack(self, batches: list[torch.Tensor]) -> Vectors:
        if not batches:
            return np.empty((0, self._dimensions), np.float32)
        return np.asarray(torch.nn.functional.normalize(torch.cat(batches).float()).cpu().numpy())


class TransformersImageTower(_Tower):
    def __init__(self, model: Model) -> None:
        super().__init__(model, unused="text_model")
        settings = json.loads((self._folder / "preprocessor_config.json").read_bytes())
        self._mean, self._deviation = (
            255 * torch.tensor(settings[key], device=self._device) for key in ("image_mean", "image_std")
        )
        self._waiting, self._turn = deque[tuple[Pixels, Future[Vectors]]](), threading.Lock()

    def embed(self, pixels: Sequence[Pixels]) -> Vectors:
        """Threads bring one picture each, and a GPU takes a batch as fast. So those that wait share the next run."""
        rows = [Future[Vectors]() for _ in pixels]
        self._waiting.extend(list(zip(pixels, rows, strict=True)))
        for row in rows:
            with self._turn:
                while not row.done():
                    self._run_waiting()
        return np.array([row.result() for row in rows], np.float32).reshape(-1, self._dimensions)

    def _run_waiting(self) -> None:
        pixels, rows = zip(*(self._waiting.popleft() for _ in range(min(BATCH, len(self._waiting)))), strict=True)
        try:
            with torch.inference_mode():
                vectors = self._stack([self._run(pixels)])
        except Exception as error:
            for row in rows:
                row.set_exception(error)
        else:
            for row, vector in zip(rows, vectors, strict=True):
                row.set_result(vector)

    def _run(self, pixels: Sequence[Pixels]) -> Any:
        values = (torch.from_numpy(np.stack(pixels)).to(self._device) - self._mean) / self._deviation
        return self._network.get_image_features(pixel_values=values.permute(0, 3, 1, 2).to(self._dtype)).pooler_output


class TransformersTextTower(_Tower):
    def __init__(self, model: Model) -> None:
        super().__init__(model, unused="vision_model")
        self._tokenizer = _load(AutoTokenizer, self._folder)
        self._tokenizer_lock = threading.Lock()  # a call changes the tokenizer's padding settings

    def embed(self, texts: Sequence[str]) -> Vectors:
        with torch.inference_mode():
            return self._stack([self._run(some) for some in batched(texts, BATCH)])

    def _run(self, texts: Sequence[str]) -> Any:
        config = self._network.config
        # Both families were trained on lower case. SigLIP also needs full padding with no mask; CLIP's attention is
        # causal, so it never sees the padding.
        with self._tokenizer_lock:
            ids = self._tokenizer(
                [text.lower().encode(errors="replace").decode() for text in texts],
                padding="max_length" if config.model_type == "siglip" else "longest",
                padding_side="right",
                truncation=True,
                max_length=config.text_config.max_position_embeddings,
                return_tensors="pt",
            ).input_ids
        return self._network.get_text_features(input_ids=ids.to(self._device)).pooler_output


def _load(loader: Any, folder: Path, **options: object) -> Any:
    try:
        return loader.from_pretrained(folder, local_files_only=True, **options)
    except (OSError, ValueError) as error:
        raise FailedPreconditionError(
            f"cannot load the model in {folder}: {error} Save it there again with `save_pretrained`."
        ) from error
