import numpy as np

from crosslens_cli.evaluation.measures.grades import RANKS, Grades, Values


def ndcg(grades: Grades, k: int) -> Values:
    """Σ grade ÷ log₂(rank + 1) over the first k hits, as a share of the best possible (Järvelin and Kekäläinen)."""
    discounts = 1 / np.log2(RANKS[:k] + 1)
    return np.asarray(grades.found[:, :k] @ discounts / (grades.ideal[:, :k] @ discounts))
