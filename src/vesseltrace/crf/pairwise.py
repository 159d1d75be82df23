"""What every pairwise term offers, and the bandwidths of its kernels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from vesseltrace.arrays import Array

Normalisation = Literal["symmetric", "none"]
Inference = Literal["annealed", "plain"]  # see `mean_field`
SAMPLED_PAIRS = 20_000  # an image; enough to find the median distance within 1%
# In standard deviations. A feature that is nearly constant off the vessels has a median
# distance near zero, which would cut the kernel into thousands of unconnected levels.
MIN_FEATURE_BANDWIDTH = 0.1


@dataclass(frozen=True)
class Kernels:
    """The M Gaussian kernels of eq. 4.

    "symmetric" divides k(i, j) by the root of the row sums of i and j; "none" divides every
    entry by one constant, the mean row sum.
    """

    position_bandwidth: float
    feature_bandwidths: tuple[float, ...]
    normalisation: Normalisation
    steps: int  # of plain mean field
    inference: Inference = "annealed"


class Pairwise(Protocol):
    """The Potts term of one image: sum over m and i < j of w[m] k[m](i, j) [y[i] != y[j]]."""

    def disagreement(self, labels: Array) -> Array:
        """(M,) the sums of eq. 11 for (N,) bool labels."""

    def messages(self, labels: Array) -> Array:
        """(M, N) what each kernel, at weight 1, adds to each pixel's log-odds given (N,) labels."""

    def infer(self, unary: Array, weights: Array, start: Array | None = None) -> Array:
        """(N,) float32 log-odds of vessel, whose sign is the labelling of least energy found.

        `unary` is each pixel's energy as background less its energy as vessel. An approximate
        method begins from the log-odds `start`, or else from `unary`.
        """


class NoPairwise:
    """The pairwise term of a model that has none."""

    def disagreement(self, labels: Array) -> Array:
        return np.zeros(0)

    def messages(self, labels: Array) -> Array:
        return np.zeros((0, len(labels)), np.float32)

    def infer(self, unary: Array, weights: Array, start: Array | None = None) -> Array:
        return unary


def as_spins(labels: Array) -> Array:
    """float32 +1 for vessel and -1 for background."""
    return 2 * labels.astype(np.float32) - 1


def median_distance(images: Sequence[Array]) -> float:
    """The median rule: over seeded pairs of pixels of one image, each image (N, D)."""
    rng = np.random.default_rng(0)
    distances = []
    for values in images:
        first, second = values[rng.integers(len(values), size=(2, SAMPLED_PAIRS))].astype(float)
        distances.append(np.linalg.norm(first - second, axis=1))
    return float(np.median(distances))
