import numpy as np

from crosslens_cli.evaluation.measures.grades import Grades, Values


def precision(grades: Grades, k: int) -> Values:
    """The share of the first k places that hold a relevant item."""
    return np.asarray(grades.hits[:, :k].sum(1) / k)
