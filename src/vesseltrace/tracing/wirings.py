"""The ways in which vessels of one kind can pass through a junction.

Each end that meets there is without that kind, or its vessel arrives from the disc, or it leaves.
A wiring adds which arriving end feeds each leaving one. Its score is the sum of its events' scores.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from itertools import permutations, product

import numpy as np

from vesseltrace.arrays import Array

MAX_DEGREE = 5  # a crossing beside a fork; the work grows threefold with each further end
NO_FEEDER = -1


class Flow(IntEnum):
    ABSENT = 0
    ARRIVES = 1
    LEAVES = 2


FROM_FAR_END = np.array(
    [Flow.ABSENT, Flow.LEAVES, Flow.ARRIVES]
)  # a flow, at the segment's other end


class EndEvent(IntEnum):
    STOPS = 0  # arrives and feeds nothing
    STARTS = 1  # leaves and is fed by nothing: a root, or a vessel whose parent was missed


class PairEvent(IntEnum):
    CONTINUES = 0  # the first feeds the second alone
    BRANCHES = 1  # the first feeds the second, among others
    SIBLINGS = 2  # one end feeds both
    RIVALS = 3  # both arrive, as where two vessels of one kind cross


@dataclass(frozen=True, eq=False)
class Wirings:
    """All W wirings of a junction of d ends, ordered by pattern.

    A pattern is the flows of all ends as a number in base 3, whose last digit is the first end's.
    """

    pairs: Array  # (d (d - 1), 2) ordered pairs of ends
    patterns: Array  # (W,)
    firsts: Array  # (3^d,) each pattern's first wiring
    feeders: Array  # (W, d) the end that feeds each end, or NO_FEEDER
    events: Array  # (W, E) 1 where an event occurs: the ends' events, then the pairs'


@cache
def wirings(degree: int) -> Wirings:
    pairs = list(permutations(range(degree), 2))
    patterns, feeders, events = [], [], []
    for pattern, digits in enumerate(product(Flow, repeat=degree)):
        flows = digits[::-1]
        for fed_by in _feeders(flows):
            patterns.append(pattern)
            feeders.append(fed_by)
            events.append(_events(flows, fed_by, pairs))
    return Wirings(
        np.array(pairs, int).reshape(-1, 2),
        np.array(patterns),
        np.searchsorted(patterns, np.arange(len(Flow) ** degree)),
        np.array(feeders),
        np.array(events, float),
    )


def _feeders(flows: tuple[Flow, ...]) -> Iterator[tuple[int, ...]]:
    arriving = [end for end, flow in enumerate(flows) if flow is Flow.ARRIVES] or [NO_FEEDER]
    return product(*(arriving if flow is Flow.LEAVES else [NO_FEEDER] for flow in flows))


def _events(
    flows: tuple[Flow, ...], fed_by: tuple[int, ...], pairs: list[tuple[int, int]]
) -> list[bool]:
    """In the order of `EndEvent` for each end, then of `PairEvent` for each pair."""
    events = []
    for end, flow in enumerate(flows):
        events += [
            flow is Flow.ARRIVES and end not in fed_by,
            flow is Flow.LEAVES and fed_by[end] == NO_FEEDER,
        ]
    for first, second in pairs:
        feeds = fed_by[second] == first
        events += [
            feeds and fed_by.count(first) == 1,
            feeds and fed_by.count(first) > 1,
            fed_by[first] == fed_by[second] != NO_FEEDER,
            flows[first] is flows[second] is Flow.ARRIVES,
        ]
    return events
