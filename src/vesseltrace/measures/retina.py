"""All measurements of one photograph."""

from dataclasses import dataclass

import numpy as np

from vesseltrace.eye.doubts import Basis, Doubts
from vesseltrace.eye.forest import Tracing
from vesseltrace.eye.frame import DRIVE_DIAMETER
from vesseltrace.eye.kinds import Kind
from vesseltrace.eye.landmarks import Landmarks
from vesseltrace.eye.state import Prediction
from vesseltrace.measures.equivalents import ZONES, zone_measures
from vesseltrace.measures.fractal import fractal_dimension
from vesseltrace.measures.segments import measure_segments, summarise
from vesseltrace.measures.values import Missing, Row, Value, as_row

NO_KINDS = "arteries and veins are not told apart by this model or mask"


@dataclass(frozen=True)
class Measurements:
    """Rows by column name. None is a value that `not_measured` gives the reason for."""

    image: Row
    trees: list[Row]
    segments: list[Row]

    def tables(self) -> dict[str, list[Row]]:
        """Those that a photograph's folder holds, by name."""
        return {"trees": self.trees, "segments": self.segments}


def measure(
    prediction: Prediction,
    tracing: Tracing,
    landmarks: Landmarks,
    um_per_pixel: float | None,
    doubts: Doubts,
) -> Measurements:
    found = prediction.segmentation
    forest, disc, frame = tracing.forest, landmarks.disc, found.frame
    diameter = frame.diameter * frame.pixel_size
    measured = list(
        zip(forest.segments, measure_segments(forest, diameter / DRIVE_DIAMETER), strict=True)
    )
    trees = {segment.tree: segment.kind for segment in forest.segments if segment.tree}
    image: dict[str, object] = {
        "fov_diameter_px": diameter,
        "disc_x_pixel": disc.x,
        "disc_y_pixel": disc.y,
        "disc_radius_px": float(disc.radius),
        "disc_confidence": disc.confidence,
    }
    for kind in (None, *Kind):
        name, kinds = kind or "vessel", tracing.kinds
        mask = found.vessels if kinds is None or not kind else kinds & kind.code > 0
        values: dict[str, Value] = {
            "density_fraction": float(np.count_nonzero(mask) / np.count_nonzero(found.fov)),
            "fractal_dimension": fractal_dimension(mask[frame.window]),
            "tree_count": sum(kind in (None, own) for own in trees.values()),
        }
        values |= summarise([own for segment, own in measured if kind in (None, segment.kind)])
        for column, value in values.items():
            image[f"{name}_{column}"] = Missing(NO_KINDS) if kind and kinds is None else value
    obstacle = NO_KINDS if tracing.kinds is None else doubts.get(Basis.DISC)
    for zone in ZONES:
        image |= zone_measures(forest, found.fov, zone, obstacle)

    tree_rows = []
    for tree, own_kind in sorted(trees.items()):
        group = [own for segment, own in measured if segment.tree == tree]
        row = {"tree": tree, "kind": own_kind or Missing(NO_KINDS), "segment_count": len(group)}
        tree_rows.append(row | summarise(group))
    segment_rows = [
        {
            "segment": index,
            "tree": segment.tree,
            "parent": Missing("has no parent") if segment.parent is None else segment.parent,
            "kind": segment.kind or Missing(NO_KINDS),
        }
        | vars(own)
        for index, (segment, own) in enumerate(measured)
    ]
    return Measurements(
        as_row(image, um_per_pixel),
        [as_row(row, um_per_pixel) for row in tree_rows],
        [as_row(row, um_per_pixel) for row in segment_rows],
    )
