"""A parsed filter."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

type Path = tuple[str, ...]
"""A field's name, then the keys that lead into it."""


@dataclass(frozen=True)
class Equals:
    path: Path
    text: str


@dataclass(frozen=True)
class Exists:
    path: Path


@dataclass(frozen=True)
class Range:
    """Dates are in seconds since 1970. The bounds are named as Qdrant names them."""

    path: Path
    kind: Literal["number", "date"]
    gt: float | None = None
    gte: float | None = None
    lt: float | None = None
    lte: float | None = None


@dataclass(frozen=True)
class Near:
    path: Path
    lat: float
    lon: float
    metres: float


@dataclass(frozen=True)
class HasId:
    id: str


@dataclass(frozen=True)
class Not:
    part: Filter


@dataclass(frozen=True)
class And:
    parts: tuple[Filter, ...]


@dataclass(frozen=True)
class Or:
    parts: tuple[Filter, ...]


type Filter = Equals | Exists | Range | Near | HasId | Not | And | Or

EVERYTHING = And(())


def paths_in(filter: Filter) -> Iterator[Path]:
    if isinstance(filter, And | Or):
        for part in filter.parts:
            yield from paths_in(part)
    elif isinstance(filter, Not):
        yield from paths_in(filter.part)
    elif not isinstance(filter, HasId):
        yield filter.path


def conjuncts(filter: Filter) -> list[Filter]:
    """The conditions that must all hold."""
    return [each for part in filter.parts for each in conjuncts(part)] if isinstance(filter, And) else [filter]


def fields_in(filter: Filter) -> set[str]:
    """The top-level names of the fields that it reads. An item's id is not a field."""
    return {path[0] for path in paths_in(filter)}
