"""A skeleton graph's junctions, grouped by degree so that their wirings can be scored at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.tracing.wirings import NO_FEEDER, EndEvent, Flow, PairEvent, Wirings, wirings


@dataclass(frozen=True, eq=False)
class EventValues:
    """A number for each event that can occur, such as its score or how often it is expected."""

    ends: Array  # (2S, len(EndEvent))
    pairs: Array  # (P, len(PairEvent)), for `Junctions.pairs`


@dataclass(frozen=True, eq=False)
class Junctions:
    groups: list[Array]  # each (junctions, degree): the ends that meet

    @cached_property
    def pairs(self) -> Array:
        """(P, 2) each two ends that meet, in both orders."""
        pairs = [ends[:, wirings(ends.shape[1]).pairs].reshape(-1, 2) for ends in self.groups]
        return np.concatenate(pairs)

    def pattern_weights(self, scores: EventValues) -> Array:
        """For each junction in turn, its patterns' probabilities up to a factor."""
        return np.concatenate(
            [
                np.add.reduceat(weights, ways.firsts, axis=1).ravel()
                for _, ways, weights in self._wiring_weights(scores)
            ]
        )

    def expected_events(self, scores: EventValues, patterns: Array) -> EventValues:
        """From the patterns' probabilities, which are laid out as their weights are."""
        at_ends, at_pairs = np.zeros_like(scores.ends), []
        shares = patterns / self.pattern_weights(scores)
        for ends, ways, weights in self._wiring_weights(scores):
            own, shares = np.split(shares, [len(ends) * len(ways.firsts)])
            counts = (own.reshape(len(ends), -1)[:, ways.patterns] * weights) @ ways.events
            of_ends, of_pairs = np.hsplit(counts, [ends.shape[1] * len(EndEvent)])
            at_ends[ends] = of_ends.reshape(*ends.shape, -1)
            at_pairs.append(of_pairs.reshape(-1, len(PairEvent)))
        return EventValues(at_ends, np.concatenate(at_pairs))

    def feeders(self, scores: EventValues, flows: Array) -> Array:
        """(2S,) the end that feeds each end, in the best wirings that one kind's `flows` allow."""
        feeders = np.full(len(flows), NO_FEEDER)
        for ends, ways, weights in self._wiring_weights(scores):
            patterns = flows[ends] @ len(Flow) ** np.arange(ends.shape[1])
            best = ways.feeders[(weights * (ways.patterns == patterns[:, None])).argmax(axis=1)]
            feeders[ends] = np.where(best == NO_FEEDER, best, np.take_along_axis(ends, best, 1))
        return feeders

    def _wiring_weights(self, scores: EventValues) -> Iterator[tuple[Array, Wirings, Array]]:
        remaining = scores.pairs
        for ends in self.groups:
            ways = wirings(ends.shape[1])
            of_pairs, remaining = np.split(remaining, [len(ends) * len(ways.pairs)])
            events = [values.reshape(len(ends), -1) for values in (scores.ends[ends], of_pairs)]
            total = np.hstack(events) @ ways.events.T
            yield ends, ways, np.exp(total - total.max(axis=1, keepdims=True))
