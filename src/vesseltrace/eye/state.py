"""An eye as a value: all that measuring it needs, without its photograph."""

from dataclasses import dataclass

from vesseltrace.arrays import Array
from vesseltrace.eye.forest import Forest
from vesseltrace.eye.landmarks import Landmarks
from vesseltrace.eye.segmentation import Segmentation


@dataclass(frozen=True, eq=False)
class Prediction:
    """All that is taken from the photograph, already rounded as it is stored."""

    segmentation: Segmentation
    shade: Array  # (h, w) uint8: the light across the vessels, which widths are measured on
    landmarks: Landmarks
    scores: dict[str, float]  # of the picture's quality


@dataclass(frozen=True, eq=False)
class Eye:
    prediction: Prediction
    forest: Forest  # the tracer's, in the working frame, before any vessel is corrected
