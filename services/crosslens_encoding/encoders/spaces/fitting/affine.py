"""y = xW + b."""

from dataclasses import dataclass

import numpy as np

from crosslens.tensors import Dense


@dataclass(frozen=True)
class Affine:
    weights: Dense
    bias: Dense

    @classmethod
    def about(cls, mean: Dense, weights: Dense) -> Affine:
        """y = (x - mean)W."""
        return cls(weights, -mean @ weights)

    def __call__(self, rows: Dense) -> Dense:
        return rows @ self.weights + self.bias

    def then(self, after: Affine) -> Affine:
        return Affine(self.weights @ after.weights, after(self.bias))

    def beside(self, other: Affine) -> Affine:
        return Affine(np.hstack([self.weights, other.weights]), np.hstack([self.bias, other.bias]))
