"""What the services see of a model: a tower for pictures and a tower for texts, whichever back end runs them."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from crosslens.inference.models import Model
from crosslens.inference.preprocessing import Pixels

type Vectors = NDArray[np.float32]


class ImageTower(Protocol):
    """Embeds pictures. Thread-safe, and releases the GIL while it computes."""

    precision: str

    def embed(self, pixels: Sequence[Pixels]) -> Vectors:
        """Give a unit row for each array made by `to_pixels`."""


class TextTower(Protocol):
    """Embeds texts. Thread-safe, and releases the GIL while it computes. A long call lets others in as it goes."""

    precision: str

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Give a unit row for each text. What does not fit the model's context is cut off."""


# Each back end is imported on first use: one takes OpenVINO, the other PyTorch, which may be absent.


def prepare(model: Model) -> None:
    """Download and convert the model, unless that has been done. Afterwards nothing touches the network."""
    if model.backend == "openvino":
        from crosslens.inference.siglip.installation import install
    else:
        from crosslens.inference.transformers_backend.installation import install  # type: ignore[assignment]
    install(model)


def load_image_tower(model: Model) -> ImageTower:
    """Prepare the model if need be, and return its image tower, warm."""
    tower: ImageTower
    if model.backend == "openvino":
        from crosslens.inference.siglip.runtime import SiglipImageTower

        tower = SiglipImageTower(model)
    else:
        from crosslens.inference.transformers_backend.runtime import TransformersImageTower

        tower = TransformersImageTower(model)
    side = model.preprocessing.side
    tower.embed([np.zeros((side, side, 3), np.uint8)])
    return tower


def load_text_tower(model: Model) -> TextTower:
    """Prepare the model if need be, and return its text tower, warm."""
    tower: TextTower
    if model.backend == "openvino":
        from crosslens.inference.siglip.runtime import SiglipTextTower

        tower = SiglipTextTower(model)
    else:
        from crosslens.inference.transformers_backend.runtime import TransformersTextTower

        tower = TransformersTextTower(model)
    tower.embed(["a photo"])
    return tower
