"""The junction model: the log-odds that two segments which meet belong to one vessel tree."""

import cv2
import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.tracing.skeleton import SkeletonGraph

CUES = (
    "constant",
    "straightness",
    "straightness, both not the straightest choice",
    "crossing",
    "straightness at a crossing",
    "width mismatch",
    "width mismatch at a crossing",
    "overlap",
    "straightness at an overlap",
    "acute",
    "shortness",
    "no branching",
    "faintness",
    "straightness at a gap",
)


def link_cues(graph: SkeletonGraph, kinds: Array, vessel: Array) -> Array:
    """(P, len(CUES)) for `graph.pairs`."""
    first, second = graph.pairs.T
    straight = -(graph.inward[first] * graph.inward[second]).sum(axis=1)
    straightest = np.full(len(graph.junction), -1.0)
    np.maximum.at(straightest, graph.pairs.ravel(), np.repeat(straight, 2))
    regret = np.minimum(straightest[first], straightest[second]) - straight
    crossing = graph.degree[first] > 3

    def mismatch(values: Array) -> Array:
        means = graph.mean(values)
        return np.asarray(np.abs(means[first // 2] - means[second // 2]))

    width = mismatch(np.log(graph.along(graph.radius) + 0.5))
    both = cv2.dilate(np.minimum(kinds[..., 0], kinds[..., 1]) * (vessel > 0.5), np.ones((3, 3)))
    at_tips = both[tuple(graph.tips.T)]
    overlap = np.maximum(at_tips[first], at_tips[second])
    shortest = graph.lengths[graph.pairs // 2].min(axis=1, initial=10**9) / graph.scale
    faint = graph.mean(np.maximum(1 - 2 * graph.along(vessel), 0))[graph.pairs // 2].max(axis=1)
    return np.column_stack(
        [
            np.ones(len(first)),
            straight,
            regret,
            crossing,
            straight * crossing,
            width,
            width * crossing,
            overlap,
            straight * overlap,
            np.maximum(-straight, 0),
            np.exp(-shortest / 8),
            graph.degree[first] == 2,
            faint,
            straight * faint,
        ]
    )
