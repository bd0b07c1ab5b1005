"""Everyday subjects, and the views in which the model can compare items with them."""

import re
from functools import cache
from pathlib import Path

import numpy as np

from crosslens.inference.models import is_default
from crosslens.tensors import Dense
from crosslens_ranking.taggers import Items

MEDIA = ("picture", "text")
VECTORS = Path(__file__).with_name("subjects.npz")


@cache
def subjects() -> tuple[str, ...]:
    lines = Path(__file__).with_name("subjects.txt").read_text("utf-8").splitlines()
    return tuple(line for line in lines if not line.startswith("#"))


def known_vectors(model: str) -> dict[str, Dense]:
    """By the subject in lower case. `scripts/text_bank.py` makes the default model's, which take many seconds."""
    if not is_default(model):
        return {}
    with np.load(VECTORS) as stored:
        return dict(zip(stored["texts"].tolist(), stored["vectors"].astype(np.float32), strict=True))


def model_view(items: Items, medium: str) -> Dense | None:
    return next((rows for name, rows in items.views.items() if re.fullmatch(rf"semantic\.{medium}@\d+", name)), None)
