"""All of an eye's quality scores, by their columns' names."""

import numpy as np

from vesseltrace.eye.forest import Forest
from vesseltrace.eye.landmarks import Landmarks
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.eye.state import Prediction
from vesseltrace.landmarks.search import FOVEA_OFFSET
from vesseltrace.measures.curves import arc_lengths

STATED = 1.0  # the confidence of what a user states
CENTRAL = 0.2  # a landmark this near the middle, in diameters, is what the camera was aimed at


def eye_scores(prediction: Prediction, landmarks: Landmarks, forest: Forest) -> dict[str, float]:
    """`landmarks` are the predicted ones, overruled by what the user states."""
    frame, disc, found = prediction.segmentation.frame, landmarks.disc, prediction.landmarks
    diameter = frame.diameter * frame.pixel_size
    arc, bounds = arc_lengths(forest.lines.points), forest.lines.bounds
    lengths = arc[bounds[1:] - 1] - arc[bounds[:-1]]
    rooted = lengths @ [segment.tree > 0 for segment in forest.segments]
    scores = prediction.scores | {
        "resolution": diameter,
        "vessel_length": float(lengths.sum() / diameter),
        "traced": float(rooted / max(lengths.sum(), 1)),
        "disc_confidence": disc.confidence,
        "disc_rim_spread": 0.0 if disc.confidence == STATED else found.rim_spread,
        "second_disc": 0.0 if disc.confidence == STATED else found.second_disc,
        "field_in_discs": diameter / (2 * disc.radius),
        "fovea_confidence": landmarks.fovea.confidence if landmarks.fovea else 0.0,
    }
    if np.hypot(disc.x - found.disc.x, disc.y - found.disc.y) > disc.radius:
        # Those were taken around another place, and the whole picture's have to stand in.
        scores |= {f"{name}_near_disc": scores[name] for name in ("overexposed", "shadow")}
    return scores


def centred_on(found: Segmentation, landmarks: Landmarks, has_disc: bool) -> str:
    """What lies in the middle of the field of view: `disc`, `macula` or `other`."""
    disc, places = landmarks.disc, {}
    if has_disc:
        places["disc"] = np.array([disc.x, disc.y])
    if landmarks.fovea:
        places["macula"] = np.array([landmarks.fovea.x, landmarks.fovea.y])
    elif has_disc and landmarks.side:
        way = (1 if landmarks.side == "left" else -1, 1)
        places["macula"] = places["disc"] + disc.radius * FOVEA_OFFSET * way
    left, top, width, height = found.frame.box
    middle = np.array([left + width / 2, top + height / 2])
    offsets = {name: float(np.linalg.norm(place - middle)) for name, place in places.items()}
    offsets["other"] = CENTRAL * found.frame.diameter * found.frame.pixel_size
    return min(offsets, key=offsets.__getitem__)
