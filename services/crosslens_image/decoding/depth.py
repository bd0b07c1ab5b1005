"""Scales grey pictures of 16 bits, 32 bits or floats to 8 bits. Pillow does so itself for colour."""

from collections.abc import Callable, Iterable

import numpy as np
from PIL import Image


def eight_bit_converter(strips: Iterable[Image.Image]) -> Callable[[Image.Image], Image.Image]:
    """Look at the whole picture's values, and return the function that converts any part of it."""
    low = high = 0.0
    floats = False
    for strip in strips:
        values, floats = np.nan_to_num(np.asarray(strip), posinf=0, neginf=0), strip.mode == "F"
        low, high = min(low, float(values.min())), max(high, float(values.max()))
    black, white = (low, high) if low < -high / 4 else (0, _white(high, floats))

    def convert(strip: Image.Image) -> Image.Image:
        values = np.asarray(strip, np.float32)
        scaled = (np.nan_to_num(values).clip(black, white) - black) * (255 / (white - black))
        grey = Image.fromarray(scaled.round().astype(np.uint8))
        if "transparency" in strip.info:
            grey.putalpha(Image.fromarray(values != strip.info["transparency"]))
        return grey

    return convert


def _white(peak: float, floats: bool) -> float:
    if floats and peak < 16:
        return 1  # Highlights may lie above it.
    if 4096 <= peak <= 65535:
        return 65535
    # Instruments store 8 to 12 bits in 16, which at full scale would be black.
    return (1 << max(8, int(peak).bit_length())) - 1
