"""Training views: other fields, apertures and cameras, made from the few that are labelled."""

import cv2
import numpy as np
from numpy.random import Generator

from vesseltrace.arrays import Array
from vesseltrace.landmarks.views import (
    CELLS,
    CLOSE_UP,
    DISC,
    FOVEA,
    LEFT,
    OUTLINE,
    SIDE,
    STRIDE,
    Window,
    contrast,
)
from vesseltrace.learning.landmarks.examples import Example

FIELDS = (5.0, 22.0)  # in disc radii: about 15 to 70 degrees
PEAK_WIDTH, NARROWEST_PEAK = 0.45, 0.9  # in disc radii; in cells
SURELY_DISC, SURELY_NOT_DISC = 0.6, 1.5  # in guessed radii, where no outline was drawn
PIXELS = np.mgrid[:SIDE, :SIDE][::-1].astype(np.float32)  # x and y


def draw_view(example: Example, close_up: bool, rng: Generator) -> tuple[Array, Array, Array]:
    """The network's input (SIDE, SIDE, 3), and its targets and their weights (CELLS, CELLS, 4)."""
    window = _close_up(example, rng) if close_up else _overview(example, rng)
    view = window.cut(example.source.pixels)
    aperture = _aperture(close_up, rng)
    view[..., 3] *= aperture
    targets, weights = _targets(example, window, view[..., 3])
    view[..., :3] = _other_camera(view, targets[..., OUTLINE], close_up, rng)
    return contrast(view), targets, weights


def _overview(example: Example, rng: Generator) -> Window:
    assert example.disc is not None and example.radius is not None
    frame = example.source.frame
    middle, choice = np.array(frame.shape[::-1]) / 2, rng.random()
    if choice < 0.2:  # as it was taken
        side = frame.diameter * rng.uniform(0.85, 1.05)
        return _turned(middle + rng.normal(0, 0.05 * side, 2), side, rng)
    side = example.radius * _log_uniform(*FIELDS, rng)
    if choice < 0.45:  # centred on the disc
        return _turned(example.disc + rng.normal(0, 0.12 * side, 2), side, rng)
    if choice < 0.65:  # with the disc at the aperture's edge, or just beyond it
        way = middle - example.disc + rng.normal(0, example.radius, 2)
        reach = side / 2 + example.radius * rng.uniform(-1.5, 1)
        return _turned(example.disc + reach * way / np.linalg.norm(way), side, rng)
    slack = 0.3 * abs(frame.diameter - side) + 0.08 * side
    return _turned(middle + rng.normal(0, slack, 2).clip(-1.5 * slack, 1.5 * slack), side, rng)


def _close_up(example: Example, rng: Generator) -> Window:
    assert example.disc is not None and example.radius is not None
    side = CLOSE_UP * example.radius * np.exp(rng.normal(0, 0.2))
    if rng.random() < 0.85:
        return _turned(example.disc + rng.normal(0, 0.06 * side, 2), side, rng)
    # The brightest of a few places: what might be taken for a disc.
    pixels = example.source.pixels
    rows, columns = (rng.integers(size, size=40) for size in pixels.shape[:2])
    away = np.hypot(columns - example.disc[0], rows - example.disc[1]) > 3 * example.radius
    best = np.argmax(pixels[rows, columns, 1] * (away & (pixels[rows, columns, 3] == 255)))
    return _turned(np.array([columns[best], rows[best]], float), side, rng)


def _turned(centre: Array, side: float, rng: Generator) -> Window:
    angle, stretch = rng.normal(0, 0.2), np.exp(rng.normal(0, 0.05))
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    return Window(centre, side * turn * rng.choice([-1, 1], 2) * (stretch, 1 / stretch))


