import numpy as np

from crosslens_cli.evaluation.measures.grades import RANKS, Grades, Values


def reciprocal_rank(grades: Grades) -> Values:
    """1 ÷ the rank of the first relevant hit, or 0 if there is none."""
    return np.asarray((grades.hits / RANKS).max(1))
