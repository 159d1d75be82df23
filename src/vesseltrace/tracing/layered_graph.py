"""The skeleton graph that the layered tracer works on."""

from dataclasses import replace

import numpy as np

from vesseltrace.tracing.bridging import bridge_gaps, with_faint_ridges
from vesseltrace.tracing.maps import Maps
from vesseltrace.tracing.skeleton import (
    SkeletonGraph,
    distance_map,
    skeleton_graph,
    thin,
    without_spurs,
)
from vesseltrace.tracing.wirings import MAX_DEGREE

# `make bench ARGS=kinds` tries other values of MERGE and ROOT_INSET.
MERGE = 1.5  # thinning parts a crossing into two forks, up to about this many widths apart
# Lengths are pixels at DRIVE's scale.
ROOT_INSET = 2.0  # a fork on the disc's rim is still one tree
MIN_GAP = 3.0  # a shorter dip of the probability is no gap
MIN_KIND_RUN = 8.0  # a shorter stretch of the other kind is the shadow of a crossing


def layered_graph(maps: Maps, bridges: bool = True) -> SkeletonGraph:
    """Segments also end at gaps, and where the maps' kind changes.

    What looks like one vessel there may be the tips of an artery and a vein.
    """
    probability, scale = maps.probability, maps.scale
    mask = with_faint_ridges(probability, scale) if bridges else probability > 0.5
    skeleton = bridge_gaps(thin(mask), probability, scale) if bridges else thin(mask)
    radius = np.maximum(distance_map(mask), 1)
    skeleton = without_spurs(skeleton, radius, scale)
    inner = replace(maps.disc, radius=maps.disc.radius - ROOT_INSET * scale)
    graph = skeleton_graph(skeleton, radius, inner, scale, MERGE, MAX_DEGREE)
    graph = graph.split(graph.paths.along(probability) > 0.5, MIN_GAP * scale)
    lean, _ = maps.kind_odds(graph.paths.points)
    return graph.split(lean > 0, MIN_KIND_RUN * scale)
