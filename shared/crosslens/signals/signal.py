"""What a signal consists of."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from crosslens.methods.steps import Step
from crosslens.pieces import Kind

type Medium = Literal["picture", "text", "sound", "vector"]


@dataclass(frozen=True)
class Extraction:
    """The stages that make one feature: any that prepare a picture, and then an extractor."""

    medium: Medium
    steps: tuple[Step, ...]
    model: str = ""
    """The coming model, if it uses that in place of the collection's."""

    @cached_property
    def name(self) -> str:
        """What messages call the feature."""
        return " ".join(map(str, self.steps)) + (f" of {self.model}" if self.model else "")

    @property
    def of_model(self) -> bool:
        return self.steps[-1].stage.uses_model


@dataclass(frozen=True)
class Vector:
    """One vector that a signal stores for a part."""

    name: str
    extraction: Extraction
    encoders: tuple[Step, ...] = ()
    sparse: bool = False
    idf: bool = False
    """Whether Qdrant weighs each dimension by its inverse document frequency."""
    details: str = ""
    """The signal's sparse vector that is returned with this one's matches, and is not itself searched."""
    norm: float | None = None
    """The order of the Minkowski distance that scores it, in place of the dot product."""
    quantisation: str = ""
    queries: tuple[Extraction, ...] = ()
    """The features that its encoders take as a query, if that is not just its own."""
    spread: Kind | None = None
    """Set if its feature has several rows. The first is the part's own vector, and each other makes such a piece."""

    @property
    def askers(self) -> tuple[Extraction, ...]:
        return self.queries or (self.extraction,)

    @property
    def medium(self) -> Medium:
        return self.extraction.medium

    @property
    def visual(self) -> bool:
        """Whether it is a direction that stands for a picture, so that a mean of several stands for them all."""
        return self.medium == "picture" and not (self.sparse or self.norm)


@dataclass(frozen=True)
class SecondPass:
    """Scores the best hits of the other signals again, from their features."""

    extraction: Extraction
    rescorer: Step


@dataclass(frozen=True)
class Signal:
    """One way to score an item for a query."""

    vectors: tuple[Vector, ...]
    weight: float
    scale: str = "sample-score"
    """The gateway's way to bring its scores to the common scale."""
    shared_space: bool = False
    """Whether it stores the model's own vectors, so that a query of one medium is compared with those of every one."""
    second_pass: SecondPass | None = None
    reads: Extraction | None = None
    """The feature of a picture that its texts come from."""
    space: Step | None = None
    """The common space that its two vectors end in. A query of either side is compared with the other."""

    def __hash__(self) -> int:
        return hash(tuple(vector.extraction.name for vector in self.vectors))  # It is looked up for every vector made.

    def asker(self, vector: Vector) -> Vector:
        """The vector whose stages make a query for this one."""
        return self.vectors[1 - self.vectors.index(vector)] if self.space else vector

    @property
    def extractions(self) -> list[Extraction]:
        return [each.extraction for each in (*self.vectors, self.second_pass) if each] + (
            [self.reads] if self.reads else []
        )

    @property
    def query_extractions(self) -> list[Extraction]:
        return [each for vector in self.vectors for each in vector.askers] if self.vectors else self.extractions

    @property
    def trained(self) -> bool:
        return bool(self.space) or any(step.stage.trained for vector in self.vectors for step in vector.encoders)

    @property
    def takes_colours(self) -> bool:
        return not self.space and any(vector.extraction.steps[-1].stage.palettes for vector in self.vectors)

    @property
    def of_model(self) -> bool:
        return any(extraction.of_model for extraction in self.extractions)
