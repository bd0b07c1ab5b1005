"""Picks the pairs worth comparing, from inverted lists over the model's vectors (Sivic and Zisserman, 2003)."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crosslens.tensors import Dense

type Vectors = NDArray[np.floating[Any]]
type Rows = NDArray[np.intp]

LEAST_COSINE = 0.7

_DEPTH = 20
"""The neighbour at this rank shows how near unrelated pictures come."""

_PROBES = 10
_SAMPLE_PER_LIST, _ROUNDS = 30, 4
_STEP = 2000
_MOST_PER_PICTURE = 8
_SURE_COSINE = 0.95
_MOST_DISTANCE_RATIO = 0.82
_PAIRS_PER_RUN = 32


def candidate_pairs(vectors: Vectors, pause: Callable[[], None]) -> dict[tuple[int, int], float]:
    """The cosines of pairs of rows, the lower first. The unit `vectors` may be on disk. `pause` is called often."""
    rows, cosines = _nearest(vectors, pause)
    chosen, ranks = np.nonzero(_worth_comparing(cosines)[:, :_MOST_PER_PICTURE])
    pairs = zip(chosen.tolist(), rows[chosen, ranks].tolist(), cosines[chosen, ranks].tolist(), strict=True)
    return {(min(a, b), max(a, b)): cosine for a, b, cosine in pairs}


def side_by_side(pairs: Iterable[tuple[str, str]]) -> list[list[tuple[str, str]]]:
    """Short runs of pairs, breadth first, so that a picture is decoded and described once for most of its pairs."""
    touching = defaultdict[str, list[tuple[str, str]]](list)
    for pair in pairs:
        for picture in pair:
            touching[picture].append(pair)
    ordered: list[tuple[str, str]] = []
    for start in list(touching):
        queue = [start]
        for picture in queue:
            left = [pair for pair in touching.pop(picture, ()) if pair[0] in touching or pair[1] in touching]
            ordered += left
            queue += [each for pair in left for each in pair if each != picture]
    return [ordered[start : start + _PAIRS_PER_RUN] for start in range(0, len(ordered), _PAIRS_PER_RUN)]


def _worth_comparing(cosines: Dense) -> NDArray[np.bool_]:
    """Which of a picture's neighbours, the nearest first, are very near or stand out from the rest."""
    stands_out = 1 - cosines < _MOST_DISTANCE_RATIO * (1 - cosines[:, -1:])
    return (cosines >= _SURE_COSINE) | (stands_out & (cosines >= LEAST_COSINE))


def _nearest(vectors: Vectors, pause: Callable[[], None]) -> tuple[Rows, Dense]:
    rows, cosines = np.zeros((len(vectors), _DEPTH), np.intp), np.full((len(vectors), _DEPTH), -1, np.float32)
    for members, askers in _lists(vectors, pause):
        listed = vectors[members].astype(np.float32)
        for start in range(0, len(askers), _STEP):
            pause()
            some = askers[start : start + _STEP]
            found = vectors[some].astype(np.float32) @ listed.T
            found[some[:, None] == members] = -1
            both = np.hstack([cosines[some], found])
            best = np.argpartition(both, -_DEPTH)[:, -_DEPTH:]
            kept = np.take_along_axis(rows[some], np.minimum(best, _DEPTH - 1), 1)
            rows[some] = np.where(best < _DEPTH, kept, members[np.maximum(best - _DEPTH, 0)])
            cosines[some] = np.take_along_axis(both, best, 1)
    order = np.argsort(-cosines, kind="stable")
    return np.take_along_axis(rows, order, 1), np.take_along_axis(cosines, order, 1)


def _lists(vectors: Vectors, pause: Callable[[], None]) -> Iterator[tuple[Rows, Rows]]:
    """Each list's members, and the rows that look in it. A crowded one is cut up along a random direction."""
    random = np.random.default_rng(0)
    centres = _centres(vectors, random, pause)
    direction = random.standard_normal(vectors.shape[1], np.float32)
    probes, places = np.empty((len(vectors), min(_PROBES, len(centres))), np.int32), np.empty(len(vectors))
    for start in range(0, len(vectors), _STEP):
        pause()
        some = vectors[start : start + _STEP].astype(np.float32)
        probes[start : start + _STEP] = np.argsort(-some @ centres.T)[:, :_PROBES]
        places[start : start + _STEP] = some @ direction
    for number in np.unique(probes[:, 0]):
        askers = np.flatnonzero(probes == number) // probes.shape[1]
        askers = askers[np.argsort(places[askers], kind="stable")]
        own = np.flatnonzero(probes[askers, 0] == number)
        for piece in np.split(askers, own[_STEP::_STEP]):
            yield piece[probes[piece, 0] == number], piece


def _centres(vectors: Vectors, random: np.random.Generator, pause: Callable[[], None]) -> Dense:
    """Spherical k-means, on a sample."""
    count = math.isqrt(len(vectors))
    sample = vectors[random.permutation(len(vectors))[: count * _SAMPLE_PER_LIST]].astype(np.float32)
    centres = sample[:count].copy()
    for _ in range(_ROUNDS):
        pause()
        nearest = (sample @ centres.T).argmax(1)
        for number in np.unique(nearest):
            total = sample[nearest == number].sum(0)
            centres[number] = total / (np.linalg.norm(total) or 1)
    return centres
