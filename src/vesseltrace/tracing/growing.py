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
    confidence: Array  # (S,)


def grow(
    graph: SkeletonGraph, layers: list[Layer], rooted: Mask, wanted: Mask
) -> tuple[Segment, ...]:
    """Trees are numbered from 1. Vessels that reach no root keep their branching, in tree 0.

    `rooted` is (2S,): the ends at the disc's rim. A piece that is not `wanted`, of (S,), is kept
    only on the way to one that is.
    """
    segments: list[Segment] = []
    trees, inward = 0, graph.inward()
    for layer in layers:
        children, corners = _children(layer, wanted), _corners(graph, layer, inward)
        for top in children[NO_FEEDER]:
            trees += int(rooted[top])
            tree = trees if rooted[top] else 0
            stack: list[tuple[int, int | None]] = [(top, None)]
            while stack:
                piece, parent = stack.pop()
                run = [piece]
                while len(children[run[-1]]) == 1 and not corners[children[run[-1]][0]]:
                    run += children[run[-1]]
                stack.extend((child, len(segments)) for child in children[run[-1]])
                points, widths, confidence = _joined(
                    np.array(run),
                    NO_FEEDER if parent is None else int(layer.feeders[piece]),
                    graph.paths.starts,
                    graph.paths.lengths,
                    layer.points,
                    layer.widths,
                    layer.confidence,
                )
                segments.append(Segment(points, widths, tree, parent, layer.kind, confidence))
    return tuple(segments)


def _children(layer: Layer, wanted: Mask) -> dict[int, list[int]]:
    """For each piece, and for NO_FEEDER, the pieces that it feeds and that lead to a wanted one."""
    feeders = layer.feeders.tolist()
    parents = {
        piece: NO_FEEDER if feeders[piece] == NO_FEEDER else feeders[piece] ^ 1
        for piece in layer.pieces.tolist()
    }
    children: dict[int, list[int]] = defaultdict(list)
    reached_from: dict[int, int] = {}
    for start in layer.pieces[wanted[layer.pieces // 2]].tolist():
        piece = start
        while piece != NO_FEEDER and piece not in reached_from:
            reached_from[piece] = start
            closes_ring = reached_from.get(parents[piece]) == start
            parent = NO_FEEDER if closes_ring else parents[piece]
            children[parent].append(piece)
            piece = parent
    return children


def _corners(graph: SkeletonGraph, layer: Layer, inward: Array) -> list[bool]:
    """For each end, whether it turns sharply off its feeder at a junction.

    A segment ends there: such a corner is the tracer's doing, and is no tortuosity.
    """
    straightness = -np.einsum("ij,ij->i", inward, inward[layer.feeders])
    return ((graph.degree > 2) & (straightness < np.cos(MAX_TURN))).tolist()


@compiled
def _joined(
    run: Array,
    feeder: int,
    starts: Array,
    lengths: Array,
    points: Array,
    widths: Array,
    confidence: Array,
) -> tuple[Array, Array, float]:
    """One pixel path from the feeder's tip through the pieces, straight across the junctions.

    Returns its points, its widths, and the pieces' mean confidence by length.
    """

    def inside(end: int, steps: int) -> int:
        segment = end // 2
        return starts[segment] + (lengths[segment] - 1 - steps if end % 2 else steps)

    first = inside(run[0] if feeder == NO_FEEDER else feeder, 0)
    path, along = [(points[first, 0], points[first, 1])], [widths[inside(run[0], 0)]]
    for piece in run:
        for index in [inside(piece, steps) for steps in range(lengths[piece // 2])]:
            row, column = path[-1]
            down, right = points[index, 0] - row, points[index, 1] - column
            gap = max(abs(down), abs(right))
            for step in range(1, gap + 1):
                path.append((row + round(down * step / gap), column + round(right * step / gap)))
                along.append(widths[index])
    weights = lengths[run // 2]
    return np.array(path), np.array(along), (confidence[run // 2] * weights).sum() / weights.sum()
