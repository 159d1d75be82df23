"""Validation photographs, whole and cut to narrow fields around the disc, through `analyze`.

The photographs are DRIVE's training half and the four of HRF that `general` holds out. A narrow
field is enlarged to a camera's size. Set VESSELTRACE_MODEL to score another model.
"""

import os
from collections.abc import Iterator
from dataclasses import asdict

import cv2
import numpy as np
import pandas as pd

import vesseltrace as api
from benchmarks.timing import Row, samples
from vesseltrace.arrays import Mask, Photograph
from vesseltrace.data.images import read_artery_vein
from vesseltrace.data.loading import load_label, load_photograph
from vesseltrace.data.samples import Sample
from vesseltrace.evaluation.pixels import overlap_scores
from vesseltrace.evaluation.trees import reference_trees, score_trees
from vesseltrace.eye.frame import Frame
from vesseltrace.eye.landmarks import Disc
from vesseltrace.learning.network.split import Split

DEGREES = (None, 30, 20)  # None is the whole photograph
DISC_DEGREES = 6.5  # its diameter, in the angle that camera makers state
CAMERA_DIAMETER = 1400
DRIVE_DISC_RADIUS = 41.5  # the scores' tolerances are stated at this size


def rows() -> Iterator[Row]:
    model = api.load_model(os.environ.get("VESSELTRACE_MODEL", "general"))
    hrf = Split.of({"HRF": samples("HRF", "training") + samples("HRF")}, share=0.1, seed=0)
    for name, chosen in ({"DRIVE": samples("DRIVE", "training")} | hrf.validation).items():
        scores = pd.DataFrame(row for sample in chosen for row in score(sample, model))
        for field, eyes in scores.groupby("field", sort=False):
            total = eyes.sum(numeric_only=True)
            yield {
                "images": name,
                "field": field,
                "F1": eyes["f1"].mean(),
                "A/V accuracy": total["right_kind"] / total["covered"],
                "tree accuracy": total["right_tree"] / total["covered"],
                "coverage": total["covered"] / total["centreline"],
            }


def score(sample: Sample, model: object) -> Iterator[Row]:
    photograph, fov = load_photograph(sample)
    labels = load_label(sample), read_artery_vein(sample.artery_vein)
    whole = api.analyze(photograph, fov=fov, model=model)
    for degrees in DEGREES:
        found, (inside, vessels, kinds), disc = whole, (fov, *labels), whole.disc
        if degrees:
            picture, inside, frame = narrow_field(photograph, fov, disc, degrees)
            inside, vessels, kinds = (frame.mask_to_working(mask) for mask in (inside, *labels))
            disc = disc.to_working(frame)
            found = api.analyze(picture, fov=inside, model=model, disc=disc)
        kinds, scale = kinds & inside[..., None], disc.radius / DRIVE_DISC_RADIUS
        reference = reference_trees(kinds, disc, scale)
        counts = score_trees(found.tracing, found.vessels, reference, kinds, scale).counts
        f1 = overlap_scores(found.vessels, vessels & inside)["f1"]
        yield {"field": f"{degrees}°" if degrees else "whole", "f1": f1} | asdict(counts)


def narrow_field(
    photograph: Photograph, fov: Mask, disc: Disc, degrees: float
) -> tuple[Photograph, Mask, Frame]:
    """The enlarged picture, its place in the photograph, and the frame between the two."""
    centre, radius = (round(disc.x), round(disc.y)), round(degrees / DISC_DEGREES * disc.radius)
    inside = fov & (cv2.circle(np.zeros(fov.shape, np.uint8), centre, radius, 1, cv2.FILLED) > 0)
    frame = Frame.around(inside, (CAMERA_DIAMETER, CAMERA_DIAMETER))
    return frame.to_working(photograph * inside[..., None]), inside, frame
