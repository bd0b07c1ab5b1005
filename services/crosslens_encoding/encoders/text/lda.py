"""Latent Dirichlet allocation (Blei, Ng and Jordan, 2003): a text as a mixture θ of topics, each a distribution β.

θ is the variational estimate γ / Σ γ, at the fixed point of γ_k = α + Σ_w n_w φ_wk, with φ_wk ∝ β_kw exp ψ(γ_k).
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from crosslens.errors import TooLittleDataError
from crosslens.tensors import Dense, Sparse
from crosslens_encoding.encoders import Encoder
from crosslens_encoding.encoders.shuffling import shuffled
from crosslens_encoding.encoders.text.lookup import look_up

_VOCABULARY = 8192
_TEXTS_PER_TOPIC = 2
_ROUNDS, _TOLERANCE = 50, 1e-3

# What one pass may cost, in products of a topic and a term. A text's overhead is that of about 4,000 of them.
_WORK, _WORK_PER_TEXT = 36_000_000, 4000
_PASSES = 12
_TELLING = 0.01
"""A word with less than this share of the weight of its topic's likeliest is not listed."""


class Lda(Encoder):
    def __init__(self, topics: int) -> None:
        self._topics, self._prior = topics, 1 / topics

    def fit(self, features: Sequence[Sparse]) -> None:
        from scipy.sparse import csr_array
        from sklearn.decomposition import LatentDirichletAllocation

        texts = self._affordable(features)
        terms, words = _vocabulary(texts)
        known = [found for text in texts if len((found := _known(text, terms))[0])]
        if len(known) < (least := _TEXTS_PER_TOPIC * self._topics) or len(terms) < self._topics:
            raise TooLittleDataError(
                f"at least {least} texts that share at least {self._topics} words, "
                f"and the sample has {len(known)} that share {len(terms)}"
            )
        columns, counts = zip(*known, strict=True)
        starts = np.cumsum([0, *map(len, columns)])
        matrix = csr_array((np.concatenate(counts), np.concatenate(columns), starts), (len(known), len(terms)))
        model = LatentDirichletAllocation(
            self._topics,
            doc_topic_prior=self._prior,
            max_iter=_PASSES,
            max_doc_update_iter=_ROUNDS,
            mean_change_tol=_TOLERANCE,
            random_state=0,
        )
        shares = model.fit_transform(matrix).mean(axis=0)
        order = np.argsort(-shares, kind="stable")
        self.learned = {
            "terms": terms,
            "words": words,
            "shares": shares[order].astype(np.float32),
            "weights": np.ascontiguousarray(model.exp_dirichlet_component_[order].T, np.float32),
        }

    def transform(self, feature: Sparse) -> Dense:
        columns, counts = _known(feature, self.learned["terms"])
        if not len(columns):
            return np.zeros(self._topics, np.float32)
        weights = self.learned["weights"][columns].astype(np.float64)
        gamma = np.ones(self._topics)
        for _ in range(_ROUNDS):
            expected, last = _exp_digamma(gamma), gamma
            gamma = self._prior + expected * (counts / (weights @ expected + 1e-300) @ weights)
            if np.abs(gamma - last).sum() < _TOLERANCE * self._topics:
                break
        return np.asarray(gamma / gamma.sum(), np.float32)

    def topics(self, words: int) -> list[tuple[float, list[str]]]:
        """Each topic's share of the sample and its likeliest words, in the order of the dimensions: largest first."""
        listed = []
        for share, weights in zip(self.learned["shares"].tolist(), self.learned["weights"].T, strict=True):
            best = np.argsort(-weights, kind="stable")[:words]
            listed.append((share, self.learned["words"][best[weights[best] >= _TELLING * weights.max()]].tolist()))
        return listed

    def _affordable(self, features: Sequence[Sparse]) -> list[Sparse]:
        """As many texts as can be learnt from in bounded time, from all over the sample, with long ones cut."""
        texts, work = [], 0
        longest = _WORK // (4 * _TEXTS_PER_TOPIC * self._topics**2)
        for feature in shuffled(features):
            texts.append(text := _commonest(feature, longest))
            work += _WORK_PER_TEXT + self._topics * len(text.indices)
            if work > _WORK:
                break
        return texts


def _commonest(text: Sparse, most: int) -> Sparse:
    kept = np.argsort(-text.values, kind="stable")[:most]
    return Sparse(text.indices[kept], text.values[kept], [text.words[n] for n in kept.tolist() if text.words])


def _vocabulary(texts: Sequence[Sparse]) -> tuple[NDArray[np.uint32], NDArray[np.str_]]:
    """The commonest terms that are in more than one text, sorted, and a spelling of each."""
    frequencies = Counter(term for text in texts for term in text.indices.tolist())
    terms = sorted(term for term, frequency in frequencies.most_common(_VOCABULARY) if frequency > 1)
    spellings = Counter(pair for text in texts for pair in zip(text.indices.tolist(), text.words, strict=False))
    usual = {term: word for (term, word), _ in reversed(spellings.most_common())}
    return np.array(terms, np.uint32), np.array([usual.get(term, str(term)) for term in terms], np.str_)


def _known(text: Sparse, terms: NDArray[np.uint32]) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """The positions in `terms` of those that the text has, and their counts."""
    counted = text.values > 0
    found, columns = look_up(terms, text.indices[counted])
    return columns, text.values[counted][found].astype(np.float64)


def _exp_digamma(x: NDArray[np.float64]) -> NDArray[np.float64]:
    """exp ψ(x) to one part in 3,000, from ψ(x) = ψ(x + 2) - 1/x - 1/(x + 1). SciPy's would slow a cold search."""
    return (x + 1.5 + 1 / (24 * x + 37.5)) * np.exp(-1 / x - 1 / (x + 1))
