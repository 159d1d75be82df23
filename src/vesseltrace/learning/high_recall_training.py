"""Fitting Soares' mixtures, and tuning the merge, on training images."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from sklearn.mixture import GaussianMixture

from vesseltrace.arrays import Array, Mask
from vesseltrace.evaluation.pixels import overlap_scores
from vesseltrace.segmentation.high_recall import MAX_LOG_ODDS, Evidence, Merge, Mixture

# The grid of merges: from Soares alone to mostly wavelets, and around Bankhead's least object.
WAVELET_WEIGHTS = (0.0, 0.5, 1.0, 2.0, 4.0)
MIN_OBJECTS = (20, 75, 200)
BISECTIONS = 9  # of the threshold, which is then known to 0.04
LEAST_VARIANCE = 1e-4  # keeps a Gaussian from collapsing on pixels of equal value


def fit_mixture(pixels: Array, prior: float, components: int, samples: int, seed: int) -> Mixture:
    """One class's mixture.

    Parameters
    ----------
    pixels : (N, D) Array
        The features of the class's pixels.
    prior : float
        The class's share of all pixels.
    components, samples, seed : int
        The number of Gaussians, and of the pixels that are drawn to fit them, with this seed.
    """
    chosen = np.random.default_rng(seed).permutation(len(pixels))[:samples]
    fitted = GaussianMixture(components, reg_covar=LEAST_VARIANCE, random_state=seed)
    fitted.fit(pixels[chosen].astype(float))
    return Mixture(
        (prior * fitted.weights_).tolist(),
        fitted.means_.tolist(),
        fitted.precisions_cholesky_.tolist(),
    )


def tune_merge(images: Sequence[tuple[Evidence, Mask]], recall: float) -> Merge:
    """Among the merges that just reach `recall`, the one with the best F1."""

    def mean_scores(merge: Merge) -> tuple[float, float]:
        scores = [overlap_scores(e.merged(merge)[0][e.fov], label[e.fov]) for e, label in images]
        return float(np.mean([s["se"] for s in scores])), float(np.mean([s["f1"] for s in scores]))

    merges = []
    for weight, size in product(WAVELET_WEIGHTS, MIN_OBJECTS):
        low, high = -MAX_LOG_ODDS - weight, MAX_LOG_ODDS + weight
        for _ in range(BISECTIONS):
            middle = (low + high) / 2
            enough = mean_scores(Merge(weight, middle, size))[0] >= recall
            low, high = (middle, high) if enough else (low, middle)
        merges.append(Merge(weight, low, size))
    return max(merges, key=lambda merge: mean_scores(merge)[1])
