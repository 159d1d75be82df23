"""Along whole vessels: their tortuosity, their width profiles, and the temporal arcades' angle."""

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.eye.kinds import Kind
from vesseltrace.eye.landmarks import Landmarks
from vesseltrace.measures import curves
from vesseltrace.measures import quantities as q
from vesseltrace.measures.declared import KINDS, Measurement
from vesseltrace.measures.groups import Groups
from vesseltrace.measures.segments import measure_stretches
from vesseltrace.measures.values import Table, Values
from vesseltrace.measures.vessels import Vessels

# In pixels at DRIVE's scale: about a disc diameter, and a fifth of one.
SHORTEST_VESSEL, PROFILE_STEP = 80.0, 16.0
ARCADE_CIRCLES = 2 / 3 + 0.03 * np.arange(5)  # shares of the way to the fovea, as in VascX
ARCADE_BEARINGS = (20.0, 100.0)  # degrees from the axis; nearer to it run the macula's vessels


def along_vessels(vessels: Vessels) -> tuple[Values, Table, Table]:
    """The eye's values, the table of the whole vessels that are long enough, and their profiles."""
    starts, stops = vessels.extents
    numbers = np.flatnonzero(vessels.lengths(starts, stops) >= SHORTEST_VESSEL * vessels.scale)
    starts, stops = starts[numbers], stops[numbers]
    firsts = vessels.segment[starts]
    measured = measure_stretches(vessels, starts, stops)
    table: Table = {
        q.VESSEL: numbers,
        q.TREE: vessels.trees[firsts],
        q.KIND: [vessels.forest.segments[first].kind for first in firsts.tolist()],
        q.SEGMENT_COUNT: [len(vessels.chains[number]) for number in numbers.tolist()],
        **measured,
    }
    kinds, members = np.nonzero(
        [(vessels.codes[firsts] == kind.code) if kind else firsts >= 0 for kind in KINDS]
    )
    means = Groups(members, kinds, len(KINDS)).middle_means(measured[q.ARC_CHORD], measured[q.AREA])
    values: Values = {
        Measurement(q.WHOLE_VESSEL_ARC_CHORD, kind=kind): mean
        for kind, mean in zip(KINDS, means.tolist(), strict=True)
    }
    return values, table, _profiles(vessels, numbers, starts, measured[q.LENGTH])


def arcade_angles(vessels: Vessels, landmarks: Landmarks) -> Values:
    """Nothing without a fovea."""
    disc, fovea = landmarks.disc, landmarks.fovea
    if fovea is None:
        return {}
    axis = complex(fovea.x - disc.x, fovea.y - disc.y)
    angles: dict[Kind, list[float]] = {kind: [] for kind in Kind}
    for share in ARCADE_CIRCLES:
        at = vessels.crossings(share * abs(axis) / disc.radius)
        bearings = np.angle(vessels.from_disc[at] * axis.conjugate(), deg=True)
        temporal = (abs(bearings) > ARCADE_BEARINGS[0]) & (abs(bearings) < ARCADE_BEARINGS[1])
        for kind in Kind:
            own = temporal & (vessels.codes[vessels.segment[at]] == kind.code)
            sides = [vessels.filled_widths[at] * (own & (way * bearings > 0)) for way in (1, -1)]
            if all(widths.any() for widths in sides):
                angles[kind].append(sum(abs(bearings[widths.argmax()]) for widths in sides))
    return {
        Measurement(q.ARCADE_ANGLE, kind=kind): float(np.median(own)) if own else None
        for kind, own in angles.items()
    }


def _profiles(vessels: Vessels, numbers: Array, starts: Array, lengths: Array) -> Table:
    """A row for each whole PROFILE_STEP of each vessel."""
    step = PROFILE_STEP * vessels.scale
    counts = (lengths / step).astype(np.intp)
    vessel = np.repeat(np.arange(len(counts)), counts)
    distances = step * (np.arange(len(vessel)) - (counts.cumsum() - counts)[vessel] + 0.5)
    firsts, middles, lasts = (
        np.searchsorted(vessels.arc, vessels.arc[starts[vessel]] + distances + offset, "right") - 1
        for offset in (-step / 2, 0, step / 2)
    )
    return {
        q.VESSEL: numbers[vessel],
        q.DISTANCE: vessels.arc[middles] - vessels.arc[starts[vessel]],
        q.X: vessels.points[middles].real,
        q.Y: vessels.points[middles].imag,
        q.WIDTH: curves.calibres(vessels.widths, firsts, lasts),
    }
