"""One file per way to describe a text. The table of stages names them."""

from collections.abc import Sequence
from dataclasses import dataclass

from crosslens.fields import Text
from crosslens.internal.v1.records_pb2 import FieldSet
from crosslens.internal.v1.text_pb2 import QueryWords
from crosslens.tensors import Array
from crosslens.v1.collections_pb2 import Tuning


@dataclass(frozen=True)
class Content:
    """What there is to read in one part of an item."""

    prose: str
    """What a model reads."""
    texts: Sequence[Text] = ()
    keys: Sequence[Text] = ()
    """What names the item exactly."""
    field_sets: Sequence[FieldSet] = ()


class Extractor:
    """Built from its stage's arguments. Thread-safe."""

    version: str | None = None
    """Changes whenever the same prose would give another feature. None for one that is not to be cached."""
    stands_in_for_pictures = False
    """Whether items need it only when they have no picture."""
    reads = ""
    """The feature of each picture whose words it takes, in place of the item's own texts."""

    def warm(self) -> None:
        pass

    def extract(self, contents: Sequence[Content], tuning: Tuning) -> Sequence[Array]:
        raise NotImplementedError

    def extract_query(self, text: str, words: QueryWords, tuning: Tuning) -> Array:
        return self.extract([Content(text)], tuning)[0]
