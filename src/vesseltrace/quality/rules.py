"""Whether a result can be trusted. The limits and how they were set are in the manual."""

from dataclasses import dataclass

import numpy as np

from vesseltrace.errors import Ungradable
from vesseltrace.eye.doubts import Basis, Doubts
from vesseltrace.eye.forest import Forest
from vesseltrace.eye.landmarks import Landmarks
from vesseltrace.eye.state import Prediction
from vesseltrace.measures.curves import arc_lengths

LOW_DIAMETER = 380  # pixels
MIN_LENGTH, LOW_LENGTH = 2.0, 5.0  # of all centrelines together, in FOV diameters
MIN_SHARPNESS, LOW_SHARPNESS = 0.005, 0.015
MAX_CLUTTER, HIGH_CLUTTER = 0.1, 0.07
LOW_ROOTED = 0.5
LOW_DISC_CONFIDENCE = 0.25


@dataclass(frozen=True)
class Assessment:
    scores: dict[str, float]  # by column name
    warnings: tuple[str, ...]
    doubts: Doubts


def assess(prediction: Prediction, landmarks: Landmarks, forest: Forest) -> Assessment:
    """Refuse a result that means nothing, unless the mask is the user's.

    `landmarks` are the predicted ones, overruled by what the user states. They and `forest` are in
    the photograph's pixels.
    """
    frame, own_mask = prediction.segmentation.frame, prediction.segmentation.given is not None
    diameter = frame.diameter * frame.pixel_size
    lengths = np.array([arc_lengths(segment.points)[-1] for segment in forest.segments])
    length = lengths.sum() / diameter
    rooted = lengths @ [segment.tree > 0 for segment in forest.segments] / max(lengths.sum(), 1)
    sharpness, clutter = prediction.scores["sharpness"], prediction.scores["clutter"]
    doubtful_disc = landmarks.disc.confidence < LOW_DISC_CONFIDENCE

    if not own_mask and clutter > MAX_CLUTTER and doubtful_disc:
        raise Ungradable("not a fundus photograph: it has no optic disc, and too much other detail")
    if not own_mask and (length < MIN_LENGTH or sharpness < MIN_SHARPNESS):
        raise Ungradable("ungradable or not a fundus photograph: almost no vessels can be seen")
    small = diameter < LOW_DIAMETER and not own_mask
    blurred = sharpness < LOW_SHARPNESS and not own_mask
    cluttered = clutter > HIGH_CLUTTER and not own_mask
    warnings = {
        f"low resolution: the field of view is {diameter:.0f} pixels across": small,
        "blurred or hazy, and perhaps ungradable": blurred,
        "few vessels were found; perhaps ungradable": length < LOW_LENGTH,
        "the optic disc is doubtful: out of view, or this is no fundus": doubtful_disc,
        "much strong detail besides vessels: lesions, artefacts, or no fundus": cluttered,
        "most vessels could not be traced to the disc": rooted < LOW_ROOTED,
    }
    return Assessment(
        {},
        tuple(warning for warning, holds in warnings.items() if holds),
        {Basis.DISC: "the disc is doubtful"} if doubtful_disc else {},
    )
