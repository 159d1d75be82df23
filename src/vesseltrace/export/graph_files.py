"""A forest as NetworkX node-link JSON and as SWC."""

import json
from pathlib import Path

import numpy as np

from vesseltrace import stored
from vesseltrace.errors import InputError
from vesseltrace.eye.forest import Forest, Segment
from vesseltrace.eye.kinds import Kind
from vesseltrace.eye.landmarks import Disc

SWC_TYPES = {None: 0, Kind.ARTERY: 5, Kind.VEIN: 6}  # 0 is undefined, and from 5 on is custom


def graph_json(forest: Forest) -> str:
    """Nodes are segments, and edges lead from parent to child. An unmeasured width is null."""
    nodes = [
        {
            "id": index,
            "tree": segment.tree,
            "parent": segment.parent,
            "kind": segment.kind,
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
    return json.dumps(document, separators=(",", ":"))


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
        )
        for node in document["nodes"]
    )
    return Forest(Disc(**document["disc"]), tuple(segments))


def swc(forest: Forest) -> str:
    """The segments that belong to a tree. A radius is interpolated where it wasn't measured."""
    lines = ["# id type x y z radius parent; pixels; type 5 artery, 6 vein, 0 unknown"]
    last_id: dict[int | None, int] = {None: -1}
    for index, segment in enumerate(forest.segments):
        if not segment.tree:
            continue
        known, places = np.flatnonzero(segment.widths > 0), np.arange(len(segment.widths))
        radii = np.interp(places, known, segment.widths[known]) / 2 if len(known) else 0 * places
        parent, code = last_id[segment.parent], SWC_TYPES[segment.kind]
        for (y, x), radius in zip(segment.points.tolist(), radii.tolist(), strict=True):
            lines.append(f"{len(lines)} {code} {x:.2f} {y:.2f} 0 {radius:.2f} {parent}")
            parent = len(lines) - 1
        last_id[index] = parent
    return "\n".join(lines) + "\n"
