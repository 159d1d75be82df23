"""A forest as NetworkX node-link JSON and as SWC."""

from pathlib import Path
from statistics import median

import numpy as np
from pydantic_core import to_json

from vesseltrace import stored
from vesseltrace.arrays import Array
from vesseltrace.errors import InputError
from vesseltrace.eye.forest import Forest, Segment
from vesseltrace.eye.kinds import Kind
from vesseltrace.eye.landmarks import Disc

# The specification leaves 5 and all above 7 to the user; 0 is undefined.
SWC_TYPES = {Kind.ARTERY: 5, Kind.VEIN: 8, None: 0}


def graph_json(forest: Forest) -> str:
    """Nodes are segments, and edges lead from parent to child. An unmeasured width is null."""
    nodes = [
        {
            "id": index,
            "tree": segment.tree,
            "parent": segment.parent,
            "kind": segment.kind,
            **_confidence(segment),
            "centreline": segment.points[:, ::-1].round(2).tolist(),
            "widths": [width if width > 0 else None for width in segment.widths.round(2).tolist()],
        }
        for index, segment in enumerate(forest.segments)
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
    return to_json(document).decode()  # five times as quick as `json` on this many numbers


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
    lines = [f"# id type x y z radius parent; {unit}; type {types}\n"]
    last_id: dict[int | None, int] = {None: -1}
    count = 0
    for index, (segment, widths) in enumerate(zip(forest.segments, _filled(forest), strict=True)):
        if not segment.tree:
            continue
        ids = count + 1 + np.arange(len(widths))
        samples = np.empty((len(ids), 5))  # id, x, y, radius, parent
        samples[:, 0], samples[:, 4], samples[0, 4] = ids, ids - 1, last_id[segment.parent]
        samples[:, 1:3], samples[:, 3] = segment.points[:, ::-1], widths / 2
        samples[:, 1:4] *= um_per_pixel or 1
        line = f"%d {SWC_TYPES[segment.kind]} %.2f %.2f 0 %.3g %d\n"
        lines.append(line * len(ids) % tuple(samples.ravel().tolist()))
        count = last_id[index] = count + len(ids)
    return "".join(lines)


def _filled(forest: Forest) -> list[Array]:
    """A width at every point, as SWC wants a radius there.

    Gaps are interpolated. A segment without any width takes its widest child's if it has one,
    and otherwise the narrowest in the forest.
    """
    filled = []
    for segment in forest.segments:
        known, places = np.flatnonzero(segment.widths > 0), np.arange(len(segment.widths))
        filled.append(np.interp(places, known, segment.widths[known]) if len(known) else 0 * places)
    narrowest = min((median(widths.tolist()) for widths in filled if widths[0]), default=1.0)
    for index, children in reversed(list(enumerate(forest.children()))):
        if not filled[index][0]:
            width = max((filled[child][0] for child in children), default=narrowest)
            filled[index] = np.full(len(filled[index]), width)
    return filled
