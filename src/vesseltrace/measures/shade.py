"""What is kept of a photograph, so that widths can be measured without it."""

import cv2

from vesseltrace.arrays import Array, Photograph
from vesseltrace.eye.segmentation import Segmentation


def vessel_shade(working: Photograph, found: Segmentation) -> Array:
    """(h, w) uint8: the green band on and beside the vessels, and 0 elsewhere."""
    return cv2.copyTo(cv2.extractChannel(working, 1), found.vessel_levels)
