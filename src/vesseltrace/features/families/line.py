"""Ricci & Perfetti 2007: line strength along the best 15 px line, and across it."""

import cv2

from vesseltrace.arrays import Array
from vesseltrace.features.oriented import strongest_line

CHANNELS = ("along", "across")
LENGTH, ACROSS = 15, 3


def compute(band: Array) -> list[Array]:
    """Both means, less that of the square window around the line."""
    window_mean = cv2.blur(-band, (LENGTH, LENGTH), borderType=cv2.BORDER_REFLECT)
    return [mean - window_mean for mean in strongest_line(-band, LENGTH, ACROSS)]
