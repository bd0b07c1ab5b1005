"""From the logarithms of odds to probabilities."""

import numpy as np

from crosslens.tensors import Dense


def softmax(logits: Dense) -> Dense:
    """The floor keeps out subnormal numbers, which make later products many times slower."""
    powers = np.exp(np.maximum(logits - logits.max(axis=-1, keepdims=True), -30))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True), np.float32)
