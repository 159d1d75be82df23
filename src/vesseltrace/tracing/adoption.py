"""Finding trees for the vessels that reach no root.

Once its kind is known, such an orphan can look further for its parent than a loose end could.
"""

import numpy as np
from scipy.spatial import KDTree

from vesseltrace.arrays import Array
from vesseltrace.eye.branches import Branch, Branches
from vesseltrace.eye.forest import Forest
from vesseltrace.eye.kinds import Kind
from vesseltrace.tracing.bridging import bridge_costs, cheapest_of_each
from vesseltrace.tracing.maps import Maps
from vesseltrace.tracing.skeleton import DIRECTION_SPAN, unit

# At DRIVE's scale.
MAX_GAP = 40.0  # a longer straight line would be invented vessel
MAX_COST = 250.0


def with_orphans_adopted(forest: Forest, maps: Maps) -> Forest:
    """Each hangs from the vessel of its kind that is cheapest to reach, or starts from the disc."""
    branches = Branches(forest)
    everything = list(branches)
    last_tree = max((branch.tree for branch in everything), default=0)
    for kind in Kind:
        orphans = [root for root in branches.roots if not root.tree and root.kind == kind]
        kin = [branch for branch in everything if branch.tree and branch.kind == kind]
        if not orphans:
            continue
        points = np.concatenate([np.zeros((0, 2), int), *(branch.points for branch in kin)])
        starts = np.cumsum([0, *(len(branch.points) for branch in kin)])
        # From the last point backwards, since attaching cuts a parent short.
        for target, orphan in sorted(_targets(orphans, points, maps), reverse=True):
            if target >= len(points):
                last_tree += 1
                branches.set_tree(orphans[orphan], last_tree)
            else:
                parent = int(np.searchsorted(starts, target, side="right")) - 1
                branches.attach(orphans[orphan], kin[parent], target - int(starts[parent]))
                branches.heal(kin[parent])
    return branches.forest()


def _targets(orphans: list[Branch], points: Array, maps: Maps) -> list[tuple[int, int]]:
    """An index into `points`, or past them for the disc's rim, with the orphan's own index."""
    span, centre = round(DIRECTION_SPAN * maps.scale) + 1, (maps.disc.y, maps.disc.x)
    tips = np.array([orphan.points[0] for orphan in orphans])
    headings = unit(tips - [orphan.points[: span + 1][-1] for orphan in orphans])
    rim = maps.pixels(centre + maps.disc.radius * unit(tips - centre))
    targets = np.concatenate([points, rim])
    near = KDTree(tips).sparse_distance_matrix(
        KDTree(targets, balanced_tree=False), MAX_GAP * maps.scale, output_type="ndarray"
    )
    orphan, target = near["i"], near["j"]
    cosines = np.einsum("ij,ij->i", unit(targets[target] - tips[orphan]), headings[orphan])
    turns = np.arccos(cosines.clip(-1, 1))
    costs = bridge_costs(tips[orphan], targets[target], turns, maps.probability) / maps.scale
    chosen = cheapest_of_each(orphan, costs, MAX_COST)
    return list(zip(target[chosen].tolist(), orphan[chosen].tolist(), strict=True))
