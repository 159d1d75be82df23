"""The eye's own scale, from its widest vessels."""

import cv2
import numpy as np

from vesseltrace.arrays import Mask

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
    padded = np.pad(vessels, 1).view(np.uint8)
    depth = cv2.distanceTransform(padded, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[1:-1, 1:-1]
    widths = np.sort(2 * depth[vessels])[::-1]
    counts = np.arange(1, len(widths) + 1)
    means = np.cumsum(widths, dtype=float) / counts
    return float(means[np.count_nonzero(counts[:-1] < SQUARES * means[:-1] ** 2)])
