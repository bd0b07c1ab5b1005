"""Dense vectors, sparse vectors and local descriptors, and their form in messages."""

import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from crosslens.internal.v1.records_pb2 import Tensor, Tensors

type Dense = NDArray[np.float32]


@dataclass(frozen=True)
class Sparse:
    indices: NDArray[np.uint32]
    values: Dense
    words: Sequence[str] = ()
    """A spelling for each index, where they are terms."""


@dataclass(frozen=True)
class Descriptors:
    """A picture's local descriptors, the strongest first. There may be none."""

    rows: Dense
    places: Dense
    """For each row: x and y in pixels, the patch's size, and its angle in radians."""
    step: float = 0
    """If set, every value is from 0 to 255 of these steps, and is kept in one byte."""


type Array = Dense | Sparse
type Feature = Array | Descriptors


def pack(array: Feature) -> Tensor:
    if isinstance(array, Sparse):
        return Tensor(values=_floats(array.values), indices=array.indices.astype("<u4").tobytes(), words=array.words)
    if isinstance(array, Descriptors):
        values = np.rint(array.rows / array.step).astype(np.uint8).tobytes() if array.step else _floats(array.rows)
        return Tensor(values=values, columns=array.rows.shape[1], places=_floats(array.places), step=array.step)
    return Tensor(values=_floats(array))


def dense(values: Sequence[float]) -> Dense:
    """From a library's list, in half the time that NumPy takes to read one. It cannot be written to."""
    return np.frombuffer(struct.pack(f"{len(values)}f", *values), np.float32)


def values_of(tensor: Tensor) -> Dense:
    return np.frombuffer(tensor.values, "<f4")


def unpack(tensor: Tensor) -> Array:
    if tensor.HasField("indices"):
        return Sparse(np.frombuffer(tensor.indices, "<u4"), values_of(tensor), tensor.words)
    return values_of(tensor)


def unpack_feature(tensor: Tensor) -> Feature:
    return descriptors_of(tensor) if tensor.columns else unpack(tensor)


def descriptors_of(tensor: Tensor) -> Descriptors:
    values = np.frombuffer(tensor.values, np.uint8) * np.float32(tensor.step) if tensor.step else values_of(tensor)
    return Descriptors(
        values.reshape(-1, tensor.columns), np.frombuffer(tensor.places, "<f4").reshape(-1, 4), tensor.step
    )


def pack_all(arrays: Mapping[str, Array]) -> Tensors:
    return Tensors(named={name: pack(array) for name, array in arrays.items()})


def unpack_all(tensors: Tensors) -> dict[str, Array]:
    return {name: unpack(tensors.named[name]) for name in tensors.named}


def _floats(values: Dense) -> bytes:
    return values.astype("<f4", copy=False).tobytes()
