"""The layered tracer on DRIVE's training half: its ablation, constants and confidences.

A best slope factor of 1 says that CONFIDENCE_SLOPES need no change. A trunk is a segment that is
at least 3 px wide where it lies 2 to 3 radii from the disc's centre.
"""

from collections.abc import Iterator
from dataclasses import asdict
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from scipy.special import logit

from benchmarks.timing import Row, samples
from vesseltrace import load_model
from vesseltrace.analysis.stages import full_size, predict
from vesseltrace.data.images import read_artery_vein
from vesseltrace.data.loading import load_photograph
from vesseltrace.evaluation.trees import TOLERANCE, majority_labels, reference_trees, score_trees
from vesseltrace.eye.kinds import BOTH_KINDS, Kind
from vesseltrace.steps.trace import LAYERED_TRACERS
from vesseltrace.tracing.layered_tracer import Options
from vesseltrace.tracing.maps import DRIVE_DISC_RADIUS
from vesseltrace.tracing.tracers import LayeredTracer, trace

TRUSTS = (0.35, 0.7, 1.4)
CONSTANTS = {
    "bridging.MAX_COST": (12, 50),
    "layered_graph.MERGE": (1.0, 2.2),
    "layered_graph.ROOT_INSET": (0, 4),
}
BINS = (0, 0.7, 0.9, 0.97, 1)
TRUNK_WIDTH, ZONE_B = 3.0, (2, 3)


def rows() -> Iterator[Row]:
    model, counts, segments = load_model("general"), [], []
    for sample in samples("DRIVE", "training"):
        photograph, fov = load_photograph(sample)
        prediction = predict(photograph, model.segment(photograph, fov))
        found, disc = prediction.segmentation, prediction.landmarks.disc
        labels, scale = read_artery_vein(sample.artery_vein), disc.radius / DRIVE_DISC_RADIUS
        reference = reference_trees(labels, disc, scale)
        for name, forest in variants(found, disc):
            tracing = full_size(prediction, forest)
            scored = score_trees(tracing, found.vessels, reference, labels, scale)
            counts.append({"what": name} | asdict(scored.counts))
            segments += [{"what": name} | row for row in judged(tracing.forest, labels, scale)]

    segments = pd.DataFrame(segments)
    trunks = segments[segments["trunk"]]
    for name, total in pd.DataFrame(counts).groupby("what", sort=False).sum().iterrows():
        yield {
            "what": name,
            "A/V accuracy": total["right_kind"] / total["covered"],
            "tree accuracy": total["right_tree"] / total["covered"],
            "trunks right": trunks.loc[trunks["what"] == name, "right"].mean(),
        }
    for name, chosen in (("segments", segments), ("trunks", trunks)):
        yield from calibration(name, chosen[chosen["what"] == "layered"])


def variants(found, disc):
    for name, tracer in LAYERED_TRACERS.items():
        yield name, trace(found, disc, tracer)
    for trust in TRUSTS:
        yield f"trust {trust}", trace(found, disc, LayeredTracer(Options(trust=trust)))
    for constant, values in CONSTANTS.items():
        for value in values:
            with patch(f"vesseltrace.tracing.{constant}", value):
                forest = trace(found, disc)
            yield f"{constant} {value}", forest


def judged(forest, labels, scale) -> Iterator[Row]:
    """The segments that lie on labelled vessels."""
    codes = labels @ [kind.code for kind in Kind] % BOTH_KINDS
    true_codes = majority_labels(forest.segments, codes, TOLERANCE * scale)
    for segment, code in zip(forest.segments, true_codes, strict=True):
        radii = forest.disc.distance(segment.points) / forest.disc.radius
        widths = segment.widths[(radii >= ZONE_B[0]) & (radii <= ZONE_B[1]) & (segment.widths > 0)]
        if code:
            yield {
                "right": segment.kind.code == code,
                "confidence": segment.kind_confidence,
                "trunk": len(widths) > 0 and np.median(widths) >= TRUNK_WIDTH * scale,
            }


def calibration(name: str, segments: pd.DataFrame) -> Iterator[Row]:
    for limits, group in segments.groupby(pd.cut(segments["confidence"], BINS), observed=True):
        yield {
            "what": f"{name} with a confidence in {limits}",
            "count": len(group),
            "mean confidence": group["confidence"].mean(),
            "right": group["right"].mean(),
        }
    odds = logit(segments["confidence"]) * np.where(segments["right"], 1, -1)
    best = minimize_scalar(lambda factor: np.logaddexp(0, -factor * odds).sum(), bounds=(0.1, 10))
    yield {"what": name, "count": len(segments), "best slope factor": best.x}
