"""The skeleton graph of a vessel mask (De et al., section 3.1).

Segment s has the ends 2s (its first point) and 2s + 1 (its last), so `end ^ 1` is the far end.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import cv2
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from skimage.morphology import skeletonize

from vesseltrace.arrays import Array, Mask
from vesseltrace.eye.landmarks import Disc
from vesseltrace.tracing.pixel_paths import pixel_paths

SPUR = 2.0  # an end branch that leaves its vessel by less is a bump of the outline
DIRECTION_SPAN = 10.0  # lengths are pixels at DRIVE's scale


@dataclass(frozen=True)
class SkeletonGraph:
    paths: list[Array]  # (n, 2) pixels
    radius: Array  # the distance map of the mask
    junction: Array  # (2S,) the junction that each end lies in; a terminal is alone in its own
    scale: float  # pixels to one of DRIVE's

    @cached_property
    def tips(self) -> Array:
        """(2S, 2) where each end lies."""
        return _tips(self.paths)

    @cached_property
    def degree(self) -> Array:
        """(2S,) how many ends share each end's junction."""
        return np.asarray(np.bincount(self.junction)[self.junction])

    @cached_property
    def lengths(self) -> Array:
        """(S,) in pixels of the path."""
        return np.array([len(path) for path in self.paths], int)

    @cached_property
    def pairs(self) -> Array:
        """(P, 2) ends of different segments that meet: each junction's clique."""
        cliques: dict[int, list[int]] = {}
        for end, junction in enumerate(self.junction.tolist()):
            cliques.setdefault(junction, []).append(end)
        pairs = [pair for ends in cliques.values() for pair in combinations(ends, 2)]
        return np.array([(a, b) for a, b in pairs if a // 2 != b // 2], int).reshape(-1, 2)

    @cached_property
    def inward(self) -> Array:
        """(2S, 2) unit vectors along each end into its junction.

        Thinning bends a path within the other vessel's radius, so that part is passed over.
        """
        vectors = np.zeros((2 * len(self.paths), 2))
        for end, radius in enumerate(self.radius[tuple(self.tips.T)].tolist()):
            path = self.path_from(end)
            skip = min(int(radius), len(path) // 3)
            far = min(skip + round(DIRECTION_SPAN * self.scale), len(path) - 1)
            vectors[end] = path[skip] - path[far]
        return np.asarray(vectors / np.maximum(np.hypot(*vectors.T), 1e-9)[:, None])

    @cached_property
    def _pixels(self) -> tuple[Array, ...]:
        return tuple(np.concatenate([np.zeros((0, 2), int), *self.paths]).T)

    def along(self, image: Array) -> Array:
        """The image at every point of every path, in order."""
        return np.asarray(image[self._pixels])

    def mean(self, values: Array) -> Array:
        """(S,) each segment's mean of values from `along`."""
        owners = np.repeat(np.arange(len(self.paths)), self.lengths)
        return np.asarray(np.bincount(owners, values, len(self.paths)) / self.lengths)

    def split(self, states: Array, shortest: float) -> "SkeletonGraph":
        """Cut the segments where `states`, from `along`, changes, leaving no piece too short."""
        paths, junction, fresh = [], [], len(self.junction) + self.junction.max(initial=0)
        for index, own in enumerate(np.split(states, self.lengths.cumsum())[:-1]):
            path, start, before = self.paths[index], 0, self.junction[2 * index]
            for cut in (np.flatnonzero(own[1:] != own[:-1]) + 1).tolist():
                if min(cut - start, len(path) - 1 - cut) >= shortest:
                    fresh += 1
                    paths.append(path[start : cut + 1])
                    junction += [before, fresh]
                    start, before = cut, fresh
            paths.append(path[start:])
            junction += [before, self.junction[2 * index + 1]]
        return SkeletonGraph(paths, self.radius, np.array(junction, int), self.scale)

    def path_from(self, end: int) -> Array:
        return self.paths[end // 2][:: -1 if end % 2 else 1]

    def widths(self, path: Array) -> Array:
        return np.asarray(2 * self.radius[path[:, 0], path[:, 1]] - 1)

    def roots(self, disc: Disc, reach: float) -> Array:
        """The terminal ends within `reach` of the disc's rim that lead away from it."""
        beyond = disc.distance(self.tips) - disc.radius
        nearer = beyond < beyond[np.arange(len(beyond)) ^ 1]
        return np.flatnonzero((self.degree == 1) & (beyond <= reach) & nearer)


def thin(mask: Mask) -> Mask:
    return np.asarray(skeletonize(mask))


def distance_map(mask: Mask) -> Array:
    framed = cv2.copyMakeBorder(mask.view(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=0)
    return cv2.distanceTransform(framed, cv2.DIST_L2, cv2.DIST_MASK_5)[1:-1, 1:-1]


def skeleton_graph(
    skeleton: Mask, radius: Array, disc: Disc, scale: float, merge: float
) -> SkeletonGraph:
    """Prune spurs, cut out the disc, and form the junctions.

    Two branching points are one junction if they are closer than `merge` times their radii.
    """
    skeleton = skeleton.copy()
    paths = pixel_paths(skeleton)
    tips, lengths = _tips(paths), np.array([len(path) for path in paths])
    degree = _degree(_nodes(tips)).reshape(-1, 2)
    reach = radius[tuple(tips.T)].reshape(-1, 2).max(axis=1) + SPUR * scale
    for spur in np.flatnonzero((degree.min(axis=1) == 1) & (lengths - 1 <= reach)):
        first, last = degree[spur] > 1  # the branching pixel stays
        skeleton[tuple(paths[spur][int(first) : len(paths[spur]) - int(last)].T)] = False
    points = np.argwhere(skeleton)
    skeleton[tuple(points[disc.distance(points) <= disc.radius].T)] = False

    paths = pixel_paths(skeleton)
    tips, lengths = _tips(paths), np.array([len(path) for path in paths])
    nodes = _nodes(tips)
    reach = merge * radius[tuple(tips.T)].reshape(-1, 2).sum(axis=1)
    inner = (_degree(nodes).reshape(-1, 2).min(axis=1) > 2) & (lengths - 1 <= reach)
    ends = nodes.reshape(-1, 2)
    junctions = components(ends[inner], len(nodes))[ends[~inner].ravel()]
    kept = [path for path, merged in zip(paths, inner, strict=True) if not merged]
    return SkeletonGraph(kept, radius, junctions, scale)


def components(edges: Array, count: int) -> Array:
    """The connected component of each of `count` nodes."""
    if not count:
        return np.zeros(0, int)
    graph = coo_array((np.ones(len(edges)), tuple(edges.T)), (count, count))
    return np.asarray(connected_components(graph, directed=False)[1])


def _tips(paths: list[Array]) -> Array:
    return np.array([tip for path in paths for tip in (path[0], path[-1])], int).reshape(-1, 2)


def _nodes(tips: Array) -> Array:
    return np.unique(tips[:, 0] << 32 | tips[:, 1], return_inverse=True)[1]


def _degree(nodes: Array) -> Array:
    return np.asarray(np.bincount(nodes)[nodes])
