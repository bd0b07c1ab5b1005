"""The improved Fisher vector (Perronnin et al., 2010), power and L2 normalised.

With posteriors γ and u = (x - μ) / σ, each component gives Σ γ u / √w and Σ γ (u² - 1) / √(2w).
"""

import numpy as np

from crosslens.norms import signed_sqrt, unit_length
from crosslens.tensors import Dense
from crosslens_encoding.encoders import Encoder
from crosslens_encoding.encoders.dictionaries.gmm import WithMixture


class Fisher(Encoder):
    def transform(self, feature: WithMixture) -> Dense:
        posteriors, means, variances = feature.posteriors().T, feature.means, feature.variances
        counts, sums, squares = posteriors.sum(axis=1)[:, None], posteriors @ feature.rows, posteriors @ feature.rows**2
        by_mean = (sums - counts * means) / np.sqrt(variances)
        by_spread = ((squares - 2 * means * sums + counts * means**2) / variances - counts) / 2**0.5
        gradients = np.stack([by_mean, by_spread]) / np.sqrt(feature.weights)[:, None]
        return unit_length(signed_sqrt(gradients.astype(np.float32, copy=False)).ravel())
