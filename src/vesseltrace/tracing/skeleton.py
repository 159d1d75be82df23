"""The skeleton graph of a vessel mask (De et al., section 3.1). Its segments are `Paths`."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from skimage.morphology import skeletonize

from vesseltrace.arrays import Array, Mask
from vesseltrace.errors import Ungradable
from vesseltrace.eye.landmarks import Disc
from vesseltrace.tracing.pixel_paths import Paths, pixel_paths

SPUR = 2.0  # an end branch that leaves its vessel by less is a bump of the outline
DIRECTION_SPAN = 10.0  # lengths are pixels at DRIVE's scale
TANGENT_SPAN = 4.0
MAX_SEGMENTS = 20_000  # a retina's skeleton has under 3,000


@dataclass(frozen=True, eq=False)
class SkeletonGraph:
    paths: Paths
    radius: Array  # the distance map of the mask
    junction: Array  # (2S,) the junction that each end lies in; a terminal is alone in its own
    scale: float  # pixels to one of DRIVE's

    @cached_property
    def degree(self) -> Array:
        """(2S,) how many ends share each end's junction."""
        return _degree(self.junction)

    @cached_property
    def meetings(self) -> list[Array]:
        """For each degree that occurs, (junctions, degree): the ends that meet, in rising order."""
        ends = np.argsort(self.junction, kind="stable")
        degrees = self.degree[ends]
        return [ends[degrees == degree].reshape(-1, degree) for degree in np.unique(degrees)]

    @cached_property
    def clear_of_junction(self) -> Array:
        """(2S,) the steps inside each end for which thinning bends a path towards its neighbour."""
        radii = self.radius[tuple(self.paths.tips.T)].astype(int)
        return np.asarray(np.minimum(radii, self.paths.end_lengths // 3))

    @cached_property
    def normals(self) -> Array:
        """(N, 2) at each point, the unit vector across its path."""
        paths, span = self.paths, max(1, round(TANGENT_SPAN * self.scale))
        index, first = np.arange(len(paths.points)), paths.starts[paths.owners]
        ahead = np.minimum(index + span, first + paths.lengths[paths.owners] - 1)
        behind = np.maximum(index - span, first)
        tangents = paths.points.take(ahead, axis=0) - paths.points.take(behind, axis=0)
        return unit(tangents)[:, ::-1] * (1, -1)

    @cached_property
    def to_half(self) -> Array:
        """(N, 2) from each point to the middle of one half of its vessel."""
        return np.asarray(self.normals * self.paths.along(self.radius)[:, None] / 2)

    def inward(self, span: float = DIRECTION_SPAN) -> Array:
        """(2S, 2) unit vectors along each end into its junction."""
        near = self.paths.inside(self.clear_of_junction)
        far = self.paths.inside(self.clear_of_junction + round(span * self.scale))
        return unit(self.paths.points[near] - self.paths.points[far])

    def split(self, states: Mask, shortest: float) -> "SkeletonGraph":
        """Cut the segments where their points' `states` change. Shorter runs are passed over."""
        owners = self.paths.owners
        starts = np.flatnonzero(np.diff(2 * owners + states, prepend=-1))
        stops = np.append(starts[1:], len(states))[: len(starts)]
        starts, stops = (bound[stops - starts >= max(shortest, 2)] for bound in (starts, stops))
        changes = (np.diff(owners[starts]) == 0) & np.diff(states[starts])
        cuts = (stops[:-1] + starts[1:])[changes] // 2

        # Both pieces hold the point at a cut, and meet in a new junction there.
        points = np.insert(self.paths.points, cuts, self.paths.points[cuts], axis=0)
        firsts = np.sort(np.concatenate([self.paths.starts, cuts]))
        firsts += np.searchsorted(cuts, firsts, side="right")
        fresh = self.junction.max(initial=0) + 1 + np.arange(len(cuts))
        junction = np.insert(self.junction, np.repeat(2 * owners[cuts] + 1, 2), np.repeat(fresh, 2))
        paths = Paths(points, np.diff(firsts, append=len(points)))
        return replace(self, paths=paths, junction=junction)

    def widths(self, points: Array) -> Array:
        return np.asarray(2 * self.radius[points[:, 0], points[:, 1]] - 1)


def thin(mask: Mask) -> Mask:
    return np.asarray(skeletonize(mask))


def distance_map(mask: Mask) -> Array:
    framed = cv2.copyMakeBorder(mask.view(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=0)
    return cv2.distanceTransform(framed, cv2.DIST_L2, cv2.DIST_MASK_5)[1:-1, 1:-1]


def retinal_paths(skeleton: Mask) -> Paths:
    """The skeleton's paths, unless they are too many for a retina."""
    paths = pixel_paths(skeleton)
    if len(paths) > MAX_SEGMENTS:
        raise Ungradable(
            f"the vessel mask has {len(paths):,} segments, and the limit is {MAX_SEGMENTS:,}: "
            "it shows speckle, not a retina's vessels"
        )
    return paths


def without_spurs(skeleton: Mask, radius: Array, scale: float) -> Mask:
    paths = retinal_paths(skeleton)
    branching = _degree(_nodes(paths.tips)) > 1
    reach = radius[tuple(paths.tips.T)].reshape(-1, 2).max(axis=1) + SPUR * scale
    spurs = ~branching.reshape(-1, 2).all(axis=1) & (paths.lengths - 1 <= reach)
    pruned = skeleton.copy()
    pruned[tuple(paths.select(spurs).points.T)] = False
    pruned[tuple(paths.tips[branching].T)] = True
    return pruned


def skeleton_graph(
    skeleton: Mask,
    radius: Array,
    disc: Disc,
    scale: float,
    merge: float,
    max_degree: int | None = None,
) -> SkeletonGraph:
    """Cut out the disc, and form the junctions.

    Two branching points are one junction if they are closer than `merge` times their radii, and
    it then has at most `max_degree` ends.
    """
    points = np.column_stack(np.divmod(np.flatnonzero(skeleton), skeleton.shape[1]))
    skeleton = skeleton.copy()
    skeleton[tuple(points[disc.distance(points) <= disc.radius].T)] = False

    paths = retinal_paths(skeleton)
    nodes = _nodes(paths.tips)
    ends = nodes.reshape(-1, 2)
    reach = merge * radius[tuple(paths.tips.T)].reshape(-1, 2).sum(axis=1)
    merged = (_degree(nodes).reshape(-1, 2).min(axis=1) > 2) & (paths.lengths - 1 <= reach)
    if max_degree:
        close = np.flatnonzero(merged)
        close = close[np.argsort((paths.lengths / reach)[close], kind="stable")]
        merged[close] = _mergeable(ends[close], np.bincount(nodes), max_degree)
    junctions = components(ends[merged], len(nodes))[ends[~merged].ravel()]
    return SkeletonGraph(paths.select(~merged), radius, junctions, scale)


def components(edges: Array, count: int) -> Array:
    """The connected component of each of `count` nodes."""
    if not count:
        return np.zeros(0, int)
    graph = coo_array((np.ones(len(edges)), tuple(edges.T)), (count, count))
    return np.asarray(connected_components(graph, directed=False)[1])


def unit(vectors: Array) -> Array:
    """(n, 2) scaled to length 1, or left at 0."""
    return np.asarray(vectors / np.maximum(np.hypot(*vectors.T), 1e-9)[:, None])


def _mergeable(edges: Array, degrees: Array, max_degree: int) -> list[bool]:
    """Which edges can be contracted, taken in order, with no node passing `max_degree`."""
    groups, contracted = DisjointSet(edges.ravel().tolist()), []
    for first, second in edges.tolist():
        degree = sum(degrees[group] for group in {groups[first], groups[second]}) - 2
        contracted.append(degree <= max_degree)
        if contracted[-1]:
            groups.merge(first, second)
            degrees[groups[first]] = degree
    return contracted


def _nodes(tips: Array) -> Array:
    return np.unique(tips[:, 0] << 32 | tips[:, 1], return_inverse=True)[1]


def _degree(nodes: Array) -> Array:
    return np.asarray(np.bincount(nodes)[nodes])
