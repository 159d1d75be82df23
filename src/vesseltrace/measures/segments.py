"""Measurements of each segment, and their summary over any group of segments."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vesseltrace.eye.forest import Forest, Segment
from vesseltrace.measures import curves
from vesseltrace.measures.values import Missing, Value, weighted_mean, weighted_median

HEADING_STEP = 4.0  # pixels at DRIVE's scale


@dataclass(frozen=True)
class SegmentMeasures:
    length_px: float
    calibre_px: Value
    length_to_diameter_ratio: Value
    tortuosity_arc_chord_ratio: Value
    squared_curvature_per_square_px: Value
    tortuosity_density_per_px: Value
    branching_angle_deg: Value
    strahler_order: Value


def measure_segments(forest: Forest, scale: float) -> list[SegmentMeasures]:
    """`scale` is the photograph's pixels to one of DRIVE's."""
    children, measures = forest.children(), []
    orders = strahler_orders(children)
    for segment, below, order in zip(forest.segments, children, orders, strict=True):
        length, calibre = (
            float(curves.arc_lengths(segment.points)[-1]),
            curves.calibre(segment.widths),
        )
        measures.append(
            SegmentMeasures(
                length,
                calibre,
                calibre if isinstance(calibre, Missing) else length / calibre,
                *curves.tortuosities(segment.points, HEADING_STEP * scale),
                _branching_angle([forest.segments[child] for child in below], calibre, scale),
                order if segment.tree else Missing("in no tree"),
            )
        )
    return measures


def strahler_orders(children: list[list[int]]) -> list[int]:
    """Children come after their parents."""
    orders = [1] * len(children)
    for index in reversed(range(len(children))):
        if below := [orders[child] for child in children[index]]:
            orders[index] = max(below) + (below.count(max(below)) > 1)
    return orders


def summarise(group: Sequence[SegmentMeasures]) -> dict[str, Value]:
    """Segments weigh by their length, but for angles and ratios, where each counts once.

    Tortuosity takes the median, since one wrongly traced loop would rule its mean.
    """

    def mean(name: str, by_length: bool = True) -> tuple[str, Value]:
        pairs = ((getattr(m, name), m.length_px if by_length else 1) for m in group)
        return name, weighted_mean(pairs, "no segment allows it")

    def median(name: str) -> tuple[str, Value]:
        pairs = ((getattr(m, name), m.length_px) for m in group)
        return name, weighted_median(pairs, "no segment allows it")

    orders = [m.strahler_order for m in group if not isinstance(m.strahler_order, Missing)]
    return dict(
        [
            ("length_px", sum(m.length_px for m in group) if group else Missing("no segments")),
            mean("calibre_px"),
            mean("length_to_diameter_ratio", by_length=False),
            median("tortuosity_arc_chord_ratio"),
            median("squared_curvature_per_square_px"),
            median("tortuosity_density_per_px"),
            mean("branching_angle_deg", by_length=False),
            ("strahler_order", max(orders, default=Missing("no tree"))),
        ]
    )


def _branching_angle(daughters: list[Segment], calibre: Value, scale: float) -> Value:
    """Between the daughters, from where they have parted."""
    if len(daughters) != 2:
        return Missing("does not end in a bifurcation")
    start = 2 * scale + (0 if isinstance(calibre, Missing) else calibre / 2)
    first, second = (curves.heading(d.points, start, 2 * start + 12 * scale) for d in daughters)
    if first is None or second is None:
        return Missing("a daughter is too short for an angle")
    return float(np.degrees(np.arccos(np.clip(first @ second, -1, 1))))
