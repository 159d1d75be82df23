"""The paper's features over six values of C, on five DRIVE training images.

The baseline is plain cutting planes on pydensecrf, each C from cold, with our stopping rule.
Both objectives are then taken over the same cuts: the baseline's, and those at our weights.
"To ours" is its time to the first iterate that, in hindsight, is as good as our result.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from benchmarks.timing import Row, samples
from vesseltrace.arrays import Array
from vesseltrace.data.loading import load_label, load_photograph
from vesseltrace.features.preprocess import Preprocessing, preprocess
from vesseltrace.features.registry import compute_family
from vesseltrace.learning.crf_training import LabelledImage, Learner, fit_path, structure_for
from vesseltrace.learning.labelled_field import LabelledField
from vesseltrace.learning.plans import PAPER_FEATURES
from vesseltrace.learning.ssvm import solve_qp

LEARNER = Learner("grid", 10, 0.14, tuple(10.0**power for power in range(6)), 1e-3, 150)


def labelled_images() -> Iterator[LabelledImage]:
    for sample in samples("DRIVE", "training")[:5]:
        frame, fov, band = preprocess(*load_photograph(sample), Preprocessing(540, 25))
        channels = {name: compute_family(name, band, fov) for name in PAPER_FEATURES.families}
        yield LabelledImage(channels, fov, frame.mask_to_working(load_label(sample)))


def objective(weights: Array, cuts: list[Array], c: float) -> float:
    return weights @ weights / 2 + c * max((np.array(cuts) @ [*weights, 1]).max(), 0)


def cutting_planes(
    cut_at: Callable[[Array, int], Array], size: int, c: float
) -> tuple[list[Array], list[float], list[Array]]:
    """The iterates, the seconds until each was evaluated, and the cuts."""
    tried, seconds, checked, started = [np.zeros(size)], [0.0], None, time.process_time()
    cuts = [cut_at(tried[0], 0)]
    while len(cuts) < LEARNER.max_iterations:
        best = min(tried, key=lambda weights: objective(weights, cuts, c))
        proposal, _ = solve_qp(np.array(cuts), c, nonnegative=1)
        if objective(proposal, cuts, c) < (1 - LEARNER.tolerance) * objective(best, cuts, c):
            tried.append(proposal)
            cuts.append(cut_at(proposal, 0))
            seconds.append(time.process_time() - started)
        elif best is checked:
            break
        else:
            checked = best
            cuts += [cut_at(best, start) for start in (1, 2)]
    return tried, seconds, cuts


def rows() -> Iterator[Row]:
    images = list(labelled_images())
    structure = structure_for(PAPER_FEATURES, images, LEARNER)
    next(fit_path(PAPER_FEATURES, structure, images[:1], LEARNER))  # loads cvxpy and the kernels
    started = time.process_time()
    fits = list(fit_path(PAPER_FEATURES, structure, images, LEARNER))
    ours = time.process_time() - started

    plain = replace(structure, engine="pydensecrf")
    examples = [
        LabelledField(plain.field(i.channels, i.fov), i.label[i.fov], 1, True) for i in images
    ]
    truth = sum(example.joint_feature(example.truth) for example in examples)

    def cut_at(weights: Array, start: int) -> Array:
        cut = -np.append(truth, 0)
        for example in examples:
            labels = example.loss_augmented_inference(weights, start)
            cut += np.append(example.joint_feature(labels), example.loss(labels))
        return cut / sum(len(example.truth) for example in examples)

    theirs = to_ours = 0.0
    for fit in fits:
        started = time.process_time()
        tried, seconds, cuts = cutting_planes(cut_at, len(truth), fit.c)
        theirs += time.process_time() - started
        row = {"C": f"{fit.c:g}", "our rounds": len(fit.objectives), "plain rounds": len(cuts)}
        found = np.array(fit.weights)
        cuts += [cut_at(found, start) for start in range(3)]
        ratios = objective(found, cuts, fit.c) / np.array(
            [objective(w, cuts, fit.c) for w in tried]
        )
        to_ours += min(np.where(ratios >= 1, seconds, seconds[-1]))
        yield row | {"our objective / plain": ratios.max()}
    yield {
        "C": "all",
        "our s": ours,
        "times faster": theirs / ours,
        "times faster, to ours (target >= 25)": to_ours / ours,
    }
