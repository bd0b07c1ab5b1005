"""What a service tells of its state when it is asked."""

from collections.abc import Mapping
from typing import NamedTuple


class Reading(NamedTuple):
    """A gauge with one label, and its value for each value of that."""

    name: str
    meaning: str
    label: str
    values: Mapping[str, float]
