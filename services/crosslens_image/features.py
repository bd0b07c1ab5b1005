"""A picture's features, from the cache or from one decoding."""

from collections.abc import Mapping

from crosslens.inference.preprocessing import to_pixels
from crosslens.internal.v1.records_pb2 import CollectionSettings, Tensor
from crosslens.signals import extractors
from crosslens.tensors import pack
from crosslens.wiring.stages import Stages
from crosslens_image.decoding import decode
from crosslens_image.extractors import Extractor


class Extractors:
    def __init__(self) -> None:
        self._stages = Stages[Extractor]("crosslens_image.extractors")

    def of(self, settings: CollectionSettings) -> dict[str, Extractor]:
        return {name: self._stages.get(name, settings.model) for name in extractors(settings, "picture")}


def extract(data: bytes, wanted: Mapping[str, Extractor]) -> dict[str, Tensor]:
    sides = [max(e.preprocessing.side, e.preprocessing.crop or 0) for e in wanted.values()]
    picture = decode(data, max(sides, default=1))
    return {name: pack(e.extract(to_pixels(picture, e.preprocessing))) for name, e in wanted.items()}
