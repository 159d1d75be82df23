"""The energy of one image (eqs. 1-4) and its joint feature map (eqs. 7-11).

The weights are (background unary, vessel unary, background bias, vessel bias, pairwise), and
weights @ joint_feature(y) is minus the energy of y.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from vesseltrace.arrays import Array, Mask
from vesseltrace.crf.pairwise import Kernels, NoPairwise, Pairwise

Engine = Literal["grid", "pydensecrf", "graph_cut"]
SENSITIVITY_STRIDE = 7  # every seventh pixel is plenty for a covariance


@dataclass(frozen=True)
class Field:
    """A random field over the N pixels of a FOV."""

    unary_features: Array  # (D, N) float32
    bias: float  # the paper's constant B
    pairwise: Pairwise

    @cached_property
    def _totals(self) -> Array:
        return np.asarray(self.unary_features.sum(axis=1), float)

    def joint_feature(self, labels: Array) -> Array:
        """(W,) φ of eq. 7, for (N,) bool labels."""
        vessel = self.unary_features @ labels.astype(np.float32)
        count = np.count_nonzero(labels)
        biases = self.bias * np.array([len(labels) - count, count])
        return np.concatenate(
            [self._totals - vessel, vessel, biases, -self.pairwise.disagreement(labels)]
        )

    def sensitivity(self, labels: Array) -> Array:
        """(W, W) the mean over pixels of g g', where g is the gradient by the weights of a pixel's
        log-odds, given the others' (N,) labels."""
        unary = self.unary_features[:, ::SENSITIVITY_STRIDE].astype(float)
        bias = np.full((1, unary.shape[1]), self.bias)
        messages = self.pairwise.messages(labels)[:, ::SENSITIVITY_STRIDE]
        gradients = np.vstack([-unary, unary, -bias, bias, messages])
        return gradients @ gradients.T / gradients.shape[1]

    def infer(
        self, weights: Array, offset: Array | float = 0.0, start: Array | None = None
    ) -> Array:
        """Find the labelling of least energy.

        Parameters
        ----------
        weights : (W,) Array
        offset : (N,) Array or float
            Added to the unary log-odds: an operating point, or the loss in training.
        start : (N,) Array, optional
            The log-odds that approximate inference begins from; by default the unary ones.

        Returns
        -------
        log_odds : (N,) float32 Array
            Positive on vessels.
        """
        unary, bias, pairwise = split_weights(weights, len(self.unary_features))
        odds = unary.astype(np.float32) @ self.unary_features
        odds += np.float32(self.bias * bias)
        odds += offset
        return self.pairwise.infer(odds, pairwise, start) if pairwise.any() else odds


def split_weights(weights: Array, size: int) -> tuple[Array, float, Array]:
    """Vessel less background for the `size` unary weights and the bias; the pairwise weights."""
    background, vessel, biases, pairwise = np.split(weights, [size, 2 * size, 2 * size + 2])
    return vessel - background, biases[1] - biases[0], pairwise


def flatten(channels: Sequence[Array], fov: Mask) -> Array:
    """(C, H, W) stacks to one (D, N) float32 matrix."""
    pixels = np.flatnonzero(fov)
    rows = [channel.take(pixels) for stack in channels for channel in stack]
    return np.array(rows, np.float32).reshape(len(rows), len(pixels))


def make_pairwise(engine: Engine, fov: Mask, features: Array, kernels: Kernels) -> Pairwise:
    """The pairwise term with one kernel for each row of the (M, N) `features`."""
    if not len(features):
        return NoPairwise()
    if engine == "graph_cut":
        from vesseltrace.crf.graph_cut import LocalPairwise

        return LocalPairwise(fov, features, kernels)
    if engine == "pydensecrf":
        from vesseltrace.crf.permutohedral import PydensecrfPairwise

        return PydensecrfPairwise(fov, features, kernels)
    from vesseltrace.crf.grid_pairwise import GridPairwise

    return GridPairwise(fov, features, kernels)
