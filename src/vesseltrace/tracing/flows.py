"""Belief propagation over where arteries and veins run, and in which direction.

A segment's state is a 3 x 3 table: the artery's `Flow` by the vein's, as one of its ends sees
them. So it can hold one vessel, both where they cross or are fused, or none where it is a false
bridge. A junction weighs the arteries' pattern and the veins' by the same table, and the two
kinds meet only in the segments. So evidence passes along a tree, and on to those it crosses.
"""

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.jit import compiled, inner
from vesseltrace.tracing.junctions import Junctions
from vesseltrace.tracing.pixel_paths import at_far_end
from vesseltrace.tracing.wirings import FROM_FAR_END, Flow

MAX_SWEEPS = 12  # loops need not converge
SETTLED = 0.02  # a smaller change in a segment's belief is not passed on
FLOOR = 1e-30  # keeps every state of a message possible
DECIDING_ROUNDS, DECIDING_SWEEPS = 6, 2


def from_far_end(states: Array) -> Array:
    """(2S, 3, 3): for each end, the table of its segment's other end, turned to its own view."""
    return np.asarray(at_far_end(states)[:, FROM_FAR_END[:, None], FROM_FAR_END])


class FlowBeliefs:
    """
    Parameters
    ----------
    junctions : Junctions
    pattern_weights : Array
        From `Junctions.pattern_weights`.
    state_scores : (2S, 3, 3) Array
        The log-weight of each segment's states, once as each of its ends sees them.
    distances : (2S,) Array
        From each end to the disc. Messages sweep inwards and outwards in turn.
    """

    def __init__(
        self, junctions: Junctions, pattern_weights: Array, state_scores: Array, distances: Array
    ) -> None:
        self._ends = np.concatenate([ends.ravel() for ends in junctions.groups])
        degrees = np.concatenate([np.full(len(ends), ends.shape[1]) for ends in junctions.groups])
        self._end_bounds = np.concatenate([[0], degrees.cumsum()])
        self._most_ends = int(degrees.max())
        self._weights = pattern_weights
        self._weight_bounds = np.concatenate([[0], (len(Flow) ** degrees).cumsum()])
        nearest = np.minimum.reduceat(distances[self._ends], self._end_bounds[:-1])
        self._order = np.argsort(-nearest, kind="stable")
        self._priors = np.exp(state_scores - state_scores.max(axis=(1, 2), keepdims=True))
        self._messages = np.ones(state_scores.shape)  # from each end's junction to its segment
        self._sweep(MAX_SWEEPS, np.ones(len(self._ends), bool))

    def states(self) -> Array:
        """(2S, 3, 3) probabilities."""
        beliefs = self._priors * self._messages * from_far_end(self._messages)
        return np.asarray(beliefs / beliefs.sum(axis=(1, 2), keepdims=True))

    def patterns(self) -> Array:
        """Each pattern's probability among the arteries plus that among the veins."""
        incoming = self._priors * from_far_end(self._messages)
        return _patterns(incoming, self._ends, self._end_bounds, self._weights, self._weight_bounds)

    def decide(self) -> Array:
        """(2S, 2) each end's artery flow and vein flow. This uses the beliefs up.

        Each segment's likeliest state need not fit its neighbours'. So beliefs are fed back as
        priors, which lets the surer segments settle the others.
        """
        for _ in range(DECIDING_ROUNDS):
            states = self.states()
            self._priors *= states / states.max(axis=(1, 2), keepdims=True)
            self._priors /= self._priors.max(axis=(1, 2), keepdims=True)
            self._sweep(DECIDING_SWEEPS, states.max(axis=(1, 2)) < 1 - SETTLED)
        best = self.states()[::2].reshape(-1, len(Flow) ** 2).argmax(axis=1)
        at_first = np.column_stack(np.divmod(best, len(Flow)))
        return np.stack([at_first, FROM_FAR_END[at_first]], axis=1).reshape(-1, 2)

    def _sweep(self, sweeps: int, stale: Array) -> None:
        layout = (self._ends, self._end_bounds, self._weights, self._weight_bounds)
        _sweep(self._priors, self._messages, stale, self._order, sweeps, self._most_ends, *layout)


