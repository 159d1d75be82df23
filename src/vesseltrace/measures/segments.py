"""Measurements of each segment, and their summary over a tree or a region."""

from itertools import product

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.measures import curves
from vesseltrace.measures import quantities as q
from vesseltrace.measures.branching import ANGLE_WEIGHT, branching
from vesseltrace.measures.declared import KINDS, Measurement
from vesseltrace.measures.grid import Grid
from vesseltrace.measures.groups import Groups
from vesseltrace.measures.quantities import Quantity
from vesseltrace.measures.regions import FIELDS
from vesseltrace.measures.values import Table, Values
from vesseltrace.measures.vessels import HEADING_STEP, Vessels

Measured = dict[Quantity, Array]  # a value for each stretch, or NaN
THINNEST = 1.0  # pixels at DRIVE's scale; stands in for a calibre that can't be measured


def measure_stretches(vessels: Vessels, starts: Array, stops: Array) -> Measured:
    """Length, calibre, area and tortuosity of ranges of points."""
    lengths = vessels.lengths(starts, stops)
    calibres = curves.calibres(vessels.widths, starts, stops)
    step = HEADING_STEP * vessels.scale
    bends = curves.tortuosities(vessels.points, vessels.arc, starts, stops, step)
    areas = lengths * np.fmax(calibres, THINNEST * vessels.scale)
    return bends | {
        q.LENGTH: lengths,
        q.CALIBRE: calibres,
        q.SLENDERNESS: lengths / calibres,
        q.AREA: areas,
    }


def measure_segments(vessels: Vessels) -> Measured:
    return measure_stretches(vessels, vessels.starts, vessels.stops) | branching(vessels)


def summarise(measured: Measured, groups: Groups) -> Measured:
    """Tortuosity takes the middle half, since one wrongly traced loop would rule its mean. It
    weighs by area, since which faint vessels are found varies from one photograph to the next."""
    lengths, each = measured[q.LENGTH], np.ones(len(measured[q.LENGTH]))
    return {
        q.SEGMENT_COUNT: groups.sums(each),
        q.CALIBRE: groups.means(measured[q.CALIBRE], lengths),
        q.STRAHLER: groups.maxima(measured[q.STRAHLER]),
        **{of: groups.sums(measured[of]) for of in (q.LENGTH, q.INFLECTIONS, q.BIFURCATIONS)},
        q.SLENDERNESS: groups.means(measured[q.SLENDERNESS], each),
        q.BRANCHING_ANGLE: groups.means(measured[q.BRANCHING_ANGLE], measured[ANGLE_WEIGHT]),
        **{
            of: groups.middle_means(measured[of], measured[q.AREA])
            for of in (q.ARC_CHORD, q.CURVATURE, q.TORTUOSITY_DENSITY)
        },
    }


def segment_table(vessels: Vessels, measured: Measured) -> Table:
    segments = vessels.forest.segments
    return {
        q.SEGMENT: range(len(segments)),
        q.TREE: vessels.trees,
        q.PARENT: [segment.parent for segment in segments],
        q.KIND: [segment.kind for segment in segments],
        q.KIND_CONFIDENCE: [segment.kind_confidence for segment in segments],
        q.VESSEL: vessels.vessel,
        **measured,
    }


def tree_table(vessels: Vessels, measured: Measured) -> Table:
    """A tree's kind is that of its first segment."""
    rooted = np.flatnonzero(vessels.trees)
    trees, firsts, numbers = np.unique(
        vessels.trees[rooted], return_index=True, return_inverse=True
    )
    return {
        q.TREE: trees,
        q.KIND: [vessels.forest.segments[first].kind for first in rooted[firsts].tolist()],
        **summarise(measured, Groups(rooted, numbers, len(trees))),
    }


def by_region(vessels: Vessels, measured: Measured, grid: Grid) -> Values:
    """Segments are cut where they leave a region, and each piece is measured on its own."""
    bits = grid.regions_at(np.column_stack([vessels.points.imag, vessels.points.real]))
    fields, starts, stops = _pieces(bits, vessels.segment)
    segments = vessels.segment[starts]
    holds_fork = stops == vessels.stops[segments]
    # The step out of a region is part of the piece, so that the pieces' lengths add up.
    pieces = measure_stretches(vessels, starts, stops + ~holds_fork)
    for quantity in measured.keys() - pieces.keys():
        pieces[quantity] = np.where(holds_fork, measured[quantity][segments], np.nan)

    # A piece counts among all vessels, and again among those of its kind.
    codes = vessels.codes[segments]
    members = np.concatenate([np.arange(len(codes)), np.flatnonzero(codes)])
    kinds = np.concatenate([np.zeros_like(codes), codes[codes > 0]])
    places = list(product(FIELDS, KINDS))
    groups = Groups(members, fields[members] * len(KINDS) + kinds, len(places))
    in_view = np.repeat(grid.areas_in_view[: len(FIELDS)], len(KINDS))
    found = summarise(pieces, groups)
    found[q.CALIBRE_DENSITY] = groups.sums(pieces[q.AREA]) / np.where(in_view, in_view, np.nan)
    return {
        Measurement(quantity, region, kind): value
        for quantity, values in found.items()
        for (region, kind), value in zip(places, values.tolist(), strict=True)
    }


def _pieces(bits: Array, segment: Array) -> tuple[Array, Array, Array]:
    """Each run of one segment's points within one of FIELDS: its index there, start and stop."""
    carried = bits[1:] & bits[:-1] * (segment[1:] == segment[:-1])
    none = np.zeros(min(len(bits), 1), bits.dtype)

    def by_field(flags: Array) -> tuple[Array, Array]:
        places = np.flatnonzero(flags)
        fields, which = np.nonzero(flags[places] >> np.arange(len(FIELDS))[:, None] & 1)
        return fields, places[which]

    fields, starts = by_field(bits & ~np.concatenate([none, carried]))
    _, lasts = by_field(bits & ~np.concatenate([carried, none]))
    return fields, starts, lasts + 1
