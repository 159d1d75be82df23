"""Finding the optic disc: a bright patch on which the thick vessels converge."""

import cv2
import numpy as np

from vesseltrace.arrays import Array, Mask, Photograph
from vesseltrace.eye.landmarks import Disc

# Lengths are shares of the FOV diameter, unless they are named as pixels.
SEARCH_PIXELS, RIM_PIXELS = 90, 270
TYPICAL_RADIUS = 0.075
RADII = np.geomspace(0.045, 0.125, 22)
RADIUS_SPREAD = 0.45  # of the log radius, between cameras
DRIFT = 0.8  # how much a rim is discounted for lying off the point of convergence
MAX_BRIGHTNESS = 4.0
BRIGHTNESS, DENSITY, CONVERGENCE = 1.0, 0.8, 1.2  # weights of the three cues


def find_disc(photograph: Photograph, fov: Mask, vessels: Mask, diameter: float) -> Disc:
    """All in one frame, whose FOV is `diameter` pixels across."""
    zoom = RIM_PIXELS / diameter
    light, inside = _light_without_vessels(photograph, fov, zoom)
    score = _disc_score(light, inside, vessels, diameter)
    peak = np.array(np.unravel_index(score.argmax(), score.shape))
    rivals = np.hypot(*(np.indices(score.shape) - peak[:, None, None])) > 0.2 * SEARCH_PIXELS
    lead = score.max() - score.max(where=rivals, initial=0)
    centre, radius = _fit_rim(light, inside, (peak + 0.5) * RIM_PIXELS / SEARCH_PIXELS - 0.5)
    y, x = (centre + 0.5) / zoom - 0.5
    return Disc(float(x), float(y), radius / zoom, float(np.clip(lead / 6, 0, 1)))


def fit_radius(photograph: Photograph, fov: Mask, disc: Disc, diameter: float) -> Disc:
    """For a disc whose centre is known."""
    zoom = RIM_PIXELS / diameter
    centre = (np.array([disc.y, disc.x]) + 0.5) * zoom - 0.5
    _, radius = _fit_rim(*_light_without_vessels(photograph, fov, zoom), centre, spacings=(0.9,))
    return Disc(disc.x, disc.y, radius / zoom)


def _resize(image: Array, zoom: float) -> Array:
    size = [max(1, round(side * zoom)) for side in image.shape[1::-1]]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)


def _mean_inside(image: Array, weight: Array, sigma: float) -> Array:
    total, share = (cv2.GaussianBlur(part, (0, 0), sigma) for part in (image * weight, weight))
    return np.asarray(total / (share + np.float32(1e-4)))


def _light_without_vessels(photograph: Photograph, fov: Mask, zoom: float) -> tuple[Array, Mask]:
    """The log of red plus green, and where it is valid."""
    inside = cv2.erode(_resize(fov.astype(np.float32), zoom), np.ones((5, 5)), borderValue=0) > 0.99
    small = _resize(photograph, zoom)
    light = (small[..., 0].astype(np.float32) + small[..., 1]) * inside
    element = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9))
    closed = cv2.morphologyEx(light, cv2.MORPH_CLOSE, element)
    return np.log(_mean_inside(closed, inside.astype(np.float32), 1.2) + 20), inside


def _disc_score(light: Array, inside: Mask, vessels: Mask, diameter: float) -> Array:
    """The weighted sum of the cues, each in standard deviations over the FOV."""
    weight = _resize(inside.astype(np.float32), SEARCH_PIXELS / RIM_PIXELS)
    radius = TYPICAL_RADIUS * SEARCH_PIXELS

    def shrink(image: Array) -> Array:
        return cv2.resize(image, weight.shape[::-1], interpolation=cv2.INTER_AREA)

    def standard(cue: Array) -> Array:
        mean, deviation = cv2.meanStdDev(cue, mask=(weight > 0.5).view(np.uint8))
        return np.asarray((cue - mean.item()) / (deviation.item() + 1e-6))

    # The paper's smoothing, less the surroundings. The cap keeps a lesion from winning on light.
    small = shrink(light * inside) / (weight + np.float32(1e-4))
    spot = _mean_inside(small, weight, radius / 2) - _mean_inside(small, weight, 2 * radius)
    # Blurring leaves the thick vessels strong and the thin ones faint.
    thick = cv2.GaussianBlur(
        _resize(vessels.astype(np.float32), RIM_PIXELS / diameter), (0, 0), 1.3
    )
    down, right = cv2.Sobel(thick, -1, 0, 1), cv2.Sobel(thick, -1, 1, 0)
    # Orientations as doubled angles, so that the two edges of a vessel add up.
    cosine, sine = shrink(down**2 - right**2), shrink(-2 * down * right)
    reach = round(3.5 * radius)
    rows, columns = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    angle, distance = 2 * np.arctan2(rows, columns), np.hypot(rows, columns) / radius
    ring = np.exp(-((distance / 2) ** 2)) * np.minimum(distance, 1)
    convergence = sum(
        cv2.filter2D(field, -1, ring * wave(angle), borderType=cv2.BORDER_CONSTANT)
        for field, wave in ((cosine, np.cos), (sine, np.sin))
    )
    density = _mean_inside(shrink(thick**2), weight, 0.8 * radius)
    score = BRIGHTNESS * np.minimum(standard(spot), MAX_BRIGHTNESS) + DENSITY * standard(density)
    return np.where(weight > 0.3, score + CONVERGENCE * standard(np.asarray(convergence)), 0)


def _fit_rim(
    light: Array, inside: Mask, guess: Array, spacings: tuple[float, ...] = (3.5, 0.9)
) -> tuple[Array, float]:
    """The circle near `guess` across which the light falls most evenly."""
    slope = np.dstack([cv2.Sobel(light, -1, 0, 1), cv2.Sobel(light, -1, 1, 0)])
    slope *= cv2.erode(inside.view(np.uint8), np.ones((3, 3)))[..., None]
    angles = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    outward = np.column_stack([np.sin(angles), np.cos(angles)]).astype(np.float32)
    steps = np.mgrid[-4:5, -4:5].reshape(2, -1).T
    radii = (RADII * RIM_PIXELS).astype(np.float32)
    centre, scale = guess, None
    for spacing in spacings:
        centres = (centre + steps * spacing).astype(np.float32)
        points = centres[:, None, :] + (radii[:, None, None] * outward).reshape(-1, 2)
        sampled = cv2.remap(slope, points[..., 1], points[..., 0], cv2.INTER_LINEAR)
        sampled = sampled.reshape(len(centres), len(radii), len(angles), 2)
        fall = -(sampled[..., 0] * outward[:, 0] + sampled[..., 1] * outward[:, 1])
        sideways = np.abs(sampled[..., 0] * outward[:, 1] - sampled[..., 1] * outward[:, 0])
        scale = scale or float(np.percentile(np.abs(fall), 80)) + 1e-6
        # Saturation lets a faint but complete rim beat the cup's bright edge on one side.
        evenness = np.tanh((fall - 0.5 * sideways).clip(-scale / 4) / scale).mean(axis=2)
        offset = np.hypot(*(centres - guess).T)[:, None] / radii
        prior = np.exp(
            -((np.log(RADII / TYPICAL_RADIUS) / RADIUS_SPREAD) ** 2) / 4 - offset**2 * DRIFT
        )
        best = np.unravel_index(((evenness + 0.1) * prior).argmax(), evenness.shape)
        centre, radius = centres[best[0]], float(radii[best[1]])
    return centre, radius
