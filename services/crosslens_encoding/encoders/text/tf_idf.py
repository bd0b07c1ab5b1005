"""tf-idf (Spärck Jones, 1972): count · (1 + ln((1 + items) / (1 + items with the term))), to unit length."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from crosslens.errors import TooLittleDataError
from crosslens.norms import unit_length
from crosslens.tensors import Sparse
from crosslens_encoding.encoders import Encoder
from crosslens_encoding.encoders.shuffling import shuffled
from crosslens_encoding.encoders.text.lookup import look_up

_MOST_ENTRIES = 2**22


class TfIdf(Encoder):
    """A term that the sample lacks has the highest weight."""

    def fit(self, features: Sequence[Sparse]) -> None:
        seen, entries = [], 0
        for feature in shuffled(features):
            seen.append(feature.indices)
            entries += len(seen[-1])
            if entries >= _MOST_ENTRIES:
                break
        if not entries:
            raise TooLittleDataError("an item with words or keypoints, and the sample has none")
        indices, counts = np.unique(np.concatenate(seen), return_counts=True)
        idf = 1 + np.log((1 + len(seen)) / (1 + np.append(counts, 0)), dtype=np.float32)
        self.learned = {"indices": indices, "idf": idf[:-1], "unseen": np.array(idf[-1])}

    def transform(self, feature: Sparse) -> Sparse:
        found, places = look_up(self.learned["indices"], feature.indices)
        idf = np.full(len(found), self.learned["unseen"])
        idf[found] = self.learned["idf"][places]
        return replace(feature, values=unit_length(feature.values * idf))
