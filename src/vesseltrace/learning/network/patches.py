"""Random training patches.

Augmentation works on local contrast, where another camera's colour response is a linear mix of
the channels and a lesion is a sum. The middle channel is green; the outer two are colour
differences.
"""

import cv2
import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.learning.network.examples import FOV, VESSEL, Example
from vesseltrace.learning.network.recipe import Recipe
from vesseltrace.segmentation.contrast import without_rim

Generator = np.random.Generator


def draw_patch(example: Example, recipe: Recipe, rng: Generator) -> tuple[Array, Array]:
    """Contrast (patch, patch, 3), and targets (patch, patch, 6) from 0 to 1."""
    size = recipe.patch
    contrast, targets = _cut(example, size, round(recipe.margin * size), rng)
    if recipe.narrow_fields and rng.random() < recipe.narrow_fields:
        targets *= _aperture(size, rng)[..., None]
    inside = without_rim(targets[..., FOV] > 0.5).astype(np.float32)
    strong = rng.random() < recipe.other_cameras
    if rng.random() < (0.45 if strong else 0.15):
        contrast += _lesions(size, rng)
    if strong and rng.random() < 0.35:
        contrast += _choroid(size, rng)
    if recipe.uneven_red and rng.random() < recipe.uneven_red:
        contrast[..., 0] = _uneven_red(contrast, rng)
    contrast = _recolour(contrast, 1.0 if strong else 0.3, rng)
    if strong:
        contrast = _aberrate(contrast, rng)
        if rng.random() < 0.55:
            contrast, targets = _defocus(contrast, targets, 0.5 + rng.exponential(0.4))
        if rng.random() < 0.6:
            contrast += _rim(inside, rng)
        contrast = _degrade(contrast, rng)
        if rng.random() < 0.05:  # a grey photograph
            contrast[..., ::2] = 0
    elif rng.random() < 0.3:
        contrast += _noise(size, rng) * np.float32(rng.uniform(0, 0.15))
    return np.clip(contrast, -8, 8) * inside[..., None], targets


def _cut(example: Example, size: int, margin: int, rng: Generator) -> tuple[Array, Array]:
    """Turn, mirror and zoom. A third of the patches skip resampling, which blurs fine detail."""
    if rng.random() < 1 / 3:
        angle, zoom = int(rng.integers(4)) * np.pi / 2, np.ones(2)
    else:
        angle = rng.uniform(0, 2 * np.pi)
        zoom = np.exp(rng.uniform(-0.16, 0.16) + rng.uniform(-0.06, 0.06, 2))
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = turn * zoom * (1, rng.choice([-1, 1]))
    shape = np.array(example.contrast.shape[:2])
    margins = np.minimum(margin, shape // 3)
    centre = rng.integers(margins, shape - margins)
    reach = int(np.abs(linear).sum(axis=1).max() * size / 2) + 3
    corner = np.maximum(centre - reach, 0)
    window = np.s_[corner[0] : centre[0] + reach, corner[1] : centre[1] + reach]
    shift = (centre - corner)[::-1] - linear @ np.full(2, size // 2)

    def warp(image: Array, method: int) -> Array:
        flags = method | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, np.column_stack([linear, shift]), (size, size), flags=flags)

    planes = [warp(plane, cv2.INTER_LINEAR) for plane in cv2.split(example.targets[window])]
    contrast = warp(example.contrast[window].astype(np.float32), cv2.INTER_CUBIC)
    return contrast, cv2.merge(planes) * np.float32(1 / 255)


def _aperture(size: int, rng: Generator) -> Array:
    """A round FOV about as wide as the patch."""
    centre = (rng.uniform(0.35, 0.65, 2) * size).astype(int).tolist()
    radius = int(rng.uniform(0.4, 0.7) * size)
    return cv2.circle(np.zeros((size, size), np.uint8), centre, radius, 1, cv2.FILLED)


def _recolour(contrast: Array, strength: float, rng: Generator) -> Array:
    gains = np.exp(strength * rng.normal(0, (0.3, 0.05, 0.5)) + rng.normal(0, 0.12 + strength / 8))
    leaks = np.array([[0, 0.06, 0.1], [0.07, 0, 0.07], [0.2, 0.1, 0]])
    mix = np.diag(gains) + strength * rng.normal(0, leaks)
    if strength == 1 and rng.random() < 0.3:  # next to no blue light
        mix[2] *= 0.1
    light = cv2.resize(
        rng.normal(0, 0.1 + 0.2 * strength, (3, 3)).astype(np.float32), contrast.shape[:2]
    )
    return np.asarray(cv2.transform(contrast, mix) * np.exp(light)[..., None])


def _uneven_red(contrast: Array, rng: Generator) -> Array:
    """The red channel, where vessels' share of red varies with the pigment, or red is clipped."""
    size, green = len(contrast), contrast[..., 1]
    drift = rng.normal(0, 0.15) + rng.uniform(0, 0.2) * _smooth_noise(size, size / 1.5, rng)
    red = contrast[..., 0] * np.exp(rng.normal(0.15, 0.25)) + drift * green
    if rng.random() < 0.5:
        return red
    # Clipped pixels hold no red contrast, which leaves only what was subtracted for the average
    # vessel. That average falls as more is clipped.
    usual, clipped_share = rng.uniform(0.6, 1.6), rng.uniform(0.1, 0.9)
    own_red = red + usual * green
    exposure = _smooth_noise(size, size / 1.2, rng) + rng.uniform(0.03, 0.2) * own_red
    below = np.quantile(exposure[::8, ::8], 1 - clipped_share) - exposure
    return own_red * (8 * below).clip(0, 1) - usual * (1 - clipped_share) * green


def _noise(size: int, rng: Generator) -> Array:
    noise = rng.standard_normal((size, size, 3), np.float32)
    noise = cv2.transform(noise, np.diag(rng.uniform((0.8, 0.7, 0.3), (2.5, 1.6, 1.3))))
    return cv2.GaussianBlur(noise, (0, 0), rng.uniform(0.2, 0.8))


def _aberrate(contrast: Array, rng: Generator) -> Array:
    """A lens shifts and blurs red and blue against green, which leaves green's edges in them."""
    green = cv2.GaussianBlur(contrast[..., 1], (0, 0), 0.7)
    edges = [cv2.Sobel(green, -1, *order, ksize=1) for order in ((1, 0), (0, 1))]
    fringes = cv2.merge([*edges, cv2.Laplacian(green, -1)])
    amounts = rng.normal(0, np.outer([0.3, 0, 0.15], [1, 1, 0.7])) * rng.uniform(0, 1.5)
    return np.asarray(contrast + cv2.transform(fringes, amounts))


def _defocus(contrast: Array, targets: Array, sigma: float) -> tuple[Array, Array]:
    """People draw a thick, blurred vessel as wide as it looks, and a thin one with one stroke."""
    spread = cv2.GaussianBlur(targets[..., VESSEL], (0, 0), max(sigma, 1.2))
    thick = cv2.dilate(spread, np.ones((5, 5), np.uint8)) > 0.8
    widened = (0.5 + 4 * (spread - 0.45 + 0.15 * min(sigma, 1.2))).clip(0, 1) * thick
    targets[..., VESSEL] = np.maximum(targets[..., VESSEL], widened)
    return cv2.GaussianBlur(contrast, (0, 0), sigma) * np.float32(1 + sigma / 4), targets


def _rim(fov: Array, rng: Generator) -> Array:
    """The aperture's soft, coloured edge, and glare beside it."""
    edge, glare = (1 - cv2.GaussianBlur(fov, (0, 0), rng.uniform(*s)) for s in ((0.8, 3), (3, 8)))
    colours = rng.normal([(0, 0), (-1, 0.4), (0, 0)], 0.5) * rng.uniform(0, 20, 2)
    return cv2.transform(cv2.merge([edge, glare]), colours)


def _degrade(contrast: Array, rng: Generator) -> Array:
    """Sensor noise, in-camera sharpening and JPEG."""
    if rng.random() < 0.7:
        contrast += _noise(len(contrast), rng) * np.float32(rng.exponential(0.25))
    if rng.random() < 0.2:
        contrast += (contrast - cv2.GaussianBlur(contrast, (0, 0), 1.2)) * rng.uniform(0.3, 1.2)
    if rng.random() < 0.2:
        levels = rng.uniform(4, 14)
        green = (contrast[..., 1] * levels + 128.5).clip(0, 255).astype(np.uint8)
        jpeg = cv2.imencode(".jpg", green, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 96))])
        decoded = np.asarray(cv2.imdecode(jpeg[1], cv2.IMREAD_GRAYSCALE), np.float32)
        contrast = cv2.GaussianBlur(contrast, (0, 0), 0.8)  # JPEG halves the colours' resolution
        contrast[..., 1] = (decoded - 128) / levels
    return contrast


