"""Operations on connected components (8-connected).

They work on a mask's runs along its rows. A vessel mask has a fiftieth as many of those as pixels,
so this is several times quicker than a picture of labels.
"""

import numpy as np

from vesseltrace.arrays import Array, Mask
from vesseltrace.jit import compiled


def small_objects(mask: Mask, size: float, connectivity: int = 8) -> Mask:
    """The components of fewer than `size` pixels."""
    runs = _Runs(mask)
    components = runs.components(connectivity)
    return runs.drawn(np.bincount(components, runs.stops - runs.starts)[components] < size)


def without_small_objects(mask: Mask, size: float) -> Mask:
    return mask ^ small_objects(mask, size)


def without_small_holes(mask: Mask, size: float) -> Mask:
    return mask | small_objects(~mask, size, connectivity=4)


def touching(mask: Mask, seeds: Mask) -> Mask:
    """The components of `mask` that hold a seed."""
    runs = _Runs(mask)
    components = runs.components()
    seeded = np.searchsorted(runs.stops, _Runs(seeds & mask).starts)
    return runs.drawn(np.bincount(components[seeded], minlength=len(components))[components] > 0)


def count_components(mask: Mask) -> int:
    return len(np.unique(_Runs(mask).components()))


class _Runs:
    """Places count along the rows, each of which is given an empty pixel at both ends."""

    def __init__(self, mask: Mask) -> None:
        self._height, self._width = mask.shape[0], mask.shape[1] + 2
        padded = np.zeros((self._height, self._width), bool)
        padded[:, 1:-1] = mask
        self._changes = np.flatnonzero(np.diff(padded.ravel())) + 1
        self.starts, self.stops = self._changes.reshape(-1, 2).T.copy()

    def components(self, connectivity: int = 8) -> Array:
        """For each run, the first run of its component."""
        return _first_runs(self.starts, self.stops, self._width, int(connectivity == 8))

    def drawn(self, chosen: Mask) -> Mask:
        """The mask of the `chosen` runs."""
        changes = self._changes[np.repeat(chosen, 2)]
        lengths = np.diff(changes, prepend=0, append=self._height * self._width)
        padded = np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)
        return padded.reshape(self._height, self._width)[:, 1:-1].copy()


@compiled
def _first_runs(starts: Array, stops: Array, width: int, reach: int) -> Array:
    """Union-find. A run joins those in the row above that come within `reach` of its columns."""
    leaders, first_above = starts.copy(), 0
    for run in range(len(starts)):
        leaders[run] = root = run
        while stops[first_above] + reach <= starts[run] - width:
            first_above += 1
        above = first_above
        while starts[above] - reach < stops[run] - width:
            other = above
            while leaders[other] != other:
                leaders[other] = leaders[leaders[other]]
                other = leaders[other]
            leaders[max(root, other)] = min(root, other)
            root = min(root, other)
            above += 1
    for run in range(len(starts)):  # a leader comes before its followers
        leaders[run] = leaders[leaders[run]]
    return leaders
