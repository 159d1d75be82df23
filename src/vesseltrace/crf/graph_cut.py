"""The local CRF: the kernels of eq. 4 on 4-neighbours only, minimised exactly by a graph cut."""

import maxflow
import numpy as np

from vesseltrace.arrays import Array, Mask
from vesseltrace.crf.pairwise import Kernels, as_spins
from vesseltrace.jit import compiled

MIN_EXPONENT = -60  # a smaller similarity would be a subnormal float, which is slow
TIED = 1e-6  # the log-odds of a pixel that could take either label
SETTLING_PASSES = 4  # each fixes fewer pixels, and the cut is exact after any number


class LocalPairwise:
    """Neighbours are all one pixel apart, so only the features tell their kernels apart."""

    def __init__(self, fov: Mask, features: Array, kernels: Kernels) -> None:
        number = (np.cumsum(fov).reshape(fov.shape) - 1).astype(np.uint32)
        down, right = fov[:-1] & fov[1:], fov[:, :-1] & fov[:, 1:]
        self.first = np.concatenate([number[:-1][down], number[:, :-1][right]])
        self.second = np.concatenate([number[1:][down], number[:, 1:][right]])
        bandwidths = np.array(kernels.feature_bandwidths, np.float32)[:, None]
        distances = (features[:, self.first] - features[:, self.second]) / bandwidths
        exponents = np.maximum(-(distances**2) / 2, MIN_EXPONENT)
        self.similarities = np.ascontiguousarray(np.exp(exponents))  # (M, edges)

    def disagreement(self, labels: Array) -> Array:
        cut = labels.take(self.first) != labels.take(self.second)
        return np.asarray(self.similarities @ cut.astype(np.float32), float)

    def messages(self, labels: Array) -> Array:
        spins = as_spins(labels)
        nothing = np.zeros_like(spins)
        return np.array(
            [_field(nothing, spins, self.first, self.second, costs) for costs in self.similarities]
        )

    def infer(self, unary: Array, weights: Array, start: Array | None = None) -> Array:
        """The log-odds are each pixel's own, given its neighbours' optimal labels."""
        edges = (self.first, self.second, weights.astype(np.float32) @ self.similarities)
        spins, field, open_edges = _settle(unary, *edges)
        undecided = np.flatnonzero(spins == 0)
        if len(undecided):
            number = np.empty(len(unary), np.int32)
            number[undecided] = nodes = np.arange(len(undecided))
            first, second, costs = (array[open_edges] for array in edges)
            graph = maxflow.GraphFloat(len(nodes), len(costs))
            graph.add_nodes(len(nodes))
            graph.add_edges(number[first], number[second], costs, costs)
            graph.add_grid_tedges(nodes, np.zeros(len(nodes)), field[undecided])
            graph.maxflow()
            spins[undecided] = np.where(graph.get_grid_segments(nodes), 1, -1)
        # The sign must be the cut's own, also where a pixel is exactly tied.
        return np.asarray(np.maximum(spins * _field(unary, spins, *edges), TIED) * spins)


@compiled
def _settle(unary: Array, first: Array, second: Array, costs: Array) -> tuple[Array, Array, Array]:
    """Fix every pixel whose evidence outweighs all its undecided neighbours; few are left.

    Returns spins (0 for undecided), the unaries given the fixed pixels, and the edges left.
    """
    spins, field = np.zeros_like(unary), unary.copy()
    open_edges = np.arange(len(costs)).astype(np.uint32)
    for _ in range(SETTLING_PASSES):
        at_stake = np.zeros_like(unary)
        for edge in open_edges:
            at_stake[first[edge]] += costs[edge]
            at_stake[second[edge]] += costs[edge]
        for i in range(len(spins)):
            if spins[i] == 0 and abs(field[i]) > at_stake[i]:
                spins[i] = np.sign(field[i])
        kept = 0
        for edge in open_edges:
            i, j = first[edge], second[edge]
            field[i] += costs[edge] * spins[j]
            field[j] += costs[edge] * spins[i]
            open_edges[kept] = edge
            kept += spins[i] == 0 and spins[j] == 0
        open_edges = open_edges[:kept]
    return spins, field, open_edges


@compiled
def _field(unary: Array, spins: Array, first: Array, second: Array, costs: Array) -> Array:
    """Each pixel's log-odds, given its neighbours' spins."""
    field = unary.copy()
    for edge in range(len(costs)):
        field[first[edge]] += costs[edge] * spins[second[edge]]
        field[second[edge]] += costs[edge] * spins[first[edge]]
    return field
