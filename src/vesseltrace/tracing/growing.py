"""From each segment's flows and feeders to a forest."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from vesseltrace.arrays import Array, Mask
from vesseltrace.eye.forest import Segment
from vesseltrace.eye.kinds import Kind
from vesseltrace.jit import compiled
from vesseltrace.tracing.skeleton import SkeletonGraph
from vesseltrace.tracing.wirings import NO_FEEDER

MAX_TURN = np.radians(70)  # at a junction, within one segment


@dataclass(frozen=True, eq=False)
class Layer:
    """The vessels of one kind. A piece is a segment of the graph, named by its starting end."""

    kind: Kind
    points: Array  # (N, 2) the graph's points, moved to this kind's side of a fused trunk
    widths: Array  # (N,)
    pieces: Array  # ends, nearest the disc first
    feeders: Array  # (2S,) the end that feeds each end, or NO_FEEDER
    rooted: Mask  # (2S,) the ends at the disc's rim
    wanted: Mask  # (S,) other pieces are kept only on the way to these
    confidence: Array  # (S,)


def grow(graph: SkeletonGraph, layers: list[Layer]) -> tuple[Segment, ...]:
    """Trees are numbered from 1. Vessels that reach no root keep their branching, in tree 0."""
    segments: list[Segment] = []
    trees, inward = 0, graph.inward()
    for layer in layers:
        children = _children(layer)
        for top in children[NO_FEEDER]:
            trees += int(layer.rooted[top])
            tree = trees if layer.rooted[top] else 0
            stack: list[tuple[int, int | None]] = [(top, None)]
            while stack:
                piece, parent = stack.pop()
                run = _unbranched_run(piece, children, graph, inward)
                stack.extend((child, len(segments)) for child in children[run[-1]])
                segments.append(_segment(graph, layer, run, tree, parent, segments))
    return tuple(segments)


def _children(layer: Layer) -> dict[int, list[int]]:
    """For each piece, and for NO_FEEDER, the pieces that it feeds and that lead to a wanted one."""
    feeders = layer.feeders.tolist()
    parents = {
        piece: NO_FEEDER if feeders[piece] == NO_FEEDER else feeders[piece] ^ 1
        for piece in layer.pieces.tolist()
    }
    children: dict[int, list[int]] = defaultdict(list)
    reached_from: dict[int, int] = {}
    for start in layer.pieces[layer.wanted[layer.pieces // 2]].tolist():
        piece = start
        while piece != NO_FEEDER and piece not in reached_from:
            reached_from[piece] = start
            closes_ring = reached_from.get(parents[piece]) == start
            parent = NO_FEEDER if closes_ring else parents[piece]
            children[parent].append(piece)
            piece = parent
    return children


def _unbranched_run(
    piece: int, children: dict[int, list[int]], graph: SkeletonGraph, inward: Array
) -> list[int]:
    """A corner at a junction ends a run: it is the tracer's doing, and is no tortuosity."""
    run = [piece]
    while len(children[run[-1]]) == 1:
        (child,) = children[run[-1]]
        if graph.degree[child] > 2 and -inward[run[-1] ^ 1] @ inward[child] < np.cos(MAX_TURN):
            break
        run.append(child)
    return run


def _segment(
    graph: SkeletonGraph,
    layer: Layer,
    run: list[int],
    tree: int,
    parent: int | None,
    segments: list[Segment],
) -> Segment:
    indices = np.concatenate([graph.paths.indices_from(piece) for piece in run])
    points, widths = layer.points[indices], layer.widths[indices]
    if parent is not None:
        points = np.concatenate([segments[parent].points[-1:], points])
        widths = np.concatenate([widths[:1], widths])
    members = np.array(run) // 2
    lengths = graph.paths.lengths[members]
    confidence = float(layer.confidence[members] @ lengths / lengths.sum())
    return Segment(*_connected(points, widths), tree, parent, layer.kind, confidence)


@compiled
def _connected(points: Array, widths: Array) -> tuple[Array, Array]:
    """One pixel path without repeats, with straight lines across the junctions."""
    path, along = [(points[0, 0], points[0, 1])], [widths[0]]
    for i in range(1, len(points)):
        row, column = points[i - 1, 0], points[i - 1, 1]
        down, right = points[i, 0] - row, points[i, 1] - column
        steps = max(abs(down), abs(right))
        for step in range(1, steps + 1):
            path.append((row + round(down * step / steps), column + round(right * step / steps)))
            along.append(widths[i] if step == steps else min(widths[i - 1], widths[i]))
    return np.array(path), np.array(along)
