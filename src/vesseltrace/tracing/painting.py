"""From centrelines back to pixels: each vessel pixel's tree and kind."""

import cv2
import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.eye.forest import Forest, Segment
from vesseltrace.eye.kinds import BOTH_KINDS, Kind
from vesseltrace.eye.segmentation import Segmentation

REACH = 4.0  # working pixels beyond a centreline's half width that still belong to it


def paint(forest: Forest, segmentation: Segmentation) -> tuple[Array, Array | None]:
    """At the photograph's size: uint16 tree numbers, and uint8 kinds where the forest has them.

    Kinds are 1 for artery, 2 for vein and 3 for both. `forest` is in the working frame.
    """
    frame = segmentation.frame
    # One more ring of pixels, since the enlarged mask has a smoother outline than the labels.
    near = cv2.dilate((segmentation.probability > 0.4).view(np.uint8), np.ones((3, 3), np.uint8))
    pixels = np.nonzero(near)

    def to_photograph(values: Array) -> Array:
        image = np.zeros(frame.shape, values.dtype)
        image[pixels] = values
        full = frame.to_photograph(image, cv2.INTER_NEAREST_EXACT)
        return cv2.copyTo(full, segmentation.vessels.view(np.uint8))

    if segmentation.kinds is None or not any(segment.kind for segment in forest.segments):
        return to_photograph(_nearest(list(forest.segments), frame.shape, pixels)[0]), None
    (artery, off_artery), (vein, off_vein) = (
        _nearest([s for s in forest.segments if s.kind == kind], frame.shape, pixels)
        for kind in Kind
    )
    said = segmentation.kinds[pixels]
    # The network decides where both layers run, and where neither does, as inside the disc.
    shared = np.maximum(off_artery, off_vein) <= 1
    open_choice = shared | (np.minimum(off_artery, off_vein) > REACH)
    is_artery = np.where(open_choice, said[:, 0] > said[:, 1], off_artery < off_vein)
    codes = np.where(is_artery, Kind.ARTERY.code, Kind.VEIN.code)
    kinds = np.where(shared & (said.min(axis=1) > 0.6), BOTH_KINDS, codes)
    return to_photograph(np.where(is_artery, artery, vein)), to_photograph(kinds.astype(np.uint8))


def _nearest(
    segments: list[Segment], shape: tuple[int, int], pixels: tuple[Array, ...]
) -> tuple[Array, Array]:
    """For each pixel, the nearest centreline's tree, and how far outside that vessel it lies."""
    if not segments:
        return np.zeros(len(pixels[0]), np.uint16), np.full(len(pixels[0]), np.inf)
    points = tuple(np.concatenate([segment.points for segment in segments]).T)
    away = np.ones(shape, np.uint8)
    away[points] = 0
    distance, nearest = cv2.distanceTransformWithLabels(
        away, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    seeds = nearest[points]
    trees, radii = np.zeros(seeds.max() + 1, np.uint16), np.zeros(seeds.max() + 1)
    trees[seeds] = np.repeat([s.tree for s in segments], [len(s.points) for s in segments])
    radii[seeds] = np.concatenate([segment.widths for segment in segments]) / 2
    outside = distance[pixels] - radii[nearest[pixels]]
    return trees[nearest[pixels]] * (outside <= REACH), outside
