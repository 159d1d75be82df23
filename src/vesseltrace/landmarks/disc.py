"""Finding the optic disc by a rule: a bright patch on which the thick vessels converge.

The papers' workflow uses it, as it must do without learned weights. Its constants were set by eye
on training photographs; a test holds them to every disc of DRIVE.
"""

import cv2
import numpy as np

from vesseltrace.arrays import Array, Mask, Photograph
from vesseltrace.eye.landmarks import Disc

SEARCH_PIXELS, RIM_PIXELS = 90, 270  # the FOV's diameter, when seeking the place and then the rim

# The place. Lengths are typical radii.
TYPICAL_RADIUS = 0.075  # of the FOV's diameter, at 45 degrees
BRIGHTNESS, DENSITY, CONVERGENCE = 1.0, 0.8, 1.2  # weights of the three cues
MAX_BRIGHTNESS = 4.0  # in standard deviations; keeps a lesion from winning on light alone
SPOT_BLURS = (0.5, 2.0)  # the disc's light, less that of its surroundings
DENSITY_BLUR = 0.8
CONVERGENCE_BLUR, CONVERGENCE_REACH = 2.0, 3.5  # how far off a vessel still points at the disc
MOSTLY_INSIDE, PARTLY_INSIDE = 0.5, 0.3  # of a pixel: to set a cue's scale, and to hold a disc
RIVAL_DISTANCE = 0.2  # of the FOV's diameter; a nearer peak is the same disc
SURE_LEAD = 6.0  # over the best rival's score, at which the confidence is 1

# The light. Lengths are pixels at RIM_PIXELS.
FOV_MARGIN = 5  # the aperture's own edge must not pass for the disc's
WIDEST_VESSEL = 9  # that a closing takes out
LIGHT_BLUR, THICK_BLUR = 1.2, 1.3  # the second leaves thick vessels strong and thin ones faint
DARK_OFFSET = 20  # grey levels; keeps the logarithm of the darkest pixels steady

# The rim.
RADII = np.geomspace(0.045, 0.125, 22)  # of the FOV's diameter, in steps of 5%
RADIUS_SPREAD = 0.45  # of the log radius, between cameras
SPACINGS, STEPS = (3.5, 0.9), 4  # of the centres tried: in pixels, and how many to each side
RIM_POINTS = 40
DRIFT = 0.8  # how much a rim is discounted for lying off the point of convergence
STEEP = 80  # the percentile of the slopes at which one counts in full
SIDEWAYS_COST = 0.5  # a slope along the circle is some other edge
MAX_RISE = 0.25  # of a steep slope; vessels and atrophy reverse the slope on a true rim too
NO_RIM = 0.1  # the evenness granted to any circle, so that the prior decides where there is no rim


def find_disc(photograph: Photograph, fov: Mask, vessels: Mask, diameter: float) -> Disc:
    """All in one frame, whose FOV is `diameter` pixels across."""
    zoom = RIM_PIXELS / diameter
    light, inside = _light_without_vessels(photograph, fov, zoom)
    score = _disc_score(light, inside, vessels, diameter)
    peak = np.array(np.unravel_index(score.argmax(), score.shape))
    rivals = (
        np.hypot(*(np.indices(score.shape) - peak[:, None, None])) > RIVAL_DISTANCE * SEARCH_PIXELS
    )
    lead = score.max() - score.max(where=rivals, initial=0)
    centre, radius = _fit_rim(light, inside, (peak + 0.5) * RIM_PIXELS / SEARCH_PIXELS - 0.5)
    y, x = (centre + 0.5) / zoom - 0.5
    return Disc(float(x), float(y), radius / zoom, float(np.clip(lead / SURE_LEAD, 0, 1)))


def fit_radius(photograph: Photograph, fov: Mask, disc: Disc, diameter: float) -> Disc:
    """For a disc whose centre is known."""
    zoom = RIM_PIXELS / diameter
    centre = (np.array([disc.y, disc.x]) + 0.5) * zoom - 0.5
    _, radius = _fit_rim(*_light_without_vessels(photograph, fov, zoom), centre, SPACINGS[-1:])
    return Disc(disc.x, disc.y, radius / zoom)


def _resize(image: Array, zoom: float) -> Array:
    size = [max(1, round(side * zoom)) for side in image.shape[1::-1]]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)


def _mean_inside(image: Array, weight: Array, sigma: float) -> Array:
    total, share = (cv2.GaussianBlur(part, (0, 0), sigma) for part in (image * weight, weight))
    return np.asarray(total / (share + np.float32(1e-4)))


def _light_without_vessels(photograph: Photograph, fov: Mask, zoom: float) -> tuple[Array, Mask]:
    """The log of red plus green, and where it is valid."""
    whole = _resize(fov.astype(np.float32), zoom) > 0.99
    inside = cv2.erode(whole.view(np.uint8), np.ones((FOV_MARGIN,) * 2), borderValue=0) > 0
    small = _resize(photograph, zoom)
    light = (small[..., 0].astype(np.float32) + small[..., 1]) * inside
    element = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (WIDEST_VESSEL,) * 2)
    closed = cv2.morphologyEx(light, cv2.MORPH_CLOSE, element)
    return np.log(_mean_inside(closed, inside.astype(np.float32), LIGHT_BLUR) + DARK_OFFSET), inside


