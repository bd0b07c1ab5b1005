"""Rankings as the measures see them: a row for each query."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

type Values = NDArray[np.float64]

DEPTH = 100
RANKS = np.arange(1, DEPTH + 1)


@dataclass(frozen=True)
class Grades:
    found: Values
    """The grade of the hit at each rank, and 0 past the last hit."""
    ideal: Values
    """The same for the best possible ranking."""
    relevant: Values
    """How many items are relevant, found or not. Never 0."""

    @property
    def hits(self) -> NDArray[np.bool_]:
        return self.found > 0


def grades_of(rankings: Sequence[Sequence[str]], relevant: Sequence[Mapping[str, int]], depth: int = DEPTH) -> Grades:
    found = [[grades.get(item, 0) for item in items] for items, grades in zip(rankings, relevant, strict=True)]
    ideal = [sorted(grades.values(), reverse=True) for grades in relevant]
    return Grades(_padded(found, depth), _padded(ideal, DEPTH), np.array([len(grades) for grades in relevant], float))


def _padded(rows: Sequence[Sequence[int]], width: int) -> Values:
    matrix = np.zeros((len(rows), width))
    for target, row in zip(matrix, rows, strict=True):
        target[: len(row)] = row[:width]
    return matrix
