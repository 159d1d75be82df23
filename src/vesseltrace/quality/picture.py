"""The scores that only the photograph can give. They are stored with the eye."""

import cv2
import numpy as np

from vesseltrace.arrays import Array, Mask, Photograph
from vesseltrace.eye.landmarks import Disc
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.percentiles import percentile

# Lengths are pixels at DRIVE's size, unless they are named otherwise.
MARGIN = 25  # of the field of view, whose rim is no detail
GRAIN, FINE, COARSE = 0.7, 1.5, 6.0  # sigmas
USUAL_DISC, MAGNIFICATIONS = 40, (0.8, 1.6)  # a larger disc radius means wider vessels
DARK_OFFSET = 10  # grey levels; keeps the logarithm of the darkest pixels steady
NO_COLOUR = 0.07  # colourfulness; JPEG gives a tinted grey picture a little
LIGHT_SAMPLES = 108  # across the field of view
BURNT_OUT = 245  # in green, which carries the vessels
SHADOW, LIT = 0.3, 75  # a shadow has this share of the light at this percentile
ZONE = (1.0, 3.0)  # in disc radii from its centre: out to the edge of zone B
CLEAR_OF_DISC = 1.6  # radii, beyond which its rim is taken for no shadow's edge
BLOCK, BLOCKS = 8, 32  # JPEG's side, in the photograph's pixels; how many of them are looked at


def picture_scores(
    photograph: Photograph, working: Photograph, found: Segmentation, disc: Disc
) -> dict[str, float]:
    """`working` is the photograph in `found.frame`; `disc` is in the photograph's pixels."""
    return (
        _detail_scores(working, found, disc.to_working(found.frame))
        | _light_scores(photograph, found, disc)
        | {"blockiness": _blockiness(photograph[found.frame.window])}
    )


def colourfulness(pixels: Array) -> float:
    """How far (n, 3) colours stray from one line, against their spread along it.

    It is 0 for a grey picture, however it is tinted.
    """
    if len(pixels) < 2:
        return 0.0
    _, second, first = np.linalg.eigvalsh(np.cov(pixels.T.copy())).clip(0)
    rounding = 1 / 12  # the variance that whole grey levels add
    return float(np.sqrt(max(second - rounding, 0) / (first + rounding)))


def _detail_scores(working: Photograph, found: Segmentation, disc: Disc) -> dict[str, float]:
    """Contrasts in log green: of the vessels, and of the grain and the detail between them."""
    scale = found.frame.scale
    magnification = float(np.clip(disc.radius / scale / USUAL_DISC, *MAGNIFICATIONS))
    logarithms = np.log(np.arange(256, dtype=np.float32) + DARK_OFFSET)
    green = cv2.LUT(cv2.extractChannel(working, 1), logarithms)
    green = cv2.GaussianBlur(green, (0, 0), GRAIN * scale)

    fine = cv2.GaussianBlur(green, (0, 0), FINE * scale * magnification) - green
    coarse = _wide_blur(green, COARSE * scale * magnification) - green
    inside, vessels = _core(found.working_fov, MARGIN * scale), found.probability > 0.5
    on_vessels, between = inside & vessels, (inside & ~vessels).view(np.uint8)
    fine_depths, coarse_depths = (d.take(np.flatnonzero(on_vessels)) for d in (fine, coarse))
    fine_depth, coarse_depth = (float(d.sum(dtype=float)) for d in (fine_depths, coarse_depths))
    area = max(cv2.countNonZero(between), 1)
    return {
        "contrast": percentile(fine_depths, 80),
        "focus": fine_depth / coarse_depth if coarse_depth > 0 else 0.0,
        "grain": cv2.norm(fine, cv2.NORM_L1, between) / area,
        "clutter": cv2.norm(coarse, cv2.NORM_L1, between) / area,
    }


def _wide_blur(image: Array, sigma: float) -> Array:
    """A Gaussian blur, taken at half the size. Each step of the pyramid adds a variance of 1."""
    half = cv2.GaussianBlur(cv2.pyrDown(image), (0, 0), np.sqrt(max(sigma**2 - 2, 0.1)) / 2)
    return cv2.pyrUp(half, dstsize=image.shape[::-1])


def _light_scores(photograph: Photograph, found: Segmentation, disc: Disc) -> dict[str, float]:
    diameter = found.frame.diameter * found.frame.pixel_size
    step = max(1, round(diameter / LIGHT_SAMPLES))
    small, fov = photograph[::step, ::step], found.fov[::step, ::step].copy()
    distance = disc.distance(np.indices(fov.shape).transpose(1, 2, 0) * step) / disc.radius
    zone = (distance > ZONE[0]) & (distance < ZONE[1])
    light = small[..., 0] + small[..., 1].astype(np.float32)
    lit = percentile(light[fov], LIT)
    burnt, shaded = small[..., 1] >= BURNT_OUT, light < SHADOW * lit
    aperture = fov | (shaded & _opposite(fov))  # with any shadow too deep to count as retina

    # The median takes the vessels out. Slopes are in log light per diameter of the field of view.
    ground = np.log(cv2.medianBlur(light, 5) + np.float32(0.1 * lit + 1))
    slope = np.hypot(*np.gradient(np.pad(cv2.blur(ground, (3, 3)), 1, "edge")))[1:-1, 1:-1]
    away = _core(fov, LIGHT_SAMPLES / 8) & (distance > CLEAR_OF_DISC)
    return {
        "colourfulness": colourfulness(small[fov]),
        "brightness": percentile(small[..., 1][fov], 50),
        "overexposed": _share(burnt, fov),
        "overexposed_near_disc": _share(burnt, fov & zone),
        "shadow": _share(shaded, aperture),
        "shadow_near_disc": _share(shaded, aperture & zone),
        "shadow_edge": percentile(slope[away], 98) * diameter / step,
    }


def _blockiness(photograph: Photograph) -> float:
    """The steps in green across the borders of JPEG's blocks, over those within them."""
    top, left = (max(0, (side - BLOCK * BLOCKS) // 2) for side in photograph.shape[:2])
    green = photograph[top:, left:, 1][: BLOCK * BLOCKS, : BLOCK * BLOCKS + 1].astype(np.float32)
    if green.shape[1] <= BLOCK:
        return 0.0
    steps = np.abs(np.diff(green, axis=1)).mean(axis=0)
    by_phase = [steps[phase::BLOCK].mean() for phase in range(BLOCK)]
    return float(max(by_phase) / (np.median(by_phase) + 0.1))


def _opposite(fov: Mask) -> Mask:
    """Turned half round in its circle. An aperture stays the same, but not one with a side lost."""
    if not fov.any():
        return fov
    (x, y), _ = cv2.minEnclosingCircle(cv2.findNonZero(fov.view(np.uint8)))
    turn = np.array([[-1, 0, 2 * x], [0, -1, 2 * y]])
    return cv2.warpAffine(fov.view(np.uint8), turn, fov.shape[::-1]) > 0


def _core(fov: Mask, margin: float) -> Mask:
    square = np.ones((max(1, round(margin)),) * 2, np.uint8)
    return cv2.erode(fov.view(np.uint8), square, borderValue=0) > 0


def _share(part: Mask, region: Mask) -> float:
    return float(part[region].mean()) if region.any() else 0.0
