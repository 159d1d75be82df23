"""What only the photograph can say about its quality."""

import cv2
import numpy as np

from vesseltrace.arrays import Array, Mask, Photograph
from vesseltrace.errors import Ungradable
from vesseltrace.eye.frame import fov_diameter
from vesseltrace.eye.segmentation import Segmentation

MIN_DIAMETER = 150  # pixels
MAX_BLUE_SHARE = 0.5


def check_picture(photograph: Photograph, fov: Mask) -> None:
    """Refuse what needs no model to be ruled out."""
    diameter = fov_diameter(fov)
    if min(diameter, *cv2.boundingRect(fov.view(np.uint8))[2:]) < MIN_DIAMETER:
        raise Ungradable(
            f"too small or no fundus: the field of view is under {MIN_DIAMETER} pixels across"
        )
    step = max(1, int(diameter) // 100)
    pixels = photograph[::step, ::step][fov[::step, ::step]].astype(int)
    if np.ptp(pixels, axis=0).max() <= 2:
        raise Ungradable("not a fundus photograph: the picture is blank")
    if (pixels[:, 2] > pixels[:, 0] + 40).mean() > MAX_BLUE_SHARE:
        raise Ungradable(
            "not a fundus photograph: it is mostly blue (an array must be RGB, not BGR)"
        )


def picture_scores(working: Photograph, found: Segmentation) -> dict[str, float]:
    """The vessels' fine contrast and the contrast between them, both in log green."""
    scale = found.frame.scale

    def blur(image: Array, sigma: float) -> Array:
        return cv2.GaussianBlur(image, (0, 0), sigma * scale)

    green = blur(np.log(working[..., 1] + np.float32(10)), 0.7)
    margin = np.ones((round(25 * scale),) * 2, np.uint8)
    inside = cv2.erode(found.working_fov.view(np.uint8), margin, borderValue=0) > 0
    vessels = found.probability > 0.5
    fine = (blur(green, 1.5) - green)[inside & vessels]
    coarse = (blur(green, 6) - green)[inside & ~vessels]
    return {
        "sharpness": float(np.percentile(fine, 80)) if len(fine) else 0.0,
        "clutter": float(np.abs(coarse).mean()) if len(coarse) else 0.0,
    }