def _disc_score(light: Array, inside: Mask, vessels: Mask, diameter: float) -> Array:
    """The weighted sum of the cues, each in standard deviations over the FOV."""
    weight = _resize(inside.astype(np.float32), SEARCH_PIXELS / RIM_PIXELS)
    radius = TYPICAL_RADIUS * SEARCH_PIXELS

    def shrink(image: Array) -> Array:
        return cv2.resize(image, weight.shape[::-1], interpolation=cv2.INTER_AREA)

    def standard(cue: Array) -> Array:
        mean, deviation = cv2.meanStdDev(cue, mask=(weight > MOSTLY_INSIDE).view(np.uint8))
        return np.asarray((cue - mean.item()) / (deviation.item() + 1e-6))

    small = shrink(light * inside) / (weight + np.float32(1e-4))
    spot, surroundings = (_mean_inside(small, weight, blur * radius) for blur in SPOT_BLURS)
    thick = _resize(vessels.astype(np.float32), RIM_PIXELS / diameter)
    thick = cv2.GaussianBlur(thick, (0, 0), THICK_BLUR)
    down, right = cv2.Sobel(thick, -1, 0, 1), cv2.Sobel(thick, -1, 1, 0)
    # Orientations as doubled angles, so that the two edges of a vessel add up.
    convergence = _convergence(shrink(down**2 - right**2), shrink(-2 * down * right), radius)
    density = _mean_inside(shrink(thick**2), weight, DENSITY_BLUR * radius)
    score = BRIGHTNESS * np.minimum(standard(spot - surroundings), MAX_BRIGHTNESS)
    score += DENSITY * standard(density) + CONVERGENCE * standard(convergence)
    return np.where(weight > PARTLY_INSIDE, score, 0)


def _convergence(cosine: Array, sine: Array, radius: float) -> Array:
    """How much the vessels around each pixel point at it, given their doubled angles."""
    reach = round(CONVERGENCE_REACH * radius)
    rows, columns = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    angle, distance = 2 * np.arctan2(rows, columns), np.hypot(rows, columns) / radius
    ring = np.exp(-((distance / CONVERGENCE_BLUR) ** 2)) * np.minimum(distance, 1)
    along, across = (
        cv2.filter2D(field, -1, ring * wave(angle), borderType=cv2.BORDER_CONSTANT)
        for field, wave in ((cosine, np.cos), (sine, np.sin))
    )
    return np.asarray(along + across)


def _fit_rim(
    light: Array, inside: Mask, guess: Array, spacings: tuple[float, ...] = SPACINGS
) -> tuple[Array, float]:
    """The circle near `guess` across which the light falls most evenly."""
    slope = np.dstack([cv2.Sobel(light, -1, 0, 1), cv2.Sobel(light, -1, 1, 0)])
    slope *= cv2.erode(inside.view(np.uint8), np.ones((3, 3)))[..., None]
    angles = np.linspace(0, 2 * np.pi, RIM_POINTS, endpoint=False)
    outward = np.column_stack([np.sin(angles), np.cos(angles)]).astype(np.float32)
    steps = np.mgrid[-STEPS : STEPS + 1, -STEPS : STEPS + 1].reshape(2, -1).T
    radii = (RADII * RIM_PIXELS).astype(np.float32)
    centre, scale = guess, None
    for spacing in spacings:
        centres = (centre + steps * spacing).astype(np.float32)
        points = centres[:, None, :] + (radii[:, None, None] * outward).reshape(-1, 2)
        sampled = cv2.remap(slope, points[..., 1], points[..., 0], cv2.INTER_LINEAR)
        sampled = sampled.reshape(len(centres), len(radii), len(angles), 2)
        fall = -(sampled[..., 0] * outward[:, 0] + sampled[..., 1] * outward[:, 1])
        sideways = np.abs(sampled[..., 0] * outward[:, 1] - sampled[..., 1] * outward[:, 0])
        scale = scale or float(np.percentile(np.abs(fall), STEEP)) + 1e-6
        # Saturation lets a faint but complete rim beat the cup's bright edge on one side.
        steepness = (fall - SIDEWAYS_COST * sideways) / scale
        evenness = np.tanh(steepness.clip(-MAX_RISE)).mean(axis=2)
        offset = np.hypot(*(centres - guess).T)[:, None] / radii
        prior = np.exp(
            -((np.log(RADII / TYPICAL_RADIUS) / RADIUS_SPREAD) ** 2) / 4 - offset**2 * DRIFT
        )
        best = np.unravel_index(((evenness + NO_RIM) * prior).argmax(), evenness.shape)
        centre, radius = centres[best[0]], float(radii[best[1]])
    return centre, radius