def _smooth_noise(size: int, grain: float, rng: Generator) -> Array:
    coarse = rng.standard_normal((int(size / grain) + 2,) * 2, np.float32)
    return cv2.resize(coarse, (size, size), interpolation=cv2.INTER_CUBIC)


def _lesions(size: int, rng: Generator) -> Array:
    """Clusters of ragged blobs: bright like exudates and scars, or dark like haemorrhages."""
    bright = rng.random() < 0.55
    grain = np.exp(rng.uniform(np.log(3), np.log(40)))
    field = _smooth_noise(size, grain, rng) + 0.35 * _smooth_noise(size, max(2, grain / 3), rng)
    field += 0.6 * _smooth_noise(size, size / 2, rng)
    blobs = (field > rng.uniform(1.1 if bright else 1.6, 2.4)).astype(np.float32)
    blobs = cv2.GaussianBlur(blobs, (0, 0), rng.uniform(0.6, 1.5 + grain / 15))
    blobs -= cv2.blur(blobs, (51, 51))  # as the background estimate would
    colour = rng.normal((0.4, 1, 0) if bright else (-0.1, -1, 0), (0.3, 0.1, 0.15))
    return np.asarray(blobs[..., None] * (colour * rng.uniform(1, 4.5)).astype(np.float32))


def _choroid(size: int, rng: Generator) -> Array:
    """The choroid's broad vessels: bright in a tessellated fundus, and dark in a pale one."""
    streaks = np.exp(-4 * _smooth_noise(size, rng.uniform(10, 28), rng) ** 2)
    streaks = cv2.GaussianBlur(streaks - streaks.mean(), (0, 0), rng.uniform(1.2, 2.5))
    colour = np.array(
        [rng.uniform(1.5, 4), rng.uniform(0.4, 1), rng.uniform(-0.2, 0.1)], np.float32
    )
    if rng.random() < 0.5:
        colour *= np.array([rng.normal(0, 0.2), -1.6, 1], np.float32)
    return np.asarray(streaks[..., None] * colour * np.float32(rng.uniform(0.3, 1.3)))
