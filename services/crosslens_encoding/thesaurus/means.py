"""Each term's mean visual vector, and how alike those of two terms are."""

from collections.abc import Sequence

import numpy as np

from crosslens.tensors import Dense
from crosslens_encoding.thesaurus.weights import Rows


def mean_vector(vectors: Dense, rows: Rows) -> Dense:
    """m = the mean of the vectors of the items that have the term."""
    return np.asarray(vectors[rows].mean(axis=0))


def looks(vectors: Dense, terms: Sequence[Rows]) -> Dense:
    """A row for each term: v = √r (m - c) / |m - c|, where c is the mean of all N vectors.

    r = max(0, 1 - s² (1/n - 1/N) / |m - c|²) is the share of |m - c|² that n rows picked at random would not have, s²
    being the vectors' total variance. It is about 0 for filler, whose items look like any others.
    """
    centre, variance = vectors.mean(axis=0), vectors.var(axis=0, ddof=1).sum()
    found = np.zeros((len(terms), vectors.shape[1]), np.float32)
    for look, rows in zip(found, terms, strict=True):
        offset = mean_vector(vectors, rows) - centre
        squared, chance = offset @ offset, variance * (1 / len(rows) - 1 / len(vectors))
        if squared > chance > 0:
            look[:] = offset * np.sqrt(squared - chance) / squared
    return found


def similarities(of_terms: Dense, asked: Sequence[int]) -> Dense:
    """Each term's v · u, where u is the unit vector along the sum of the asked terms' v."""
    wanted = of_terms[list(asked)].sum(axis=0)
    return np.asarray(of_terms @ wanted / (np.linalg.norm(wanted) or 1))
