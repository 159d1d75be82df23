"""A measured eye as the page draws it. Places are (x, y) in the photograph's pixels."""

from typing import Any

import numpy as np

from vesseltrace.analysis.result import Analysis
from vesseltrace.eye.forest import Segment
from vesseltrace.measures.regions import ZONE_B
from vesseltrace.study.headlines import AVR

POINT_STEP = 2  # of a centreline's points, which are a working pixel apart


def drawing(analysis: Analysis) -> dict[str, object]:
    disc, fovea = analysis.landmarks.disc, analysis.landmarks.fovea
    return {
        "segments": [_segment(segment) for segment in analysis.tracing.forest.segments],
        "trunks": _trunks(analysis),
        "disc": [disc.x, disc.y, disc.radius],
        "fovea": fovea and [fovea.x, fovea.y],
    }


def _segment(segment: Segment) -> dict[str, object]:
    """Where no width was measured, as under a crossing, the neighbours' is drawn."""
    count, known = len(segment.points), np.flatnonzero(np.isfinite(segment.widths))
    kept = np.append(np.arange(0, count - 1, POINT_STEP), count - 1)
    widths = np.interp(kept, known, segment.widths[known]) if len(known) else np.zeros(len(kept))
    return {
        "parent": segment.parent,
        "tree": segment.tree,
        "kind": segment.kind,
        "points": np.column_stack([segment.points[kept, ::-1], widths]).round(1).tolist(),
    }


def _trunks(analysis: Analysis) -> list[dict[str, Any]]:
    """Those of zone B, the most doubtful first."""
    rows: list[dict[str, Any]] = analysis.measurements.trunks
    avr: Any = analysis.measurements.image.get(AVR.column)

    def doubt(row: dict[str, Any]) -> float:
        """The chance that its kind is wrong, times what that would do to the AVR."""
        swapped, sure = row["avr_if_swapped_ratio"], row["kind_confidence"]
        harm = 1.0 if avr is None or swapped is None else abs(swapped - avr)
        return 0.0 if sure is None else (1 - sure) * harm

    trunks = [
        {
            "segment": row["segment"],
            "x": row["x_pixel"],
            "y": row["y_pixel"],
            "kind": row["kind"],
            "confidence": row["kind_confidence"],
            "px": row["width_px"],
            "um": row.get("width_um"),
            "counted": bool(row["in_equivalent"]),
            "avrIfSwapped": row["avr_if_swapped_ratio"],
            "doubt": doubt(row),
        }
        for row in rows
        if row["zone"] == ZONE_B.name and row["kind"] and row["x_pixel"] is not None
    ]
    return sorted(trunks, key=lambda trunk: -trunk["doubt"])
