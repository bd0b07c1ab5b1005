"""Supervised cross-modal hashing: the code b in {-1, 1}^bits that minimises |p - bD|².

p is an item's probabilities of the classes, less their mean, and the dictionary D is shared by both sides. Bits are
found by discrete coordinate descent, as in supervised discrete hashing (Shen et al., 2015). A query q stays real, as
Dq (Gordo et al., 2014), so that a score follows q·p, the score of kernel semantic matching.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from crosslens.norms import softmax, unit_length
from crosslens.tensors import Dense
from crosslens_encoding.encoders.spaces import Side
from crosslens_encoding.encoders.spaces.fitting.affine import Affine
from crosslens_encoding.encoders.spaces.fitting.posteriors import classify, indicators
from crosslens_encoding.encoders.spaces.fitting.ridge import Ridge
from crosslens_encoding.encoders.spaces.projected import ProjectedSpace

_MOST_JUDGED = 256
_SCALES = np.geomspace(1 / 8, 2, 9).tolist()
_ROUNDS = 4


class CrossModalHashing(ProjectedSpace):
    kernel = True

    def __init__(self, bits: int) -> None:
        self._bits = bits

    def _heads(self, features: Sequence[Dense], classes: NDArray[np.intp]) -> list[Affine]:
        labelled, targets = indicators(classes)
        sides = [classify(Ridge(each[labelled]), targets) for each in features]
        dictionary = _dictionary(_centred(np.vstack([each.held_out for each in sides])), self._bits)
        self.learned |= {"dictionary": dictionary, "overlaps": dictionary @ dictionary.T}
        return [each.head for each in sides]

    def stored(self, side: Side, vector: Dense) -> Dense:
        return unit_length(_codes(self._matches(side, vector)[None], self.learned["overlaps"])[0])

    def query(self, side: Side, vector: Dense) -> Dense:
        return unit_length(self._matches(side, vector))

    def _matches(self, side: Side, vector: Dense) -> Dense:
        return np.asarray(self.learned["dictionary"] @ _centred(softmax(self._project(side, vector))), np.float32)


def _centred(rows: Dense) -> Dense:
    return np.asarray(rows - rows.mean(axis=-1, keepdims=True), np.float32)


def _dictionary(rows: Dense, bits: int) -> Dense:
    """A random orthogonal frame at the best scale, then refitted if there are bits enough to serve every class."""
    generator = np.random.default_rng(0)
    left, _, right = np.linalg.svd(generator.standard_normal((bits, rows.shape[1]), np.float32), full_matrices=False)
    frame, judged = _centred(left @ right) / bits**0.5, generator.permutation(rows)[:_MOST_JUDGED]

    def error(dictionary: Dense) -> float:
        return float(np.square(judged - _codes(judged @ dictionary.T, dictionary @ dictionary.T) @ dictionary).sum())

    best: Dense = min((frame * scale for scale in _SCALES), key=error)
    for _ in range(_ROUNDS if rows.shape[1] <= bits else 0):
        codes = _codes(rows @ best.T, best @ best.T)
        best += np.linalg.solve(
            codes.T @ codes + bits * np.eye(bits, dtype=np.float32), codes.T @ (rows - codes @ best)
        )
    return best


def _codes(matches: Dense, overlaps: Dense) -> Dense:
    """From Dp for each row, and DDᵀ. Starts at the signs of Dp, and flips the bit that helps most while any does."""
    codes = np.where(matches < 0, np.float32(-1), np.float32(1))
    residuals, rows, lengths = matches - codes @ overlaps, np.arange(len(codes)), overlaps.diagonal()
    for _ in range(len(overlaps)):
        changes = codes[rows] * residuals[rows] + lengths
        helps = changes.min(axis=1) < 0
        rows, bits = rows[helps], changes.argmin(axis=1)[helps]
        if not len(rows):
            break
        codes[rows, bits] *= -1
        residuals[rows] -= 2 * codes[rows, bits, None] * overlaps[bits]
    return codes
