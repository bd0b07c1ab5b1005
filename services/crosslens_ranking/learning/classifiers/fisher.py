import numpy as np

from crosslens.tensors import Dense
from crosslens_ranking.learning import Labels, Learned
from crosslens_ranking.learning.classifiers import Method, one_hot

SHRINKAGE = 0.5


class Fisher(Method):
    """xᵀΣ⁻¹μ − μᵀΣ⁻¹μ / 2 + ln π, for a class of mean μ and share π (Fisher, 1936).

    Σ is the covariance within classes, shrunk towards a multiple of the identity (Friedman, 1989).
    """

    def fit(self, features: Dense, labels: Labels, classes: int) -> Learned:
        members = one_hot(labels, classes)
        counts = members.sum(axis=0)
        means = members.T @ features / np.maximum(counts, 1)[:, None]
        offsets = features - means[labels]
        within = offsets.T @ offsets / len(labels)
        spread = max(float(within.diagonal().mean()), 1e-5)
        coefficients = np.linalg.solve((1 - SHRINKAGE) * within + SHRINKAGE * spread * np.eye(len(within)), means.T)
        priors = np.log(counts / len(labels), where=counts > 0, out=np.full(classes, -1e9))
        intercepts = priors - (means.T * coefficients).sum(axis=0) / 2
        return {"coefficients": coefficients.astype(np.float32), "intercepts": intercepts.astype(np.float32)}
