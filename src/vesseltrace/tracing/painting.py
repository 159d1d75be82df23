"""From centrelines back to pixels: each vessel pixel's tree and kind."""

from dataclasses import dataclass

import cv2
import numpy as np

from vesseltrace.arrays import Array, Mask
from vesseltrace.eye.forest import Forest, Lines, Segment
from vesseltrace.eye.kinds import BOTH_KINDS, Kind
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.jit import compiled
from vesseltrace.morphology import small_objects, without_small_objects
from vesseltrace.tracing.maps import eye_scale

# Lengths are pixels at DRIVE's scale.
REACH = 3.0  # beyond a centreline's half width, pixels that still belong to it
FRINGE_PROBABILITY = 0.4  # the enlarged mask has a smoother outline than the working one
MAX_BULGE = 1.25  # times a vessel's usual width; more is the vessel that it meets
OVERLAP_PROBABILITY = 0.6  # of each kind, for a pixel of two vessels to show both
LEAN_BLUR = 1.0  # evens out the maps' kinds
MAX_SPECK = 8.0  # an area
RING = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, eq=False)
class _Nearest:
    """For each pixel, the vessel whose edge is nearest."""

    tree: Array
    outside: Array  # how far beyond that edge the pixel lies; infinite past REACH


def paint(forest: Forest, segmentation: Segmentation) -> tuple[Array, Array | None]:
    """At the photograph's size: uint16 tree numbers, and uint8 `Kind.code`s if there are kinds.

    `forest` is in the working frame. A pixel goes to the vessel whose edge is nearest. The maps
    decide only where it is in both an artery and a vein, or near neither, as in the disc.
    """
    frame, scale = segmentation.frame, eye_scale(segmentation.frame, forest.disc)
    fringe = (segmentation.probability > FRINGE_PROBABILITY).view(np.uint8)
    pixels = np.flatnonzero(cv2.dilate(fringe, RING).view(bool))

    left, top, width, height = frame.box
    rows, columns = (
        ((np.arange(size) + 0.5) * working / size).astype(np.uint32)
        for size, working in zip((height, width), frame.shape, strict=True)
    )

    def nearest(segments: list[Segment]) -> _Nearest:
        return _nearest(segments, frame.shape, pixels, REACH * scale)

    def to_photograph(values: Array) -> Array:
        image = np.zeros(frame.shape, values.dtype)
        image.put(pixels, values)
        full = np.zeros(frame.photograph_shape, values.dtype)
        _enlarge(image, rows, columns, segmentation.vessels, top, left, full)
        return full

    if segmentation.kinds is None or not any(segment.kind for segment in forest.segments):
        return to_photograph(nearest(list(forest.segments)).tree), None
    artery, vein = (nearest([s for s in forest.segments if s.kind == kind]) for kind in Kind)
    said = segmentation.kinds.reshape(-1, 2).take(pixels, axis=0)
    lean = np.zeros(frame.shape, np.float32)
    lean.put(pixels, said[:, Kind.ARTERY.layer] - said[:, Kind.VEIN.layer])
    lean = cv2.GaussianBlur(lean, (0, 0), LEAN_BLUR * scale).take(pixels)

    in_both = np.maximum(artery.outside, vein.outside) <= 0
    open_choice = in_both | (artery.outside == vein.outside)
    is_artery = np.where(open_choice, lean > 0, artery.outside < vein.outside)
    is_artery ^= _specks(is_artery, pixels, segmentation.probability > 0.5, MAX_SPECK * scale**2)
    codes = np.where(is_artery, Kind.ARTERY.code, Kind.VEIN.code).astype(np.uint8)
    codes[in_both & (np.minimum(*said.T) > OVERLAP_PROBABILITY)] = BOTH_KINDS
    return to_photograph(np.where(is_artery, artery.tree, vein.tree)), to_photograph(codes)


def _specks(is_artery: Mask, pixels: Array, vessels: Mask, area: float) -> Mask:
    """Which `pixels` lie in or beside a small patch of their kind on a larger vessel."""
    size = int(area) + 1
    arteries, specks = np.zeros(vessels.shape, bool), np.zeros(len(pixels), bool)
    arteries.put(pixels, is_artery)
    larger = without_small_objects(vessels, size)
    for own, mask in ((is_artery, arteries), (~is_artery, ~arteries)):
        patches = small_objects(mask & larger, size).view(np.uint8)
        specks |= own & (cv2.dilate(patches, RING).take(pixels) > 0)
    return specks


def _nearest(
    segments: list[Segment], shape: tuple[int, int], pixels: Array, reach: float
) -> _Nearest:
    trees, outside = np.zeros(shape, np.uint16), np.full(shape, np.inf, np.float32)
    lines = Lines.of(segments)
    widths = lines.widths.astype(np.float32)
    widest = MAX_BULGE * lines.medians(widths).astype(float)
    radii = np.minimum(widths, widest[lines.owners]) / 2
    numbers = np.repeat(np.array([segment.tree for segment in segments], np.uint16), lines.sizes)
    _stamp(lines.points.astype(np.int64), radii, numbers, reach, trees, outside)
    return _Nearest(trees.take(pixels), outside.take(pixels))


@compiled
def _enlarge(
    image: Array, rows: Array, columns: Array, vessels: Mask, top: int, left: int, out: Array
) -> None:
    """Give each vessel pixel from (top, left) on the value at its one of `rows` and `columns`."""
    wide = np.empty(len(columns), image.dtype)
    for row in range(len(rows)):
        if row == 0 or rows[row] != rows[row - 1]:
            source = image[rows[row]]
            for column in range(len(columns)):
                wide[column] = source[columns[column]]
        wanted, line = vessels[top + row, left:], out[top + row, left:]
        for column in range(len(columns)):
            line[column] = wide[column] * wanted[column]


@compiled
def _stamp(
    points: Array, radii: Array, numbers: Array, reach: float, trees: Array, outside: Array
) -> None:
    """Each point claims the pixels that are nearer to its vessel's edge than to any so far."""
    for i in range(len(points)):
        y, x, radius, tree = points[i, 0], points[i, 1], radii[i], numbers[i]
        span = int(radius + reach)
        left, right = max(x - span, 0), min(x + span + 1, trees.shape[1])
        for row in range(max(y - span, 0), min(y + span + 1, trees.shape[0])):
            nearest, owners = outside[row, left:right], trees[row, left:right]
            for k in range(right - left):  # without a branch, so that it vectorises
                beyond = np.float32(np.sqrt((row - y) ** 2 + (left + k - x) ** 2) - radius)
                claims = (beyond <= reach) & (beyond < nearest[k])
                nearest[k] = beyond if claims else nearest[k]
                owners[k] = tree if claims else owners[k]
