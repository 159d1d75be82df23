"""A forest as NetworkX node-link JSON and as SWC."""

from pathlib import Path

import numpy as np
from pydantic_core import to_json

from vesseltrace import stored
from vesseltrace.arrays import Array
from vesseltrace.errors import InputError
from vesseltrace.export.decimals import MOST_DECIMALS, decimal_lines
from vesseltrace.eye.forest import Forest, Segment
from vesseltrace.eye.kinds import Kind
from vesseltrace.eye.landmarks import Disc
from vesseltrace.measures.curves import bridged

# The specification leaves 5 and all above 7 to the user; 0 is undefined.
SWC_TYPES = {Kind.ARTERY: 5, Kind.VEIN: 8, None: 0}
SWC_DECIMALS = (0, 0, 2, 2, 0, 0, 0)  # of id, type, x, y, z, radius and parent
RADIUS_COLUMN, RADIUS_DIGITS = 5, 3  # significant ones, so that no thin vessel's radius becomes 0


def graph_json(forest: Forest) -> str:
    """Nodes are segments, and edges lead from parent to child. An unmeasured width is null."""
    lines = forest.lines
    points, widths = lines.points[:, ::-1].round(2).tolist(), lines.widths.round(2)
    widths = np.where(widths > 0, widths, np.nan).tolist()
    nodes = [
        {
            "id": index,
            "tree": segment.tree,
            "parent": segment.parent,
            "kind": segment.kind,
            **_confidence(segment),
            "centreline": points[own],
            "widths": widths[own],
        }
        for index, (segment, own) in enumerate(zip(forest.segments, lines.slices, strict=True))
    ]
    edges = [{"source": n["parent"], "target": n["id"]} for n in nodes if n["parent"] is not None]
    document = stored.header("Forest") | {
        "directed": True,
        "multigraph": False,
        "graph": {"units": "pixels", "centreline": "x, y"},
        "disc": {name: round(value, 3) for name, value in vars(forest.disc).items()},
        "nodes": nodes,
        "edges": edges,
    }
    # Five times as quick as `json` on this many numbers.
    return to_json(document, inf_nan_mode="null").decode()


def _confidence(segment: Segment) -> dict[str, float]:
    """The field is left out where the tracer gives none."""
    confidence = segment.kind_confidence
    return {} if confidence is None else {"kind_confidence": round(confidence, 3)}


def read_graph(path: Path) -> Forest:
    kind, document = stored.read_document(path)
    if kind != "Forest":
        raise InputError(f"{path}: holds a {kind}, not a graph")
    segments = (
        Segment(
            np.array(node["centreline"])[:, ::-1],
            np.array(node["widths"], float),
            node["tree"],
            node["parent"],
            node["kind"] and Kind(node["kind"]),
            node.get("kind_confidence"),
        )
        for node in document["nodes"]
    )
    return Forest(Disc(**document["disc"]), tuple(segments))


def swc(forest: Forest, um_per_pixel: float | None = None) -> str:
    """The segments that belong to a tree, in micrometres if there is a scale, else in pixels."""
    types = ", ".join(f"{code} {kind or 'unknown'}" for kind, code in SWC_TYPES.items())
    unit = "um" if um_per_pixel else "pixels"
    segments, lines = forest.segments, forest.lines
    in_tree = np.array([segment.tree > 0 for segment in segments], bool)
    kept, sizes = np.repeat(in_tree, lines.sizes), lines.sizes * in_tree
    last_ids, ids = sizes.cumsum(), 1 + np.arange(sizes.sum())
    forks = np.array([-1 if s.parent is None else last_ids[s.parent] for s in segments], int)
    parents = ids - 1
    parents[(last_ids - sizes)[in_tree]] = forks[in_tree]
    y, x, radii = np.array([*lines.points.T, _filled(forest) / 2])[:, kept] * (um_per_pixel or 1)
    codes = np.repeat([SWC_TYPES[segment.kind] for segment in segments], sizes)
    samples = np.column_stack([ids, codes, x, y, 0 * x, radii, parents])
    decimals = np.tile(SWC_DECIMALS, (len(samples), 1))
    decimals[:, RADIUS_COLUMN] = (RADIUS_DIGITS - 1 - np.floor(np.log10(radii))).clip(
        0, MOST_DECIMALS
    )
    header = f"# id type x y z radius parent; {unit}; type {types}\n"
    return header + decimal_lines(samples, decimals)


def _filled(forest: Forest) -> Array:
    """A width at every point of `forest.lines`, as SWC wants a radius there.

    Gaps are interpolated. A segment without any width takes its widest child's if it has one,
    and otherwise the narrowest in the forest.
    """
    lines = forest.lines
    filled = bridged(lines.widths, lines.owners)
    firsts, medians = filled[lines.bounds[:-1]].tolist(), lines.medians(filled)
    narrowest = min(medians[medians > 0], default=1.0)
    for index, children in reversed(list(enumerate(forest.children()))):
        if not firsts[index]:
            firsts[index] = max((firsts[child] for child in children), default=narrowest)
    return np.where(filled > 0, filled, np.repeat(firsts, lines.sizes))
