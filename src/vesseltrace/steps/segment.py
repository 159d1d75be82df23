"""Applying a model to test images, and scoring the result."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
from scipy.optimize import brentq

from vesseltrace import stored
from vesseltrace.arrays import Mask, Photograph
from vesseltrace.data.images import read_mask
from vesseltrace.data.loading import load_label, load_photograph
from vesseltrace.data.samples import Sample
from vesseltrace.evaluation.connectivity import connectivity_scores
from vesseltrace.evaluation.pixels import overlap_scores, roc
from vesseltrace.evaluation.results import PixelScores
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.segmentation.models import load_model
from vesseltrace.steps.archives import read_segmentation, segmentation_arrays, write_archive

LEAST_RATE = 1e-4  # of false positives, so that its logarithm is finite
FURTHEST_OFFSET = 100  # log-odds; far beyond where every pixel has changed its label
OFFSET_TOLERANCE = 1e-3  # moves Sp by less than the tables show


def predict(model: Path, samples: list[Sample], out: Path) -> None:
    """The model's probabilities for each sample."""
    segmenter = load_model(model)
    found = ((sample.name, segmenter.segment(*load_photograph(sample))) for sample in samples)
    write_archive((entry for pair in found for entry in segmentation_arrays(*pair)), out)


def segmented(
    samples: list[Sample], method: str, segmentations: Path | None
) -> Iterator[tuple[Sample, Photograph, Segmentation]]:
    """From a method's cache; `reference` and `second_observer` are the labels themselves."""
    for sample in samples:
        photograph, fov = load_photograph(sample)
        if segmentations:
            yield sample, photograph, read_segmentation(segmentations, sample.name, fov)
        else:
            path = sample.label if method == "reference" else sample.second_label
            assert path is not None
            yield sample, photograph, Segmentation.from_mask(read_mask(path), fov)


def score(samples: list[Sample], method: str, out: Path, segmentations: Path | None = None) -> None:
    """Against the first observer, at the photograph's size and inside its FOV."""
    images, curves = {}, []
    for sample, _, found in segmented(samples, method, segmentations):
        truth, fov = load_label(sample), found.fov
        images[sample.name] = overlap_scores(found.vessels[fov], truth[fov])
        if segmentations:
            probability = found.frame.to_photograph(found.probability)
            images[sample.name]["auc"], curve = roc(probability[fov], truth[fov])
            curves.append(curve)
        images[sample.name] |= connectivity_scores(found.vessels, truth & fov)
    stored.save(PixelScores(method, images, np.mean(curves, 0).tolist() if curves else []), out)


def at_specificity(model: Path, samples: list[Sample], method: str, match: Path, out: Path) -> None:
    """Shift a CRF's bias, solving it anew each time, until its mean Sp is that of `match`.

    This reads test labels. It serves the comparison alone, and no model takes the shift.
    """
    from vesseltrace.segmentation.crf import CrfModel

    crf, wanted = stored.load(CrfModel, model), stored.load(PixelScores, match).mean("sp")
    prepared = [(s.name, crf.prepare(*load_photograph(s)), load_label(s)) for s in samples]

    def scores(offset: float) -> PixelScores:
        def inside(found: Segmentation, truth: Mask) -> dict[str, float]:
            return overlap_scores(found.vessels[found.fov], truth[found.fov])

        images = {name: inside(field.segment(offset), truth) for name, field, truth in prepared}
        return PixelScores(method, images, [])

    @cache
    def excess(offset: float) -> float:
        """Of Sp. The logarithm of the false positive rate is nearly linear in the offset."""
        rates = 1 - np.array([wanted, scores(offset).mean("sp")]) + LEAST_RATE
        return float(np.log(rates[0] / rates[1]))

    reach = 1.0
    while reach < FURTHEST_OFFSET and excess(-reach) * excess(reach) > 0:
        reach *= 4
    stored.save(scores(brentq(excess, -reach, reach, xtol=OFFSET_TOLERANCE)), out)
