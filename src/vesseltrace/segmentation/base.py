"""What every segmenter takes and gives."""

from typing import Protocol

import cv2
import numpy as np

from vesseltrace.arrays import Array, Mask, Photograph
from vesseltrace.eye.segmentation import Segmentation

MARGIN = 0.01  # from one half, so that rounding to 8 bits moves no pixel across it


class Segmenter(Protocol):
    """Any model that `load_model` opens."""

    def segment(self, photograph: Photograph, fov: Mask) -> Segmentation:
        """The vessels of an (H, W, 3) photograph, inside its (H, W) field of view."""


def sigmoid(log_odds: Array) -> Array:
    """float32 probabilities. OpenCV's `exp` is thrice as quick as NumPy's without AVX-512."""
    against = np.negative(log_odds, dtype=np.float32, order="C")
    row = against.reshape(1, -1)
    cv2.exp(row, row)
    against += 1
    return np.reciprocal(against, out=against)


def ranked_around(mask: Mask, log_odds: Array) -> Array:
    """A probability that is above one half exactly in `mask`, and ranked by `log_odds`."""
    probability = sigmoid(log_odds)
    return np.where(
        mask, np.maximum(probability, 0.5 + MARGIN), np.minimum(probability, 0.5 - MARGIN)
    )
