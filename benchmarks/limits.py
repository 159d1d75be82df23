"""The quality scores that the limits were set by: their range in ordinary photographs, and their
medians in copies with synthetic faults, beside how far the copies' vessel masks then agree."""

from collections.abc import Iterator
from contextlib import suppress

import pandas as pd

from benchmarks.flags import photographs, shots
from benchmarks.spoiling import BLEMISHES, FAULTS
from benchmarks.timing import Row
from vesseltrace.analysis.stages import full_size, predict
from vesseltrace.arrays import Mask, Photograph
from vesseltrace.data.images import read_photograph
from vesseltrace.errors import Ungradable
from vesseltrace.evaluation.pixels import overlap_scores
from vesseltrace.landmarks.fov import find_fov
from vesseltrace.quality.refusals import check_picture
from vesseltrace.quality.scores import eye_scores
from vesseltrace.segmentation.models import load_model, model_path
from vesseltrace.tracing.tracers import trace

PERCENTILES = (0, 2, 10, 50, 90, 98, 100)
MODEL = load_model(model_path("general"))


def scored(photograph: Photograph) -> tuple[dict[str, float], Mask]:
    fov = find_fov(photograph)
    check_picture(photograph, fov)
    prediction = predict(photograph, MODEL.segment(photograph, fov))
    tracing = full_size(prediction, trace(prediction.segmentation, prediction.landmarks.disc))
    scores = eye_scores(prediction, prediction.landmarks, tracing.forest)
    return scores, prediction.segmentation.vessels


def rows() -> Iterator[Row]:
    paths = [path for paths in photographs(setting=True).values() for path in paths]
    ordinary = pd.DataFrame([scored(read_photograph(path))[0] for path in paths])
    for percentile in PERCENTILES:
        yield {"pictures": f"percentile {percentile}", **ordinary.quantile(percentile / 100)}
    clean = [(shot, scored(shot.photograph)[1]) for shot, _ in shots(setting=True)]
    for name, spoil in (FAULTS | BLEMISHES).items():
        copies = []
        for shot, true in clean:
            with suppress(Ungradable):
                scores, mask = scored(spoil(shot))
                same_size = mask.shape == true.shape
                copies.append(scores | (overlap_scores(mask, true) if same_size else {}))
        yield {"pictures": name, **pd.DataFrame(copies).median()}
