"""Normalisations of a vector."""

import numpy as np

from crosslens.tensors import Dense


def unit_length(vectors: Dense) -> Dense:
    """Along the last axis. A zero vector stays zero."""
    lengths = np.sqrt(np.square(vectors).sum(axis=-1, keepdims=True))
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)


def signed_sqrt(vectors: Dense) -> Dense:
    return np.asarray(np.sign(vectors) * np.sqrt(np.abs(vectors)), np.float32)


def softmax(logits: Dense) -> Dense:
    """The floor keeps out subnormal numbers, which make later products many times slower."""
    powers = np.exp(np.maximum(logits - logits.max(axis=-1, keepdims=True), -30))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True), np.float32)
