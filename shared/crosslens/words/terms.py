"""An item's `terms` feature, which the text service makes and the encoders read."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from crosslens.tensors import Sparse


class FieldTerms(NamedTuple):
    """The terms of one field, list element or passage."""

    indices: Sequence[int]
    """One for each occurrence."""
    length: float
    """How many plain words it has. 0 for exact keys."""
    weight: float


def join_fields(fields: Iterable[FieldTerms]) -> Sparse:
    """Each field is a heading (how many terms follow, its length), and then its terms with its weight."""
    indices: list[int] = []
    values: list[float] = []
    for field in fields:
        indices += [len(field.indices), *field.indices]
        values += [field.length] + [field.weight] * len(field.indices)
    return Sparse(np.array(indices, np.uint32), np.array(values, np.float32))


def split_fields(feature: Sparse) -> Iterator[FieldTerms]:
    indices, values, heading = feature.indices.tolist(), feature.values.tolist(), 0
    while heading < len(indices):
        end = heading + 1 + indices[heading]
        yield FieldTerms(indices[heading + 1 : end], values[heading], values[end - 1])
        heading = end


def sparse(values: dict[int, float]) -> Sparse:
    return Sparse(np.array(list(values), np.uint32), np.array(list(values.values()), np.float32))
