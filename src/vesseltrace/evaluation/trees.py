"""Scoring traced trees against reference trees."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree

from vesseltrace.arrays import Array, Mask
from vesseltrace.evaluation.results import TreeCounts
from vesseltrace.eye.forest import Tracing
from vesseltrace.eye.landmarks import Disc
from vesseltrace.tracing.skeleton import thin

TOLERANCE, MIN_TREE_AREA = 3, 20  # at DRIVE's scale


def reference_trees(artery_vein: Array, disc: Disc, scale: float) -> Array:
    """Number each connected artery or vein that reaches the disc's rim from outside.

    Overlaps connect both kinds but belong to no tree.
    """
    beyond = disc.distance(np.moveaxis(np.indices(artery_vein.shape[:2]), 0, -1)) - disc.radius
    trees, count = np.zeros(beyond.shape, np.uint16), 0
    for layer in range(2):
        own = artery_vein[..., layer] & ~artery_vein[..., 1 - layer]
        joined = ndimage.binary_dilation(artery_vein[..., layer]) & (beyond > 0)
        parts, total = ndimage.label(joined, np.ones((3, 3)))
        rooted = np.bincount(parts[joined & (beyond < TOLERANCE * scale)], minlength=total + 1) > 0
        kept = rooted & (np.bincount(parts[own], minlength=total + 1) > MIN_TREE_AREA * scale**2)
        trees[own] = ((count + kept.cumsum()) * kept)[parts[own]]
        count += kept.sum()
    return trees


@dataclass(frozen=True)
class TreeScore:
    counts: TreeCounts
    right_points: Array  # (n, 2), for drawing
    wrong_points: Array


def score_trees(
    tracing: Tracing, vessels: Mask, reference: Array, artery_vein: Array, scale: float
) -> TreeScore:
    """Trees are matched one to one. Unassigned is wrong.

    A traced segment counts if most of it lies on reference trees, and is right if its tree is
    matched with the one that it overlaps most.
    """
    centreline = np.argwhere(thin(reference > 0))
    nearest, covered = _nearest(vessels, centreline, TOLERANCE * scale)
    points = centreline[covered]
    true, found = reference[tuple(points.T)], tracing.trees[nearest]
    last_tree = max((segment.tree for segment in tracing.forest.segments), default=0)
    overlap = np.zeros((int(reference.max()) + 1, last_tree + 1))
    np.add.at(overlap, (true, found), 1)
    match = np.full(last_tree + 1, -1)
    rows, columns = linear_sum_assignment(overlap[:, 1:], maximize=True)
    match[columns + 1] = rows
    right = match[found] == true
    right_kind = None
    if tracing.kinds is not None:
        right_kind = int((tracing.kinds[nearest] == artery_vein[tuple(points.T)] @ [1, 2]).sum())

    segments = tracing.forest.segments
    along = np.concatenate([np.zeros((0, 2)), *(segment.points for segment in segments)])
    along = np.rint(along).astype(int).clip(0, np.array(reference.shape) - 1)
    owner = np.repeat(np.arange(len(segments)), [len(segment.points) for segment in segments])
    nearest, on_reference = _nearest(reference > 0, along, TOLERANCE * scale)
    votes = np.zeros((len(segments), len(overlap)))
    np.add.at(votes, (owner[on_reference], reference[nearest]), 1)
    counted = 2 * votes.sum(axis=1) > np.bincount(owner, minlength=len(segments))
    agrees = votes.argmax(axis=1) == match[[segment.tree for segment in segments]]
    counts = TreeCounts(
        len(centreline),
        len(points),
        int(right.sum()),
        right_kind,
        int(counted.sum()),
        int((counted & agrees).sum()),
    )
    return TreeScore(counts, points[right], points[~right])


def _nearest(mask: Mask, points: Array, limit: float) -> tuple[tuple[Array, ...], Mask]:
    """Which points have a mask pixel within `limit`, and for those, the index of the nearest."""
    pixels = np.argwhere(mask)
    distance, nearest = KDTree(pixels).query(points, distance_upper_bound=limit + 1e-9)
    close = np.isfinite(distance)
    return tuple(pixels[nearest[close]].T), close
