"""Sums and means of many groups at once. NaN values are left out."""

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
        """NaN for a group without a value, as in `maxima` and `middle_means`."""
        total = self.sums(weights * (values == values))
        return self.sums(values * weights) / np.where(total > 0, total, np.nan)

    def maxima(self, values: Array) -> Array:
        found = np.full(self.count, np.nan)
        np.fmax.at(found, self.numbers, values[self.members])
        return found

    def middle_means(self, values: Array, weights: Array) -> Array:
        """The mean over the middle half of the weight: as safe as a median, and steadier."""
        known = ((values == values) & (weights > 0))[self.members]
        members, numbers = self.members[known], self.numbers[known]
        order = np.lexsort((values[members], numbers))
        members, numbers = members[order], numbers[order]
        total = np.bincount(numbers, weights[members], self.count)
        shares = weights[members] / total[numbers]
        upto = shares.cumsum() - ((total > 0).cumsum() - 1)[numbers]
        within = upto.clip(0.25, 0.75) - (upto - shares).clip(0.25, 0.75)
        means = 2 * np.bincount(numbers, within * values[members], self.count)
        return np.where(total > 0, means, np.nan)
