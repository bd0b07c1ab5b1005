import numpy as np

from crosslens_cli.evaluation.measures.grades import RANKS, Grades, Values


def average_precision(grades: Grades) -> Values:
    """The precision at each relevant hit, summed, over the number of relevant items. One not found adds 0."""
    return np.asarray((grades.hits * grades.hits.cumsum(1) / RANKS).sum(1) / grades.relevant)
