"""Fitting the layered tracer's weights to artery/vein labels.

The labels give each segment's kind, but neither its direction nor its parent. So the fit raises
the probability of all the forests that agree with them. Its gradient is how often each state and
event is expected with the labels, less how often without them.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.learning.tracer_examples import Example
from vesseltrace.tracing.cues import Cues
from vesseltrace.tracing.junctions import EventValues
from vesseltrace.tracing.scoring import (
    ARTERY_SIGN,
    STATES_OF_OUTPUT,
    Output,
    Perceptron,
    Scores,
    TracerWeights,
    beliefs_of,
    score,
)
from vesseltrace.tracing.wirings import EndEvent, PairEvent

HIDDEN = 16
STEPS = 4000  # of one eye each
LEARNING_RATE, WARM_UP, DECAY = 0.02, 20, 0.03
MEAN_RATE, SQUARE_RATE = 0.1, 0.01  # of Adam's running means

# The network has seen the labelled photographs, so its kinds are too good there. Unless they are
# spoilt, the fit learns to copy them, and learns little of the vessels' shapes.
SHRINK = (0.3, 1.0)
NOISE = 3.0  # in log-odds, at the most
NOISE_WAVES, NOISE_FREQUENCY = 16, 2.0  # half of it is shared by neighbours; radians a disc radius


def fit_weights(examples: Sequence[Example], steps: int = STEPS, seed: int = 0) -> TracerWeights:
    """Adam, with decoupled weight decay and a falling rate."""
    rng = np.random.default_rng(seed)
    matrices = _initial(examples[0].cues, rng)
    means, squares = ([np.zeros_like(matrix) for matrix in matrices] for _ in range(2))
    for step in range(1, steps + 1):
        example = _with_noisy_lean(examples[int(rng.integers(len(examples)))], rng)
        slopes = gradient(example, as_weights(matrices))
        rate = LEARNING_RATE * min(step / WARM_UP, 1 - step / steps)
        for matrix, mean, square, slope in zip(matrices, means, squares, slopes, strict=True):
            mean += MEAN_RATE * (slope - mean)
            square += max(SQUARE_RATE, 1 / step) * (slope**2 - square)
            matrix += rate * mean / (np.sqrt(square) + 1e-6)
            matrix[:-1] *= 1 - rate * DECAY
    return as_weights([matrix.round(4) for matrix in matrices])


def as_weights(matrices: Sequence[Array]) -> TracerWeights:
    """From the hidden and the output matrix of the ends, and then those of the pairs."""
    lists = [matrix.tolist() for matrix in matrices]
    return TracerWeights(Perceptron(*lists[:2]), Perceptron(*lists[2:]))


def gradient(example: Example, weights: TracerWeights) -> list[Array]:
    """Of the labels' log-likelihood, for each matrix as `as_weights` takes them."""
    cues, scores = example.cues, score(example.cues, weights)
    states, events = _expected(cues, scores, example.agreement)
    free_states, free_events = _expected(cues, scores, 0.0)
    of_states = np.tensordot(states - free_states, STATES_OF_OUTPUT, ((1, 2), (1, 2)))
    of_evidence = np.tensordot(states - free_states, ARTERY_SIGN, 2)[::2] / 2
    of_trust = np.repeat(of_evidence * scores.evidence / 2, 2)
    of_ends = np.column_stack([events.ends - free_events.ends, of_states, of_trust])
    return [
        *_backward(weights.ends, cues.ends, of_ends),
        *_backward(weights.pairs, cues.pairs, events.pairs - free_events.pairs),
    ]


def _expected(cues: Cues, scores: Scores, agreement: Array | float) -> tuple[Array, EventValues]:
    beliefs = beliefs_of(cues, scores, scores.states_given(scores.evidence) + agreement)
    return beliefs.states(), cues.junctions.expected_events(scores.events, beliefs.patterns())


def _backward(perceptron: Perceptron, cues: Array, slopes: Array) -> list[Array]:
    """From the slopes of its outputs to those of its two matrices."""
    hidden = perceptron.activations(cues)
    of_hidden = slopes @ np.asarray(perceptron.output)[:-1].T * (1 - hidden**2)
    return [
        np.vstack([inputs.T @ outputs, outputs.sum(axis=0)])
        for inputs, outputs in ((cues, of_hidden), (hidden, slopes))
    ]


def _initial(cues: Cues, rng: np.random.Generator) -> list[Array]:
    """A start whose trees lead away from the disc. Labels can't tell that from its reverse."""
    of_ends, of_pairs = (
        rng.normal(0, 0.15, (inputs.shape[1] + 1, HIDDEN)) for inputs in (cues.ends, cues.pairs)
    )
    end_events, states, pair_events = (
        np.zeros((HIDDEN + 1, len(outputs))) for outputs in (EndEvent, Output, PairEvent)
    )
    end_events[-1, [EndEvent.STOPS, EndEvent.STARTS]] = -1, -4
    states[-1, [Output.FUSED, Output.OPPOSED]] = -3, -2
    pair_events[-1, [PairEvent.BRANCHES, PairEvent.RIVALS]] = -0.5, -1
    of_ends[:, 0] = np.arange(len(of_ends)) == cues.end_names.index("leads outwards")
    states[0, [Output.ALONE, Output.FUSED]] = 1.5
    ends = np.hstack([end_events, states])
    return [of_ends, ends, of_pairs, pair_events]


def _with_noisy_lean(example: Example, rng: np.random.Generator) -> Example:
    waves = example.middles @ rng.normal(0, NOISE_FREQUENCY, (2, NOISE_WAVES))
    shared = np.cos(waves + rng.uniform(0, 2 * np.pi, NOISE_WAVES)).sum(axis=1)
    noise = shared / np.sqrt(NOISE_WAVES) + rng.normal(0, np.sqrt(0.5), len(shared))
    cues = example.cues
    lean = cues.lean * rng.uniform(*SHRINK) + rng.uniform(0, NOISE) * noise * cues.solid
    return replace(example, cues=replace(cues, lean=lean))