def _aperture(close_up: bool, rng: Generator) -> Array:
    """Cuts on any side keep the real aperture from telling where the fovea is."""
    aperture = np.full((SIDE, SIDE), close_up, np.uint8)
    middle = SIDE // 2
    cv2.circle(aperture, (middle, middle), round(middle * rng.uniform(0.96, 1.1)), 1, -1)
    if rng.random() < 0.3:
        angle = rng.choice([0, np.pi]) + rng.normal(0, 0.5)
        reach = 2 * SIDE if close_up else 0.7 * SIDE
        offset = reach - SIDE * rng.uniform(0.05 if close_up else 0.2, 0.5)
        distance = np.hypot(
            PIXELS[0] - middle - offset * np.cos(angle), PIXELS[1] - middle - offset * np.sin(angle)
        )
        aperture[distance > reach] = 0
    if not close_up and rng.random() < 0.25:
        cut = rng.integers(1, SIDE // 6)
        aperture[:cut] = aperture[-cut:] = 0
    return aperture


def _targets(example: Example, window: Window, inside: Array) -> tuple[Array, Array]:
    assert example.disc is not None and example.radius is not None
    targets, weights = np.zeros((CELLS, CELLS, 4), np.float32), np.ones((CELLS, CELLS, 4), "f4")
    radius = example.radius / window.cell_size
    shown = inside[STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE] == 255

    def distances(point: Array) -> Array:
        x, y = window.to_cells(point)
        return np.asarray(np.hypot(PIXELS[0, :CELLS, :CELLS] - x, PIXELS[1, :CELLS, :CELLS] - y))

    def peak(distance: Array) -> Array:
        width = max(PEAK_WIDTH * radius, NARROWEST_PEAK)
        return np.asarray(np.exp(-0.5 * (distance / width) ** 2) * (shown & (distance < 1)).any())

    from_disc = distances(example.disc)
    targets[..., DISC] = peak(from_disc)
    if example.fovea is not None:
        targets[..., FOVEA] = peak(distances(example.fovea))
    elif not example.synthetic:
        weights[..., FOVEA] = from_disc < 3 * radius
    # The outline goes on beyond the aperture, so that a disc that is cut off keeps its size.
    if example.outline is not None:
        cover = cv2.resize(window.cut(example.outline, 2 * CELLS), (CELLS, CELLS))
        targets[..., OUTLINE] = cover / 255
    else:
        targets[..., OUTLINE] = from_disc < radius
        ring = (from_disc > SURELY_DISC * radius) & (from_disc < SURELY_NOT_DISC * radius)
        weights[..., OUTLINE] = ~ring
    if not targets[..., DISC].any():
        weights[..., OUTLINE] = from_disc > SURELY_NOT_DISC * radius
    # Peaks and outlines weigh alike at every scale.
    weights[..., [DISC, FOVEA]] /= max(PEAK_WIDTH * radius, NARROWEST_PEAK) ** 2
    weights[..., OUTLINE] *= 0.5 if example.model_labelled else 1
    mirrored = window.axes[0, 0] < 0
    targets[..., LEFT] = 0.5 if example.left is None else example.left != mirrored
    weights[..., LEFT] = targets[..., DISC] / (targets[..., DISC].sum() + 1)
    weights[..., LEFT] *= example.left is not None or example.synthetic
    return targets, weights


def _other_camera(view: Array, disc: Array, close_up: bool, rng: Generator) -> Array:
    """(SIDE, SIDE, 3) uint8: other light, colour, focus and noise, and a few blemishes."""
    colour = view[..., :3].astype(np.float32)
    mean = np.array(cv2.mean(view, view[..., 3])[:3]) + 1
    light = _clouds(rng.integers(2, 6), rng) * np.float32(rng.uniform(0, 0.3))
    if not close_up and rng.random() < 0.4:  # a dark periphery, or flare from one side
        x, y = rng.normal(SIDE / 2, SIDE / 10, 2).tolist()
        outward = np.hypot(PIXELS[0] - x, PIXELS[1] - y) / (0.55 * SIDE)
        light += np.minimum(outward, 1) ** float(rng.uniform(2, 10)) * float(rng.uniform(-1.8, 0.8))
    if rng.random() < 0.4:  # the disc may glare, or be hardly brighter than the retina
        light += _enlarged(cv2.GaussianBlur(disc, (0, 0), 0.8)) * np.float32(rng.uniform(-0.3, 0.4))
    if close_up and rng.random() < 0.35:  # a crescent of atrophy or pigment beside the disc
        rim = _enlarged(disc)
        shift = np.column_stack([np.eye(2), rng.normal(0, 7, 2)])
        beside = (cv2.warpAffine(rim, shift, (SIDE, SIDE)) - rim).clip(0)
        light += beside * (np.float32(rng.uniform(-0.25, 0.4)) + 0.08 * _clouds(20, rng))
    for _ in range(rng.poisson(0.5)):  # reflections, lesions and shadows
        x, y = rng.uniform(0, SIDE, 2).tolist()
        size = _log_uniform(3, 25, rng)
        distance = ((PIXELS[0] - x) ** 2 + (PIXELS[1] - y) ** 2) / size**2
        light += float(rng.uniform(-0.6, 0.8)) / (1 + distance**3)
    colour *= np.exp(light)[..., None]

    mix = np.diag(1 / mean)
    if rng.random() < 0.6:
        mix = (np.eye(3) + rng.uniform(0, 0.6, (3, 3)) * (rng.random((3, 3)) < 0.4)) @ mix
    tint = np.array([1, rng.uniform(0.2, 0.95), rng.uniform(0, 0.75)])
    if rng.random() < 0.12:  # grey or red-free
        mix, tint = np.tile(rng.dirichlet([1, 3, 0.5]) / mean, (3, 1)), np.full(3, 0.7)
    exposure = _log_uniform(70, min(290, 150 / tint[1]), rng)  # red may saturate, but not green
    mix *= (tint * exposure / (mix @ mean))[:, None]
    haze = rng.uniform(0, 0.5) if rng.random() < 0.3 else rng.uniform(-0.5, 0.1)
    lift = haze * (mix @ mean)
    if rng.random() < 0.15 and tint[0] == 1:  # a high black level leaves little but red
        lift[1:] -= rng.uniform(0.4, 1.2) * (mix @ mean)[1:]
    colour = cv2.transform(colour, np.column_stack([mix * (1 - haze), lift]))
    if rng.random() < 0.4:
        blurred = cv2.GaussianBlur(colour, (0, 0), rng.uniform(0.5, 2.0 if close_up else 1.2))
        sharpening = rng.uniform(0, 1.5) if rng.random() < 0.4 else -1
        colour = cv2.addWeighted(colour, 1 + sharpening, blurred, -sharpening, 0)
    colour += (rng.random((SIDE, SIDE, 1), np.float32) - 0.5) * _log_uniform(0.5, 8, rng)
    return np.asarray(colour.clip(0, 255).astype(np.uint8))


def _clouds(cells: int | np.integer, rng: Generator) -> Array:
    return _enlarged(rng.standard_normal((cells, cells), np.float32))


def _enlarged(image: Array) -> Array:
    return cv2.resize(image, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)


def _log_uniform(low: float, high: float, rng: Generator) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
