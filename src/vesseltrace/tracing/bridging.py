"""The skeleton of a probability map, carried across the gaps of its mask."""

import cv2
import numpy as np

from vesseltrace.arrays import Array, Mask
from vesseltrace.jit import compiled
from vesseltrace.morphology import touching, without_small_holes
from vesseltrace.tracing.skeleton import DIRECTION_SPAN, retinal_paths, unit

# Lengths and areas are at DRIVE's scale.
FAINT = 0.12  # the least probability that a ridge is followed at
RIDGE_BLUR, RIDGE_CONTRAST = 1.5, 1.1  # a ridge stands this far above its blurred surroundings
PINHOLE = 6

MIN_LOOSE_PATH = 4  # points; a shorter path has no heading
MIN_GAP = 2  # pixels at any scale; a closer point touches the tip already
MAX_GAP = 20.0
MAX_TURN = np.radians(50)
MAX_COST = 25.0  # see `make bench ARGS=kinds`
PIXEL_COST = 0.5  # of a pixel of sure vessel, to which a fainter one adds its surprise
LEAST_PROBABILITY = 0.01  # bounds the surprise
TURN_COST = 2.0  # per squared radian, as a share of the straight bridge's cost
LOOSE_END_DISCOUNT = 0.5  # two loose ends that face each other are likely one vessel
SAMPLES = np.linspace(0.1, 0.9, 7)  # along a bridge, where its surprise is read


def with_faint_ridges(probability: Array, scale: float) -> Mask:
    """The mask and the ridges that continue it. A plain low threshold would fuse neighbours."""
    mask = probability > 0.5
    around = cv2.GaussianBlur(probability, (0, 0), RIDGE_BLUR * scale)
    ridges = (probability > FAINT) & (probability > RIDGE_CONTRAST * around)
    return without_small_holes(touching(mask | ridges, mask), PINHOLE * scale**2)


def bridge_gaps(skeleton: Mask, probability: Array, scale: float) -> Mask:
    """Extend each loose end to the skeleton pixel ahead that is cheapest to reach."""
    paths = retinal_paths(skeleton)
    is_loose = cv2.boxFilter(skeleton.view(np.uint8), -1, (3, 3), normalize=False) == 2
    loose = is_loose[tuple(paths.tips.T)] & (paths.end_lengths >= MIN_LOOSE_PATH)
    if not loose.any():
        return skeleton
    tips = paths.tips[loose]
    headings = unit(tips - paths.points[paths.inside(DIRECTION_SPAN * scale)[loose]])
    tip, targets, turns = _ahead(tips, headings, skeleton, MAX_GAP * scale)
    costs = bridge_costs(tips[tip], targets, turns, probability) / scale
    costs *= np.where(is_loose[tuple(targets.T)], LOOSE_END_DISCOUNT, 1)

    cheapest = cheapest_of_each(tip, costs, MAX_COST)
    bridged, used = skeleton.astype(np.uint8), set()
    for start, stop in np.stack([tips[tip[cheapest]], targets[cheapest]], axis=1).tolist():
        if tuple(start) not in used:
            cv2.line(bridged, start[::-1], stop[::-1], 1)
            used |= {tuple(start), tuple(stop)}
    return bridged.view(bool)


def _ahead(
    tips: Array, headings: Array, skeleton: Mask, reach: float
) -> tuple[Array, Array, Array]:
    """Each tip and pixel within `reach` and MAX_TURN: the tip's index, the pixel, and the turn."""
    points = np.column_stack(np.divmod(np.flatnonzero(skeleton), skeleton.shape[1]))
    bands = np.searchsorted(points[:, 0], tips[:, :1] + (-reach, reach + 1))
    pairs = np.empty((np.diff(bands).sum(), 2), np.intp)
    tip, point = pairs[: _fill_pairs(tips, points, bands, reach, pairs)].T
    targets = points.take(point, axis=0)
    ways = targets - tips.take(tip, axis=0)
    cosines = np.einsum("ij,ij->i", unit(ways), headings.take(tip, axis=0))
    ahead = cosines > np.cos(MAX_TURN)
    return tip[ahead], targets[ahead], np.arccos(np.minimum(cosines[ahead], 1))


@compiled
def _fill_pairs(tips: Array, points: Array, bands: Array, reach: float, pairs: Array) -> int:
    """With each tip and those points of its band that are in `reach`. Returns how many."""
    count = 0
    for tip in range(len(tips)):
        for point in range(bands[tip, 0], bands[tip, 1]):
            down, right = points[point, 0] - tips[tip, 0], points[point, 1] - tips[tip, 1]
            if MIN_GAP**2 <= down**2 + right**2 <= reach**2:
                pairs[count, 0], pairs[count, 1] = tip, point
                count += 1
    return count


def bridge_costs(starts: Array, stops: Array, turns: Array, probability: Array) -> Array:
    """Each line's length, weighted by how unlike a vessel the map is along it, and by its turn."""
    samples = np.rint(starts[:, None] + SAMPLES[:, None] * (stops - starts)[:, None]).astype(int)
    surprise = -np.log(probability[samples[..., 0], samples[..., 1]] + LEAST_PROBABILITY)
    straight = np.hypot(*(stops - starts).T) * (PIXEL_COST + surprise.mean(axis=1))
    return np.asarray(straight * (1 + TURN_COST * turns**2))


def cheapest_of_each(owners: Array, costs: Array, limit: float) -> Array:
    """The index of each owner's least cost, if that is within `limit`; the cheapest come first."""
    order = np.flatnonzero(costs <= limit)
    order = order[np.argsort(costs[order], kind="stable")]
    return np.asarray(order[np.sort(np.unique(owners[order], return_index=True)[1])])
