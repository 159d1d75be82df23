"""A CRF with its true labels and the Hamming loss (eq. 6), as the structured SVM needs it."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.crf.energy import Field
from vesseltrace.crf.pairwise import as_spins

CERTAIN = np.float32(10)  # log-odds at which even plain mean field's spin is 1
LEANS = (0.1, 0.35)  # log-odds: one that tips the nearly tied regions, and one that tips most


class LabelledField:
    """An `Example` of the structured SVM.

    Parameters
    ----------
    field : Field
    truth : (N,) bool Array
    vessel_weight : float
        The loss of a missed vessel pixel; that of a false one is 1.
    exact : bool
        Whether the field's inference is, so that other starts would add nothing.
    """

    def __init__(self, field: Field, truth: Array, vessel_weight: float, exact: bool) -> None:
        self.field, self.truth, self.vessel_weight, self.exact = field, truth, vessel_weight, exact
        self.loss_odds = np.where(truth, -vessel_weight, 1).astype(np.float32)
        self._true_odds = None if exact else CERTAIN * as_spins(truth)

    def joint_feature(self, labels: Array) -> Array:
        return self.field.joint_feature(labels)

    def loss(self, labels: Array) -> float:
        missed, false = np.count_nonzero(self.truth > labels), np.count_nonzero(labels > self.truth)
        return float(self.vessel_weight * missed + false)

    def sensitivity(self) -> Array:
        return self.field.sensitivity(self.truth)

    def most_violating(self, weights: Array) -> Array:
        """Near good weights it differs from the truth at few pixels, so mean field starts there."""
        return self.field.infer(weights, self.loss_odds, self._true_odds) > 0

    def second_opinions(self, weights: Array) -> Iterator[Array]:
        """A strong kernel makes whole regions flip together, which descent from the truth misses.

        So these start from the unaries, from all background, and from what a lean to vessel gives.
        """
        if self.exact:
            return
        infer = partial(self.field.infer, weights)
        yield infer(self.loss_odds) > 0
        yield infer(self.loss_odds, np.full_like(self.loss_odds, -CERTAIN)) > 0
        for lean in LEANS:
            yield infer(self.loss_odds, CERTAIN * infer(self.loss_odds + lean)) > 0
