"""The trunks: the vessels that enter a zone from the disc, each with its width there."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.eye.kinds import Kind
from vesseltrace.measures import curves
from vesseltrace.measures.formulas import LARGEST, knudtson
from vesseltrace.measures.vessels import Vessels

# In disc radii.
ENTRY = 0.3  # how far into the zone trunks are counted; nearer the disc they are still entwined
MIN_SPAN = 0.25  # how far outwards a trunk's vessel must run
MIN_MEASURED = 1.25  # the length of clear vessel behind a width, so that no bulge can rule it
MAJOR_BRANCH = 0.6  # of its vessel's width; a narrower branch takes too little to end the trunk


@dataclass(frozen=True, eq=False)
class Trunk:
    segment: int
    point: complex  # x + iy
    kind: Kind
    confidence: float
    width: float


def find_trunks(vessels: Vessels, zone: tuple[float, float], entry: float = ENTRY) -> list[Trunk]:
    """Widest first. `zone` is in disc radii from the disc's centre.

    Each vessel that crosses one circle just inside the zone is a trunk, so none is counted beside
    its own parent, and a break elsewhere in its tree loses none. It is measured on the stretch
    about that crossing, as far as the zone's borders or a major branching.
    """
    forks = np.sort(_major_branchings(vessels))
    is_end = np.append((vessels.radii < zone[0]) | (vessels.radii > zone[1]), True)
    is_end[forks] = is_end[vessels.extents[0]] = True
    ends, crossings = np.flatnonzero(is_end), vessels.crossings(zone[0] + entry)
    after, first = np.unique(np.searchsorted(ends, crossings, side="right"), return_index=True)
    places = crossings[first]
    segments = vessels.segment[places]
    starts, stops = (extent[vessels.vessel[segments]] for extent in vessels.extents)
    next_forks = np.append(forks, len(vessels.points))[np.searchsorted(forks, places, side="right")]

    usable = vessels.widths * (vessels.radii >= zone[0])  # nearer the disc, trunks overlap
    before_fork, past_fork = (
        curves.calibres(usable, *_grown(vessels, usable, ends[after - 1], ends[after], starts, end))
        for end in (np.minimum(next_forks, stops), stops)
    )
    widths = np.where(before_fork > 0, before_fork, past_fork)
    trunks = []
    for place, index, width, start, stop in zip(
        places, segments, widths, starts, stops, strict=True
    ):
        kind, span = vessels.forest.segments[index].kind, np.ptp(vessels.radii[start:stop])
        if kind and width > 0 and span >= MIN_SPAN:
            point, confidence = complex(vessels.points[place]), float(vessels.confidences[index])
            trunks.append(Trunk(int(index), point, kind, confidence, float(width)))
    return _distinct(sorted(trunks, key=lambda trunk: -trunk.width))


def knudtson_values(trunks: Sequence[Trunk], swapped: Trunk | None = None) -> tuple[float, ...]:
    """CRAE, CRVE and AVR of trunks that come widest first; NaN where a kind has none.

    `swapped` is taken to be of the other kind.
    """
    arteries, veins = (
        [trunk.width for trunk in trunks if (trunk.kind is kind) != (trunk is swapped)][:LARGEST]
        for kind in Kind
    )
    crae, crve = knudtson(arteries, Kind.ARTERY), knudtson(veins, Kind.VEIN)
    if len(arteries) == len(veins):
        return crae, crve, crae / crve
    both = min(len(arteries), len(veins))
    return crae, crve, knudtson(arteries[:both], Kind.ARTERY) / knudtson(veins[:both], Kind.VEIN)


def _distinct(trunks: list[Trunk]) -> list[Trunk]:
    """Without those inside a wider one of their kind: daughters that were traced apart too soon."""
    kept: list[Trunk] = []
    for trunk in trunks:
        kin = (wider for wider in kept if wider.kind is trunk.kind)
        if all(abs(wider.point - trunk.point) > wider.width / 2 for wider in kin):
            kept.append(trunk)
    return kept


def _grown(
    vessels: Vessels, widths: Array, starts: Array, stops: Array, lowest: Array, highest: Array
) -> tuple[Array, Array]:
    """Lengthen each range of points both ways, within limits, until MIN_MEASURED has widths."""
    clear = np.concatenate([[0], (np.abs(vessels.steps) * (widths > 0)).cumsum()])
    margins = np.arange((highest - lowest).max(initial=1))
    firsts = np.maximum(starts[:, None] - margins, lowest[:, None])
    lasts = np.minimum(stops[:, None] + margins, highest[:, None])
    too_short = clear[lasts] - clear[firsts] < MIN_MEASURED * vessels.forest.disc.radius
    least = np.arange(len(starts)), too_short[:, :-1].sum(axis=1)
    return firsts[least], lasts[least]


def _major_branchings(vessels: Vessels) -> Array:
    """The points at which a wide branch leaves a vessel."""
    firsts = vessels.segment[vessels.extents[0]]
    branches = firsts[vessels.parents[firsts] >= 0]
    forks = vessels.stops[vessels.parents[branches]] - 1
    is_major = vessels.calibres[branches] > MAJOR_BRANCH * vessels.filled_widths[forks]
    return np.asarray(forks[is_major])
