"""The trunks: the vessels that enter a zone from the disc, each with its width there."""

from dataclasses import dataclass

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.eye.kinds import Kind
from vesseltrace.measures import curves
from vesseltrace.measures.vessels import Vessels

ENTRY = 0.3  # disc radii into the zone, where trunks are counted
MIN_SPAN = 0.25  # disc radii that a trunk must run outwards within the zone
MAJOR_BRANCH = 0.6  # of its vessel's width; a narrower branch takes too little to end the trunk


@dataclass(frozen=True, eq=False)
class Trunk:
    segment: int
    point: complex  # x + iy
    kind: Kind
    confidence: float
    width: float


def find_trunks(vessels: Vessels, zone: tuple[float, float]) -> list[Trunk]:
    """Widest first. `zone` is in disc radii from the disc's centre.

    Each vessel that crosses one circle just inside the zone is a trunk, so none is counted beside
    its own parent, and a break elsewhere in its tree loses none.
    """
    crossings = vessels.crossings(zone[0] + ENTRY)
    _, first = np.unique(vessels.vessel[vessels.segment[crossings]], return_index=True)
    at = crossings[first]
    ends = np.flatnonzero((vessels.radii < zone[0]) | (vessels.radii > zone[1]))
    ends = np.union1d(np.union1d(ends, _major_branchings(vessels)), np.concatenate(vessels.extents))
    after = np.searchsorted(ends, at, side="right")
    starts, stops = ends[after - 1], ends[after]
    widths = curves.calibres(vessels.widths, starts, stops)
    widths = np.where(widths > 0, widths, vessels.filled_widths[at])
    trunks = []
    for place, width in zip(at.tolist(), widths.tolist(), strict=True):
        index = int(vessels.segment[place])
        kind, vessel = vessels.forest.segments[index].kind, vessels.vessel[index]
        radii = vessels.radii[vessels.extents[0][vessel] : vessels.extents[1][vessel]]
        if kind and width and min(radii.max(), zone[1]) - max(radii.min(), zone[0]) >= MIN_SPAN:
            point, confidence = complex(vessels.points[place]), float(vessels.confidences[index])
            trunks.append(Trunk(index, point, kind, confidence, width))
    return sorted(trunks, key=lambda trunk: -trunk.width)


def _major_branchings(vessels: Vessels) -> Array:
    """The points at which a wide branch leaves a vessel."""
    segments = vessels.forest.segments
    branches = [chain[0] for chain in vessels.chains if segments[chain[0]].parent is not None]
    forks = vessels.stops[np.array([segments[branch].parent for branch in branches], np.intp)] - 1
    return np.asarray(
        forks[vessels.calibres[branches] > MAJOR_BRANCH * vessels.filled_widths[forks]]
    )
