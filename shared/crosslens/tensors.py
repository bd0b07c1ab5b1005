"""Dense and sparse vectors, and their form in messages."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from crosslens.internal.v1.records_pb2 import Tensor, Tensors

Dense: TypeAlias = NDArray[np.float32]


@dataclass(frozen=True)
class Sparse:
    indices: NDArray[np.uint32]
    values: Dense


Array: TypeAlias = Dense | Sparse


def pack(array: Array) -> Tensor:
    if isinstance(array, Sparse):
        return Tensor(values=array.values.astype("<f4").tobytes(), indices=array.indices.astype("<u4").tobytes())
    return Tensor(values=array.astype("<f4").tobytes())


def values_of(tensor: Tensor) -> Dense:
    return np.frombuffer(tensor.values, "<f4")


def unpack(tensor: Tensor) -> Array:
    if tensor.HasField("indices"):
        return Sparse(np.frombuffer(tensor.indices, "<u4"), values_of(tensor))
    return values_of(tensor)


def pack_all(arrays: Mapping[str, Array]) -> Tensors:
    return Tensors(named={name: pack(array) for name, array in arrays.items()})


def unpack_all(tensors: Tensors) -> dict[str, Array]:
    return {name: unpack(tensor) for name, tensor in tensors.named.items()}
