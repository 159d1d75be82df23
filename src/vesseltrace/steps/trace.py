"""Tracing a method's masks, and scoring the trees."""

from pathlib import Path

from vesseltrace import stored
from vesseltrace.analysis.result import traced
from vesseltrace.analysis.stages import full_size, predict
from vesseltrace.data.images import read_artery_vein, read_photograph
from vesseltrace.data.samples import Sample
from vesseltrace.evaluation.results import TracingScores, TreeCounts
from vesseltrace.evaluation.trees import reference_trees, score_trees
from vesseltrace.export.image_folder import write_image_folder
from vesseltrace.export.pictures import preview, tracing_errors, tree_overlay, write_picture
from vesseltrace.eye.state import Facts
from vesseltrace.landmarks.locate import locate_by_rule
from vesseltrace.steps.segment import segmented
from vesseltrace.tracing.layered_tracer import Options
from vesseltrace.tracing.maps import DRIVE_DISC_RADIUS
from vesseltrace.tracing.tracers import LayeredTracer, PottsTracer, Tracer, trace

PAPER_TRACERS: dict[str, Tracer] = {
    "paper": PottsTracer(),
    "paper, no restart": PottsTracer(restart=False),
}
LAYERED_TRACERS: dict[str, Tracer] = {
    "layered": LayeredTracer(),
    "layered, no bridges": LayeredTracer(Options(bridges=False)),
    "layered, kinds first": LayeredTracer(Options(joint_kinds=False)),
    "layered, no shared segments": LayeredTracer(Options(shared_segments=False)),
}


def write_folders(
    samples: list[Sample], method: str, out: Path, segmentations: Path | None = None
) -> None:
    """An image folder for each sample, with the trees traced on the method's masks."""
    for sample, photograph, found in segmented(samples, method, segmentations):
        eye = traced(predict(photograph, found, locator=locate_by_rule), Facts())
        tracing = full_size(eye.prediction, eye.forest)
        write_image_folder(photograph, eye, eye.prediction.segmentation, tracing, out / sample.name)


def score(
    samples: list[Sample], method: str, out: Path, errors: Path, segmentations: Path | None = None
) -> None:
    """`errors` gets pictures of the reference trees, and of the default tracer's errors."""
    counts: dict[str, dict[str, TreeCounts]] = {}
    errors.mkdir()
    for sample, photograph, found in segmented(samples, method, segmentations):
        if sample.artery_vein is None:
            continue
        prediction, kinds = (
            predict(photograph, found, locator=locate_by_rule),
            read_artery_vein(sample.artery_vein),
        )
        tracers = PAPER_TRACERS if found.kinds is None else LAYERED_TRACERS | PAPER_TRACERS
        reference = read_photograph(sample.trees)[..., 0] if sample.trees else None
        for number, (name, tracer) in enumerate(tracers.items()):
            forest = trace(prediction.segmentation, prediction.landmarks.disc, tracer)
            tracing = full_size(prediction, forest)
            scale = tracing.forest.disc.radius / DRIVE_DISC_RADIUS
            if reference is None:
                reference = reference_trees(kinds, tracing.forest.disc, scale)
            scored = score_trees(tracing, found.vessels, reference, kinds, scale)
            counts.setdefault(name, {})[sample.name] = scored.counts
            if number == 0:
                picture = tracing_errors(found.vessels, scored.right_points, scored.wrong_points)
                write_picture(picture, errors / f"{sample.name}.png")
                labelled = kinds[..., 0] | kinds[..., 1]
                picture = tree_overlay(photograph, labelled, reference, tracing.forest.disc)
                write_picture(preview(picture), errors / f"{sample.name}_reference.jpg")
    stored.save(TracingScores(method, counts), out)
