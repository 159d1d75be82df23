"""Training one candidate CRF, and scoring it on validation images."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from vesseltrace.crf.energy import Engine, Field
from vesseltrace.crf.fit import Fit
from vesseltrace.crf.pairwise import MIN_FEATURE_BANDWIDTH, Inference, Kernels, median_distance
from vesseltrace.learning.candidates import Candidate, Trial, Tuning
from vesseltrace.learning.labelled_field import LabelledField
from vesseltrace.learning.labelled_image import LabelledImage
from vesseltrace.learning.quadratic_program import Solver
from vesseltrace.learning.ssvm import StructuredSvm
from vesseltrace.segmentation.crf import Structure, pairwise_features

OFFSET_STEP = 0.1  # in SVM margins; near its peak, F1 differs by about 0.001 between steps


@dataclass(frozen=True)
class Learner:
    """The section `learner` of config/config.yaml."""

    engine: Engine
    steps: int
    bias: float
    c: tuple[float, ...]
    tolerance: float
    max_iterations: int
    inference: Inference = "annealed"
    solver: Solver = "clarabel"


@dataclass(frozen=True)
class CandidateResult:
    """A fit and its validation scores for each C, from the smallest up."""

    structure: Structure
    trials: tuple[Trial, ...]
    fits: tuple[Fit, ...]


def structure_for(
    candidate: Candidate, images: Sequence[LabelledImage], learner: Learner
) -> Structure:
    """Set the bandwidths by the median rule."""
    tuning = candidate.tuning or Tuning()
    position, features = tuning.position_bandwidth or 0.0, []
    if candidate.pairwise and not position:
        position = median_distance([np.argwhere(image.fov) for image in images])
    for family in candidate.pairwise:
        values = [pairwise_features([image.channels[family]], image.fov).T for image in images]
        features.append(max(median_distance(values), MIN_FEATURE_BANDWIDTH))
    inference = "plain" if candidate.plain else learner.inference
    kernels = Kernels(position, tuple(features), tuning.normalisation, learner.steps, inference)
    engine = "graph_cut" if candidate.local else learner.engine
    return Structure(candidate.unary, candidate.pairwise, kernels, engine, learner.bias)


def labelled_fields(
    candidate: Candidate, structure: Structure, images: Sequence[LabelledImage]
) -> list[LabelledField]:
    """The images as the structured SVM's examples."""
    weight = (candidate.tuning or Tuning()).vessel_weight
    exact = candidate.local or not candidate.pairwise
    return [
        LabelledField(structure.field(i.channels, i.fov), i.label[i.fov], weight, exact)
        for i in images
    ]


def fit_path(
    candidate: Candidate, structure: Structure, images: Sequence[LabelledImage], learner: Learner
) -> Iterator[Fit]:
    """A fit for each C, from the smallest up."""
    examples = labelled_fields(candidate, structure, images)
    svm = StructuredSvm(examples, len(candidate.pairwise), learner.solver)
    for c in sorted(learner.c):
        yield svm.fit(c, learner.tolerance, learner.max_iterations)


def try_candidate(
    candidate: Candidate,
    training: Sequence[LabelledImage],
    validation: Sequence[LabelledImage],
    learner: Learner,
    thinning: int = 1,
) -> CandidateResult:
    """Fit it on `training` at each C, and score each fit on all pixels of `validation`.

    `thinning` is the step of `LabelledImage.thinned`.
    """
    structure = structure_for(candidate, training, learner)
    thinned = [image.thinned(structure, thinning, phase) for phase, image in enumerate(training)]
    fits = tuple(fit_path(candidate, structure, thinned, learner))
    fields = [(structure.field(image.channels, image.fov), image) for image in validation]
    return CandidateResult(structure, tuple(_validate(candidate, f, fields) for f in fits), fits)


def _validate(
    candidate: Candidate, fit: Fit, fields: Sequence[tuple[Field, LabelledImage]]
) -> Trial:
    """A tuned candidate climbs to the offset with the best F1."""
    weights = np.array(fit.weights)

    @cache
    def at(steps: int) -> Trial:
        offset = round(steps * OFFSET_STEP, 6)
        found = [image.scores(field.infer(weights, offset)) for field, image in fields]
        means = (float(np.mean([scores[name] for scores in found])) for name in ("se", "sp", "f1"))
        return Trial(candidate.slug, fit.c, offset, *means)

    steps = 0
    for direction in (1, -1) if candidate.tuning else ():
        while at(steps + direction).f1 > at(steps).f1:
            steps += direction
    return at(steps)
