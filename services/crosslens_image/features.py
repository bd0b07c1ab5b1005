"""A collection's picture extractors, and their features for decoded pixels."""

from collections.abc import Mapping

from crosslens.inference.preprocessing import Preprocessing
from crosslens.internal.v1.records_pb2 import CollectionSettings, Tensor
from crosslens.signals import extractors
from crosslens.tensors import pack
from crosslens.wiring.stages import Stages
from crosslens_image.decoders.orders import Decoded
from crosslens_image.extractors import Extractor


class Extractors:
    def __init__(self) -> None:
        self._stages = Stages[Extractor]("crosslens_image.extractors")

    def of(self, settings: CollectionSettings) -> dict[str, Extractor]:
        return {name: self._stages.get(name, settings.model) for name in extractors(settings, "picture")}


def preprocessings(wanted: Mapping[str, Extractor]) -> frozenset[Preprocessing]:
    return frozenset(extractor.preprocessing for extractor in wanted.values())


def extract(decoded: Decoded, wanted: Mapping[str, Extractor]) -> dict[str, Tensor]:
    return {name: pack(each.extract(decoded.pixels[each.preprocessing])) for name, each in wanted.items()}
