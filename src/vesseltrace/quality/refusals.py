"""Pictures that are no colour photograph of one fundus, told apart before any model sees them."""

import cv2
import numpy as np

from vesseltrace.arrays import Array, Mask, Photograph
from vesseltrace.errors import Ungradable
from vesseltrace.eye.frame import fov_diameter
from vesseltrace.quality.picture import NO_COLOUR, colourfulness

MIN_DIAMETER = 150  # pixels
SAMPLED_DIAMETER = 256  # pixels, at least, where the picture has as many
DARK = 20  # grey levels, below which a colour is noise
BLANK = 2  # grey levels between the darkest and the brightest pixel
MAX_BLUE = 1.2  # the retina's median blue, over its red
# Ultra-wide scanners have a red and a green laser only, and much of their picture is green.
PURE_GREEN, MAX_GREEN_SHARE = (0.75, 1, 0.2), 0.12  # the most red and blue in it, over its green
MAX_BRIGHT_LINES = 1.3  # over dark ones
MAX_ELONGATION = 1.9  # a film's 16:9 frame has 1.78
UNLIT = 0.06  # of the retina's median brightness
CORE = 0.6  # of a field's depth; two fields that touch are still apart this far in

SEVERAL_FIELDS = "a stereo pair or montage: give one field of one eye in each file"
ULTRA_WIDE = (
    "an ultra-wide picture or a montage: only fields of about 20 to 60 degrees are measured"
)


def check_picture(photograph: Photograph, fov: Mask) -> None:
    """Raise `Ungradable`, with the cause, for what needs no model to be ruled out."""
    diameter = fov_diameter(fov)
    left, top, width, height = cv2.boundingRect(fov.view(np.uint8))
    if min(diameter, width, height) < MIN_DIAMETER:
        raise Ungradable(
            f"too small or no fundus: the field of view is under {MIN_DIAMETER} pixels across"
        )
    step = max(1, int(diameter) // SAMPLED_DIAMETER)
    window = np.s_[top : top + height : step, left : left + width : step]
    small, inside = np.ascontiguousarray(photograph[window]), np.ascontiguousarray(fov[window])
    pixels = np.asfortranarray(small[::3, ::3][inside[::3, ::3]])  # it is read by channel
    if np.ptp(pixels, axis=0).max() <= BLANK:
        raise Ungradable("not a fundus photograph: the picture is blank")
    red, green, blue = np.median(pixels, axis=0) + 1
    if blue > MAX_BLUE * red:
        raise Ungradable(
            "red and blue are swapped, or this is no fundus photograph: it is mostly blue "
            "(an array must be RGB, not BGR)"
        )
    lit = inside & (cv2.transform(small, np.full((1, 3), 1 / 3)) > UNLIT * (red + green + blue) / 3)
    if _count_fields(lit) > 1:
        raise Ungradable(f"{SEVERAL_FIELDS}; or this is no fundus")
    if max(width, height) > MAX_ELONGATION * min(width, height):
        raise Ungradable(f"half of the retina is lost in shadow, or this is {SEVERAL_FIELDS}")
    if colourfulness(pixels) < NO_COLOUR:
        if _bright_lines(small[..., 1], lit) > MAX_BRIGHT_LINES:
            raise Ungradable(
                "an angiogram, a negative or no fundus: its vessels are brighter than the ground"
            )
    elif _green_share(pixels) > MAX_GREEN_SHARE:
        raise Ungradable(f"false colours, as in {ULTRA_WIDE}")


def _green_share(pixels: Array) -> float:
    green = pixels[:, 1:2]
    return float(np.mean((pixels <= green * PURE_GREEN).all(axis=1) & (green[:, 0] > DARK)))


def _count_fields(lit: Mask) -> int:
    solid = cv2.erode(lit[::2, ::2].astype(np.uint8), np.ones((7, 7)))  # parts fields that touch
    contours, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    cv2.drawContours(solid, contours, -1, 1, cv2.FILLED)  # a dark lesion parts no field
    depth = cv2.distanceTransform(np.pad(solid, 1), cv2.DIST_L2, 3)
    return int(cv2.connectedComponents((depth > CORE * depth.max()).view(np.uint8))[0]) - 1


def _bright_lines(grey: Array, lit: Mask) -> float:
    """The strength of thin bright lines over that of dark ones. Round spots count for neither."""
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 1.0)
    xx, yy, xy = (cv2.Sobel(smooth, -1, *orders) for orders in ((2, 0), (0, 2), (1, 1)))
    core = cv2.erode(lit.view(np.uint8), np.ones((15, 15)), borderValue=0) > 0
    bend, unevenness = (xx + yy)[core], np.hypot(xx - yy, 2 * xy)[core]
    # The Hessian's larger eigenvalue less its smaller, in size.
    lines = np.minimum(np.abs(bend), unevenness) ** 3
    return float(lines[bend < 0].sum() / (lines[bend > 0].sum() + 1e-6))
