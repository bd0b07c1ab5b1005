"""Scales samples of 16 bits, 32 bits or floats to 8 bits."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image


@dataclass(frozen=True)
class Levels:
    black: float
    white: float

    def to_eight_bits(self, values: ArrayLike) -> NDArray[Any]:
        clipped = np.nan_to_num(np.asarray(values, np.float32)).clip(self.black, self.white)
        return np.asarray(((clipped - self.black) * (255 / (self.white - self.black))).round(), np.uint8)


def levels(parts: Iterable[ArrayLike]) -> Levels:
    """Files rarely state their range, so it is told from the whole picture's values."""
    low = high = 0.0
    floats = False
    for part in parts:
        values = np.nan_to_num(np.asarray(part), posinf=0, neginf=0)
        low, high, floats = min(low, float(values.min())), max(high, float(values.max())), values.dtype.kind == "f"
    if low < -high / 4:
        return Levels(low, high)
    if floats and high < 16:
        return Levels(0, 1)  # Highlights may lie above it.
    if 4096 <= high <= 65535:
        return Levels(0, 65535)
    # Instruments store 8 to 12 bits in 16, which at full scale would be black.
    return Levels(0, (1 << max(8, int(high).bit_length())) - 1)


def eight_bit_converter(strips: Iterable[Image.Image]) -> Callable[[Image.Image], Image.Image]:
    """The function that converts any part of the grey picture that these strips make up."""
    scale = levels(map(np.asarray, strips))

    def convert(strip: Image.Image) -> Image.Image:
        values = np.asarray(strip)
        grey = Image.fromarray(scale.to_eight_bits(values))
        if "transparency" in strip.info:
            grey.putalpha(Image.fromarray(values != strip.info["transparency"]))
        return grey

    return convert
