"""One file per way to map a feature to a vector. The table of stages names them."""

from collections.abc import Iterable, Sequence
from typing import Any

from numpy.typing import NDArray


class Encoder:
    """Built from its stage's arguments. A stored vector and a query vector are made so that their dot product is the
    score, unless a later stage names a distance. Transforming is thread-safe.
    """

    learned: dict[str, NDArray[Any]]
    """All that `fit` found, as plain arrays. It is stored, and given to a new instance in place of `fit`."""

    def fit(self, features: Sequence[Any]) -> None:
        """Learn from a sample, with the same result each time. It is lazy: each pass runs the earlier stages again."""
        self.learned = {}

    def transform(self, feature: Any) -> Any:
        raise NotImplementedError

    def transform_all(self, features: Iterable[Any]) -> Iterable[Any]:
        """For a stage that is faster on many at once."""
        return map(self.transform, features)

    def transform_query(self, feature: Any) -> Any:
        return self.transform(feature)

    def transform_across(self, feature: Any) -> Any:
        """For a query from the model's other tower, which lies apart from the features that were learnt from."""
        return self.transform_query(feature)
