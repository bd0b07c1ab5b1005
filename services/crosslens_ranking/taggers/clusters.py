"""Named clusters, by k-means over visual and text features together."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from crosslens import limits
from crosslens.errors import TooLittleDataError
from crosslens.norms import unit_length
from crosslens.tensors import Dense
from crosslens_ranking.taggers import Guess, Items, Report, Tagger
from crosslens_ranking.taggers.cluster_names import cluster_names
from crosslens_ranking.taggers.joint_features import fit_joint, joint_features, word_presence
from crosslens_ranking.taggers.subjects import subjects

AXES = 100


class Clusters(Tagger):
    """An item belongs to the centroid with which it has the largest cosine, and that is the confidence."""

    def __init__(self, count: int = 0) -> None:
        """0 asks for 9 clusters of 100 items, or 24 of 1,000. There are fewer than `count` if too few items differ."""
        self._count = count

    def texts(self) -> Sequence[str]:
        return [subject.lower() for subject in subjects()]

    def fit(self, items: Items, text_vectors: Dense) -> Report:
        learned = fit_joint(items)
        features = joint_features(learned, items)
        usable = features.any(axis=1)
        rows = features[usable]
        count = self._count or min(max(round(1.5 * len(rows) ** 0.4), 2), limits.CLUSTERS)
        if len(rows) < (least := max(count, 2)):
            raise TooLittleDataError(f"at least {least} items with vectors or shared words, and has {len(rows)}")
        found = _k_means(rows, count)
        centroids = unit_length(np.array([rows[found == cluster].mean(axis=0) for cluster in np.unique(found)]))
        nearest = (rows @ centroids.T).argmax(axis=1)
        sizes = np.bincount(nearest)
        order = np.argsort(-sizes, kind="stable")  # The largest get the plainest names.
        clusters = np.full(len(items), -1)
        clusters[usable] = np.argsort(order)[nearest]
        names = cluster_names(
            items, clusters, learned["vocabulary"].tolist(), word_presence(learned, items), text_vectors
        )
        self.learned = learned | {"centroids": centroids[order[: len(names)]], "names": np.array(names)}
        return Report()

    def predict(self, items: Items) -> list[list[Guess]]:
        """An item with no vector and no known word is in no cluster."""
        features = joint_features(self.learned, items)
        return [
            [Guess(str(self.learned["names"][row.argmax()]), float(np.clip(row.max(), 0, 1)))] if feature.any() else []
            for row, feature in zip(features @ self.learned["centroids"].T, features, strict=True)
        ]


def _k_means(rows: Dense, count: int) -> NDArray[np.intp]:
    """Each row's cluster, from k-means++ starts (Arthur and Vassilvitskii, 2007), on the main axes for speed."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.utils.extmath import randomized_svd
    from threadpoolctl import threadpool_limits

    _, _, axes = randomized_svd(rows, min(AXES, *rows.shape), n_iter=2, random_state=0)
    # Threads add their sums in any order, which changes the result. It warns when duplicates leave fewer clusters.
    with threadpool_limits(1, "openmp"), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return np.asarray(KMeans(count, n_init=5, random_state=0).fit_predict(rows @ axes.T), np.intp)
