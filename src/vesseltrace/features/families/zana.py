"""Zana & Klein 2001: morphology with lines, and cross-curvature."""

import cv2
import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.features.oriented import ANGLES, blur, line_offsets

CHANNELS = ("enhanced",)
LENGTH, SIGMA = 9, 1.75


def compute(band: Array) -> list[Array]:
    """Keep what is bright along a line and narrow across it, then filter its curvature likewise."""
    opened = _with_each_line(-band, cv2.MORPH_OPEN).max(axis=0)
    top_hats = _with_each_line(opened, cv2.MORPH_TOPHAT).sum(axis=0)
    curvature = -cv2.Laplacian(blur(top_hats, SIGMA), -1)
    opened = _with_each_line(curvature, cv2.MORPH_OPEN).max(axis=0)
    closed = _with_each_line(opened, cv2.MORPH_CLOSE).min(axis=0)
    return [_with_each_line(closed, cv2.MORPH_OPEN).max(axis=0)]


def _with_each_line(image: Array, operation: int) -> Array:
    results = []
    for angle in ANGLES:
        line = np.zeros((LENGTH, LENGTH), np.uint8)
        line[tuple((line_offsets(LENGTH, angle) + LENGTH // 2).T)] = 1
        results.append(cv2.morphologyEx(image, operation, line))
    return np.array(results)
