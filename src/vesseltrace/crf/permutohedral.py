"""The same pairwise term through pydensecrf, Krähenbühl's own implementation."""

from collections.abc import Callable

import numpy as np
from pydensecrf import densecrf

from vesseltrace.arrays import Array, Mask
from vesseltrace.crf.mean_field import mean_field
from vesseltrace.crf.pairwise import Kernels, as_spins

LINEAR = 1e-3  # a weight so small that a step of mean field does not saturate
LEAST_BELIEF = 1e-30  # keeps its logarithm finite


class PydensecrfPairwise:
    """A `Pairwise` with one permutohedral lattice for each row of the (M, N) `features`."""

    def __init__(self, fov: Mask, features: Array, kernels: Kernels) -> None:
        positions = np.array(np.nonzero(fov)) / kernels.position_bandwidth
        self.coordinates = [
            np.ascontiguousarray(np.vstack([positions, feature / bandwidth]), np.float32)
            for feature, bandwidth in zip(features, kernels.feature_bandwidths, strict=True)
        ]
        self.kernels, self.size = kernels, positions.shape[1]
        self.normalisation = densecrf.NORMALIZE_SYMMETRIC
        self.gains = np.ones(len(features))  # each kernel's mean row sum
        if kernels.normalisation == "none":
            self.normalisation = densecrf.NO_NORMALIZATION
            ones = np.ones(self.size, np.float32)
            self.gains = np.array(
                [self._filter(m, ones, LINEAR / self.size).mean() for m in range(len(features))]
            )

    def disagreement(self, labels: Array) -> Array:
        return self._apply((~labels).astype(np.float32))[:, labels].sum(axis=1, dtype=float)

    def messages(self, labels: Array) -> Array:
        return self._apply(as_spins(labels))

    def infer(self, unary: Array, weights: Array, start: Array | None = None) -> Array:
        step = self._step(unary, dict(enumerate(weights / self.gains)))
        return mean_field(
            lambda log_odds, sharpness: step(np.tanh(sharpness * log_odds / 2)),
            unary if start is None else start,
            self.kernels,
        )

    def _apply(self, values: Array) -> Array:
        """(M, N) each normalised kernel times (N,) values from -1 to 1."""
        return np.array(
            [self._filter(m, values, 1 / gain) / gain for m, gain in enumerate(self.gains)]
        )

    def _filter(self, kernel: int, values: Array, weight: float) -> Array:
        """pydensecrf exposes no filter, but one step without unaries gives weight * K(spins)."""
        return self._step(np.zeros_like(values), {kernel: weight})(values) / weight

    def _step(self, unary: Array, weights: dict[int, float]) -> Callable[[Array], Array]:
        """One step of mean field, from (N,) spins to log-odds."""
        crf = densecrf.DenseCRF(self.size, 2)
        crf.setUnaryEnergy(np.stack([unary, np.zeros_like(unary)]))
        for kernel, weight in weights.items():
            crf.addPairwiseEnergy(
                self.coordinates[kernel], float(weight), normalization=self.normalisation
            )
        beliefs, *scratch = crf.startInference()

        def step(spins: Array) -> Array:
            np.asarray(beliefs)[:] = (1 - spins) / 2, (1 + spins) / 2
            crf.stepInference(beliefs, *scratch)
            background, vessel = np.log(np.maximum(np.asarray(beliefs), LEAST_BELIEF))
            return np.asarray(vessel - background)

        return step
