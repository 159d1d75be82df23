"""Nguyen et al. 2013: Ricci's line strength at every odd length up to the window's."""

import cv2

from vesseltrace.arrays import Array
from vesseltrace.features.oriented import strongest_line

WINDOW = 15
LENGTHS = range(1, WINDOW + 1, 2)
CHANNELS = tuple(f"length {length}" for length in LENGTHS)


def compute(band: Array) -> list[Array]:
    """One channel for each length, less the mean of the window."""
    window_mean = cv2.blur(-band, (WINDOW, WINDOW), borderType=cv2.BORDER_REFLECT)
    return [strongest_line(-band, length)[0] - window_mean for length in LENGTHS]
