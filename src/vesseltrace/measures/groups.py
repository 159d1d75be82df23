"""Sums, means and medians of many groups at once. NaN values are left out."""

from dataclasses import dataclass

import numpy as np

from vesseltrace.arrays import Array


@dataclass(frozen=True)
class Groups:
    """Item `members[i]` belongs to group `numbers[i]`, so that an item may be in several."""

    members: Array
    numbers: Array
    count: int

    def sums(self, values: Array) -> Array:
        own = values[self.members]
        return np.bincount(self.numbers, np.where(own == own, own, 0), self.count).astype(float)

    def means(self, values: Array, weights: Array) -> Array:
        """NaN for a group without a value, as are the medians and maxima."""
        total = self.sums(weights * (values == values))
        return self.sums(values * weights) / np.where(total > 0, total, np.nan)

    def maxima(self, values: Array) -> Array:
        found = np.full(self.count, np.nan)
        np.fmax.at(found, self.numbers, values[self.members])
        return found

    def medians(self, values: Array, weights: Array) -> Array:
        """Interpolated, with each value at the middle of its own weight."""
        known = ((values == values) & (weights > 0))[self.members]
        members, numbers = self.members[known], self.numbers[known]
        if not len(members):
            return np.full(self.count, np.nan)
        order = np.lexsort((values[members], numbers))
        values, weights = values[members[order]], weights[members[order]]
        total = np.bincount(numbers[order], weights, self.count)
        halfway = total.cumsum() - total / 2
        medians = np.interp(halfway, weights.cumsum() - weights / 2, values)
        return np.where(total > 0, medians, np.nan)
