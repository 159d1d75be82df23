"""Scoring traced trees against reference trees."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree

from vesseltrace.arrays import Array, Mask
from vesseltrace.evaluation.results import TreeCounts
from vesseltrace.eye.forest import Segment, Tracing
from vesseltrace.eye.kinds import Kind
from vesseltrace.eye.landmarks import Disc
from vesseltrace.tracing.skeleton import thin

# In pixels at DRIVE's scale.
TOLERANCE = 3  # about the radius of its wide vessels, within which two centrelines may differ
MIN_TREE_AREA = 20  # anything smaller is a speck of the labels that happens to touch the rim


def reference_trees(artery_vein: Array, disc: Disc, scale: float) -> Array:
    """Number each connected artery or vein that reaches the disc's rim from outside.

    Parameters
    ----------
    artery_vein : (H, W, 2) bool Array
        Overlaps connect both kinds but belong to no tree.
    disc : Disc
    scale : float
        Pixels to one of DRIVE's.

    Returns
    -------
    trees : (H, W) uint16 Array
        0 for none.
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
    """One image's counts, and its reference centreline pixels by their outcome."""

    counts: TreeCounts
    right_points: Array  # (n, 2), for drawing
    wrong_points: Array


def score_trees(
    tracing: Tracing, vessels: Mask, reference: Array, artery_vein: Array, scale: float
) -> TreeScore:
    """Score along the reference's centrelines, wherever a vessel was found within TOLERANCE.

    Parameters
    ----------
    tracing : Tracing
    vessels : (H, W) Mask
        The vessels that were found.
    reference : (H, W) Array
        The true trees' numbers. They are matched one to one with those traced; unassigned is wrong.
    artery_vein : (H, W, 2) Array
        The true kinds.
    scale : float
        Pixels to one of DRIVE's.
    """
    centreline, segments = np.argwhere(thin(reference > 0)), tracing.forest.segments
    nearest, covered = _nearest(vessels, centreline, TOLERANCE * scale)
    points = centreline[covered]
    true_trees, found_trees = reference[tuple(points.T)], tracing.trees[nearest]
    last_tree = max((segment.tree for segment in segments), default=0)
    match = _match(true_trees, found_trees, int(reference.max()), last_tree)
    in_right_tree = match[found_trees] == true_trees
    right_kind = None
    if tracing.kinds is not None:
        true_codes = artery_vein[tuple(points.T)] @ [kind.code for kind in Kind]
        right_kind = int((tracing.kinds[nearest] == true_codes).sum())

    lies_on = majority_labels(segments, reference, TOLERANCE * scale)
    agrees = lies_on == match[[segment.tree for segment in segments]]
    counts = TreeCounts(
        centreline=len(centreline),
        covered=len(points),
        right_tree=int(in_right_tree.sum()),
        right_kind=right_kind,
        segments=int((lies_on > 0).sum()),
        right_segments=int((agrees & (lies_on > 0)).sum()),
    )
    return TreeScore(counts, points[in_right_tree], points[~in_right_tree])


def majority_labels(segments: Sequence[Segment], labels: Array, limit: float) -> Array:
    """The label that each segment follows most; 0 unless most of it is within `limit` of any."""
    points = np.concatenate([np.zeros((0, 2)), *(segment.points for segment in segments)])
    points = np.rint(points).astype(int).clip(0, np.array(labels.shape) - 1)
    lengths = np.array([len(segment.points) for segment in segments], int)
    nearest, labelled = _nearest(labels > 0, points, limit)
    votes = np.zeros((len(segments), int(labels.max()) + 1))
    np.add.at(votes, (np.repeat(np.arange(len(segments)), lengths)[labelled], labels[nearest]), 1)
    return np.where(2 * votes.sum(axis=1) > lengths, votes.argmax(axis=1), 0)


def _match(true: Array, found: Array, last_true: int, last_found: int) -> Array:
    """For each found tree, the true one that it stands for, or -1; by the most points shared."""
    shared = np.zeros((last_true + 1, last_found + 1))
    np.add.at(shared, (true, found), 1)
    match = np.full(last_found + 1, -1)
    rows, columns = linear_sum_assignment(shared[:, 1:], maximize=True)
    match[columns + 1] = rows
    return match


def _nearest(mask: Mask, points: Array, limit: float) -> tuple[tuple[Array, ...], Mask]:
    """Which points have a mask pixel within `limit`, and for those, the index of the nearest."""
    pixels = np.argwhere(mask)
    distance, nearest = KDTree(pixels).query(points, distance_upper_bound=limit + 1e-9)
    close = np.isfinite(distance)
    return tuple(pixels[nearest[close]].T), close
