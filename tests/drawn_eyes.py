"""Measuring a forest of known geometry, with no tracer in between."""

import cv2
import numpy as np
from drawing import round_fov

from vesseltrace.eye.forest import Forest, Segment, Tracing
from vesseltrace.eye.landmarks import Disc, Fovea, Landmarks
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.eye.state import Prediction
from vesseltrace.measures.retina import measure

FOV = round_fov()
DISC, FOVEA = Disc(x=220, y=270, radius=40), Fovea(x=410, y=270)
CENTRE = np.array([DISC.y, DISC.x])


def spoke(degrees, width, kind, radii=(1, 5.2), tree=1, parent=None, confidence=None):
    """Straight away from the disc; 0 degrees points right, and 90 up."""
    along = np.arange(radii[0] * DISC.radius, radii[1] * DISC.radius + 0.5)[:, None]
    points = CENTRE + along * [-np.sin(np.radians(degrees)), np.cos(np.radians(degrees))]
    return Segment(points, np.full(len(points), float(width)), tree, parent, kind, confidence)


def measured(segments, fovea=FOVEA, um_per_pixel=None, doubts=None, disc=DISC, kinds=None):
    if kinds is None:
        kinds = np.zeros(FOV.shape, np.uint8)
        for segment in segments:
            path = segment.points[:, ::-1].round().astype(np.int32)
            cv2.polylines(kinds, [path], False, segment.kind.code, 3)
        kinds *= FOV
    landmarks = Landmarks(disc, fovea, "left")
    prediction = Prediction(Segmentation.from_mask(kinds > 0, FOV), kinds, landmarks, {})
    tracing = Tracing(Forest(disc, tuple(segments)), kinds.astype(np.uint16), kinds)
    return measure(prediction, tracing, landmarks, um_per_pixel, doubts or {})


def regional(measurements, quantity, region, kind="all", column="value"):
    (row,) = (
        row
        for row in measurements.regions
        if (row["quantity"], row["region"], row["kind"]) == (quantity, region, kind)
    )
    return row[column]
