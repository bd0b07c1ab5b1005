"""A signal's encoders, one after another."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

from crosslens.methods.steps import Step
from crosslens.wiring.stages import Stages
from crosslens_encoding.encoders import Encoder

type Use = Literal["transform", "transform_query", "transform_across"]

_ENCODERS = Stages[Encoder]("crosslens_encoding.encoders")


class Mapped(Sequence[Any]):
    """Computes each member when it is asked for, so that a sample is held only in its smallest form."""

    def __init__(self, function: Callable[[Any], Any], members: Sequence[Any]) -> None:
        self._function, self._members = function, members

    def __len__(self) -> int:
        return len(self._members)

    def __getitem__(self, index: Any) -> Any:
        found = self._members[index]
        return Mapped(self._function, found) if isinstance(index, slice) else self._function(found)


class Chain:
    def __init__(self, steps: Sequence[Step], model: str = "") -> None:
        self.encoders = [_ENCODERS.build(step, model) for step in steps]

    def fit(self, features: Sequence[Any]) -> None:
        for encoder in self.encoders:
            encoder.fit(features)
            features = Mapped(encoder.transform, features)

    def encode(self, feature: Any, use: Use = "transform") -> Any:
        for encoder in self.encoders:
            feature = getattr(encoder, use)(feature)
        return feature

    def encode_all(self, features: Iterable[Any]) -> Iterable[Any]:
        for encoder in self.encoders:
            features = encoder.transform_all(features)
        return features
