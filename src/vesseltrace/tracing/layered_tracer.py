"""The layered tracer: one forest of cheapest paths for arteries and one for veins.

A segment takes its kind from the network and its neighbours. Each layer may also pass through
segments of the other kind, at a price, so a crossing or a fused trunk can carry two trees.
"""

import heapq
from dataclasses import dataclass, replace

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.eye.forest import Forest, Segment
from vesseltrace.eye.kinds import Kind
from vesseltrace.eye.landmarks import Disc
from vesseltrace.tracing.belief import Beliefs
from vesseltrace.tracing.bridging import bridge_gaps, with_faint_ridges
from vesseltrace.tracing.skeleton import SkeletonGraph, distance_map, skeleton_graph, thin

# Chosen on validation images. Costs are per pixel at DRIVE's scale, except TURN_COST.
MERGE = 1.5
ROOT_INSET, ROOT_REACH = 2.0, 3.0
EVIDENCE_LENGTH = 12.0  # neighbouring pixels err together, so evidence grows as its root
COUPLING = 0.75
WRONG_KIND_COST, FAINT_COST, TURN_COST = 4.0, 5.0, 40.0
MIN_PIECE = 3.0
MAX_TURN = np.radians(70)  # at a junction, within one segment
MAX_CROSSING = 15.0  # a longer stretch of the other kind is a segment of its own
MIN_LEAF = 4.0  # pixels inside the mask, below which an end branch is noise


@dataclass(frozen=True)
class Options:
    """Each can be switched off, for the ablation."""

    bridges: bool = True
    fitted_links: bool = True
    feedback: bool = True
    shared_segments: bool = True


def layered_graph(probability: Array, disc: Disc, scale: float, bridges: bool) -> SkeletonGraph:
    mask = with_faint_ridges(probability, scale) if bridges else probability > 0.5
    skeleton = bridge_gaps(thin(mask), probability, scale) if bridges else thin(mask)
    inner = replace(disc, radius=disc.radius - ROOT_INSET * scale)
    graph = skeleton_graph(skeleton, np.maximum(distance_map(mask), 1), inner, scale, MERGE)
    # A gap is a segment of its own: what it joins may be the tips of an artery and a vein.
    return graph.split(graph.along(probability) > 0.5, MIN_PIECE * scale)


def trace_layers(
    graph: SkeletonGraph,
    probability: Array,
    kinds: Array,
    links: Array,
    disc: Disc,
    options: Options,
) -> Forest:
    """`links` holds the log-odds of each of `graph.pairs`."""
    vessel, kind = graph.along(probability), graph.along(kinds).clip(0.01, 0.99)
    lengths = graph.lengths / graph.scale
    odds = graph.mean(np.log(kind[:, 0] / kind[:, 1]) * vessel) * np.sqrt(lengths / EVIDENCE_LENGTH)
    beliefs = Beliefs(
        graph.pairs // 2, -COUPLING * links / 2, np.exp(np.outer(odds.clip(-20, 20), [0.5, -0.5]))
    )
    if options.feedback:
        beliefs.propagate(np.arange(len(odds)))
    own_layer = beliefs.marginals.argmax(axis=1)
    solid = graph.mean(vessel > 0.5) * lengths >= np.minimum(MIN_LEAF, 0.7 * lengths)

    meets: list[list[tuple[int, float]]] = [[] for _ in graph.junction]
    turns = TURN_COST * np.logaddexp(0, -links)
    for (a, b), turn in zip(graph.pairs.tolist(), turns.tolist(), strict=True):
        meets[a].append((b, turn))
        meets[b].append((a, turn))
    roots = graph.roots(disc, ROOT_REACH * graph.scale).tolist()
    faintness = graph.mean(-np.log(np.minimum(2 * vessel + 0.02, 1)))

    segments: list[Segment] = []
    for layer, name in enumerate(Kind):
        present = np.maximum(graph.mean(kind[:, layer]), beliefs.marginals[:, layer])
        costs = lengths * (1 + FAINT_COST * faintness - WRONG_KIND_COST * np.log(present))
        if not options.shared_segments:
            costs[own_layer != layer] = np.inf
        wanted = (own_layer == layer) & solid
        entered = _cheapest_paths(roots, costs.tolist(), meets)
        borrowed = (own_layer != layer) & (lengths > MAX_CROSSING)
        _add_trees(segments, graph, entered, wanted, borrowed, name)
        for index in np.flatnonzero(wanted).tolist():
            if index not in entered:
                path = graph.paths[index]
                segments.append(Segment(path, graph.widths(path), 0, None, name))
    return Forest(disc, tuple(segments))


def _cheapest_paths(
    roots: list[int], costs: list[float], meets: list[list[tuple[int, float]]]
) -> dict[int, tuple[int, int]]:
    """Dijkstra. For each segment reached, parents first: the end entered, and the parent or -1."""
    heap = sorted((costs[end // 2], end, -1) for end in roots)
    entered: dict[int, tuple[int, int]] = {}
    while heap and heap[0][0] < np.inf:
        cost, end, parent = heapq.heappop(heap)
        if end // 2 not in entered:
            entered[end // 2] = (end, parent)
            for other, turn in meets[end ^ 1]:
                heapq.heappush(heap, (cost + turn + costs[other // 2], other, end // 2))
    return entered


def _add_trees(
    segments: list[Segment],
    graph: SkeletonGraph,
    entered: dict[int, tuple[int, int]],
    wanted: Array,
    borrowed: Array,
    kind: Kind,
) -> None:
    """Keep the paths to wanted segments, and join pieces that continue each other unbranched.

    A corner at a junction is the tracer's doing, and must not count as the vessel's tortuosity.
    """

    def continues(index: int, child: int) -> bool:
        left, met = entered[index][0] ^ 1, entered[child][0]
        turns = -graph.inward[left] @ graph.inward[met] < np.cos(MAX_TURN)
        return bool(borrowed[index] == borrowed[child] and not (turns and graph.degree[met] > 2))

    children: dict[int, list[int]] = {}
    for index, (_, parent) in reversed(entered.items()):
        if wanted[index] or index in children:
            children.setdefault(parent, []).append(index)
    trees = max((segment.tree for segment in segments), default=0)
    stack: list[tuple[int, int | None]] = [(root, None) for root in children.get(-1, [])]
    while stack:
        index, above = stack.pop()
        pieces = [graph.path_from(entered[index][0])]
        while len(children.get(index, ())) == 1 and continues(index, children[index][0]):
            (index,) = children[index]
            pieces.append(graph.path_from(entered[index][0]))
        if above is None:
            trees += 1
        else:
            pieces.insert(0, segments[above].points[-1:])
        stack.extend((child, len(segments)) for child in children.get(index, ()))
        path = _join(pieces)
        segments.append(Segment(path, graph.widths(path), trees, above, kind))


def _join(pieces: list[Array]) -> Array:
    """One pixel path, with straight lines across the junctions."""
    points = np.concatenate(pieces)
    reached = np.concatenate([[0], np.abs(np.diff(points, axis=0)).max(axis=1).cumsum()])
    steps = np.arange(reached[-1] + 1)
    return (
        np.column_stack([np.interp(steps, reached, axis) for axis in points.T]).round().astype(int)
    )
