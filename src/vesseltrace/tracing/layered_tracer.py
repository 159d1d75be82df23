"""The layered tracer: a forest of arteries and one of veins, with kinds and trees as one decision.

docs/tracing.md describes it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from vesseltrace.arrays import Array, Mask
from vesseltrace.eye.forest import Forest
from vesseltrace.eye.kinds import Kind
from vesseltrace.tracing.adoption import with_orphans_adopted
from vesseltrace.tracing.cues import Cues, gather_cues
from vesseltrace.tracing.fused import side_by_side
from vesseltrace.tracing.growing import Layer, grow
from vesseltrace.tracing.layered_graph import layered_graph
from vesseltrace.tracing.maps import Maps
from vesseltrace.tracing.scoring import IMPOSSIBLE, Scores, TracerWeights, beliefs_of, score
from vesseltrace.tracing.skeleton import SkeletonGraph
from vesseltrace.tracing.wirings import Flow

# Lengths are pixels at DRIVE's scale.
MIN_LEAF, SOLID_SHARE = 4.0, 0.7  # an end branch with less of both inside the mask is noise

MAX_EVIDENCE = 30.0  # in log-odds; well short of what a person's label counts for
# Beliefs count the evidence in loops twice, and so are too sure. `make bench ARGS=kinds` chooses
# these factors on their log-odds, for a twig's width and a trunk's, and also `Options.trust`.
CONFIDENCE_SLOPES, SLOPE_WIDTHS = (0.42, 0.8), (2.0, 4.0)
SUREST = 1e-4  # a belief nearer to 0 or 1 is no surer: some labels and masks are plain wrong


@dataclass(frozen=True)
class Options:
    """Each part can be switched off, for the ablation."""

    bridges: bool = True
    joint_kinds: bool = True  # or else each segment takes the maps' kind, and trees follow
    shared_segments: bool = True
    trust: float = 1.0  # in the maps' kinds, as a factor on their fitted weight


def trace_layers(maps: Maps, weights: TracerWeights, options: Options) -> Forest:
    """Draw the graph, decide where each kind flows through it, and grow the forest from that."""
    graph = layered_graph(maps, options.bridges)
    if not len(graph.paths):
        return Forest(maps.disc, ())
    cues = gather_cues(graph, maps)
    scores = score(cues, weights)
    beliefs = beliefs_of(cues, scores, _state_scores(cues, scores, options))
    confidences = _confidences(graph, beliefs.states()[::2])
    flows = beliefs.decide()

    fused = (flows[::2] != Flow.ABSENT).all(axis=1)
    courses = side_by_side(graph, maps, fused, cues.contrast)
    outwards = np.argsort(cues.distances, kind="stable")
    layers = [
        Layer(
            kind,
            *courses[kind],
            pieces=outwards[flows[outwards, kind.layer] == Flow.LEAVES],
            feeders=cues.junctions.feeders(scores.events, flows[:, kind.layer]),
            confidence=confidences[kind],
        )
        for kind in Kind
    ]
    forest = Forest(maps.disc, grow(graph, layers, cues.rooted, _seen(graph, maps)))
    return with_orphans_adopted(forest, maps) if options.bridges else forest


def _state_scores(cues: Cues, scores: Scores, options: Options) -> Array:
    evidence = options.trust * scores.evidence
    if not options.joint_kinds:
        evidence = MAX_EVIDENCE * np.sign(cues.lean) * cues.solid
    states = scores.states_given(evidence.clip(-MAX_EVIDENCE, MAX_EVIDENCE))
    # A label says which kind is there. The other may still pass beneath it.
    stated_artery, stated_vein = np.repeat(cues.stated, 2, axis=0).T
    states[stated_artery, Flow.ABSENT, :] += IMPOSSIBLE
    states[stated_vein, :, Flow.ABSENT] += IMPOSSIBLE
    if not options.shared_segments:
        states[:, Flow.ARRIVES :, Flow.ARRIVES :] = 2 * IMPOSSIBLE
    return states


def _confidences(graph: SkeletonGraph, states: Array) -> dict[Kind, Array]:
    """(S,) for each kind, the probability that a vessel traced there as that kind is of it."""
    widths = graph.paths.mean(graph.widths(graph.paths.points)) / graph.scale
    slopes = np.interp(widths, SLOPE_WIDTHS, CONFIDENCE_SLOPES)
    vessel = np.maximum(1 - states[:, Flow.ABSENT, Flow.ABSENT], 1e-9)
    present = {
        Kind.ARTERY: states[:, Flow.ARRIVES :].sum(axis=(1, 2)),
        Kind.VEIN: states[:, :, Flow.ARRIVES :].sum(axis=(1, 2)),
    }
    return {
        kind: expit(slopes * logit((share / vessel).clip(SUREST, 1 - SUREST)))
        for kind, share in present.items()
    }


def _seen(graph: SkeletonGraph, maps: Maps) -> Mask:
    """(S,) the segments that the mask bears out. Others serve only as bridges."""
    share = graph.paths.mean(graph.paths.along(maps.probability) > 0.5)
    return np.asarray(
        (share >= SOLID_SHARE) | (share * graph.paths.lengths >= MIN_LEAF * graph.scale)
    )
