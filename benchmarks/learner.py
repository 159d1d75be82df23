"""The paper's features over six values of C, on five DRIVE training images.

Every learner has the same inference, stopping rule and solver. Plain cutting planes ask inference
at the QP's solution. The objectives are compared at each C.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from benchmarks.timing import Row, samples
from vesseltrace.arrays import Array
from vesseltrace.data.loading import load_label, load_photograph
from vesseltrace.data.samples import Sample
from vesseltrace.features.preprocess import Preprocessing, preprocess
from vesseltrace.features.registry import compute_family
from vesseltrace.learning.crf_training import (
    Learner,
    labelled_fields,
    structure_for,
)
from vesseltrace.learning.labelled_image import LabelledImage
from vesseltrace.learning.plans import PAPER_FEATURES
from vesseltrace.learning.ssvm import StructuredSvm

LEARNER = Learner("grid", 10, 0.14, tuple(10.0**power for power in range(6)), 1e-3, 1000)


class PlainCuttingPlanes(StructuredSvm):
    def _next_weights(self, c: float, best: Array, aim: float) -> Array:
        return self._minimum(c, best, pull=0)


CASES = (  # name, learner, whether the values of C share their cuts, engine, solver
    ("ours", StructuredSvm, True, "grid", "clarabel"),
    ("ours, through cvxpy", StructuredSvm, True, "grid", "cvxpy"),
    ("ours, each C from cold", StructuredSvm, False, "grid", "clarabel"),
    ("plain cutting planes, cuts shared", PlainCuttingPlanes, True, "grid", "clarabel"),
    ("plain cutting planes", PlainCuttingPlanes, False, "grid", "clarabel"),
    ("ours, on pydensecrf", StructuredSvm, True, "pydensecrf", "clarabel"),
)


def labelled_image(sample: Sample) -> LabelledImage:
    frame, fov, band = preprocess(*load_photograph(sample), Preprocessing(540, 25))
    channels = {name: compute_family(name, band, fov) for name in PAPER_FEATURES.families}
    return LabelledImage(channels, fov, frame.mask_to_working(load_label(sample)))


@cache
def labelled_images() -> list[LabelledImage]:
    return [labelled_image(sample) for sample in samples("DRIVE", "training")[:5]]


def rows() -> Iterator[Row]:
    images, first = labelled_images(), None
    for name, learner, shares_cuts, engine, solver in CASES:
        structure = structure_for(PAPER_FEATURES, images, replace(LEARNER, engine=engine))
        examples = labelled_fields(PAPER_FEATURES, structure, images)
        learner(examples[:1], 1, solver).fit(1, 0.1, 3)  # loads the solver and the kernels
        started, svm, fits = time.process_time(), None, []
        for c in LEARNER.c:
            svm = svm if svm and shares_cuts else learner(examples, 1, solver)
            fits.append(svm.fit(c, LEARNER.tolerance, LEARNER.max_iterations))
        seconds = time.process_time() - started
        first = first or (seconds, np.array([fit.objectives[-1] for fit in fits]))
        ratios = [fit.objectives[-1] for fit in fits] / first[1]
        yield {
            "learner": name,
            "rounds": sum(len(fit.objectives) for fit in fits),
            "s": seconds,
            "x ours": seconds / first[0],
            "objective / ours": f"{ratios.min():.4f} to {ratios.max():.4f}",
        }
