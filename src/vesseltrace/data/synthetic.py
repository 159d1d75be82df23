"""Synthetic fundus-like photographs with exact labels, for the demo and the tests."""

from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from vesseltrace.arrays import Array, Mask, Photograph

# The values were set by eye, so that the pictures look like DRIVE's. Lengths are shares of the
# picture's side, and angles are radians. A pair is a range to draw from, unless it says otherwise.
OVERSAMPLING = 3  # vessels are drawn larger and shrunk, so that their edges are soft
DISC_RADIUS, FOV_RADIUS = 0.072, 0.47
DISC_HEIGHT, DISC_ASIDE = (-0.04, 0.04), (0.15, 0.27)  # from the picture's centre

RETINA, DISC_GLOW = np.array([185, 100, 55]), np.array([55, 95, 70])  # RGB; the disc adds its own
TINT, CONTRAST = (0.85, 1.1), (0.6, 0.9)  # factors on each channel, and on the absorption
ABSORPTION = np.array([[0.10, 0.27, 0.15], [0.26, 0.42, 0.22]])  # of red, green and blue
VIGNETTE = 1.3  # the light that is lost, by the squared distance from the centre
PATCHES, MOTTLE = (0.06, 4), (0.02, 40)  # of the light: each a strength, and cells across
RIM_STEEPNESS = 200
BLUR, NOISE = 0.9, 3  # in pixels and grey levels
BORDER_NOISE = 0.2  # the share of the noise outside the FOV
OBSERVER_BLUR, OBSERVER_BIAS = 0.7, (0.15, 12)  # the bias wanders: a strength, and cells across

TREES = 4  # of each kind
ROOT_RADII, ROOT_JITTER = 0.3, 0.08  # from the disc's centre; of a root's angle
ROOT_WIDTHS, THINNEST = (0.021, 0.027), 0.008  # artery, vein
STEP, TAPER = 0.008, 0.997  # the width keeps this share at each step
BEND_MEMORY, BEND_NOISE = 0.8, 0.03
LOOKOUT, LOOKOUT_TURNS = 0.022, np.linspace(-0.9, 0.9, 15)  # where a tip looks for its own kind
BLIND_STEPS = 2  # after a fork, in which it would see its sister
UNFORKED_STEPS, FORK_CHANCE = 9, 0.2  # after so many steps, at each step
BRANCH_TURN, BRANCH_WIDTH = (0.6, 1.0), 0.68
TRUNK_TURN, TRUNK_WIDTH = 0.25, 0.88  # the cubes of both widths add up to 1, as in Murray's law


@dataclass(frozen=True)
class SyntheticEye:
    photograph: Photograph
    fov: Mask
    artery_vein: Array  # (H, W, 2) bool
    trees: Array  # uint8 tree numbers; 0 in the disc and on crossings
    second_opinion: Mask  # the vessels with a slightly different outline
    disc: tuple[float, float, float]  # row, column, radius


class _Tip(NamedTuple):
    """The growing end of a vessel."""

    point: Array
    angle: float
    width: float
    tree: int
    bend: float = 0.0
    age: int = 0  # steps since its fork


def draw_eye(size: int, seed: int) -> SyntheticEye:
    """Arteries cross veins, but no two trees of one kind touch outside the disc.

    Parameters
    ----------
    size : int
        The picture's side in pixels.
    seed : int
        The same seed gives the same eye.
    """
    rng = np.random.default_rng(seed)
    aside = [rng.uniform(*DISC_HEIGHT), rng.choice([-1, 1]) * rng.uniform(*DISC_ASIDE)]
    disc = 0.5 + np.array(aside)
    fine = [_grow_layer(size * OVERSAMPLING, disc, layer, rng) for layer in range(2)]
    cover = np.dstack([_shrink((trees > 0).astype(np.float32), size) for trees in fine])
    positions = (np.moveaxis(np.indices((size, size)), 0, -1) + 0.5) / size
    from_centre = np.linalg.norm(positions - 0.5, axis=2)
    from_disc = np.linalg.norm(positions - disc, axis=2)
    fov = from_centre < FOV_RADIUS

    photograph = _photograph(cover, from_centre, from_disc, rng)
    artery_vein = (cover > 0.5) & fov[..., None]
    trees = _tree_numbers(fine, artery_vein) * (from_disc > DISC_RADIUS)
    return SyntheticEye(
        photograph,
        fov,
        artery_vein,
        trees.astype(np.uint8),
        _second_opinion(cover, rng) & fov,
        (disc[0] * size - 0.5, disc[1] * size - 0.5, DISC_RADIUS * size),
    )


