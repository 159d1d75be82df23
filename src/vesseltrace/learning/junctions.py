"""Fitting the layered tracer's weights to artery/vein labels.

The labels give each segment's kind, but neither its direction nor its parent. So the fit raises
the probability of all the forests that agree with them. Its gradient is how often each state and
event is expected with the labels, less how often without them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.eye.landmarks import Disc
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.tracing.cues import Cues, gather_cues
from vesseltrace.tracing.flows import FlowBeliefs
from vesseltrace.tracing.junctions import EventValues
from vesseltrace.tracing.layered_graph import layered_graph
from vesseltrace.tracing.scoring import (
    ARTERY_SIGN,
    STATES_OF_OUTPUT,
    Output,
    Perceptron,
    Scores,
    TracerWeights,
    score,
)
from vesseltrace.tracing.skeleton import SkeletonGraph
from vesseltrace.tracing.wirings import EndEvent, Flow, PairEvent

HIDDEN = 16
STEPS, LEARNING_RATE, DECAY = 1500, 0.02, 0.02
LABEL_WEIGHT = 8.0
NOISE = 1.5
SHRINK = (0.3, 1.0)


@dataclass(frozen=True, eq=False)
class Example:
    cues: Cues
    agreement: Array  # (2S, 3, 3) the log-likelihood of the labels, in each state
    middles: Array  # (S, 2) in disc radii from its centre


def example(found: Segmentation, disc: Disc, artery_vein: Array) -> Example:
    """`disc` and the (H, W, 2) labels are in the photograph's pixels."""
    disc = disc.to_working(found.frame)
    graph = layered_graph(found, disc)
    cues = gather_cues(graph, found, disc)
    middles = graph.paths.points[graph.paths.starts + graph.paths.lengths // 2]
    labels = found.frame.coverage(artery_vein) > 64
    return Example(
        cues, _agreement(graph, labels, cues.solid), (middles - (disc.y, disc.x)) / disc.radius
    )


def _agreement(graph: SkeletonGraph, labels: Array, solid: Array) -> Array:
    paths = graph.paths
    reach = np.maximum(paths.along(graph.radius) * 0.6, 1.5 * graph.scale)
    artery, vein = (
        paths.mean(
            paths.along(cv2.distanceTransform((~layer).view(np.uint8), cv2.DIST_L2, 3)) <= reach
        )
        for layer in np.moveaxis(labels, 2, 0).copy()
    )
    present = np.arange(len(Flow)) != Flow.ABSENT
    most = np.maximum(artery, vein)
    # A segment that leaves its junctions' neighbourhood for longer is labelled more surely.
    weight = LABEL_WEIGHT * np.minimum(paths.lengths / graph.scale / 15, 1)
    a, v = ((share / np.maximum(most, 0.3) - 0.65) for share in (artery, vein))
    agreement = a[:, None, None] * present[:, None] + v[:, None, None] * present
    agreement[solid & (most < 0.3)] = -0.3 * (present[:, None] & present)
    agreement[~solid & (most < 0.3)] *= 0.3
    return np.repeat(agreement * weight[:, None, None], 2, axis=0)


def fit_weights(examples: Sequence[Example], steps: int = STEPS, seed: int = 0) -> TracerWeights:
    rng = np.random.default_rng(seed)
    matrices = _initial(examples[0].cues, rng)
    means, squares = ([np.zeros_like(m) for m in matrices] for _ in range(2))
    for step in range(1, steps + 1):
        chosen = _with_noisy_lean(examples[int(rng.integers(len(examples)))], rng)
        rate = LEARNING_RATE * min(step / 20, 1 - step / steps)
        for matrix, mean, square, slope in zip(
            matrices, means, squares, gradient(chosen, _weights(matrices)), strict=True
        ):
            mean += 0.1 * (slope - mean)
            square += max(0.01, 1 / step) * (slope**2 - square)
            matrix += rate * mean / (np.sqrt(square) + 1e-6)
            matrix[:-1] *= 1 - rate * DECAY
    return _weights([matrix.round(4) for matrix in matrices])


def _initial(cues: Cues, rng: np.random.Generator) -> list[Array]:
    """A start whose trees lead away from the disc. Labels can't tell that from its reverse."""
    ends_hidden, pairs_hidden = (
        rng.normal(0, 0.15, (inputs.shape[1] + 1, HIDDEN)) for inputs in (cues.ends, cues.pairs)
    )
    ends = np.zeros((HIDDEN + 1, len(EndEvent) + len(Output)))
    pairs = np.zeros((HIDDEN + 1, len(PairEvent)))
    ends[-1, : len(EndEvent)] = -1, -4
    ends[-1, len(EndEvent) :] = 0, -3, -2, 0, 0
    pairs[-1] = 0, -0.5, 0, -1
    ends_hidden[:, 0] = 0
    ends_hidden[6, 0] = 1
    ends[0, [2, 3]] = 1.5
    return [ends_hidden, ends, pairs_hidden, pairs]


def _weights(matrices: list[Array]) -> TracerWeights:
    lists = [matrix.tolist() for matrix in matrices]
    return TracerWeights(Perceptron(*lists[:2]), Perceptron(*lists[2:]))


def _with_noisy_lean(example: Example, rng: np.random.Generator) -> Example:
    waves = rng.normal(0, 2.0, (2, 16))
    field = np.cos(example.middles @ waves + rng.uniform(0, 2 * np.pi, 16)).sum(axis=1) / np.sqrt(8)
    noise = (field + rng.normal(size=len(field))) / np.sqrt(2)
    lean = (
        example.cues.lean * rng.uniform(*SHRINK) + NOISE * rng.random() * noise * example.cues.solid
    )
    return replace(example, cues=replace(example.cues, lean=lean))


def gradient(example: Example, weights: TracerWeights) -> list[Array]:
    """Of the labels' log-likelihood, for each matrix."""
    cues, scores = example.cues, score(example.cues, weights)
    (states, events), (free_states, free_events) = (
        _expected(cues, scores, labels) for labels in (example.agreement, 0.0)
    )
    states -= free_states
    of_states = np.tensordot(states, STATES_OF_OUTPUT, ((1, 2), (1, 2)))
    of_trust = np.tensordot(states, ARTERY_SIGN, 2) * scores.evidence / 4
    of_ends = np.column_stack([events.ends - free_events.ends, of_states, of_trust])
    return [
        *_backward(weights.ends, cues.ends, of_ends),
        *_backward(weights.pairs, cues.pairs, events.pairs - free_events.pairs),
    ]


def _expected(cues: Cues, scores: Scores, agreement: Array | float) -> tuple[Array, EventValues]:
    beliefs = FlowBeliefs(
        cues.junctions,
        cues.junctions.pattern_weights(scores.events),
        scores.states_given(scores.evidence) + agreement,
        cues.distances,
    )
    return beliefs.states(), cues.junctions.expected_events(scores.events, beliefs.patterns())


def _backward(perceptron: Perceptron, cues: Array, slopes: Array) -> list[Array]:
    """From the slopes of its outputs to those of its two matrices."""
    hidden = perceptron.activations(cues)
    of_hidden = slopes @ np.asarray(perceptron.output)[:-1].T * (1 - hidden**2)
    return [
        np.vstack([inputs.T @ outputs, outputs.sum(axis=0)])
        for inputs, outputs in ((cues, of_hidden), (hidden, slopes))
    ]
