"""Vessels' widths from the light across them, whoever drew the mask and however wide.

The profile across a vessel is averaged along a short stretch. Each wall lies where the profile is
half as dark as that side's darkest point, so that a bright central reflex moves neither. The
photograph's blur, read from the widest vessels' walls, is then taken out.
"""

from functools import cache
from statistics import NormalDist

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.jit import compiled, inner
from vesseltrace.measures.curves import arc_lengths
from vesseltrace.percentiles import percentile

# In pixels at DRIVE's scale.
STRETCH, SHORTEST_STRETCH = 12.0, 3.0
FLANK = 2.5  # how far beyond a wall the background is sought
SAMPLES_PER_PIXEL = 2  # of the shade, across the vessel
MIN_DEPTH, MIN_SIGNIFICANCE = 1.0, 4.0  # of a wall: in levels of shade, and in standard errors
# A vessel's roundness only ever softens its walls, so the blur is that of the crisper walls among
# the wider vessels.
WIDER, CRISPER = 60, 25  # percentiles
QUARTILE_RANGE = 1.349  # of a Gaussian, in sigmas
LEAST_SHARE = 0.5  # of the blurred width; below it the profile no longer tells widths apart
MASK_SHARE = 0.5  # of a width, where the mask's widths foretell the light's perfectly


def light_widths(
    shade: Array, points: Array, across: Array, drawn: Array, bounds: Array, scale: float
) -> Array:
    """The width at each point, or 0 where the light shows none. Lengths are the shade's pixels.

    Parameters
    ----------
    shade : (h, w) uint8
        From `vessel_shade`.
    points, across : (n, 2)
        Centrelines as (row, column), laid end to end, and their unit normals.
    drawn : (n,)
        The mask's width, within which a vessel's darkest points lie; 0 to leave a point out.
    bounds : (m + 1,) int
        Where each centreline starts, and the last one stops.
    scale : float
        The shade's pixels to one of DRIVE's.
    """
    stretch, firsts = _stretches(points, drawn > 0, bounds, scale)
    clear = np.flatnonzero(stretch >= 0)
    widths = np.zeros(len(points))
    if not len(clear):
        return widths
    reach = np.add.reduceat(drawn[clear], firsts) / np.diff(firsts, append=len(clear)) / 2
    flank = FLANK * max(scale, 1)
    blurred, softness = np.zeros((2, len(firsts)))
    _measure(
        shade,
        points[clear],
        across[clear] / SAMPLES_PER_PIXEL,
        np.append(firsts, len(clear)),
        (reach * SAMPLES_PER_PIXEL).round().astype(np.intp),
        flank * SAMPLES_PER_PIXEL,
        blurred,
        softness,
    )
    if blurred.any():
        wider = blurred >= percentile(blurred[blurred > 0], WIDER)
        sigma = percentile(softness[wider], CRISPER) / QUARTILE_RANGE
        sharp = np.maximum(
            np.interp(blurred / sigma, *_blurred_bars()) * sigma, LEAST_SHARE * blurred
        )
        widths[clear] = sharp[stretch[clear]] / SAMPLES_PER_PIXEL
    return widths


def steadied(light: Array, drawn: Array) -> Array:
    """Lean the light's widths towards what the mask's widths foretell of them.

    A thin vessel's walls drown in the background's texture, which a network or a person sees
    through. The line that foretells is fitted to these very widths, so how wide the mask is drawn
    drops out, and a mask whose widths tell nothing has no say.

    Parameters
    ----------
    light, drawn : (n,)
        Both widths, above 0, at the same points of one kind of vessel.
    """
    if len(light) < 2:
        return light
    weights = drawn**2  # by area, so that the many twigs don't outvote the trunks
    (of_drawn, shared), (_, of_light) = np.cov(drawn, light, aweights=weights, bias=True)
    if min(of_drawn, of_light, shared) < 1e-9:
        return light
    mean_drawn, mean_light = np.average([drawn, light], axis=1, weights=weights)
    # Both widths are noisy, so least squares would shrink the differences between vessels.
    foretold = mean_light + np.sqrt(of_light / of_drawn) * (drawn - mean_drawn)
    explained = shared**2 / (of_drawn * of_light)
    return np.asarray(light + MASK_SHARE * explained * (np.maximum(foretold, 0) - light))


def _stretches(points: Array, clear: Array, bounds: Array, scale: float) -> tuple[Array, Array]:
    """Cut each run of clear points into equal stretches.

    Returns each point's stretch or -1, and where each stretch begins among the points in one.
    """
    begins = np.concatenate([[True], clear[1:] != clear[:-1]])
    begins[bounds[:-1]] = True
    run, starts = begins.cumsum() - 1, np.flatnonzero(begins)
    arc, sizes = arc_lengths(points), np.diff(starts, append=len(points))
    lengths = (arc[starts + sizes - 1] - arc[starts]) / scale
    parts = np.ceil(lengths / STRETCH).astype(np.intp) * (lengths >= SHORTEST_STRETCH)
    parts = np.minimum(parts, sizes) * clear[starts]
    part = (np.arange(len(points)) - starts[run]) * parts[run] // sizes[run]
    stretch = np.where(parts[run] > 0, (parts.cumsum() - parts)[run] + part, -1)
    return stretch, np.searchsorted(stretch[stretch >= 0], np.arange(parts.sum()))


