"""Finds a text's terms among those that were learnt."""

import numpy as np
from numpy.typing import NDArray


def look_up(known: NDArray[np.uint32], terms: NDArray[np.uint32]) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
    """Which of the terms the sorted `known` has, and the places of those in it."""
    places = np.searchsorted(known, terms)
    found = np.searchsorted(known, terms, side="right") > places
    return found, places[found]
