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

    The mean of n rows picked at random has |m - c|² = f tr(Σ) on average, with a deviation of about f √(2 tr(Σ²)),
    where f = 1/n - 1/N and Σ is the vectors' covariance. r = 1 - f tr(Σ) / |m - c|² is the share that chance does not
    explain. It is 0 for a term within three deviations of chance, such as filler, whose items look like any others.
    """
    centre = vectors.mean(axis=0)
    centred = vectors - centre
    covariance = centred.T @ centred / (len(vectors) - 1)
    usual, deviation = np.trace(covariance), np.sqrt(2) * np.linalg.norm(covariance)
    found = np.zeros((len(terms), vectors.shape[1]), np.float32)
    for look, rows in zip(found, terms, strict=True):
        offset = mean_vector(vectors, rows) - centre
        squared, f = offset @ offset, 1 / len(rows) - 1 / len(vectors)
        if squared > f * (usual + 3 * deviation) > 0:
            look[:] = offset * np.sqrt(squared - f * usual) / squared
    return found


def similarities(of_terms: Dense, asked: Sequence[int]) -> Dense:
    """Each term's v · u, where u is the unit vector along the sum of the asked terms' v."""
    wanted = of_terms[list(asked)].sum(axis=0)
    return np.asarray(of_terms @ wanted / (np.linalg.norm(wanted) or 1))
