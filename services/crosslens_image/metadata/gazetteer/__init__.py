"""The town nearest to a point, from GeoNames. `scripts/gazetteer.py` makes the file, and NOTICE gives its credit."""

import math
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

FILE = Path(__file__).with_name("towns.npz")
STEPS_PER_DEGREE = 180  # The finest that fits 16 bits: about 600 m.
STEPS_PER_DOUBLING = 4  # of a population

_FARTHEST_KM = 100
_KM_PER_DEGREE = 111.2
_PEOPLE_PER_KM2 = 6000


class Place(NamedTuple):
    town: str
    region: str
    country: str


def nearest_town(latitude: float, longitude: float) -> Place | None:
    """GeoNames lists districts as towns, so each town covers a disc that fits its people, and a city outranks them."""
    towns = _towns()
    band = (latitude + np.array([-1, 1]) * _FARTHEST_KM / _KM_PER_DEGREE) * STEPS_PER_DEGREE
    rows = slice(*np.searchsorted(towns["latitude"], band.astype(np.int16)))
    north = towns["latitude"][rows] / STEPS_PER_DEGREE - latitude
    east = np.abs(towns["longitude"][rows] / STEPS_PER_DEGREE - longitude)
    east = np.minimum(east, 360 - east) * math.cos(math.radians(latitude))
    km = np.sqrt(north**2 + east**2) * _KM_PER_DEGREE
    near = np.flatnonzero(km <= _FARTHEST_KM)
    if not near.size:
        return None
    km, near = km[near], near + rows.start
    people = 2 ** (towns["population"][near] / STEPS_PER_DOUBLING)
    radius = np.sqrt(people / _PEOPLE_PER_KM2 / math.pi)
    best, regions = km.argmin(), towns["region"][near]
    covering = (km <= radius) & (regions == regions[best])  # No city reaches across a border.
    if covering.any():
        peers = covering & (people >= people[covering].max() / 2)
        best = np.where(peers, km / radius, np.inf).argmin()
    return Place(_line("names", near[best]), *_line("regions", regions[best]).split("\t"))


def _line(text: str, number: int) -> str:
    start, end = _line_breaks(text)[number : number + 2]
    return _towns()[text][start + 1 : end].tobytes().decode()


@cache
def _line_breaks(text: str) -> NDArray[np.intp]:
    return np.flatnonzero(_towns()[text] == ord("\n"))


@cache
def _towns() -> dict[str, NDArray[Any]]:
    """Columns in order of latitude, and two texts with a line break on both sides of each line."""
    with np.load(FILE) as arrays:
        return dict(arrays)
