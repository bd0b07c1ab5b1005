"""All of one signal's encoders: a chain for each vector, and the common space that two may end in."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from crosslens.signals.signal import Signal, Vector
from crosslens.training.archives import Learner
from crosslens.wiring.stages import Stages
from crosslens_encoding.encoders.chain import Chain, Use
from crosslens_encoding.encoders.spaces import CommonSpace, Side

_SPACES = Stages[CommonSpace]("crosslens_encoding.encoders.spaces")


class SignalEncoders:
    def __init__(self, signal: Signal, model: str = "") -> None:
        self._chains = {vector.name: Chain(vector.encoders, model) for vector in signal.vectors}
        self._space: CommonSpace | None = None
        if signal.space:
            arguments = {name: value for name, value in signal.space.arguments.items() if name != "label"}
            self._space = _SPACES.find(signal.space.name)(**arguments)

    @property
    def learners(self) -> list[Learner]:
        encoders = [encoder for chain in self._chains.values() for encoder in chain.encoders]
        return [*encoders, self._space] if self._space else [*encoders]

    def fit(self, samples: Sequence[Sequence[Any]], classes: Sequence[int]) -> None:
        """A sample for each vector. For a common space they are pairs, each of a class."""
        for chain, sample in zip(self._chains.values(), samples, strict=True):
            chain.fit(sample)
        if self._space:
            first, second = (
                np.array([*map(chain.encode, sample)])
                for chain, sample in zip(self._chains.values(), samples, strict=True)
            )
            self._space.fit(first, second, np.array(classes, np.intp))

    def encode(self, vector: Vector, feature: Any, use: Use = "transform") -> Any:
        chain = self._chains[vector.name]
        if not self._space:
            return chain.encode(feature, use)
        side: Side = 0 if vector.name == "first" else 1
        made = chain.encode(feature)
        return (self._space.stored if use == "transform" else self._space.query)(side, made) if made.any() else made[:0]

    def encode_all(self, vector: Vector, features: Iterable[Any]) -> Iterable[Any]:
        """The vectors to store."""
        if self._space:
            return (self.encode(vector, feature) for feature in features)
        return self._chains[vector.name].encode_all(features)
