"""Parting the centrelines of an artery and a vein that the mask shows as one trunk."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from vesseltrace.arrays import Array, Mask
from vesseltrace.eye.kinds import Kind
from vesseltrace.tracing.maps import Maps
from vesseltrace.tracing.skeleton import SkeletonGraph, unit

SPAN = 5.0  # to each side, in DRIVE's pixels, over which direction and contrast are averaged
CLEAR_CONTRAST = 0.5  # in log-odds between the trunk's sides, at which the two are well apart


def side_by_side(graph: SkeletonGraph, maps: Maps, fused: Mask) -> dict[Kind, tuple[Array, Array]]:
    """For each kind, the graph's (N, 2) points and (N,) widths.

    In the `fused` segments, each kind moves to the half of the trunk where the maps see it.
    """
    paths, span = graph.paths, max(1, round(SPAN * graph.scale))
    widths, shifts = graph.widths(paths.points), np.zeros(paths.points.shape)
    last_pixel = np.array(maps.fov.shape) - 1

    def pixels(points: Array) -> Array:
        return np.asarray(np.rint(points).astype(int).clip(0, last_pixel))

    for segment in np.flatnonzero(fused & (paths.lengths > 2 * span)).tolist():
        own = paths.indices_from(2 * segment)
        points = paths.points[own]
        tangents = uniform_filter1d(np.gradient(points, axis=0), 2 * span + 1, axis=0)
        to_half = unit(tangents)[:, ::-1] * (1, -1) * (widths[own, None] + 1) / 4
        one, other = (maps.kind_odds(pixels(points + side))[0] for side in (to_half, -to_half))
        apart = np.tanh(uniform_filter1d(one - other, 4 * span + 1) / CLEAR_CONTRAST)
        shifts[own] = apart[:, None] * to_half
        widths[own] *= 1 - np.abs(apart) / 2
    return {
        Kind.ARTERY: (pixels(paths.points + shifts), widths),
        Kind.VEIN: (pixels(paths.points - shifts), widths),
    }