def _photograph(
    cover: Array, from_centre: Array, from_disc: Array, rng: np.random.Generator
) -> Photograph:
    """`cover` is (H, W, 2): the share of each pixel under an artery, and under a vein."""
    light = 1 - VIGNETTE * from_centre**2
    for strength, cells in (PATCHES, MOTTLE):
        light += strength * _clouds(len(cover), cells, rng)
    colour = RETINA * rng.uniform(*TINT, 3) * light[..., None]
    colour += DISC_GLOW / (1 + np.exp((from_disc - DISC_RADIUS) * RIM_STEEPNESS))[..., None]
    colour *= 1 - cv2.GaussianBlur(cover, (0, 0), BLUR) @ ABSORPTION * rng.uniform(*CONTRAST)
    inside = (from_centre < FOV_RADIUS)[..., None]
    colour = colour * inside + rng.normal(0, NOISE, colour.shape) * (BORDER_NOISE + inside)
    return np.asarray(colour.clip(0, 255), np.uint8)


def _tree_numbers(fine: list[Array], artery_vein: Array) -> Array:
    """From each kind's oversampled drawing. A crossing belongs to no tree."""
    size, method = artery_vein.shape[:2], cv2.INTER_NEAREST_EXACT
    numbers = [cv2.resize(cv2.dilate(t, np.ones((3, 3))), size, interpolation=method) for t in fine]
    return np.asarray((np.dstack(numbers) * artery_vein).max(axis=2) * ~artery_vein.all(axis=2))


def _second_opinion(cover: Array, rng: np.random.Generator) -> Mask:
    strength, cells = OBSERVER_BIAS
    threshold = 0.5 + strength * _clouds(len(cover), cells, rng).clip(-2, 2)
    return np.asarray(cv2.GaussianBlur(cover.max(axis=2), (0, 0), OBSERVER_BLUR) > threshold)


def _shrink(image: Array, size: int) -> Array:
    return cv2.resize(image, (size, size), interpolation=cv2.INTER_AREA)


def _clouds(size: int, cells: int, rng: np.random.Generator) -> Array:
    return cv2.resize(rng.normal(size=(cells, cells)), (size, size), interpolation=cv2.INTER_CUBIC)


def _grow_layer(side: int, disc: Array, layer: int, rng: np.random.Generator) -> Array:
    """One kind's tree numbers. All tips advance in turn; one stops before it meets its own kind."""
    canvas = np.zeros((side, side), np.uint8)
    turns = np.arange(TREES) + layer / 2 + 0.25  # the veins lie between the arteries
    angles = turns * 2 * np.pi / TREES + rng.normal(0, ROOT_JITTER, TREES)
    tips = deque(
        _Tip(disc + ROOT_RADII * DISC_RADIUS * _unit(angle), angle, ROOT_WIDTHS[layer], tree)
        for tree, angle in enumerate(angles, start=TREES * layer + 1)
    )
    while tips:
        tip = tips.popleft()
        is_outside = np.linalg.norm(tip.point - 0.5) > FOV_RADIUS
        if is_outside or tip.width < THINNEST or _is_blocked(tip, canvas):
            continue
        after = tip.point + STEP * _unit(tip.angle)
        ends = [tuple((p[::-1] * side).astype(int).tolist()) for p in (tip.point, after)]
        cv2.line(canvas, ends[0], ends[1], tip.tree, max(1, round(tip.width * side)))
        tips.extend(_next_tips(tip, after, rng))
    return canvas


def _is_blocked(tip: _Tip, canvas: Array) -> bool:
    ahead = [tip.point + (LOOKOUT + tip.width) * _unit(tip.angle + turn) for turn in LOOKOUT_TURNS]
    rows, columns = (np.array(ahead) * len(canvas)).astype(int).clip(0, len(canvas) - 1).T
    return tip.age > BLIND_STEPS and bool(canvas[rows, columns].any())


def _next_tips(tip: _Tip, point: Array, rng: np.random.Generator) -> list[_Tip]:
    """Two at a fork, or else the same one, bent a little."""
    if tip.age > UNFORKED_STEPS and rng.random() < FORK_CHANCE:
        way = rng.choice([-1, 1])
        branch, trunk = tip.angle + way * rng.uniform(*BRANCH_TURN), tip.angle - way * TRUNK_TURN
        return [
            _Tip(point, branch, BRANCH_WIDTH * tip.width, tip.tree),
            _Tip(point, trunk, TRUNK_WIDTH * tip.width, tip.tree),
        ]
    bend = BEND_MEMORY * tip.bend + rng.normal(0, BEND_NOISE)
    return [_Tip(point, tip.angle + bend, TAPER * tip.width, tip.tree, bend, tip.age + 1)]


def _unit(angle: float) -> Array:
    return np.array([np.sin(angle), np.cos(angle)])
