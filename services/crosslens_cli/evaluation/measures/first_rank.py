import numpy as np

from crosslens_cli.evaluation.measures.grades import DEPTH, RANKS, Grades, Values


def first_rank(grades: Grades) -> Values:
    """The rank of the first relevant hit. If there is none, the first rank that was not looked at."""
    return np.asarray(np.where(grades.hits, RANKS, DEPTH + 1).min(1), float)
