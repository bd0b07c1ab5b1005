"""What is known of a stage without importing its code."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

type Kind = Literal[
    "picture",
    "text",
    "sound",
    "vector",
    "pair",
    "descriptors",
    "centroids",
    "mixture",
    "atoms",
    "codes",
    "dense",
    "sparse",
    "stored",
    "score",
]
"""What flows between stages. A dictionary gives descriptors together with its centroids, mixture or atoms."""

type Role = Literal["prepare", "extract", "encode", "join", "store", "rescore"]
"""The first two are the image or text service's, the next two encoding's, and then come Qdrant and ranking."""

type Value = int | float | str


@dataclass(frozen=True)
class Parameter:
    default: Value
    least: float = 0
    most: float = 0
    choices: tuple[str, ...] = ()
    """A text that has none is a name, which has to be given."""


@dataclass(frozen=True)
class Stage:
    """The stage `colour-layout` of the group `colour` is the class `ColourLayout` in `colour/colour_layout.py`."""

    name: str
    group: str
    role: Role
    gives: Mapping[Kind, Kind]
    """What it gives, by what it takes."""
    summary: str
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    """The keyword arguments of its class. The first may be given without its name."""
    trained: bool = False
    uses_model: bool = False
    """Whether its class takes the name of the collection's model."""
    palettes: bool = False
    """Whether it describes colours alone, and so can score a palette."""
    extra: str = ""
    """The optional extra that it needs."""
