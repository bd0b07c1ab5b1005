import numpy as np

from crosslens_cli.evaluation.measures.grades import RANKS, Grades, Values

RECALL_LEVELS = np.arange(11) / 10


def precision_recall(grades: Grades) -> Values:
    """Interpolated precision: at each level, the best precision at that recall or more, averaged over the queries."""
    found = grades.hits.cumsum(1)
    precision, recall = found / RANKS, found / grades.relevant[:, None]
    return np.array([(precision * (recall >= level)).max(1).mean() for level in RECALL_LEVELS])
