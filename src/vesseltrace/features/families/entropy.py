"""Entropy of the grey levels in each 3x3 window, in bits, after Gaussian blurs."""

from itertools import product

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.features.oriented import blur

VARIANCES = (1, 2, 3, 4)
CHANNELS = tuple(f"variance {variance}" for variance in VARIANCES)


def compute(band: Array) -> list[Array]:
    """One channel for each blur, on whole grey levels."""
    return [window_entropy(np.rint(blur(band, variance**0.5))) for variance in VARIANCES]


def window_entropy(levels: Array) -> Array:
    """The mean over a window of -log2 of the share that equals each of its pixels."""
    height, width = levels.shape
    padded = np.pad(levels.astype(np.int16), 1, "symmetric")
    window = [padded[r : r + height, c : c + width] for r, c in product(range(3), repeat=2)]
    product_of_counts = np.ones(levels.shape, np.float32)
    for pixel in window:
        product_of_counts *= sum((pixel == other).view(np.uint8) for other in window)
    return np.asarray(np.float32(np.log2(9)) - np.log2(product_of_counts) / 9)
