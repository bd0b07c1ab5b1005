"""Brings a picture to the size that an extractor takes. It needs only Pillow and NumPy, for the decoders' sake."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

type Pixels = NDArray[np.uint8]


@dataclass(frozen=True)
class Preprocessing:
    """How an extractor wants its pictures. Scaling the values is left to it, so that pixels travel as bytes."""

    side: int
    crop: int | None = None
    """The length that the shorter edge is scaled to before the centre is cut out. None squashes the whole picture."""
    resample: Image.Resampling = Image.Resampling.BILINEAR
    fit: bool = False
    """Keeps the picture's shape, and only brings its longer edge down to `side`."""

    @property
    def least_edge(self) -> int:
        """How far a decoder may reduce the picture's shorter edge."""
        return self.side * 2 // 3 if self.fit else max(self.side, self.crop or 0)


def to_pixels(picture: Image.Image, preprocessing: Preprocessing) -> Pixels:
    """Turn an RGB picture into a `[rows, columns, 3]` array."""
    side = preprocessing.side
    if preprocessing.fit:
        scale = min(1, side / max(picture.size))
        size = max(1, round(picture.width * scale)), max(1, round(picture.height * scale))
        return np.asarray(picture.resize(size, preprocessing.resample))
    if preprocessing.crop is None:
        return np.asarray(picture.resize((side, side), preprocessing.resample))
    width, height = picture.size
    scaled_width, scaled_height = (preprocessing.crop * edge // min(width, height) for edge in picture.size)
    left, top = (scaled_width - side) // 2, (scaled_height - side) // 2
    # Scaling only the part that is kept bounds the memory that a long, thin picture can take.
    box = (
        left * width / scaled_width,
        top * height / scaled_height,
        (left + side) * width / scaled_width,
        (top + side) * height / scaled_height,
    )
    return np.asarray(picture.resize((side, side), preprocessing.resample, box))
