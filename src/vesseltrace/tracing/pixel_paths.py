"""Splitting a one-pixel-wide skeleton into paths between its terminal and branching pixels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vesseltrace.arrays import Array, Mask
from vesseltrace.jit import compiled


@dataclass(frozen=True, eq=False)
class Paths:
    """S pixel paths, stored end to end.

    Path s has the ends 2s (its first point) and 2s + 1 (its last), so `end ^ 1` is the far end.
    """

    points: Array  # (N, 2) as (row, column)
    lengths: Array  # (S,) in points

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def starts(self) -> Array:
        return np.asarray(self.lengths.cumsum() - self.lengths)

    @cached_property
    def owners(self) -> Array:
        """(N,) each point's path."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @cached_property
    def end_lengths(self) -> Array:
        """(2S,) the length of each end's path."""
        return np.repeat(self.lengths, 2)

    @cached_property
    def tips(self) -> Array:
        """(2S, 2) where each end lies."""
        return np.asarray(self.points[self.inside(0)])

    def inside(self, steps: Array | float) -> Array:
        """(2S,) the index of the point so many steps from each end, or else of the far end."""
        steps = np.minimum(np.rint(steps).astype(int), self.end_lengths - 1).reshape(-1, 2)
        last = self.starts + self.lengths - 1
        return np.column_stack([self.starts + steps[:, 0], last - steps[:, 1]]).ravel()

    def indices_from(self, end: int) -> Array:
        """Of a path's points, starting at `end`."""
        start = self.starts[end // 2]
        return np.arange(start, start + self.lengths[end // 2])[:: -1 if end % 2 else 1]

    def along(self, image: Array) -> Array:
        """The image at every point."""
        return np.asarray(image[self.points[:, 0], self.points[:, 1]])

    def mean(self, values: Array) -> Array:
        """(S,) each path's mean of its points' values."""
        return np.asarray(np.bincount(self.owners, values, len(self)) / self.lengths)

    def mean_between(self, values: Array, near: Array | float, far: Array | float) -> Array:
        """(2S,) the mean of the points' values from `near` to `far` steps inside each end."""
        first, last = np.sort([self.inside(near), self.inside(far)], axis=0)
        sums = np.concatenate([[0], np.cumsum(values, dtype=float)])
        return np.asarray((sums[last + 1] - sums[first]) / (last + 1 - first))

    def select(self, kept: Mask) -> "Paths":
        return Paths(self.points[kept[self.owners]], self.lengths[kept])


def at_far_end(values: Array) -> Array:
    """(2S, ...) for each end, the value of its path's other end."""
    return np.asarray(values[np.arange(len(values)) ^ 1])


def pixel_paths(skeleton: Mask) -> Paths:
    """Each path includes both its ends; a closed loop starts where it ends."""
    padded = np.pad(skeleton, 1)
    pixels, bounds = _walk(padded.ravel(), np.flatnonzero(padded), padded.shape[1])
    return Paths(np.column_stack(np.divmod(pixels, padded.shape[1])) - 1, np.diff(bounds))


@compiled
def _walk(skeleton: Mask, pixels: Array, width: int) -> tuple[Array, Array]:
    steps = np.array([1, width + 1, width, width - 1, -1, -width - 1, -width, -width + 1])
    # One bit a direction. A diagonal counts only without a shorter way round, so a staircase
    # pixel has two neighbours (body), an end has one (terminal), and the rest are branching.
    links, degree = np.zeros(len(skeleton), np.uint8), np.zeros(len(skeleton), np.uint8)
    for pixel in pixels:
        for d in range(8):
            corner = d % 2 and (
                skeleton[pixel + steps[d - 1]] or skeleton[pixel + steps[(d + 1) % 8]]
            )
            if skeleton[pixel + steps[d]] and not corner:
                links[pixel] |= 1 << d
                degree[pixel] += 1
    path, bounds, count = np.empty(4 * len(pixels), np.int64), [0], 0
    for loops in (False, True):
        for start in pixels:
            while links[start] and (loops or degree[start] != 2):
                pixel = path[count] = start
                count += 1
                while True:
                    d = 0
                    while not links[pixel] >> d & 1:
                        d += 1
                    links[pixel] ^= 1 << d
                    pixel += steps[d]
                    links[pixel] ^= 1 << (d + 4) % 8
                    path[count] = pixel
                    count += 1
                    if degree[pixel] != 2 or pixel == start:
                        break
                bounds.append(count)
    return path[:count], np.array(bounds)
