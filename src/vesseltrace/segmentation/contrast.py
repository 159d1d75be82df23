"""The network's input: local contrast, which varies little between cameras."""

import cv2
import numpy as np

from vesseltrace.arrays import Array, Mask, Photograph
from vesseltrace.percentiles import percentile

# The shipped weights learnt on these values, so a change to any of them needs a new training.
CHANNEL_GAINS = np.array([3.6, 1.2, 0.7])  # give the three channels a like spread
OFFSET_SHARE = 0.25  # of the mean green, added to the light before its logarithm
STRONGEST = 8  # contrast; glare and rims beyond it would swamp the first layer
COLOUR_RATIOS = (-0.5, 2)  # the least and most red or blue in a vessel's contrast, over its green
DARKEST = 5  # percent of the fine detail, which stands for the vessels; they cover about twice it
# As shares of the FOV's diameter: a blur far wider than a vessel, one about as wide, and the rim.
BACKGROUND_SIGMA, DETAIL_SIGMA, RIM = 1 / 36, 1 / 270, 1 / 100
FAINTEST = 0.004  # fainter detail is noise, and is not amplified to look like vessels
BACKGROUND_STEP = 8  # the background is smooth, so it is estimated on every eighth pixel


def local_contrast(photograph: Photograph, fov: Mask, diameter: float) -> Array:
    """(H, W, 3) float32: log intensity less its local mean, in units of the vessels' own contrast.

    Red and blue hold only what differs from the image's average vessel. Cameras disagree far
    more on that average than arteries and veins do.
    """
    inside = without_rim(np.pad(fov, 1))[1:-1, 1:-1].copy()
    # The offset keeps noise in dark regions down, and follows the exposure.
    offset = OFFSET_SHARE * cv2.mean(photograph, inside)[1] + 1
    log = cv2.LUT(photograph, np.log(np.arange(256, dtype=np.float32) + np.float32(offset)))
    log = cv2.copyTo(log, inside)

    def smooth(image: Array) -> Array:
        size = [max(1, side // BACKGROUND_STEP) for side in fov.shape[::-1]]
        small = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
        return cv2.GaussianBlur(small, (0, 0), diameter * BACKGROUND_SIGMA / BACKGROUND_STEP)

    background = smooth(log) / (smooth(inside.astype(np.float32))[..., None] + np.float32(1e-6))
    contrast = cv2.subtract(log, cv2.resize(background, fov.shape[::-1]), dst=log, mask=inside)
    red, green, blue = _vessel_colour(contrast, inside, diameter)
    mix = np.diag(CHANNEL_GAINS)
    mix[::2, 1] = -CHANNEL_GAINS[::2] * np.clip(np.array([red, blue]) / green, *COLOUR_RATIOS)
    contrast = cv2.transform(contrast, mix / -green)
    return np.clip(contrast, -STRONGEST, STRONGEST, out=contrast)


def without_rim(fov: Mask) -> Array:
    """uint8. The outermost pixels show the aperture rather than the retina."""
    return cv2.erode(fov.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7)))


def _vessel_colour(contrast: Array, inside: Array, diameter: float) -> Array:
    """The mean of the darkest fine detail, away from the rim. Its green is negative."""
    half, size = cv2.pyrDown(contrast), max(3, round(diameter * RIM) | 1)
    core = cv2.erode(inside[::2, ::2].copy(), np.ones((2 * size + 1,) * 2, np.uint8), borderValue=0)
    detail = half - cv2.GaussianBlur(half, (0, 0), diameter * DETAIL_SIGMA)
    green, colour = cv2.extractChannel(detail, 1), np.zeros(3)
    if core.any():
        darkest = core & (green <= percentile(green[core > 0], DARKEST))
        colour += cv2.mean(detail, darkest)[:3]
    colour[1] = min(colour[1], -FAINTEST)
    return colour
