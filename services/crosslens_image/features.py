"""Picture extractors with what prepares their pixels, and the features of decoded pixels."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from crosslens.inference.preprocessing import Pixels, Preprocessing
from crosslens.internal.v1.records_pb2 import Tensor
from crosslens.signals.signal import Extraction
from crosslens.tensors import pack
from crosslens_image.extractors import EXTRACTORS, Extractor


@dataclass(frozen=True)
class Describer:
    extractor: Extractor
    preparers: Sequence[Any]
    version: str
    """Its folder in the feature cache."""

    def __call__(self, pixels: Mapping[Preprocessing, Pixels]) -> Tensor:
        prepared = pixels[self.extractor.preprocessing]
        for preparer in self.preparers:
            prepared = preparer.prepare(prepared)
        return pack(self.extractor.extract(prepared))


def describers(extractions: Iterable[Extraction], model: str) -> dict[str, Describer]:
    """By the name of the feature."""
    return {extraction.name: _describer(extraction, model) for extraction in extractions}


def _describer(extraction: Extraction, model: str) -> Describer:
    *preparing, last = extraction.steps
    *preparers, extractor = built = [EXTRACTORS.get(step, extraction.model or model) for step in extraction.steps]
    marks = [*(step.name for step in preparing), *(value for step in extraction.steps for value in step.values)]
    version = "-".join(map(str, [*marks, *(stage.version for stage in built)]))
    return Describer(extractor, preparers, f"{last.name}/{version}")


def preprocessings(wanted: Mapping[str, Describer]) -> frozenset[Preprocessing]:
    return frozenset(describer.extractor.preprocessing for describer in wanted.values())
