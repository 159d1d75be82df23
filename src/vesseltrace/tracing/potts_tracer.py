"""The tracer of De et al. 2013: one label a segment, by belief propagation."""

from collections import deque
from itertools import combinations

import numpy as np

from vesseltrace.arrays import Array, Mask
from vesseltrace.errors import Ungradable
from vesseltrace.eye.forest import Forest, Segment
from vesseltrace.eye.landmarks import Disc
from vesseltrace.tracing.belief import label_from_roots
from vesseltrace.tracing.pixel_paths import at_far_end
from vesseltrace.tracing.skeleton import (
    SkeletonGraph,
    components,
    distance_map,
    skeleton_graph,
    thin,
    without_spurs,
)

ROOT_REACH = 4.0  # beyond the disc's rim, at DRIVE's scale
MERGE = 1.5
# Segments and their pairs, times roots: the size of the beliefs. A retina has under 200,000.
MAX_MESSAGES = 5_000_000
MIN_COUNTED_ROOTS = 20  # the pairs themselves take about as much room as this many roots


def f1(angle: Array) -> Array:
    """Eq. 5, for a clique of three segments."""
    return np.where(angle > np.pi / 2, np.cos(angle), -np.sin(angle) / 5)


def f2(angle: Array) -> Array:
    """Eq. 6, for a clique of four or more."""
    return np.select([angle > 3 * np.pi / 4, angle > np.pi / 2], [np.cos(angle), 0], np.sin(angle))


def trace_potts(mask: Mask, disc: Disc, scale: float, restart: bool = True) -> Forest:
    """`scale` is pixels to one of DRIVE's."""
    radius = distance_map(mask)
    graph = skeleton_graph(without_spurs(thin(mask), radius, scale), radius, disc, scale, MERGE)
    roots = _roots(graph, disc)
    _check_size(graph, len(roots))
    pairs, inward = _pairs(graph), graph.inward()
    first, second = pairs.T
    angle = np.arccos((inward[first] * inward[second]).sum(axis=1).clip(-1, 1))
    e = np.where(graph.degree[first] <= 3, f1(angle), f2(angle))
    part = components(pairs // 2, len(graph.paths))
    labels = label_from_roots(pairs // 2, e, roots // 2, part[:, None] == part[roots // 2], restart)
    return Forest(disc, _orient(graph, pairs, labels + 1, roots))


def _roots(graph: SkeletonGraph, disc: Disc) -> Array:
    """The terminal ends near the disc's rim that lead away from it."""
    beyond = disc.distance(graph.paths.tips) - disc.radius
    nearer = beyond < at_far_end(beyond)
    return np.flatnonzero((graph.degree == 1) & (beyond <= ROOT_REACH * graph.scale) & nearer)


def _check_size(graph: SkeletonGraph, roots: int) -> None:
    """In a mesh, junctions merge into a few huge ones, whose pairs grow as their square."""
    size = (len(graph.paths) + (graph.degree - 1).sum() // 2) * max(roots, MIN_COUNTED_ROOTS)
    if size > MAX_MESSAGES:
        raise Ungradable(
            f"the vessel mask is a mesh, not a retina's vessels: its segments and their pairs, "
            f"times its roots, are {size:,}, and the limit is {MAX_MESSAGES:,}"
        )


def _pairs(graph: SkeletonGraph) -> Array:
    """(P, 2) ends of different segments that meet: each junction's clique."""
    cliques: dict[int, list[int]] = {}
    for end, junction in enumerate(graph.junction.tolist()):
        cliques.setdefault(junction, []).append(end)
    pairs = [pair for ends in cliques.values() for pair in combinations(ends, 2)]
    return np.array([(a, b) for a, b in pairs if a // 2 != b // 2], int).reshape(-1, 2)


def _orient(graph: SkeletonGraph, pairs: Array, trees: Array, roots: Array) -> tuple[Segment, ...]:
    """Give parents breadth first within each label.

    Nothing makes a label's segments connected, so a cut-off piece starts without a parent.
    """
    meets: list[list[int]] = [[] for _ in graph.junction]
    for a, b in pairs[trees[pairs[:, 0] // 2] == trees[pairs[:, 1] // 2]].tolist():
        meets[a].append(b)
        meets[b].append(a)
    segments: list[Segment] = []
    seen = np.zeros(len(trees), bool)
    for start in [*roots.tolist(), *range(0, len(meets), 2)]:
        queue: deque[tuple[int, int | None]] = deque([(start, None)])
        while queue:
            end, parent = queue.popleft()
            if seen[end // 2]:
                continue
            seen[end // 2], tree = True, int(trees[end // 2])
            path = graph.paths.points[graph.paths.indices_from(end)]
            if tree:
                queue.extend((other, len(segments)) for other in meets[end ^ 1])
            segments.append(Segment(path, graph.widths(path), tree, parent))
    return tuple(segments)
