"""Static int8 for linear layers, with a scale and a zero point for every input channel.

Integer matrix products allow only one scale for a whole input. So each channel is divided by its own scale first, and
the weights are multiplied by it, as in SmoothQuant (Xiao et al., 2023). `scripts/calibrate.py` chooses the scales.

A few hidden channels reach far higher than the rest. Each is split into copies (after Zhao et al., 2019), and every
copy takes up the count where the one before it saturates, so that the copies' sum has both range and fine steps.
"""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float32]
CALIBRATION = Path(__file__).with_name("calibration.npz")


@dataclass(frozen=True)
class Grid:
    """How a layer's input becomes bytes, channel by channel: `clip(round(x / scale + zero), 0, 255)`."""

    scale: Floats
    zero: Floats
    mean: Floats
    """The input's mean, at which the layer is made exact."""
    drift: Floats
    """The mean of what rounding adds, in steps. After a GELU it is far from zero: small negatives all round up."""
    copies: Floats
    """How many bytes each channel takes."""

    @property
    def channels(self) -> NDArray[np.intp]:
        """The channel that each byte comes from."""
        return np.repeat(np.arange(len(self.copies)), self.copies.astype(np.intp))

    def to_bytes(self) -> tuple[Floats, Floats]:
        """The factor and the offset that give each byte from its channel."""
        channels = self.channels
        earlier_copies = np.arange(len(channels)) - np.searchsorted(channels, channels)
        return np.reciprocal(self.scale[channels]), (self.zero[channels] - 255 * earlier_copies).astype(np.float32)


@dataclass(frozen=True)
class QuantisedLinear:
    """A layer over a grid's bytes: `bytes @ weight.T * step + bias`."""

    weight: NDArray[np.int8]
    step: Floats
    bias: Floats


def quantise(weight: Floats, bias: Floats, grid: Grid, *, paired: bool = False) -> QuantisedLinear:
    """Round the weights, and move the mean error of all rounding into the bias (Nagel et al., 2019).

    A CPU without VNNI adds the products of two neighbouring bytes in 16 bits. With `paired`, the steps are just coarse
    enough that no such sum overflows, which leaves them finer than the usual remedy of 7-bit weights does.
    """
    scaled = weight * grid.scale
    largest = np.abs(scaled).max(axis=1)
    if paired:
        sums = np.add.reduceat(scaled[:, grid.channels], range(0, len(grid.channels), 2), axis=1)
        largest = np.maximum(largest, np.abs(sums).max(axis=1))
    step = largest / 127
    rounded = np.round(scaled / step[:, None])
    mean_bytes = grid.mean.astype(np.float64) / grid.scale + grid.zero + grid.drift
    corrected = bias + weight @ grid.mean - rounded @ mean_bytes * step
    return QuantisedLinear(rounded.astype(np.int8).take(grid.channels, axis=1), step, corrected.astype(np.float32))


def load_grids(path: Path = CALIBRATION) -> dict[str, Grid]:
    with np.load(path) as layers:
        return {name: Grid(*rows.astype(np.float32)) for name, rows in layers.items()}


def save_grids(grids: dict[str, Grid], path: Path = CALIBRATION) -> None:
    layers = {name: np.stack([getattr(grid, field.name) for field in fields(Grid)]) for name, grid in grids.items()}
    np.savez_compressed(path, allow_pickle=False, **{name: rows.astype(np.float16) for name, rows in layers.items()})
