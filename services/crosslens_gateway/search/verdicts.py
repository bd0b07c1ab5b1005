"""Joins the signals' verdicts on which candidates are confident."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from crosslens_gateway.search.scales import Scaled


def verdicts(clauses: Sequence[Sequence[Scaled]], allowed: NDArray[np.bool_]) -> tuple[list[bool], list[str]]:
    """Which candidates are confident under some clause and plausible under the rest, and the words that others lack.

    `clauses` has the signals that have a say under each clause.
    """
    sure, plausible, in_part = np.zeros((3, len(clauses), len(allowed)), bool)
    for n, signals in enumerate(clauses):
        for each in signals:
            sure[n] |= each.confident
            plausible[n] |= each.confident | each.plausible
            in_part[n] |= each.shows_part
    confident, lacking = allowed & sure.any(axis=0) & plausible.all(axis=0), [""] * len(allowed)
    for n, signals in enumerate(clauses):
        doubted = np.flatnonzero(allowed & ~confident & in_part[n] & np.delete(plausible, n, axis=0).all(axis=0))
        for each, m in product(signals, doubted.tolist()):
            lacking[m] = each.lacking(m) or lacking[m]
    return confident.tolist(), lacking
