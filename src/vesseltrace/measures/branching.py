"""How the trees branch: Strahler orders, bifurcations and their angles."""

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.measures import quantities as q
from vesseltrace.measures.quantities import Quantity
from vesseltrace.measures.vessels import Vessels

# In pixels at DRIVE's scale: how far beyond the parent's radius the daughters have parted, and
# the length from there over which a daughter's heading is taken.
PARTING, HEADING_LENGTH = 2.0, 16.0
HEADING_POINTS = 9


def branching(vessels: Vessels) -> dict[Quantity, Array]:
    """For each segment, about the branching at its far end."""
    children = vessels.forest.children()
    rooted = vessels.trees > 0
    forks = np.flatnonzero(rooted & np.array([len(below) > 1 for below in children], bool))
    pairs = np.array([fork for fork in forks.tolist() if len(children[fork]) == 2], np.intp)
    daughters = np.array([children[fork] for fork in pairs.tolist()], np.intp).reshape(-1, 2)
    angles = np.full(len(children), np.nan)
    angles[pairs] = _angles(vessels, pairs, daughters)
    return {
        q.STRAHLER: np.where(rooted, strahler_orders(children), np.nan),
        q.BIFURCATIONS: np.bincount(forks, minlength=len(children)).astype(float),
        q.BRANCHING_ANGLE: angles,
    }


def strahler_orders(children: list[list[int]]) -> list[int]:
    """Children come after their parents."""
    orders = [1] * len(children)
    for index in reversed(range(len(children))):
        if below := [orders[child] for child in children[index]]:
            orders[index] = max(below) + (below.count(max(below)) > 1)
    return orders


def _angles(vessels: Vessels, parents: Array, daughters: Array) -> Array:
    """In degrees, between the (n, 2) `daughters`, each followed along its whole vessel."""
    if not len(parents):
        return np.zeros(0)
    parted = PARTING * vessels.scale + np.nan_to_num(vessels.calibres[parents]) / 2
    begins = vessels.arc[vessels.starts[daughters]] + parted[:, None]
    along = np.linspace(0, HEADING_LENGTH * vessels.scale, HEADING_POINTS)
    points = np.interp(begins[..., None] + along, vessels.arc, vessels.points)
    headings = points @ (along - along.mean())  # the slope of a fitted line
    ends = vessels.arc[vessels.extents[1] - 1][vessels.vessel[daughters]]
    angles = np.abs(np.angle(headings[:, 0] * headings[:, 1].conj(), deg=True))
    return np.where((begins + along[-1] < ends).all(axis=1), angles, np.nan)
