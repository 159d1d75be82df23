"""Sub-pixel centrelines and widths, from the vessel's two edges in the full-size probability."""

from dataclasses import replace

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.eye.forest import Forest
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.jit import compiled

SMOOTHING = 3.0  # the Gaussian's sigma, in working pixels along the path
EDGE_LEVEL = 127.5


def refine(forest: Forest, found: Segmentation, shade: Array, kinds: Array | None) -> Forest:
    """Carry a forest from the working frame to the photograph.

    A width is NaN where there are no two edges to measure: in a gap, at a junction, or under
    a vessel of the other kind.
    """
    frame, grey = found.frame, found.grey
    disc = forest.disc.to_photograph(frame)
    if not forest.segments:
        return Forest(disc, ())
    sizes = [len(segment.points) for segment in forest.segments]
    bounds = np.cumsum([0, *sizes])
    codes = np.repeat([s.kind.code if s.kind else 0 for s in forest.segments], sizes)
    rough = np.concatenate([segment.widths for segment in forest.segments])
    points = frame.points_to_photograph(np.concatenate([s.points for s in forest.segments]))
    points, widths = _centre(
        _smooth(points, bounds),
        bounds,
        (0.75 * rough + 2) * frame.pixel_size,
        codes,
        grey,
        np.zeros((0, 0), np.uint8) if kinds is None else kinds,
        frame.pixel_size / 4,
    )
    points, widths = _smooth(points, bounds), np.where(widths > 0, widths, np.nan)
    segments = [
        replace(segment, points=points[start:stop], widths=widths[start:stop])
        for segment, start, stop in zip(forest.segments, bounds[:-1], bounds[1:], strict=True)
    ]
    return Forest(disc, tuple(segments))


def _smooth(points: Array, bounds: Array) -> Array:
    """Blur, then add back the blurred remainder, so that bends are not flattened."""
    taps = np.exp(-(np.arange(3 * SMOOTHING + 1) ** 2) / (2 * SMOOTHING**2))
    blurred = _blur(points, bounds, taps)
    return np.asarray(blurred + _blur(points - blurred, bounds, taps))


@compiled
def _blur(points: Array, bounds: Array, taps: Array) -> Array:
    """The window narrows towards a path's ends, which therefore stay in place."""
    out = np.empty_like(points)
    for path in range(len(bounds) - 1):
        for i in range(bounds[path], bounds[path + 1]):
            reach = min(len(taps) - 1, i - bounds[path], bounds[path + 1] - 1 - i)
            row = column = weight = 0.0
            for k in range(-reach, reach + 1):
                row += taps[abs(k)] * points[i + k, 0]
                column += taps[abs(k)] * points[i + k, 1]
                weight += taps[abs(k)]
            out[i, 0], out[i, 1] = row / weight, column / weight
    return out


@compiled
def _level(grey: Array, row: float, column: float) -> float:
    if not (0 <= row < grey.shape[0] - 1 and 0 <= column < grey.shape[1] - 1):
        return 0.0
    r, c = int(row), int(column)
    top = grey[r, c] * (c + 1 - column) + grey[r, c + 1] * (column - c)
    bottom = grey[r + 1, c] * (c + 1 - column) + grey[r + 1, c + 1] * (column - c)
    return float(top * (r + 1 - row) + bottom * (row - r))


@compiled
def _edge(
    grey: Array, kinds: Array, code: int, start: Array, down: float, right: float, limit: float
) -> float:
    """How many steps of (down, right) lead to the edge; negative if there is none to be had."""
    before = _level(grey, start[0], start[1])
    if before <= EDGE_LEVEL:
        return -1.0
    for step in range(1, int(limit) + 1):
        row, column = start[0] + step * down, start[1] + step * right
        level = _level(grey, row, column)
        if level <= EDGE_LEVEL:
            return step - (EDGE_LEVEL - level) / (before - level)
        if code and kinds[int(row + 0.5), int(column + 0.5)] & ~code:
            break
        before = level
    return -1.0


@compiled
def _centre(
    points: Array,
    bounds: Array,
    limits: Array,
    codes: Array,
    grey: Array,
    kinds: Array,
    step: float,
) -> tuple[Array, Array]:
    centred, widths = points.copy(), np.zeros(len(points))
    for path in range(len(bounds) - 1):
        for i in range(bounds[path], bounds[path + 1]):
            before, after = max(i - 2, bounds[path]), min(i + 2, bounds[path + 1] - 1)
            down, right = points[after, 1] - points[before, 1], points[before, 0] - points[after, 0]
            length = np.hypot(down, right)
            if length == 0:
                continue
            down, right = down * step / length, right * step / length
            one = _edge(grey, kinds, codes[i], points[i], down, right, limits[i] / step)
            other = _edge(grey, kinds, codes[i], points[i], -down, -right, limits[i] / step)
            if one >= 0 and other >= 0:
                widths[i] = (one + other) * step
                centred[i, 0] += down * (one - other) / 2
                centred[i, 1] += right * (one - other) / 2
    return centred, widths
