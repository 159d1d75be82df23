"""What is kept of a photograph, so that widths can be measured without it."""

import cv2
import numpy as np

from vesseltrace.arrays import Array, Photograph
from vesseltrace.eye.frame import DRIVE_DIAMETER
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.shrinking import shrunk

MAX_DIAMETER = 720  # of the FOV; more pixels would cost storage, and add little to a trunk's width
# In pixels at DRIVE's scale: how far the shade reaches beyond the vessels, and the spacing of the
# samples of the background, which is smooth across a vessel.
MARGIN, BACKGROUND_SPACING = 3.6, 8
BACKGROUND_BLUR = 2.5  # in those samples
BACKGROUND_LEVEL = 100
LEVELS_PER_DEVIATION = 9  # whatever the contrast; finer levels would store only noise
FINEST_LEVEL = 0.002  # of the background's light
BLACK = 3  # grey levels added to the light, to tame the noise where there is next to none


def vessel_shade(working: Photograph, found: Segmentation) -> Array:
    """How dark the green band is on and beside the vessels.

    Returns
    -------
    (h, w) uint8
        It covers the working frame, with fewer pixels where that is large. Levels rise evenly
        with the share of the light that is lost, in steps of no fixed size. 0 is away from vessels.
    """
    zoom = min(1, MAX_DIAMETER / found.frame.diameter)
    size = [max(1, round(side * zoom)) for side in found.frame.shape[::-1]]
    scale = zoom * found.frame.diameter / DRIVE_DIAMETER

    light = cv2.extractChannel(working, 1) + np.float32(BLACK)
    light = shrunk(light, (size[1], size[0]))
    inside = cv2.resize(
        found.working_fov.view(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT
    )
    inside = cv2.erode(inside, np.ones((3, 3), np.uint8))
    darkness = 1 - light / np.maximum(_background(light, inside, BACKGROUND_SPACING * scale), BLACK)

    vessels = cv2.resize(found.vessel_levels, size) > 127
    across = 2 * round(MARGIN * max(scale, 1)) + 1
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (across, across))
    near = cv2.dilate(vessels.view(np.uint8), disc) & inside
    level = max(cv2.meanStdDev(darkness, mask=near)[1].item() / LEVELS_PER_DEVIATION, FINEST_LEVEL)
    levels = (darkness / level + (BACKGROUND_LEVEL + 0.5)).clip(1, 255).astype(np.uint8)
    return np.asarray(levels * near)


def _background(light: Array, inside: Array, spacing: float) -> Array:
    """A wide blur that ignores what is outside the FOV. Dividing by it makes the rest compress."""
    height, width = (max(1, round(side / spacing)) for side in light.shape)
    weights = inside.astype(np.float32)
    total, weight = (
        cv2.GaussianBlur(shrunk(part, (height, width)), (0, 0), BACKGROUND_BLUR)
        for part in (light * weights, weights)
    )
    return cv2.resize(total / np.maximum(weight, 1e-3), light.shape[::-1])
