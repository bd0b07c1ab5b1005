"""The CIE L*a*b* colours of a grid of pixels, as (L, a + 128, b + 128) / 128, so that a distance is ΔE*ab / 128."""

import numpy as np

from crosslens.inference.preprocessing import Pixels, Preprocessing
from crosslens.tensors import Descriptors
from crosslens_image.extractors import Extractor
from crosslens_image.extractors.colour.lab import to_lab

_STEP = 1 / 128


class Colours(Extractor):
    preprocessing = Preprocessing(32)

    def extract(self, pixels: Pixels) -> Descriptors:
        lab = to_lab(pixels).reshape(-1, 3)
        rows = (np.rint(lab + np.array([0, 128, 128])) * _STEP).astype(np.float32)
        y, x = np.indices(pixels.shape[:2]).reshape(2, -1)
        places = np.column_stack([x, y, np.ones_like(x), np.zeros_like(x)]).astype(np.float32)
        # None is stronger than another, so any first few should cover the whole picture.
        order = np.random.default_rng(0).permutation(len(rows))
        return Descriptors(rows[order], places[order], _STEP)
