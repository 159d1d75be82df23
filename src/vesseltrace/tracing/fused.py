"""Parting the centrelines of an artery and a vein that the mask shows as one trunk."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from vesseltrace.arrays import Array, Mask
from vesseltrace.eye.kinds import Kind
from vesseltrace.tracing.maps import Maps
from vesseltrace.tracing.skeleton import SkeletonGraph

SPAN = 10.0  # at DRIVE's scale: the shortest trunk, and how far to each side contrast is averaged
CLEAR_CONTRAST = 0.5  # in log-odds between the trunk's sides, at which the two are well apart


def side_by_side(
    graph: SkeletonGraph, maps: Maps, fused: Mask, contrast: Array
) -> dict[Kind, tuple[Array, Array]]:
    """For each kind, the graph's (N, 2) points and (N,) widths.

    In the `fused` segments, each kind moves to the half of the trunk where the maps see it.
    `contrast` is (N,), as in `Cues`.
    """
    paths, span = graph.paths, max(1, round(SPAN * graph.scale))
    widths, apart = graph.widths(paths.points), np.zeros(len(paths.points))
    for segment in np.flatnonzero(fused & (paths.lengths > span)).tolist():
        own = paths.indices_from(2 * segment)
        apart[own] = np.tanh(uniform_filter1d(contrast[own], 2 * span + 1) / CLEAR_CONTRAST)
    shifts, widths = apart[:, None] * graph.to_half, widths * (1 - np.abs(apart) / 2)
    return {
        Kind.ARTERY: (maps.pixels(paths.points + shifts), widths),
        Kind.VEIN: (maps.pixels(paths.points - shifts), widths),
    }
