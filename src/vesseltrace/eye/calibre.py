"""The eye's own scale, from its widest vessels."""

import numpy as np

from vesseltrace.arrays import Array, Mask
from vesseltrace.jit import compiled

# The widest vessels are those that hold this many squares of their calibre. A length that is
# relative to themselves gives the same vessels at any size, and in a narrow field as in a wide one.
SQUARES = 15


def vessel_calibre(vessels: Mask) -> float:
    """About the width, in pixels, of the main veins near the disc; 0 without vessels.

    It is twice the mean distance to the background, over the pixels that lie deepest in a vessel.
    The optic disc is about 11 times as wide.
    """
    if not vessels.any():
        return 0.0
    padded = np.pad(vessels, 1)
    pixels, upright = np.flatnonzero(padded), np.zeros(padded.size, np.uint16)
    squares = _squared_depths(pixels, padded.shape[1], upright)
    widths = 2 * np.sqrt(np.sort(squares.astype(np.float32)))[::-1]
    counts = np.arange(1, len(widths) + 1)
    means = np.cumsum(widths, dtype=float) / counts
    return float(means[np.count_nonzero(counts[:-1] < SQUARES * means[:-1] ** 2)])


@compiled
def _squared_depths(pixels: Array, width: int, upright: Array) -> Array:
    """The exact distance transform, squared, at only the flat `pixels` of a framed mask.

    `upright` starts as zeros, and gets each pixel's distance to the background in its own column.
    """
    for pixel in pixels:
        upright[pixel] = upright[pixel - width] + 1
    for pixel in pixels[::-1]:
        upright[pixel] = min(upright[pixel], upright[pixel + width] + 1)
    squares = pixels.copy()
    for index, pixel in enumerate(pixels):
        least, aside = upright[pixel] ** 2, 1
        while aside**2 < least:
            nearer = min(upright[pixel - aside], upright[pixel + aside])
            least, aside = min(least, aside**2 + nearer**2), aside + 1
        squares[index] = least
    return squares
