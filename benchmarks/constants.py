"""Two constants that the paper leaves open, on DRIVE's validation images of seed 0.

The model is unary, on the families that the paper chose. Each row changes one constant, and takes
the C that comes nearest to the second observer.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from unittest.mock import patch

from benchmarks.learner import LEARNER, labelled_image
from benchmarks.timing import Row, samples
from vesseltrace.data.samples import hold_out
from vesseltrace.features import preprocess
from vesseltrace.learning.candidates import Candidate
from vesseltrace.learning.crf_training import try_candidate
from vesseltrace.learning.labelled_image import LabelledImage
from vesseltrace.learning.plans import DRIVE_OBSERVER, PAPER_FEATURES
from vesseltrace.learning.searches import cost

BIASES = (0.05, 0.1, 0.14, 0.2, 0.5, 1.0)
RIMS = (1, 3, 8)


@cache
def split(rim: int) -> tuple[list[LabelledImage], list[LabelledImage]]:
    training = samples("DRIVE", "training")
    with patch.object(preprocess, "RIM", rim):
        images = {sample.name: labelled_image(sample) for sample in training}
    validation = [images.pop(name) for name in hold_out(training, 0.25, 0)]
    return list(images.values()), validation


def rows() -> Iterator[Row]:
    cases = [(bias, preprocess.RIM) for bias in BIASES] + [(LEARNER.bias, rim) for rim in RIMS]
    for bias, rim in cases:
        learner = replace(LEARNER, bias=bias)
        trials = try_candidate(Candidate(PAPER_FEATURES.unary), *split(rim), learner, 3).trials
        best = min(trials, key=lambda trial: cost(trial, DRIVE_OBSERVER))
        scores = {"se": best.se, "sp": best.sp, "f1": best.f1}
        yield {"B": bias, "rim": rim, "c": best.c, "distance": cost(best, DRIVE_OBSERVER)} | scores
