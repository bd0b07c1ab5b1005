import numpy as np

from crosslens_cli.evaluation.measures.grades import Grades, Values


def recall(grades: Grades, k: int) -> Values:
    """The share of the relevant items that are among the first k hits."""
    return np.asarray(grades.hits[:, :k].sum(1) / grades.relevant)
