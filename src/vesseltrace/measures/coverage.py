"""How the vessels' pixels fill each region: density, fractal dimension and sparsity."""

import cv2
import numpy as np

from vesseltrace.arrays import Array, Mask
from vesseltrace.eye.kinds import Kind
from vesseltrace.measures import quantities as q
from vesseltrace.measures.declared import Measurement
from vesseltrace.measures.grid import Grid, totals
from vesseltrace.measures.regions import REGIONS, WHOLE
from vesseltrace.measures.values import Values

BOX_SIZES = 7  # each twice the last, from one cell to a quarter of the grid
REGIONAL_BOX_SIZES = 4  # larger boxes would measure a region's shape, and not its vessels


def coverage(grid: Grid, vessels: Mask, codes: Array | None) -> Values:
    """Also each region's area and share in view. `codes` holds each pixel's `Kind.code`s."""
    values: Values = {}
    for region, area in zip(REGIONS, grid.areas_in_view.tolist(), strict=True):
        values[Measurement(q.AREA, region)] = area
        if region in grid.outlines and region.bounded:
            values[Measurement(q.VISIBLE, region)] = min(area / grid.outlines[region].area, 1.0)
    areas = np.where(grid.areas_in_view, grid.areas_in_view, np.nan)
    by_kind: dict[Kind | None, Array] = {None: grid.areas(vessels)}
    if codes is not None:
        by_kind |= {kind: grid.areas(codes, kind.code) for kind in Kind}
    for kind, covered in by_kind.items():
        distances = _distances(covered) * grid.cell
        found = {
            q.DENSITY: totals(grid.regions, covered) / areas,
            q.FRACTAL: _fractal_dimensions(grid.regions * (covered > 0)),
            q.SPARSITY: totals(grid.regions, distances * grid.in_view) / areas,
        }
        for quantity, by_region in found.items():
            keys = (Measurement(quantity, region, kind) for region in REGIONS)
            values.update(zip(keys, by_region.tolist(), strict=True))
    return values


def _distances(covered: Array) -> Array:
    """From each cell to the nearest with a vessel, in cells."""
    if not covered.any():
        return np.full(covered.shape, np.nan)
    return cv2.distanceTransform((covered == 0).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)


def _fractal_dimensions(boxes: Array) -> Array:
    """For each of REGIONS, from the regions' bits in the cells that hold a vessel."""
    counts = []
    for _ in range(BOX_SIZES):
        filled = boxes[boxes > 0]
        counts.append(totals(filled, np.ones(len(filled))))
        boxes = boxes[::2] | boxes[1::2]
        boxes = boxes[:, ::2] | boxes[:, 1::2]
    logs = np.log2(np.where(counts[0] > 0, counts, np.nan))
    dimensions = -_slope(logs[:REGIONAL_BOX_SIZES])
    dimensions[REGIONS.index(WHOLE)] = -_slope(logs)[REGIONS.index(WHOLE)]
    return dimensions


def _slope(rows: Array) -> Array:
    """Of each column against its index, by least squares."""
    steps = np.arange(len(rows)) - (len(rows) - 1) / 2
    return np.asarray(steps @ rows / (steps @ steps))