@cache
def _blurred_bars() -> tuple[Array, Array]:
    """The width at half depth of bars blurred by a unit Gaussian, and the bars' own widths."""
    bars, places = np.linspace(0.5, 8, 31), np.linspace(0, 6, 61)
    below = np.vectorize(NormalDist().cdf)
    profiles = below(places + bars[:, None] / 2) - below(places - bars[:, None] / 2)
    blurred = [2 * np.interp(-profile[0] / 2, -profile, places) for profile in profiles]
    unchanged = 1e6  # a wide bar keeps its width
    return np.array([0, *blurred, unchanged]), np.array([0, *bars, unchanged])


@compiled
def _measure(
    shade: Array,
    points: Array,
    steps: Array,
    bounds: Array,
    reaches: Array,
    flank: float,
    widths: Array,
    softness: Array,
) -> None:
    """For each stretch, in samples: the width at half depth, and a wall's rise from 1/4 to 3/4."""
    for stretch in range(len(reaches)):
        first, last, reach = bounds[stretch], bounds[stretch + 1], reaches[stretch]
        middle = reach + int(2 * flank)
        profile = np.zeros(2 * middle + 1)
        error = _average(shade, points[first:last], steps[first:last], profile)
        least = max(MIN_DEPTH, MIN_SIGNIFICANCE * error)
        one, one_rise = _wall(profile, 1, reach, flank, least)
        other, other_rise = _wall(profile, -1, reach, flank, least)
        if one_rise > 0 and other_rise > 0:
            widths[stretch], softness[stretch] = one - other, (one_rise + other_rise) / 2


@inner
def _average(shade: Array, points: Array, steps: Array, profile: Array) -> float:
    """Fill `profile`, with 0 where the shade ends. Returns a sample's standard error."""
    variance, known = 0.0, 0
    for sample in range(len(profile)):
        offset, total, squares, count = sample - len(profile) // 2, 0.0, 0.0, 0
        for i in range(len(points)):
            row, column = points[i, 0] + offset * steps[i, 0], points[i, 1] + offset * steps[i, 1]
            if 0 <= row < shade.shape[0] - 1 and 0 <= column < shade.shape[1] - 1:
                r, c = int(row), int(column)
                a, b, d, e = shade[r, c], shade[r, c + 1], shade[r + 1, c], shade[r + 1, c + 1]
                if min(a, b, d, e) > 0:
                    top = a * (c + 1 - column) + b * (column - c)
                    bottom = d * (c + 1 - column) + e * (column - c)
                    level = top * (r + 1 - row) + bottom * (row - r)
                    total, squares, count = total + level, squares + level**2, count + 1
        if 2 * count > len(points):
            profile[sample] = total / count
            variance += max(squares / count - profile[sample] ** 2, 0.0) / count
            known += 1
    return float(np.sqrt(variance / max(known, 1)))


@inner
def _wall(profile: Array, way: int, reach: int, flank: float, least: float) -> tuple[float, float]:
    """The wall that lies `way` from the middle: its place and rise, or no rise if there is none."""
    middle = len(profile) // 2
    peak = middle
    for sample in range(middle, middle + way * (reach + 1), way):
        peak = sample if profile[sample] > profile[peak] else peak
    for onwards in (way, -way):  # the mask may be drawn too narrow, or off the vessel's middle
        while abs(peak - middle) < reach + flank / 2 and profile[peak + onwards] > profile[peak]:
            peak += onwards
    wall, floor = float(middle + way * reach), profile[peak]
    for _ in range(2):  # the second time from the light's own wall, and not from the mask's
        floor, sample = profile[peak], peak + way
        while 0 <= sample < len(profile) and profile[sample] and way * (sample - wall) <= flank:
            floor, sample = min(floor, profile[sample]), sample + way
        if profile[peak] - floor < least:
            return 0.0, 0.0
        wall = _fall(profile, peak, way, (profile[peak] + floor) / 2)
    quarter = (profile[peak] - floor) / 4
    foot = _fall(profile, peak, way, floor + quarter)
    return wall, abs(foot - _fall(profile, peak, way, floor + 3 * quarter))


@inner
def _fall(profile: Array, sample: int, way: int, level: float) -> float:
    """Where the profile first falls to a level, which it must."""
    while profile[sample + way] > level:
        sample += way
    return float(
        sample + way * (profile[sample] - level) / (profile[sample] - profile[sample + way])
    )
