"""The layered tracer: a forest of arteries and one of veins, with kinds and trees as one decision.

docs/tracing.md describes it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from vesseltrace.arrays import Array, Mask
from vesseltrace.eye.forest import Forest
from vesseltrace.eye.kinds import Kind
from vesseltrace.eye.landmarks import Disc
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.tracing.adoption import with_orphans_adopted
from vesseltrace.tracing.cues import Cues, gather_cues
from vesseltrace.tracing.flows import FlowBeliefs
from vesseltrace.tracing.fused import side_by_side
from vesseltrace.tracing.growing import Layer, grow
from vesseltrace.tracing.layered_graph import layered_graph
from vesseltrace.tracing.scoring import IMPOSSIBLE, Scores, TracerWeights, score
from vesseltrace.tracing.skeleton import SkeletonGraph
from vesseltrace.tracing.wirings import Flow

# Lengths are pixels at DRIVE's scale.
ROOT_REACH = 6.0  # beyond the disc's rim
MIN_LEAF, SOLID_SHARE = 4.0, 0.7  # an end branch with less of both inside the mask is noise

OVERRULING = 20.0  # on the maps' evidence, to leave the shapes no say in the kinds
CONFIDENCE_SLOPE = 0.5


@dataclass(frozen=True)
class Options:
    """Each part can be switched off, for the ablation."""

    bridges: bool = True
    joint_kinds: bool = True  # or else each segment takes the maps' kind, and trees follow
    shared_segments: bool = True
    trust: float = 0.5  # in the maps' kinds, as a factor on their fitted weight


def trace_layers(
    found: Segmentation, disc: Disc, weights: TracerWeights, options: Options
) -> Forest:
    """`disc` and the forest are in the working frame."""
    graph = layered_graph(found, disc, options.bridges)
    if not len(graph.paths):
        return Forest(disc, ())
    cues = gather_cues(graph, found, disc)
    scores = score(cues, weights)
    patterns = cues.junctions.pattern_weights(scores.events)
    states = _state_scores(cues, scores, options)
    beliefs = FlowBeliefs(cues.junctions, patterns, states, cues.distances)
    confidences = _confidences(beliefs.states()[::2])
    flows = beliefs.decide()

    courses = side_by_side(graph, found, (flows[::2] != Flow.ABSENT).all(axis=1))
    outwards = np.argsort(cues.distances, kind="stable")
    rooted = cues.distances <= disc.radius + ROOT_REACH * graph.scale
    wanted = _seen(graph, found)
    layers = [
        Layer(
            kind,
            *courses[kind],
            pieces=outwards[flows[outwards, kind.layer] == Flow.LEAVES],
            feeders=cues.junctions.feeders(scores.events, flows[:, kind.layer]),
            rooted=rooted,
            wanted=wanted,
            confidence=confidences[kind],
        )
        for kind in Kind
    ]
    forest = Forest(disc, grow(graph, layers))
    return (
        with_orphans_adopted(forest, found.probability, graph.scale) if options.bridges else forest
    )


def _state_scores(cues: Cues, scores: Scores, options: Options) -> Array:
    trust = options.trust if options.joint_kinds else OVERRULING
    states = scores.states_given((trust * scores.evidence).clip(IMPOSSIBLE, -IMPOSSIBLE))
    # A label says which kind is there. The other may still pass beneath it.
    stated = np.repeat(cues.stated, 2)
    states[stated > 0, Flow.ABSENT, :] += IMPOSSIBLE
    states[stated < 0, :, Flow.ABSENT] += IMPOSSIBLE
    if not options.shared_segments:
        states[:, Flow.ARRIVES :, Flow.ARRIVES :] = 2 * IMPOSSIBLE
    return states


def _confidences(states: Array) -> dict[Kind, Array]:
    """(S,) for each kind, the probability that a vessel traced there as that kind is of it."""
    vessel = np.maximum(1 - states[:, Flow.ABSENT, Flow.ABSENT], 1e-9)
    present = {
        Kind.ARTERY: states[:, Flow.ARRIVES :].sum(axis=(1, 2)),
        Kind.VEIN: states[:, :, Flow.ARRIVES :].sum(axis=(1, 2)),
    }
    return {
        kind: expit(CONFIDENCE_SLOPE * logit((share / vessel).clip(1e-6, 1 - 1e-6)))
        for kind, share in present.items()
    }


def _seen(graph: SkeletonGraph, found: Segmentation) -> Mask:
    """(S,) the segments that the mask bears out. Others serve only as bridges."""
    share = graph.paths.mean(graph.paths.along(found.probability) > 0.5)
    return np.asarray(
        (share >= SOLID_SHARE) | (share * graph.paths.lengths >= MIN_LEAF * graph.scale)
    )
