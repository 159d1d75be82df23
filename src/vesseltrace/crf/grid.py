"""Gaussian filtering over (row, column, feature) on a bilateral grid: splat, blur, slice.

Cells are one bandwidth wide. Pixels are sorted by cell once, so that the pixels of a cell are a
contiguous run that shares eight grid values, and the inner loops vectorise.
"""

import numpy as np

from vesseltrace.arrays import Array, Mask
from vesseltrace.jit import compiled

PAD = 2  # empty cells that keep the blur from wrapping
# Splatting and slicing each add a variance of 1/6; the taps supply the other 2/3.
_TAPS = np.exp(-0.75 * np.arange(-2, 3) ** 2)
TAPS = (_TAPS / _TAPS.sum() * np.sqrt(2 * np.pi))[2:].astype(np.float32)


class BilateralGrid:
    """Applies k(i, j) = exp(-|p[i] - p[j]|² / 2θp² - |f[i] - f[j]|² / 2θ²) to (N,) values.

    Values are in the sorted order: value k belongs to the FOV's pixel `order[k]`.

    Parameters
    ----------
    fov : (H, W) Mask
        Its N pixels have the positions p.
    feature : (N,) float32 Array
        f, in the FOV's row-major order.
    position_bandwidth, feature_bandwidth : float
        θp and θ.
    """

    def __init__(
        self, fov: Mask, feature: Array, position_bandwidth: float, feature_bandwidth: float
    ) -> None:
        depth = (feature - feature.min()) * np.float32(1 / feature_bandwidth)
        rows, columns = (
            np.arange(side, dtype=np.float32) / np.float32(position_bandwidth) for side in fov.shape
        )
        self.column_stride = int(depth.max()) + 2 + PAD
        self.row_stride = (int(columns[-1]) + 2 + PAD) * self.column_stride
        size = (int(rows[-1]) + 2 + 2 * PAD) * self.row_stride
        self.order, self.cells, self.starts, self.fractions = _sort_by_cell(
            fov, rows, columns, depth, self.row_stride, self.column_stride, size
        )
        self._grid, self._scratch = np.zeros((2, size), np.float32)

    def filter(self, values: Array, out: Array) -> Array:
        """out[i] = sum over j of k(i, j) values[j]. Both are (N,) float32, and may be one array."""
        layout = (self.cells, self.starts, self.fractions, self.row_stride, self.column_stride)
        _splat(values, self._grid, *layout)
        _blur(self._grid, self._scratch, 1)
        _blur(self._scratch, self._grid, self.column_stride)
        _blur(self._grid, self._scratch, self.row_stride)
        _slice(self._scratch, out, *layout)
        return out


@compiled
def _sort_by_cell(
    fov: Mask, rows: Array, columns: Array, depth: Array, down: int, right: int, size: int
) -> tuple[Array, Array, Array, Array]:
    """A counting sort. Returns the order, each run's cell and start, and positions in the cell."""
    count = len(depth)
    column_cells = (columns.astype(np.int64) * right).astype(np.uint32)
    row_fractions, column_fractions = rows - np.floor(rows), columns - np.floor(columns)
    cell_of, places = np.empty(count, np.uint32), np.zeros(size, np.uint32)
    pixel = np.uint64(0)
    for row in range(len(rows)):
        row_cell = np.uint32((int(rows[row]) + PAD) * down)
        for column in range(len(columns)):
            if fov[row, column]:
                cell = row_cell + column_cells[column] + np.uint32(depth[pixel])
                cell_of[pixel] = cell
                places[cell] += np.uint32(1)
                pixel += np.uint64(1)
    cells = np.flatnonzero(places).astype(np.uint32)
    starts = np.zeros(len(cells) + 1, np.uint64)
    for run in range(len(cells)):
        starts[run + 1] = starts[run] + places[cells[run]]
        places[cells[run]] = starts[run]
    order, fractions = np.empty(count, np.uint32), np.empty((3, count), np.float32)
    pixel = np.uint64(0)
    for row in range(len(rows)):
        row_fraction = row_fractions[row]
        for column in range(len(columns)):
            if fov[row, column]:
                place = places[cell_of[pixel]]
                places[cell_of[pixel]] = place + np.uint32(1)
                order[place] = pixel
                fractions[0, place] = row_fraction
                fractions[1, place] = column_fractions[column]
                fractions[2, place] = depth[pixel] - np.floor(depth[pixel])
                pixel += np.uint64(1)
    return order, cells, starts, fractions


@compiled
def _splat(
    values: Array, grid: Array, cells: Array, starts: Array, fractions: Array, down: int, right: int
) -> None:
    """Share each value among the corners of its cell. `down` and `right` are the grid's strides."""
    grid[:] = 0
    ys, xs, zs = fractions[0], fractions[1], fractions[2]
    y_step, x_step, one = np.uint64(down), np.uint64(right), np.uint64(1)
    for run in range(len(cells)):
        # Moments of the run; the eight trilinear weights are sums and differences of them.
        s = sx = sy = sxy = sz = sxz = syz = sxyz = np.float32(0)
        for i in range(starts[run], starts[run + 1]):
            v, vz = values[i], values[i] * zs[i]
            x, y, xy = xs[i], ys[i], xs[i] * ys[i]
            s, sx, sy, sxy = s + v, sx + v * x, sy + v * y, sxy + v * xy
            sz, sxz, syz, sxyz = sz + vz, sxz + vz * x, syz + vz * y, sxyz + vz * xy
        cell = np.uint64(cells[run])
        for corner, whole, upper in (
            (cell, s - sx - sy + sxy, sz - sxz - syz + sxyz),
            (cell + x_step, sx - sxy, sxz - sxyz),
            (cell + y_step, sy - sxy, syz - sxyz),
            (cell + y_step + x_step, sxy, sxyz),
        ):
            grid[corner] += whole - upper
            grid[corner + one] += upper


@compiled
def _blur(grid: Array, out: Array, stride: int) -> None:
    """Five taps along the axis of the flat grid that has this stride."""
    before2, before1, centre = grid, grid[stride:], grid[2 * stride :]
    after1, after2, inner = grid[3 * stride :], grid[4 * stride :], out[2 * stride :]
    for i in range(len(after2)):
        near, far = before1[i] + after1[i], before2[i] + after2[i]
        inner[i] = TAPS[0] * centre[i] + TAPS[1] * near + TAPS[2] * far


@compiled
def _slice(
    grid: Array, out: Array, cells: Array, starts: Array, fractions: Array, down: int, right: int
) -> None:
    """Interpolate the grid at each pixel: the transpose of `_splat`."""
    ys, xs, zs = fractions[0], fractions[1], fractions[2]
    y_step, x_step, one = np.uint64(down), np.uint64(right), np.uint64(1)
    for run in range(len(cells)):
        a = np.uint64(cells[run])
        b, c, d = a + x_step, a + y_step, a + y_step + x_step
        a0, b0, c0, d0 = grid[a], grid[b], grid[c], grid[d]
        a1, b1 = grid[a + one] - a0, grid[b + one] - b0
        c1, d1 = grid[c + one] - c0, grid[d + one] - d0
        for i in range(starts[run], starts[run + 1]):
            z, x = zs[i], xs[i]
            top_left, bottom_left = a0 + z * a1, c0 + z * c1
            top = top_left + x * (b0 + z * b1 - top_left)
            bottom = bottom_left + x * (d0 + z * d1 - bottom_left)
            out[i] = top + ys[i] * (bottom - top)
