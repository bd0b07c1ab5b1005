"""Learning from labelled items: one feature matrix from all their views, and classifiers of its rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Learned = dict[str, NDArray[Any]]
type Labels = NDArray[np.intp]
"""Each row's class, counted from 0."""
