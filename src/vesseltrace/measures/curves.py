"""The length, calibre and tortuosity of stretches of centreline.

The kernels take points as complex numbers, x + iy, with the arc length that leads up to each.
"""

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.jit import compiled, inner
from vesseltrace.measures import quantities as q
from vesseltrace.measures.quantities import Quantity

MIN_CROSS_SECTIONS = 3
MIN_STEPS = 5  # of heading, for a tortuosity
MIN_TURN = np.radians(10)  # a smaller change of heading is noise, and no turn of its own
BENDS = (q.ARC_CHORD, q.CURVATURE, q.TORTUOSITY_DENSITY, q.INFLECTIONS)


def arc_lengths(points: Array) -> Array:
    """From the first of (n, 2) points to each."""
    steps = points[1:] - points[:-1]
    return np.concatenate([[0], np.sqrt(steps[:, 0] ** 2 + steps[:, 1] ** 2).cumsum()])


def bridged(widths: Array, owners: Array) -> Array:
    """`widths` with each gap filled from those above 0 on its own line; 0 on one that has none.

    `owners` holds each point's line, and never falls.
    """
    known = np.flatnonzero(widths > 0)
    if not len(known):
        return np.zeros(len(widths))
    numbers = np.arange(owners[-1] + 1)
    first = np.searchsorted(owners[known], numbers)
    last = np.searchsorted(owners[known], numbers, side="right") - 1
    lowest, highest = known[first.clip(max=len(known) - 1)], known[last]
    within = np.arange(len(widths)).clip(lowest[owners], highest[owners])
    return np.asarray(np.interp(within, known, widths[known]) * (first <= last)[owners])


def calibres(widths: Array, starts: Array, stops: Array) -> Array:
    """For each range of `widths`, the mean of the middle half of those above 0; NaN if too few.

    The middle half leaves out the bulges at junctions.
    """
    places = np.flatnonzero(widths > 0)
    firsts = np.searchsorted(places, starts)
    counts = np.searchsorted(places, stops) - firsts
    bounds, ranges = counts.cumsum() - counts, np.repeat(np.arange(len(counts)), counts)
    own = widths[places[np.arange(len(ranges)) + (firsts - bounds)[ranges]]]
    # Each range is lifted above the one before, so that one sort orders them all.
    lift = ranges * own.max(initial=0)
    sums = np.concatenate([[0], (np.sort(own + lift) - lift).cumsum()])
    low, high = bounds + counts // 4, bounds + counts - counts // 4
    return (sums[high] - sums[low]) / np.where(counts >= MIN_CROSS_SECTIONS, high - low, np.nan)


def tortuosities(
    points: Array, arc: Array, starts: Array, stops: Array, step: float
) -> dict[Quantity, Array]:
    """Each of BENDS, for each range of points; NaN where it is too short.

    Parameters
    ----------
    points, arc : (n,) complex and float
        Centrelines laid end to end, and the arc length up to each point.
    starts, stops : (m,) int
        Ranges of points, none of which passes from one centreline to another.
    step : float
        The length over which a heading is taken.

    References
    ----------
    Squared curvature: Hart et al., Int J Med Inform 53, 1999. Tortuosity density: Grisan et al.,
    IEEE TMI 27, 2008.
    """
    found = np.full((len(BENDS), len(starts)), np.nan)
    _tortuosities(points, arc, starts, stops, step, found)
    return dict(zip(BENDS, found, strict=True))


@compiled
def _tortuosities(
    points: Array, arc: Array, starts: Array, stops: Array, step: float, found: Array
) -> None:
    for index in range(len(starts)):
        first, last = starts[index], stops[index] - 1
        length, chord = arc[last] - arc[first], abs(points[last] - points[first])
        if length < MIN_STEPS * step or chord < step:
            continue
        steps = round(length / step)
        stride = length / steps
        even = np.empty(2 * steps + 1, np.complex128)
        _resample(points[first : last + 1], arc[first : last + 1], even, 2 * steps)
        headings, extremes, squares = np.zeros(steps), np.zeros(steps), 0.0
        for i in range(1, steps):
            turn = (even[2 * i + 2] - even[2 * i]) * (even[2 * i] - even[2 * i - 2]).conjugate()
            angle = np.arctan2(turn.imag, turn.real)
            headings[i] = headings[i - 1] + angle
            if 1 < i < steps - 1:  # thinning hooks a centreline's ends
                squares += angle**2
        inflections, excess, before = _find_extremes(headings, extremes), 0.0, 0
        for i in range(inflections + 1):
            # An inflection lies at the middle of the step whose heading is an extreme.
            cut = 2 * int(extremes[i]) + 1 if i < inflections else 2 * steps
            straight = max(abs(even[cut] - even[before]), step / 2)
            excess += max((cut - before) * stride / 2 / straight - 1, 0.0)
            before = cut
        found[0, index] = length / chord
        found[1, index] = squares / (steps - 3) / stride**2
        found[2, index] = inflections / (inflections + 1) * excess / length
        found[3, index] = inflections


@inner
def _resample(points: Array, arc: Array, even: Array, steps: int) -> None:
    """Fill `even` with the points at `steps` equal steps of arc length, with both ends."""
    after = 1
    for i in range(steps + 1):
        place = arc[0] + (arc[-1] - arc[0]) * i / steps
        while after < len(arc) - 1 and arc[after] < place:
            after += 1
        share = (place - arc[after - 1]) / max(arc[after] - arc[after - 1], 1e-9)
        even[i] = points[after - 1] + share * (points[after] - points[after - 1])


@inner
def _find_extremes(headings: Array, extremes: Array) -> int:
    """Fill `extremes` with where the heading turns back by over MIN_TURN; returns how many."""
    count, way, low, high = 0, 0, 0, 0
    for index in range(len(headings)):
        value = headings[index]
        low = index if value < headings[low] else low
        high = index if value > headings[high] else high
        if way <= 0 and value - headings[low] > MIN_TURN:
            extremes[count], count = low, count + abs(way)
            way, high = 1, index
        elif way >= 0 and headings[high] - value > MIN_TURN:
            extremes[count], count = high, count + abs(way)
            way, low = -1, index
    return count
