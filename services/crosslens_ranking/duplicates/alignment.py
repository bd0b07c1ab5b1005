"""Lays one picture over another, by ORB keypoints (Rublee et al., 2011) and RANSAC."""

from functools import cached_property
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

type Pixels = NDArray[Any]
type Affine = NDArray[np.float64]
type Keypoints = tuple[NDArray[np.float32], Pixels | None]
"""Their places and their descriptors."""

_SIDE = 256
_KEYPOINTS, _PATCH = 300, 21
_RATIO = 0.8
_LEAST_MATCHES = 6
_TRACKED = 60


class Picture:
    """A thumbnail at the size at which it is compared."""

    def __init__(self, pixels: Pixels) -> None:
        self.pixels = pixels
        self.size = pixels.shape[1], pixels.shape[0]
        self.grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)

    @classmethod
    def of(cls, jpeg: bytes | None) -> Picture | None:
        pixels = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR) if jpeg else None
        return None if pixels is None else cls(scaled(pixels, _SIDE))

    @cached_property
    def mirrored(self) -> Picture:
        return Picture(cv2.flip(self.pixels, 1))

    @cached_property
    def keypoints(self) -> Keypoints:
        if min(self.size) <= _PATCH:
            return np.empty((0, 2), np.float32), None
        orb = cv2.ORB.create(_KEYPOINTS, nlevels=4, edgeThreshold=_PATCH // 2 + 2, patchSize=_PATCH, fastThreshold=10)
        # Evening out the contrast finds keypoints in the dark, and stops a watermark from taking them all.
        found, descriptors = orb.detectAndCompute(cv2.createCLAHE(4.0, (4, 4)).apply(self.grey), None)
        return np.asarray(cv2.KeyPoint.convert(found), np.float32), descriptors


class Alignment(NamedTuple):
    matrix: Affine
    """From the first picture's places to the second's: a shift, a scaling and a turn."""
    inliers: NDArray[np.float32]
    """The places in the second picture whose matches agree with it."""


def align(first: Picture, second: Picture) -> Alignment | None:
    (here, ours), (there, theirs) = first.keypoints, second.keypoints
    if ours is None or theirs is None or min(len(ours), len(theirs)) < _LEAST_MATCHES:
        return None
    distances, nearest = cv2.batchDistance(ours, theirs, cv2.CV_32S, normType=cv2.NORM_HAMMING, K=2)
    clear = np.flatnonzero(distances[:, 0] < _RATIO * distances[:, 1])
    targets, firsts = np.unique(nearest[clear, 0], return_index=True)
    if len(targets) < _LEAST_MATCHES:
        return None
    matrix, inliers = cv2.estimateAffinePartial2D(here[clear[firsts]], there[targets], maxIters=200)
    if matrix is None or inliers.sum() < _LEAST_MATCHES or not 1 / 16 < np.linalg.det(matrix[:, :2]) < 16:
        return None
    return Alignment(np.asarray(matrix, np.float64), there[targets[inliers.ravel() > 0]])


def refined(first: Picture, second: Picture, rough: Alignment) -> Affine:
    """Keypoints are only right to a pixel or so. Lucas-Kanade tracking brings that down to a fraction of one."""
    matrix, places = rough.matrix, rough.inliers[:: len(rough.inliers) // _TRACKED + 1].copy()
    laid = cv2.warpAffine(first.grey, matrix, second.size, borderMode=cv2.BORDER_REPLICATE)
    moved, tracked, _ = cv2.calcOpticalFlowPyrLK(second.grey, laid, places, places.copy(), winSize=(11, 11), maxLevel=1)
    if (kept := tracked.ravel() > 0).sum() < _LEAST_MATCHES:
        return matrix
    rest, _ = cv2.estimateAffinePartial2D(moved[kept], places[kept], ransacReprojThreshold=0.6, maxIters=100)
    return matrix if rest is None else np.asarray(rest @ np.vstack([matrix, [0, 0, 1]]), np.float64)


def scaled(pixels: Pixels, side: int) -> Pixels:
    height, width = pixels.shape[:2]
    scale = side / max(height, width)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if scale < 0.6 else cv2.INTER_LINEAR)
