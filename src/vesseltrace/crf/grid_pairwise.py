"""The fully connected pairwise term, with each kernel applied on a bilateral grid."""

import numpy as np

from vesseltrace.arrays import Array, Mask
from vesseltrace.crf.grid import BilateralGrid
from vesseltrace.crf.mean_field import mean_field
from vesseltrace.crf.pairwise import Kernels, Normalisation, as_spins
from vesseltrace.jit import compiled

SATURATED = 4.97  # where the approximant of tanh reaches 1


class GridPairwise:
    """A `Pairwise` with one grid for each row of the (M, N) `features`.

    Each grid sorts the pixels its own way. Mean field works in the first one's order, so that a
    model with one kernel reorders nothing between steps.
    """

    def __init__(self, fov: Mask, features: Array, kernels: Kernels) -> None:
        self.kernels = kernels
        self.filters = [
            _NormalisedFilter(
                BilateralGrid(fov, feature, kernels.position_bandwidth, bandwidth),
                kernels.normalisation,
            )
            for feature, bandwidth in zip(features, kernels.feature_bandwidths, strict=True)
        ]
        self.order = self.filters[0].order
        rank = _scatter(np.arange(len(self.order), dtype=np.uint32), self.order)
        # Where each further grid's pixels lie in the first one's order.
        self.places = [_gather(rank, further.order) for further in self.filters[1:]]

    def disagreement(self, labels: Array) -> Array:
        return np.array([f.disagreement(_gather(labels, f.order)) for f in self.filters])

    def messages(self, labels: Array) -> Array:
        spins = as_spins(labels)
        return np.array([_scatter(f.apply(_gather(spins, f.order)), f.order) for f in self.filters])

    def infer(self, unary: Array, weights: Array, start: Array | None = None) -> Array:
        unary = _gather(unary, self.order)
        first, *further = self.filters
        first_weight, *further_weights = weights.astype(np.float32)

        def step(log_odds: Array, sharpness: float) -> Array:
            updated = _added(unary, first_weight, first.norm, first.spread(log_odds, sharpness))
            for kernel, weight, places in zip(further, further_weights, self.places, strict=True):
                if weight:
                    sums = kernel.spread(_gather(log_odds, places), sharpness)
                    _add_at(places, weight, kernel.norm, sums, updated)
            return updated

        start = unary if start is None else _gather(start, self.order)
        return _scatter(mean_field(step, start, self.kernels), self.order)


class _NormalisedFilter:
    """The kernel norm[i] k(i, j) norm[j], on (N,) values in its grid's order."""

    def __init__(self, grid: BilateralGrid, normalisation: Normalisation) -> None:
        self.grid, self.order = grid, grid.order
        sums = np.ones(len(grid.order), np.float32)
        grid.filter(sums, sums)
        if normalisation == "none":
            sums[:] = sums.mean()
        self.norm = np.reciprocal(np.sqrt(sums, out=sums), out=sums)

    def apply(self, values: Array) -> Array:
        weighted = self.norm * values
        return self.norm * self.grid.filter(weighted, weighted)

    def spread(self, log_odds: Array, sharpness: float) -> Array:
        """`apply` to the spins, but for the last factor `norm`: the caller's pass takes that in."""
        spins = _weighted_spins(log_odds, sharpness, self.norm)
        return self.grid.filter(spins, spins)

    def disagreement(self, labels: Array) -> float:
        vessel = self.norm * labels
        background = self.norm - vessel
        return float(vessel @ self.grid.filter(background, background))


@compiled
def _weighted_spins(log_odds: Array, sharpness: float, norm: Array) -> Array:
    """norm * tanh(sharpness * log_odds / 2), by a Padé approximant that vectorises.

    Its error is under 1e-4.
    """
    f = np.float32
    out = np.empty_like(log_odds)
    for i in range(len(out)):
        x = min(max(log_odds[i] * f(sharpness / 2), f(-SATURATED)), f(SATURATED))
        square = x * x
        above = x * (f(135135) + square * (f(17325) + square * (f(378) + square)))
        below = f(135135) + square * (f(62370) + square * (f(3150) + square * f(28)))
        out[i] = norm[i] * above / below
    return out


@compiled
def _added(unary: Array, weight: float, norm: Array, sums: Array) -> Array:
    out = np.empty_like(unary)
    for i in range(len(out)):
        out[i] = unary[i] + weight * norm[i] * sums[i]
    return out


@compiled
def _add_at(places: Array, weight: float, norm: Array, sums: Array, out: Array) -> None:
    for i in range(len(places)):
        out[places[i]] += weight * norm[i] * sums[i]


@compiled
def _gather(values: Array, order: Array) -> Array:
    """`values[order]`, without NumPy's checks and its conversion of the indices."""
    out = np.empty_like(values)
    for i in range(len(order)):
        out[i] = values[order[i]]
    return out


@compiled
def _scatter(values: Array, order: Array) -> Array:
    """The inverse of `_gather`."""
    out = np.empty_like(values)
    for i in range(len(order)):
        out[order[i]] = values[i]
    return out
