"""Gradient magnitude after Gaussian blurs."""

import cv2

from vesseltrace.arrays import Array
from vesseltrace.features.oriented import blur

VARIANCES = (1, 2, 3, 4)
CHANNELS = tuple(f"variance {variance}" for variance in VARIANCES)


def compute(band: Array) -> list[Array]:
    """One channel for each blur."""
    blurred = (blur(band, variance**0.5) for variance in VARIANCES)
    return [cv2.magnitude(cv2.Sobel(b, -1, 1, 0), cv2.Sobel(b, -1, 0, 1)) for b in blurred]
