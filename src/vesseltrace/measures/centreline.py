"""Sub-pixel centrelines, midway between the mask's two edges, and the widths along them."""

from dataclasses import replace

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.eye.forest import Forest, Lines
from vesseltrace.eye.frame import Frame
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.jit import compiled, inner
from vesseltrace.measures.curves import arc_lengths
from vesseltrace.measures.widths import light_widths, steadied

# In pixels at DRIVE's scale: the Gaussian's sigma along a path, and the spacing of the points that
# are kept, as a smooth path needs no more.
SMOOTHING, SPACING = 4.0, 2.0
# How far an edge is sought: a share of the tracer's width, plus pixels at DRIVE's scale.
EDGE_SHARE, EDGE_SLACK = 0.75, 2.0
EDGE_STEP = 0.25  # working pixels
EDGE_LEVEL = 127.5
JUNCTION_REACH = 0.8  # widths from a segment's end, within which the vessels there merge
MIN_SHOWN = 0.5  # of a segment in a user's mask, for the photograph to count as showing it


def refine(forest: Forest, found: Segmentation, shade: Array, kinds: Array | None) -> Forest:
    """Carry a forest from the working frame to the photograph, and measure its widths.

    A width is NaN where there are no two walls to measure: in a gap, at a junction, or under
    a vessel of the other kind. Only a vessel in a user's mask that the photograph doesn't show
    takes its widths from the mask.
    """
    frame = found.frame
    disc = forest.disc.to_photograph(frame)
    if not forest.segments:
        return Forest(disc, ())
    lines = forest.lines
    bounds, sizes = lines.bounds, lines.sizes
    codes = np.repeat(
        [s.kind.code if s.kind and kinds is not None else 0 for s in forest.segments], sizes
    )
    points = frame.points_to_photograph(lines.points)
    sigma = SMOOTHING * frame.scale
    points = _smooth(points, bounds, sigma)
    points, drawn = _centre(
        points,
        _normals(points, bounds),
        (EDGE_SHARE * lines.widths + EDGE_SLACK * max(frame.scale, 1)) * frame.pixel_size,
        codes,
        found.grey,
        np.zeros((0, 0), np.uint8) if kinds is None else kinds,
        EDGE_STEP * frame.pixel_size,
    )
    points = _smooth(points, bounds, sigma)

    shaded = replace(
        frame, shape=shade.shape, diameter=frame.diameter * len(shade) / frame.shape[0]
    )
    widths = _widths(shade, shaded, points, drawn, bounds)
    if found.given is not None:
        shown, clear = (np.add.reduceat(1.0 * (own > 0), bounds[:-1]) for own in (widths, drawn))
        widths = np.where(np.repeat(shown < MIN_SHOWN * clear, sizes), drawn, widths)
    is_clear = (widths > 0) & (_to_nearer_end(points, bounds) >= JUNCTION_REACH * widths)
    widths = np.where(is_clear, widths, np.nan)
    for code in np.unique(codes):  # masks tend to be drawn wider for veins, which are darker
        own = is_clear & (drawn > 0) & (codes == code)
        widths[own] = steadied(widths[own], drawn[own])
    return forest.redrawn(
        disc, _spaced(Lines(points, widths, bounds), max(SPACING * frame.scale, 1))
    )


def _to_nearer_end(points: Array, bounds: Array) -> Array:
    """The length along each point's path."""
    arc, sizes = arc_lengths(points), np.diff(bounds)
    first, last = np.repeat(arc[bounds[:-1]], sizes), np.repeat(arc[bounds[1:] - 1], sizes)
    return np.asarray(np.minimum(arc - first, last - arc))


def _spaced(lines: Lines, stride: float) -> Lines:
    """Only points that lie about `stride` places apart, with each line's first and last."""
    spans = lines.sizes - 1
    steps = np.ceil(spans / stride).astype(np.intp)
    bounds = np.concatenate([[0], (steps + 1).cumsum()])
    line = np.repeat(np.arange(len(steps)), steps + 1)
    step = np.arange(len(line)) - bounds[line]
    kept = lines.bounds[line] + step * spans[line] // np.maximum(steps, 1)[line]
    return Lines(lines.points.take(kept, axis=0), lines.widths[kept], bounds)


def _widths(shade: Array, frame: Frame, points: Array, drawn: Array, bounds: Array) -> Array:
    """`frame` is the shade's; all else is in the photograph's pixels."""
    points, drawn = frame.points_to_working(points), drawn / frame.pixel_size
    widths = light_widths(shade, points, _normals(points, bounds), drawn, bounds, frame.scale)
    return widths * frame.pixel_size


def _normals(points: Array, bounds: Array) -> Array:
    """Unit vectors across each path, from two points to either side; 0 where it stands still."""
    places, sizes = np.arange(len(points)), np.diff(bounds)
    before = np.maximum(places - 2, np.repeat(bounds[:-1], sizes))
    after = np.minimum(places + 2, np.repeat(bounds[1:] - 1, sizes))
    down, right = (points.take(after, axis=0) - points.take(before, axis=0)).T
    return np.column_stack([right, -down]) / np.maximum(np.hypot(down, right), 1e-9)[:, None]


def _smooth(points: Array, bounds: Array, sigma: float) -> Array:
    """Blur, then add back the blurred remainder, so that bends are not flattened."""
    taps = np.exp(-(np.arange(3 * sigma + 1) ** 2) / (2 * sigma**2))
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


@inner
def _level(grey: Array, row: float, column: float) -> float:
    if not (0 <= row < grey.shape[0] - 1 and 0 <= column < grey.shape[1] - 1):
        return 0.0
    r, c = int(row), int(column)
    top = grey[r, c] * (c + 1 - column) + grey[r, c + 1] * (column - c)
    bottom = grey[r + 1, c] * (c + 1 - column) + grey[r + 1, c + 1] * (column - c)
    return float(top * (r + 1 - row) + bottom * (row - r))


@inner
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
    normals: Array,
    limits: Array,
    codes: Array,
    grey: Array,
    kinds: Array,
    step: float,
) -> tuple[Array, Array]:
    """The points midway between the edges, and the distance between those; 0 if one is lacking."""
    centred, widths = points.copy(), np.zeros(len(points))
    for i in range(len(points)):
        down, right = normals[i, 0] * step, normals[i, 1] * step
        one = _edge(grey, kinds, codes[i], points[i], down, right, limits[i] / step)
        other = _edge(grey, kinds, codes[i], points[i], -down, -right, limits[i] / step)
        if one >= 0 and other >= 0:
            widths[i] = (one + other) * step
            centred[i, 0] += down * (one - other) / 2
            centred[i, 1] += right * (one - other) / 2
    return centred, widths
