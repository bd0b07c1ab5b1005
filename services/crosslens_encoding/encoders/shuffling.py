"""A fair order in which to take as much of a sample as there is room for."""

from collections.abc import Iterator, Sequence

import numpy as np


def shuffled[Feature](features: Sequence[Feature]) -> Iterator[Feature]:
    """The same order each time. Only those that are taken are computed."""
    return (features[index] for index in np.random.default_rng(0).permutation(len(features)).tolist())
