"""Inputs whose vectors are known from `transformers`, to catch a precision that this CPU gets wrong."""

from pathlib import Path

import numpy as np
from PIL import Image

FOLDER = Path(__file__).with_name("reference")
VECTORS = FOLDER / "vectors.npz"
"""Holds `image` and `text`, a row for each picture and text. `scripts/reference_vectors.py` makes it."""

TEXTS = (
    "a dog on a beach",
    "RED Leather HANDBAG with a Gold Chain",
    "Zwei Kinder spielen im Schnee vor einem großen Haus",
    "夕暮れの富士山と桜",
    "Чёрная кошка спит на подоконнике",
    "امرأة تركب دراجة في المدينة",
    "  socks,  3-pack\n(size 43–46) €9.99 🧦",
    "The lighthouse stands at the end of a long stone pier, where fishing boats shelter from the winter storms. "
    "Its keeper once rowed out every evening to light the lamp, and rowed back at dawn with the catch of the night. "
    "Today it runs by itself, and visitors climb its two hundred steps for the view over the bay, the salt marshes "
    "and the red roofs of the town.",
)


def pictures() -> list[Image.Image]:
    return [Image.open(path).convert("RGB") for path in sorted(FOLDER.glob("*.webp"))]


def vectors(tower: str) -> np.ndarray:
    with np.load(VECTORS) as stored:
        return np.asarray(stored[tower], np.float32)
