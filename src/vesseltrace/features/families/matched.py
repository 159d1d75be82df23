"""Al-Rawi et al. 2007: zero-mean Gaussian matched filters, the largest over 12 angles."""

import cv2
import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.features.oriented import ANGLES

VARIANCES = (1, 2, 3, 4)
CHANNELS = tuple(f"variance {variance}" for variance in VARIANCES)
LENGTH = 9


def compute(band: Array) -> list[Array]:
    """One channel for each width of the filter's Gaussian profile."""
    return [
        np.max([cv2.filter2D(band, -1, _filter(variance**0.5, angle)) for angle in ANGLES], axis=0)
        for variance in VARIANCES
    ]


def _filter(sigma: float, angle: float) -> Array:
    reach = int(np.hypot(3 * sigma, LENGTH / 2))
    rows, columns = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    across = rows * np.cos(angle) - columns * np.sin(angle)
    along = rows * np.sin(angle) + columns * np.cos(angle)
    support = (np.abs(across) <= 3 * sigma + 1e-9) & (np.abs(along) <= LENGTH / 2)
    profile = -np.exp(-(across**2) / (2 * sigma**2))
    return np.asarray((profile - profile[support].mean()) * support, np.float32)
