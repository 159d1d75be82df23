"""From cues to the scores of segments' states and junctions' events, by small perceptrons."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from pathlib import Path

import numpy as np

from vesseltrace import stored
from vesseltrace.arrays import Array
from vesseltrace.tracing.cues import Cues
from vesseltrace.tracing.flows import FlowBeliefs, from_far_end
from vesseltrace.tracing.junctions import EventValues
from vesseltrace.tracing.pixel_paths import at_far_end
from vesseltrace.tracing.wirings import EndEvent, Flow

SHIPPED = Path(__file__).parents[1] / "models" / "tracer.json"
IMPOSSIBLE = -60.0  # a log-weight
BACKFLOW = -6.0  # for a vessel that ends in the disc, as one fed by a loop of the mask would


class Output(IntEnum):
    """What the ends' perceptron scores, after the `EndEvent`s. A segment sums its two ends'."""

    ALONE = 0  # one vessel leaves by this end
    FUSED = 1  # an artery and a vein do
    OPPOSED = 2  # one leaves and the other arrives, as in some crossings
    EMPTY = 3  # it is no vessel
    TRUST = 4  # the logarithm of the weight that the maps' lean gets


def _state_masks() -> tuple[Array, Array]:
    """Which states each `Output` before TRUST scores, and each state's sign as artery or vein."""
    artery, vein = np.indices((len(Flow), len(Flow)))
    leaving = (artery == Flow.LEAVES).astype(int) + (vein == Flow.LEAVES)
    present = (artery != Flow.ABSENT).astype(int) + (vein != Flow.ABSENT)
    masks = [
        (present == 1) & (leaving == 1),
        leaving == 2,
        (present == 2) & (leaving == 1),
        present == 0,
    ]
    return np.array(masks, float), (artery != Flow.ABSENT).astype(float) - (vein != Flow.ABSENT)


STATES_OF_OUTPUT, ARTERY_SIGN = _state_masks()


@dataclass(frozen=True)
class Perceptron:
    """One hidden layer. Each matrix has a row for each input, and a last one of biases."""

    hidden: list[list[float]]
    output: list[list[float]]

    def activations(self, cues: Array) -> Array:
        return np.tanh(affine(cues, np.asarray(self.hidden)))

    def __call__(self, cues: Array) -> Array:
        return affine(self.activations(cues), np.asarray(self.output))


@dataclass(frozen=True)
class TracerWeights:
    ends: Perceptron
    pairs: Perceptron
    trained_on: str = ""


@dataclass(frozen=True, eq=False)
class Scores:
    states: Array  # (2S, 3, 3) from the vessels' shape alone
    evidence: Array  # (S,) the log-odds of artery that the maps add
    events: EventValues

    def states_given(self, evidence: Array) -> Array:
        return np.asarray(self.states + np.repeat(evidence, 2)[:, None, None] / 2 * ARTERY_SIGN)


def affine(inputs: Array, matrix: Array) -> Array:
    return np.asarray(inputs @ matrix[:-1] + matrix[-1])


def score(cues: Cues, weights: TracerWeights) -> Scores:
    events, outputs = np.hsplit(weights.ends(cues.ends), [len(EndEvent)])
    states = np.tensordot(outputs[:, : Output.TRUST], STATES_OF_OUTPUT, 1)
    states += from_far_end(states)
    states[np.repeat(cues.solid, 2), Flow.ABSENT, Flow.ABSENT] = IMPOSSIBLE
    events[cues.rooted & (at_far_end(cues.distances) > cues.distances), EndEvent.STOPS] += BACKFLOW
    trust = np.exp(outputs[:, Output.TRUST].reshape(-1, 2).mean(axis=1))
    return Scores(states, trust * cues.lean, EventValues(events, weights.pairs(cues.pairs)))


def beliefs_of(cues: Cues, scores: Scores, state_scores: Array) -> FlowBeliefs:
    patterns = cues.junctions.pattern_weights(scores.events)
    return FlowBeliefs(cues.junctions, patterns, state_scores, cues.distances)


@cache
def shipped_weights() -> TracerWeights:
    return stored.load(TracerWeights, SHIPPED)
