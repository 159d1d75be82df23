"""Orlando & Blaschko's preprocessing (section 4)."""

from dataclasses import dataclass

import cv2
import numpy as np

from vesseltrace.arrays import Array, Mask, Photograph
from vesseltrace.eye.frame import Frame

RIM = 5  # the FOV's outermost pixels, which the aperture darkens; see benchmarks/constants.py
DARK = np.float32(10)  # grey levels; keeps the noise of dark regions down


@dataclass(frozen=True)
class Preprocessing:
    """The section `preprocess` of config/config.yaml."""

    diameter: float  # of the FOV, to which every photograph is resampled
    background_window: int
    relative: bool = False  # in percent of the background, rather than in grey levels


def preprocess(
    photograph: Photograph, fov: Mask, settings: Preprocessing
) -> tuple[Frame, Mask, Array]:
    """Resample, extend the green band beyond the FOV, and take away its median background.

    Parameters
    ----------
    photograph : (H, W, 3) Photograph
    fov : (H, W) Mask
    settings : Preprocessing

    Returns
    -------
    frame : Frame
    inside : (h, w) Mask
        The FOV in that frame.
    band : (h, w) float32 Array
        Negative on vessels.
    """
    frame = Frame.around(fov, (settings.diameter, settings.diameter))
    inside = frame.mask_to_working(fov)
    green = extend_fov(frame.to_working(photograph)[..., 1], inside)
    background = cv2.medianBlur(cv2.convertScaleAbs(green), settings.background_window)
    band = green - background
    return frame, inside, band * 100 / (background + DARK) if settings.relative else band


def extend_fov(band: Array, fov: Mask) -> Array:
    """Grow the FOV ring by ring, each pixel the mean of its known neighbours (Soares 2006)."""
    # Most jobs of selection need this module but no kernel, and numba would double their start.
    from vesseltrace.features.rings import fill_rings

    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * RIM + 1,) * 2)
    known = cv2.erode(fov.view(np.uint8), disc, borderValue=0)
    extended = band.astype(np.float32)
    if known.any():
        rings = cv2.distanceTransform(1 - known, cv2.DIST_L1, 3).astype(np.int16)
        outside = np.flatnonzero(known == 0)
        fill_rings(extended, rings, outside[np.argsort(rings.ravel()[outside], kind="stable")])
    return extended
