"""How often each term occurs in a text, by the term's hash."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import xxhash

from crosslens.tensors import Sparse
from crosslens_text.analysis import terms_of


class Terms:
    version = None
    stands_in_for_pictures = False

    def __init__(self, model_name: str) -> None:
        pass

    def warm(self) -> None:
        pass

    def extract(self, texts: Sequence[str]) -> list[Sparse]:
        counts = [Counter(xxhash.xxh32_intdigest(term.encode()) for term in terms_of(text)) for text in texts]
        return [Sparse(np.fromiter(count, np.uint32), np.fromiter(count.values(), np.float32)) for count in counts]
