"""Finding trees for the vessels that reach no root.

Once its kind is known, such a vessel can look further for its parent than a loose end could.
"""

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.eye.branches import Branch, Branches
from vesseltrace.eye.forest import Forest
from vesseltrace.tracing.bridging import bridge_costs
from vesseltrace.tracing.skeleton import DIRECTION_SPAN, unit

# Lengths are pixels at DRIVE's scale.
MAX_GAP = 40.0  # a longer straight line would be invented vessel
MAX_COST = 200.0


def with_orphans_adopted(forest: Forest, probability: Array, scale: float) -> Forest:
    """Each hangs from the vessel of its kind that is cheapest to reach, or starts from the disc."""
    branches, disc = Branches(forest), forest.disc
    orphans = [root for root in branches.roots if not root.tree]
    for orphan in sorted(orphans, key=lambda root: float(disc.distance(root.points[0]))):
        tip = orphan.points[0]
        kin = [branch for branch in branches if branch.tree and branch.kind == orphan.kind]
        points = np.concatenate([np.zeros((0, 2), int), *(branch.points for branch in kin)])
        near = np.flatnonzero(np.hypot(*(points - tip).T) <= MAX_GAP * scale)
        rim = (disc.y, disc.x) + disc.radius * unit((tip - (disc.y, disc.x))[None])
        targets = np.concatenate([points[near], rim])
        costs = _costs(orphan, targets, probability, scale)
        best = int(costs.argmin())
        if costs[best] > MAX_COST:
            continue
        if best == len(near):
            branches.start_tree(orphan)
        else:
            sizes = np.array([len(branch.points) for branch in kin])
            owner = int(np.searchsorted(sizes.cumsum(), near[best], side="right"))
            branches.attach(orphan, kin[owner], int(near[best] - sizes[:owner].sum()))
            branches.heal(kin[owner])
    return branches.forest()


def _costs(orphan: Branch, targets: Array, probability: Array, scale: float) -> Array:
    tip, ahead = orphan.points[0], orphan.points[: round(DIRECTION_SPAN * scale) + 2][-1]
    targets = targets.clip(0, np.array(probability.shape) - 1)
    turns = np.arccos((unit(targets - tip) @ unit((tip - ahead)[None])[0]).clip(-1, 1))
    costs = bridge_costs(np.broadcast_to(tip, targets.shape), targets, turns, probability) / scale
    return np.where(np.hypot(*(targets - tip).T) <= MAX_GAP * scale, costs, np.inf)
