"""Marín et al. 2011: open, flatten the background, and take the top-hat of the complement.

The source also shifts the mode to 128; the top-hat does not depend on such an offset.
"""

import cv2

from vesseltrace.arrays import Array
from vesseltrace.features.oriented import disc

CHANNELS = ("enhanced",)
BACKGROUND_WINDOW, RADIUS = (69, 69), 8


def compute(band: Array) -> list[Array]:
    """The opening removes the light reflex along a vessel's middle."""
    without_reflex = cv2.morphologyEx(band, cv2.MORPH_OPEN, disc(1))
    complement = cv2.blur(without_reflex, BACKGROUND_WINDOW) - without_reflex
    return [cv2.morphologyEx(complement, cv2.MORPH_TOPHAT, disc(RADIUS))]