@inner
def _absorb(table: Array, size: int, stride: int, message: Array) -> None:
    """Sum one end's vein flow out of `table`, leaving its artery flow in that digit's place."""
    for block in range(0, size, 3 * stride):
        for at in range(block, block + stride):
            absent, arrives, leaves = table[at], table[at + stride], table[at + 2 * stride]
            for artery in range(3):
                table[at + artery * stride] = (
                    message[artery, 0] * absent
                    + message[artery, 1] * arrives
                    + message[artery, 2] * leaves
                )


@inner
def _message(
    weights: Array, incoming: Array, degree: int, to: int, table: Array, out: Array
) -> None:
    """From a junction to one of its ends. The 9^d joint states are summed an end at a time."""
    size, stride = len(weights), 3**to
    for at in range(size):
        table[at] = weights[at]
    for other in range(degree):
        if other != to:
            _absorb(table, size, 3**other, incoming[other])
    for artery in range(3):
        for vein in range(3):
            total = 0.0
            for block in range(0, size, 3 * stride):
                for at in range(block, block + stride):
                    total += weights[at + artery * stride] * table[at + vein * stride]
            out[artery, vein] = total


@inner
def _replace(old: Array, new: Array, others: Array) -> float:
    """Store a message, and return how far that moves the belief of which `others` is the rest."""
    before = after = largest = change = 0.0
    for artery in range(3):
        for vein in range(3):
            largest = max(largest, new[artery, vein])
    for artery in range(3):
        for vein in range(3):
            new[artery, vein] = new[artery, vein] / largest + FLOOR
            before += old[artery, vein] * others[artery, vein]
            after += new[artery, vein] * others[artery, vein]
    for artery in range(3):
        for vein in range(3):
            was = old[artery, vein] * others[artery, vein] / before
            now = new[artery, vein] * others[artery, vein] / after
            change = max(change, abs(now - was) / (now + was + 1e-3))
            old[artery, vein] = new[artery, vein]
    return change


@compiled
def _sweep(
    priors: Array,
    messages: Array,
    stale: Array,
    order: Array,
    sweeps: int,
    most_ends: int,
    ends: Array,
    end_bounds: Array,
    weights: Array,
    weight_bounds: Array,
) -> None:
    """`stale` marks the ends whose junction has yet to hear their segment's news."""
    table, fresh = np.empty(3**most_ends), np.empty((3, 3))
    incoming = np.empty((most_ends, 3, 3))
    for sweep in range(sweeps):
        for step in range(len(order)):
            junction = order[len(order) - 1 - step if sweep % 2 else step]
            own, news = ends[end_bounds[junction] : end_bounds[junction + 1]], False
            for end in own:
                news, stale[end] = news or stale[end], False
            if not news:
                continue
            for place, end in enumerate(own):
                for artery in range(3):
                    for vein in range(3):
                        far = messages[end ^ 1, FROM_FAR_END[artery], FROM_FAR_END[vein]]
                        incoming[place, artery, vein] = priors[end, artery, vein] * far
            own_weights = weights[weight_bounds[junction] : weight_bounds[junction + 1]]
            for place, end in enumerate(own):
                _message(own_weights, incoming, len(own), place, table, fresh)
                if _replace(messages[end], fresh, incoming[place]) > SETTLED:
                    stale[end ^ 1] = True


@compiled
def _patterns(
    incoming: Array, ends: Array, end_bounds: Array, weights: Array, weight_bounds: Array
) -> Array:
    patterns = np.zeros(len(weights))
    for junction in range(len(end_bounds) - 1):
        start, stop = weight_bounds[junction], weight_bounds[junction + 1]
        for veins in (False, True):
            table = weights[start:stop].copy()
            for place, end in enumerate(ends[end_bounds[junction] : end_bounds[junction + 1]]):
                message = incoming[end].T.copy() if veins else incoming[end]
                _absorb(table, stop - start, 3**place, message)
            table *= weights[start:stop]
            patterns[start:stop] += table / table.sum()
    return patterns
