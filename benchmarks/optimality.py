"""Is "converged" true? How far an independent search raises the objective of a converged fit.

On whole DRIVE training images the search is slow annealing from five starts. On crops of them it is
the exact graph cut over all pairs of pixels.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from benchmarks.learner import LEARNER, labelled_images
from benchmarks.timing import Row
from vesseltrace.arrays import Array
from vesseltrace.crf.energy import split_weights
from vesseltrace.crf.fit import Fit
from vesseltrace.learning.candidates import Candidate, Tuning
from vesseltrace.learning.crf_training import (
    fit_path,
    labelled_fields,
    structure_for,
)
from vesseltrace.learning.labelled_field import LabelledField
from vesseltrace.learning.labelled_image import LabelledImage
from vesseltrace.learning.plans import PAPER_FEATURES

Search = Callable[[LabelledField, Array], list[Array]]
C = (100, 1000)
CROPS = [
    np.s_[row : row + 32, column : column + 32]
    for row, column in ((120, 220), (260, 380), (420, 260))
]
CAPACITY_UNIT = 1e6  # SciPy's flows are whole numbers
SLOW_SHARPNESSES = np.geomspace(1.5, 200, 60, dtype=np.float32)


def augmented_unary(example: LabelledField, weights: Array) -> tuple[Array, Array]:
    """Each pixel's gain in score plus loss as vessel, and the pairwise weights."""
    features = example.field.unary_features
    unary, bias, pairwise = split_weights(weights, len(features))
    return unary @ features + example.field.bias * bias + example.loss_odds, pairwise


def exact_cut(example: LabelledField, weights: Array) -> list[Array]:
    """The kernel's matrix is read off the messages, one flipped pixel at a time."""
    unary, pairwise = augmented_unary(example, weights)
    messages, count = example.field.pairwise.messages, len(unary)
    base = messages(np.zeros(count, bool))
    matrix = np.array([pairwise @ (messages(one) - base) / 2 for one in np.eye(count, dtype=bool)])
    source, sink = count, count + 1
    costs = np.pad(matrix * (1 - np.eye(count)), (0, 2))
    costs[source, :count], costs[:count, sink] = unary.clip(0), (-unary).clip(0)
    capacities = csr_array(np.rint(costs * CAPACITY_UNIT).astype(np.int32))
    residual = capacities - maximum_flow(capacities, source, sink).flow
    reached = breadth_first_order(residual > 0, source, return_predecessors=False)
    return [np.isin(np.arange(count), reached)]


def other_starts(example: LabelledField, weights: Array) -> list[Array]:
    """Its own loop and schedule, on the kernel alone; for a model with one kernel."""
    unary, (weight,) = augmented_unary(example, weights)
    (kernel,) = example.field.pairwise.filters
    unary, ones = unary[kernel.order].astype(np.float32), np.ones(len(unary), np.float32)
    noise = np.random.default_rng(0).normal(-1, 1, len(unary)).astype(np.float32)
    found = []
    for odds in (unary, -ones, ones, noise, ones * (2 * example.truth[kernel.order] - 1)):
        for sharpness in SLOW_SHARPNESSES:
            spins = np.tanh(sharpness * odds.astype(np.float32) / 2)
            odds = unary + np.float32(weight) * kernel.apply(spins)
        found.append((odds > 0)[np.argsort(kernel.order)])
    return found


def rise(examples: list[LabelledField], fit: Fit, search: Search) -> float:
    """The objective by `search`'s worst labellings, over that which the fit reports, less 1."""
    weights, risk = np.array(fit.weights), 0.0
    for example in examples:
        true_score = example.joint_feature(example.truth) @ weights
        risk += max(
            example.joint_feature(labels) @ weights + example.loss(labels) - true_score
            for labels in search(example, weights)
        )
    pixels = sum(len(example.truth) for example in examples)
    return (weights @ weights / 2 + fit.c * risk / pixels) / fit.objectives[-1] - 1


def rises(
    images: list[LabelledImage], candidate: Candidate, c: tuple[float, ...], search: Search
) -> list[float]:
    """For each C."""
    learner = replace(LEARNER, c=c)
    structure = structure_for(candidate, images, learner)
    examples = labelled_fields(candidate, structure, images)
    fits = list(fit_path(candidate, structure, images, learner))
    assert all(fit.stopped == "converged" for fit in fits)
    return list(map(partial(rise, examples, search=search), fits))


def cropped(image: LabelledImage, window: tuple[slice, slice]) -> LabelledImage:
    channels = {family: stack[:, *window] for family, stack in image.channels.items()}
    return LabelledImage(channels, image.fov[window].copy(), image.label[window])


def rows() -> Iterator[Row]:
    whole = labelled_images()
    crops = [[cropped(image, window) for image in whole] for window in CROPS]
    for size, sets, search in (("whole", [whole], other_starts), ("crops", crops, exact_cut)):
        for name, candidate in {
            "annealed": PAPER_FEATURES,
            "annealed, θp = 5": replace(PAPER_FEATURES, tuning=Tuning(5)),
            "plain": replace(PAPER_FEATURES, plain=True),
        }.items():
            largest = np.max([rises(images, candidate, C, search) for images in sets])
            yield {"images": size, "mean field": name, "largest rise": f"{largest:.2%}"}
