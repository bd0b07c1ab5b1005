"""The table of signals. A row names its stages, and each stage is a file of that name in its own service."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from crosslens import limits
from crosslens.errors import InvalidArgumentError
from crosslens.internal.v1.records_pb2 import CollectionSettings

Medium: TypeAlias = Literal["picture", "text"]


@dataclass(frozen=True)
class Vector:
    """One vector that a signal stores for a part."""

    name: str
    medium: Medium
    """What it is made from, and so whether the image or the text service has its extractor."""
    extractor: str
    encoders: tuple[str, ...] = ()
    sparse: bool = False
    idf: bool = False
    """Whether Qdrant weighs each dimension by its inverse document frequency."""
    details: str = ""
    """The signal's sparse vector that is returned with this one's matches, and is not itself searched."""


@dataclass(frozen=True)
class Signal:
    """One named way to score an item for a query."""

    name: str
    vectors: tuple[Vector, ...]
    scale: str
    """The gateway's way to bring its scores to the common scale."""
    weight: float
    shared_space: bool = False
    """Whether a query vector of one medium is compared with the stored vectors of every medium."""


SIGNALS = {
    signal.name: signal
    for signal in (
        Signal(
            "semantic",
            vectors=(
                Vector("picture", "picture", "picture_embedding", details="hubness"),
                Vector("text", "text", "text_embedding"),
                Vector("hubness", "picture", "picture_embedding", encoders=("hubness",), sparse=True),
            ),
            scale="standard_score",
            weight=1,
            shared_space=True,
        ),
        Signal(
            "words",
            vectors=(
                Vector("bm25", "text", "terms", encoders=("bm25",), sparse=True, idf=True, details="presence"),
                Vector("presence", "text", "terms", encoders=("presence",), sparse=True),
            ),
            scale="coverage",
            weight=2,
        ),
    )
}
DEFAULT_SIGNALS = ("semantic", "words")


@dataclass(frozen=True)
class StoredVector:
    """A signal's vector at the version that a collection uses."""

    signal: Signal
    vector: Vector
    version: int

    @property
    def name(self) -> str:
        return f"{self.signal.name}.{self.vector.name}@{self.version}"

    @property
    def searched(self) -> bool:
        return all(other.details != self.vector.name for other in self.signal.vectors)

    @property
    def details(self) -> str | None:
        """The stored name of the vector that holds its details."""
        return f"{self.signal.name}.{self.vector.details}@{self.version}" if self.vector.details else None


def stored_vectors(settings: CollectionSettings) -> Iterator[StoredVector]:
    for name, version in sorted(settings.signals.items()):
        for vector in SIGNALS[name].vectors:
            yield StoredVector(SIGNALS[name], vector, version)


def extractors(settings: CollectionSettings, medium: Medium) -> list[str]:
    return sorted({stored.vector.extractor for stored in stored_vectors(settings) if stored.vector.medium == medium})


def check_signals(names: Iterable[str], field: str = "signals") -> None:
    for name in names:
        if name not in SIGNALS:
            raise InvalidArgumentError(field, f'there is no signal "{name}"; choose from {", ".join(SIGNALS)}')


def check_weights(weights: Mapping[str, float], field: str) -> None:
    check_signals(weights, field)
    for name, weight in weights.items():
        if not 0 <= weight <= limits.WEIGHT:
            raise InvalidArgumentError(f"{field}.{name}", f"{weight} is not between 0 and {limits.WEIGHT:,}")
