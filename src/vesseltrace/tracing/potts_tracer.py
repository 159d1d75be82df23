"""The tracer of De et al. 2013: one label a segment, by belief propagation."""

from collections import deque

import numpy as np

from vesseltrace.arrays import Array, Mask
from vesseltrace.eye.forest import Forest, Segment
from vesseltrace.eye.landmarks import Disc
from vesseltrace.tracing.belief import label_from_roots
from vesseltrace.tracing.skeleton import (
    SkeletonGraph,
    components,
    distance_map,
    skeleton_graph,
    thin,
)

ROOT_REACH = 4.0  # beyond the disc's rim, at DRIVE's scale
MERGE = 1.5


def f1(angle: Array) -> Array:
    """Eq. 5, for a clique of three segments."""
    return np.where(angle > np.pi / 2, np.cos(angle), -np.sin(angle) / 5)


def f2(angle: Array) -> Array:
    """Eq. 6, for a clique of four or more."""
    return np.select([angle > 3 * np.pi / 4, angle > np.pi / 2], [np.cos(angle), 0], np.sin(angle))


def trace_potts(mask: Mask, disc: Disc, scale: float, restart: bool = True) -> Forest:
    """`scale` is pixels to one of DRIVE's."""
    graph = skeleton_graph(thin(mask), distance_map(mask), disc, scale, MERGE)
    first, second = graph.pairs.T
    angle = np.arccos((graph.inward[first] * graph.inward[second]).sum(axis=1).clip(-1, 1))
    e = np.where(graph.degree[first] <= 3, f1(angle), f2(angle))
    roots = graph.roots(disc, ROOT_REACH * scale)
    part = components(graph.pairs // 2, len(graph.paths))
    allowed = part[:, None] == part[roots // 2]
    labels = label_from_roots(graph.pairs // 2, e, roots // 2, allowed, restart)
    return Forest(disc, _orient(graph, labels + 1, roots))


def _orient(graph: SkeletonGraph, trees: Array, roots: Array) -> tuple[Segment, ...]:
    """Give parents breadth first within each label.

    Nothing makes a label's segments connected, so a cut-off piece starts without a parent.
    """
    meets: list[list[int]] = [[] for _ in graph.junction]
    for a, b in graph.pairs[
        trees[graph.pairs[:, 0] // 2] == trees[graph.pairs[:, 1] // 2]
    ].tolist():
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
            seen[end // 2], path, tree = True, graph.path_from(end), int(trees[end // 2])
            if tree:
                queue.extend((other, len(segments)) for other in meets[end ^ 1])
            segments.append(Segment(path, graph.widths(path), tree, parent))
    return tuple(segments)
