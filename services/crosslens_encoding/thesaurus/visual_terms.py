"""What one sample of a collection says of its terms. Each figure is computed when it is first asked for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from crosslens.tensors import Dense
from crosslens_encoding.thesaurus.means import looks, similarities
from crosslens_encoding.thesaurus.weights import Distributions, Rows, reweight

_LEAST_ITEMS = 5
_MOST_TERMS_OF_A_TEXT = 16
_LEAST_SIMILARITY = 0.1


@dataclass(frozen=True)
class Term:
    spelling: str
    rows: Rows


class VisualTerms:
    def __init__(self, vectors: Dense, terms: Mapping[int, Term]) -> None:
        self._vectors = vectors
        self._terms = {index: term for index, term in terms.items() if len(term.rows) >= _LEAST_ITEMS}
        self._weights: dict[int, Dense] = {}

    def __len__(self) -> int:
        return len(self._vectors)

    def known(self, terms: Iterable[int]) -> list[int]:
        return list(islice((term for term in dict.fromkeys(terms) if term in self._terms), _MOST_TERMS_OF_A_TEXT))

    def reweight(self, seed: Dense, asked: Iterable[int], own: Iterable[int]) -> Dense:
        of_asked, of_own = ([self._weights_of(term) for term in self.known(terms)] for terms in (asked, own))
        return reweight(seed, self._centre, of_asked, of_own) if of_asked or of_own else seed

    def related(self, terms: Iterable[int], limit: int) -> list[tuple[str, float]]:
        """The spellings and similarities of the other terms that look like these, the most alike first."""
        indices = list(self._terms)
        if not (asked := [indices.index(term) for term in self.known(terms)]):
            return []
        alike = similarities(self._looks, asked)
        alike[asked] = 0
        best = np.argsort(-alike, kind="stable")[:limit]
        return [(self._terms[indices[n]].spelling, float(alike[n])) for n in best if alike[n] >= _LEAST_SIMILARITY]

    def _weights_of(self, term: int) -> Dense:
        if term not in self._weights:
            self._weights[term] = self._distributions.weights(self._terms[term].rows)
        return self._weights[term]

    @cached_property
    def _centre(self) -> Dense:
        return np.asarray(self._vectors.mean(axis=0))

    @cached_property
    def _distributions(self) -> Distributions:
        return Distributions(self._vectors)

    @cached_property
    def _looks(self) -> Dense:
        return looks(self._vectors, [term.rows for term in self._terms.values()])
