"""The inner loop of `preprocess.extend_fov`."""

from vesseltrace.arrays import Array
from vesseltrace.jit import compiled


@compiled
def fill_rings(band: Array, rings: Array, order: Array) -> None:
    """In place. `rings` is each pixel's distance from the FOV, and `order` the flat indices of
    those outside it, nearest first."""
    height, width = band.shape
    for pixel in order:
        row, column = divmod(pixel, width)
        total, count = 0.0, 0
        for r in range(max(row - 1, 0), min(row + 2, height)):
            for c in range(max(column - 1, 0), min(column + 2, width)):
                if rings[r, c] < rings[row, column]:
                    total += band[r, c]
                    count += 1
        band[row, column] = total / count
