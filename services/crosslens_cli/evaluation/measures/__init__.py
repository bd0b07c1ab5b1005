"""The table of measures. Each gives a value for every query, and agrees with trec_eval where that has it."""

from collections.abc import Callable
from functools import partial

from crosslens_cli.evaluation.measures.average_precision import average_precision
from crosslens_cli.evaluation.measures.first_rank import first_rank
from crosslens_cli.evaluation.measures.grades import Grades, Values
from crosslens_cli.evaluation.measures.ndcg import ndcg
from crosslens_cli.evaluation.measures.precision import precision
from crosslens_cli.evaluation.measures.recall import recall
from crosslens_cli.evaluation.measures.reciprocal_rank import reciprocal_rank

_CUTOFFS = (1, 5, 10, 20)

MEASURES: dict[str, Callable[[Grades], Values]] = {
    "map": average_precision,
    "ndcg@10": partial(ndcg, k=10),
    **{f"precision@{k}": partial(precision, k=k) for k in _CUTOFFS},
    **{f"recall@{k}": partial(recall, k=k) for k in _CUTOFFS},
    "mrr": reciprocal_rank,
    "mean-rank": first_rank,
}


def direction(measure: str) -> int:
    """1 if more is better, and -1 if less is."""
    return -1 if measure == "mean-rank" else 1
