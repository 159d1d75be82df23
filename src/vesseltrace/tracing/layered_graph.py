"""The skeleton graph that the layered tracer works on."""

from dataclasses import replace

import numpy as np

from vesseltrace.eye.landmarks import Disc
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.tracing.bridging import bridge_gaps, with_faint_ridges
from vesseltrace.tracing.cues import kind_odds
from vesseltrace.tracing.skeleton import (
    SkeletonGraph,
    distance_map,
    skeleton_graph,
    thin,
    without_spurs,
)
from vesseltrace.tracing.wirings import MAX_DEGREE

# Lengths are pixels at DRIVE's scale.
MERGE = 1.5  # thinning parts a crossing into two forks, about this many radii apart
ROOT_INSET = 2.0  # a fork on the disc's rim is still one tree
MIN_GAP = 3.0  # a shorter dip of the probability is no gap
MIN_KIND_RUN = 8.0  # a shorter stretch of the other kind is the shadow of a crossing


def eye_scale(found: Segmentation, disc: Disc) -> float:
    return found.frame.scale


def layered_graph(found: Segmentation, disc: Disc, bridges: bool = True) -> SkeletonGraph:
    """Segments also end at gaps, and where the maps' kind changes.

    What looks like one vessel there may be the tips of an artery and a vein.
    """
    probability, scale = found.probability, eye_scale(found, disc)
    mask = with_faint_ridges(probability, scale) if bridges else probability > 0.5
    skeleton = bridge_gaps(thin(mask), probability, scale) if bridges else thin(mask)
    radius = np.maximum(distance_map(mask), 1)
    skeleton = without_spurs(skeleton, radius, scale)
    inner = replace(disc, radius=disc.radius - ROOT_INSET * scale)
    graph = skeleton_graph(skeleton, radius, inner, scale, MERGE, MAX_DEGREE)
    graph = graph.split((graph.paths.along(probability) > 0.5).astype(int), MIN_GAP * scale)
    lean, _ = kind_odds(found, graph.paths.points)
    return graph.split((lean > 0).astype(int), MIN_KIND_RUN * scale)
