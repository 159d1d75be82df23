"""How the trees branch: Strahler orders, bifurcations and their angles."""

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.measures import quantities as q
from vesseltrace.measures.quantities import Quantity
from vesseltrace.measures.units import Unit
from vesseltrace.measures.vessels import Vessels

# In pixels at DRIVE's scale: how far beyond the parent's radius the daughters have parted, and
# the length from there over which a daughter's heading is taken.
PARTING, HEADING_LENGTH = 2.0, 16.0
HEADING_POINTS = 9
# What passes for a fork is often a twig of noise, or a crossing vessel with one half lost. So an
# angle counts in full only with both daughters this long, and less as it nears a straight line,
# or a single vessel that was traced twice.
SURE_LENGTH = 60.0
NARROWEST_ANGLE, SURE_ANGLES, WIDEST_ANGLE = 10.0, (25.0, 110.0), 160.0
ANGLE_WEIGHT = Quantity("angle_weight", Unit.NONE, "weight", "How much an angle counts in a mean")


def branching(vessels: Vessels) -> dict[Quantity, Array]:
    """For each segment, about the branching at its far end."""
    children = vessels.forest.children()
    rooted = vessels.trees > 0
    forks = np.flatnonzero(rooted & np.array([len(below) > 1 for below in children], bool))
    pairs = np.array([fork for fork in forks.tolist() if len(children[fork]) == 2], np.intp)
    daughters = np.array([children[fork] for fork in pairs.tolist()], np.intp).reshape(-1, 2)
    angles, weights = np.full((2, len(children)), np.nan)
    if len(pairs):
        angles[pairs], weights[pairs] = _angles(vessels, pairs, daughters)
    return {
        q.STRAHLER: np.where(rooted, strahler_orders(children), np.nan),
        q.BIFURCATIONS: np.bincount(forks, minlength=len(children)).astype(float),
        q.BRANCHING_ANGLE: angles,
        ANGLE_WEIGHT: weights,
    }


def strahler_orders(children: list[list[int]]) -> list[int]:
    """Children come after their parents."""
    orders = [1] * len(children)
    for index in reversed(range(len(children))):
        if below := [orders[child] for child in children[index]]:
            orders[index] = max(below) + (below.count(max(below)) > 1)
    return orders


def _angles(vessels: Vessels, parents: Array, daughters: Array) -> tuple[Array, Array]:
    """The degrees between the (n, 2) `daughters`, and each angle's weight.

    A daughter is followed along its whole vessel, so a twig that leaves it doesn't cut it short.
    """
    parted = PARTING * vessels.scale + np.nan_to_num(vessels.calibres[parents]) / 2
    starts, stops = vessels.starts[daughters], vessels.extents[1][vessels.vessel[daughters]]
    along = np.linspace(0, HEADING_LENGTH * vessels.scale, HEADING_POINTS)
    places = (vessels.arc[starts] + parted[:, None])[..., None] + along
    headings = np.interp(places, vessels.arc, vessels.points) @ (along - along.mean())  # a fit
    angles = np.abs(np.angle(headings[:, 0] * headings[:, 1].conj(), deg=True))
    shorter = vessels.lengths(starts, stops).min(axis=1)
    weights = np.minimum(shorter / (SURE_LENGTH * vessels.scale), 1) ** 2
    weights *= np.interp(angles, (NARROWEST_ANGLE, *SURE_ANGLES, WIDEST_ANGLE), (0, 1, 1, 0))
    return np.where((shorter > parted + along[-1]) & (weights > 0), angles, np.nan), weights
