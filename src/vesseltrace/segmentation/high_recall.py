"""The segmenter of De et al. 2013, and the two methods that it merges."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from vesseltrace.arrays import Array, Mask, Photograph
from vesseltrace.crf.energy import flatten
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.features.families import gabor, intensity
from vesseltrace.features.preprocess import Preprocessing, extend_fov, preprocess
from vesseltrace.features.registry import standardise
from vesseltrace.morphology import touching, without_small_holes, without_small_objects
from vesseltrace.segmentation.base import ranked_around

B3_SPLINE = np.array([1, 4, 6, 4, 1], np.float32) / 16
DARKEST_SHARE, MIN_OBJECT, MIN_HOLE = 0.15, 75, 20  # Bankhead et al.'s settings for DRIVE
MAX_LOG_ODDS = 6  # the mixtures' tails are overconfident
MIN_EXPONENT = -30  # smaller terms add nothing, and would be slow subnormal floats
WAVELET_GAIN = 3  # spreads Bankhead's scores over the grey levels; no mask depends on it
Output = Literal["high_recall", "soares", "bankhead"]


@dataclass(frozen=True)
class Mixture:
    """A Gaussian mixture whose weights sum to its class's prior."""

    weights: list[float]
    means: list[list[float]]
    precisions_cholesky: list[list[list[float]]]

    def log_density(self, features: Array) -> Array:
        """(N,) for (D, N) features, up to a constant."""
        terms = np.empty((len(self.weights), features.shape[1]), np.float32)
        for k, weight in enumerate(self.weights):
            root = np.array(self.precisions_cholesky[k], np.float32)
            white = root.T @ (features - np.array(self.means[k], np.float32)[:, None])
            terms[k] = (
                np.log(weight * np.diag(root).prod()) - np.einsum("dn,dn->n", white, white) / 2
            )
        peak = terms.max(axis=0)
        return np.asarray(peak + np.log(np.exp(np.maximum(terms - peak, MIN_EXPONENT)).sum(axis=0)))


@dataclass(frozen=True)
class Merge:
    """A pixel's score is Soares' log-odds + wavelet_weight * the wavelet score - threshold."""

    wavelet_weight: float
    threshold: float
    min_object: int


@dataclass(frozen=True)
class Evidence:
    """Both methods' scores for one image. Each calls a pixel vessel above zero."""

    fov: Mask
    soares: Array
    wavelet: Array

    def bankhead_mask(self) -> Mask:
        objects = without_small_objects((self.wavelet > 0) & self.fov, MIN_OBJECT)
        return without_small_holes(objects, MIN_HOLE)

    def merged(self, merge: Merge) -> tuple[Mask, Array]:
        """Grow from where both methods agree, through a lower threshold on their summed scores."""
        score = self.soares + merge.wavelet_weight * self.wavelet - merge.threshold
        grown = touching((score > 0) & self.fov, (self.soares > 0) & (self.wavelet > 0))
        return without_small_holes(without_small_objects(grown, merge.min_object), MIN_HOLE), score


def soares_features(band: Array, fov: Mask) -> Array:
    """(5, N): the intensity and four Gabor scales of the FOV's pixels."""
    return flatten([standardise(intensity.compute(band) + gabor.compute(band), fov)], fov)


def soares_log_odds(features: Array, fov: Mask, vessel: Mixture, background: Mixture) -> Array:
    """(H, W) by Bayes' rule, from the (5, N) features."""
    odds = np.full(fov.shape, -MAX_LOG_ODDS, np.float32)
    odds[fov] = vessel.log_density(features) - background.log_density(features)
    return odds.clip(-MAX_LOG_ODDS, MAX_LOG_ODDS)


def wavelet_score(photograph: Photograph, fov: Mask) -> Array:
    """Levels 2 + 3 of the à trous transform, as deviations darker than the threshold."""
    smooth = [extend_fov(photograph[..., 1], fov)]
    for level in range(3):
        taps = np.zeros(4 * 2**level + 1, np.float32)
        taps[:: 2**level] = B3_SPLINE
        smooth.append(cv2.sepFilter2D(smooth[-1], -1, taps, taps))
    detail = smooth[1] - smooth[3]
    threshold = np.quantile(detail[fov], DARKEST_SHARE)
    return np.asarray((threshold - detail) / max(detail[fov].std(), 1e-6), np.float32)


@dataclass(frozen=True)
class HighRecallModel:
    """A `Segmenter`, as it is stored. `output` picks the merge or one of its two parts."""

    preprocessing: Preprocessing
    vessel: Mixture
    background: Mixture
    merge: Merge
    trained_on: str
    output: Output = "high_recall"

    def segment(self, photograph: Photograph, fov: Mask) -> Segmentation:
        frame, inside, band = preprocess(photograph, fov, self.preprocessing)
        evidence = Evidence(
            inside,
            soares_log_odds(soares_features(band, inside), inside, self.vessel, self.background),
            wavelet_score(frame.to_working(photograph), inside),
        )
        if self.output == "soares":
            mask, score = evidence.soares > 0, evidence.soares
        elif self.output == "bankhead":
            mask, score = evidence.bankhead_mask(), WAVELET_GAIN * evidence.wavelet
        else:
            mask, score = evidence.merged(self.merge)
        return Segmentation(frame, fov, ranked_around(mask, score) * inside)
