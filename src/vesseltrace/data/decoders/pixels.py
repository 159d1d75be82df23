"""What all formats share: the size limit, orientation, and the value of white."""

import cv2
import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.errors import InputError

MAX_PIXELS = 100_000_000  # several times any fundus camera's, and a few GB to analyse
SENSOR_DEPTHS = (8, 10, 12, 14, 16)
# Floats that run from 0 to 1 overshoot after sharpening or resizing.
BRIGHTEST_UNIT_FLOAT = 2
ORIENTATION_TAG = 274  # in TIFF and EXIF alike


def refuse_oversized(height: int, width: int) -> None:
    if height * width > MAX_PIXELS:
        raise InputError(f"{width}x{height} is over the limit of {MAX_PIXELS // 10**6} megapixels")


def upright(pixels: Array, orientation: object) -> Array:
    """Turn (H, W) or (H, W, channels) pixels as a TIFF or EXIF orientation from 1 to 8 says."""
    if orientation not in range(2, 9):
        return pixels
    if pixels.dtype not in (np.uint8, np.uint16):  # for OpenCV, which turns far faster than NumPy
        pixels = pixels.astype(np.float32)
    if orientation in (5, 6, 7, 8):
        pixels = cv2.transpose(pixels)
    if orientation in (3, 4, 7, 8):
        pixels = cv2.flip(pixels, 0)
    if orientation in (2, 3, 6, 7):
        pixels = cv2.flip(pixels, 1)
    return pixels


def white_level(pixels: Array) -> float:
    """White at the depth in use: cameras store 10 to 14 bits in 16-bit files."""
    brightest = float(pixels.max())
    if not np.isfinite(brightest):
        raise InputError("the pixels hold NaN or infinity")
    if pixels.dtype.kind in "fb" and brightest <= BRIGHTEST_UNIT_FLOAT:
        return 1
    whites = (2**depth - 1 for depth in SENSOR_DEPTHS)
    return next((white for white in whites if brightest <= white), brightest)
