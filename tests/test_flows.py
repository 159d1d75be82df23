"""The layered tracer's inference and its fit, against enumeration and finite differences."""

from itertools import product

import numpy as np
import pytest

from vesseltrace.learning.junctions import as_weights, gradient
from vesseltrace.learning.tracer_examples import Example
from vesseltrace.tracing.cues import Cues
from vesseltrace.tracing.flows import FlowBeliefs, from_far_end
from vesseltrace.tracing.junctions import EventValues, Junctions
from vesseltrace.tracing.scoring import score
from vesseltrace.tracing.wirings import FROM_FAR_END, NO_FEEDER, EndEvent, Flow, PairEvent

# Four segments without a loop: 0 meets 1 end to end, and 1 meets 2 and 3 in a fork.
JUNCTIONS = Junctions([np.array([[0], [5], [7]]), np.array([[1, 2]]), np.array([[3, 4, 6]])])
PAIRS = {tuple(pair): index for index, pair in enumerate(JUNCTIONS.pairs.tolist())}
LAYERS = np.array(list(product(Flow, repeat=4)))  # one kind's flows, at the first ends


def symmetric(rng):
    states = rng.normal(size=(8, 3, 3))
    return states + from_far_end(states)


def wiring_scores(at_ends, events):
    """Every choice of feeders that one kind's flows allow, with its score."""
    meets = {end: ends for group in JUNCTIONS.groups for ends in group.tolist() for end in ends}
    arriving = [end for end in range(8) if at_ends[end] == Flow.ARRIVES]
    leaving = [end for end in range(8) if at_ends[end] == Flow.LEAVES]
    choices = [[end for end in arriving if end in meets[own]] or [NO_FEEDER] for own in leaving]
    for feeders in product(*choices):
        fed_by = dict(zip(leaving, feeders, strict=True))
        total = sum(events.ends[end, EndEvent.STOPS] for end in arriving if end not in feeders)
        total += sum(events.ends[e, EndEvent.STARTS] for e in leaving if fed_by[e] == NO_FEEDER)
        for (first, second), index in PAIRS.items():
            if fed_by.get(second) == first:
                alone = feeders.count(first) == 1
                total += events.pairs[index, PairEvent.CONTINUES if alone else PairEvent.BRANCHES]
            if fed_by.get(first, NO_FEEDER) == fed_by.get(second, NO_FEEDER) != NO_FEEDER:
                total += events.pairs[index, PairEvent.SIBLINGS]
            if first in arriving and second in arriving:
                total += events.pairs[index, PairEvent.RIVALS]
        yield total, fed_by


def at_both_ends(layer):
    return np.column_stack([layer, FROM_FAR_END[layer]]).ravel()


def enumerated(states, events):
    """(81, 81) the weight of each layer of arteries with each of veins."""
    wired = [sum(np.exp(s) for s, _ in wiring_scores(at_both_ends(one), events)) for one in LAYERS]
    own = states[::2][range(4), LAYERS[:, None], LAYERS[None, :]].sum(axis=2)
    return np.outer(wired, wired) * np.exp(own)


@pytest.fixture(autouse=True)
def exact_messages(monkeypatch):
    """Run every sweep, rather than stop at changes that are small."""
    sweep = FlowBeliefs._sweep

    def every_sweep(self, sweeps, stale):
        for _ in range(sweeps):
            sweep(self, 1, np.ones_like(stale))

    monkeypatch.setattr(FlowBeliefs, "_sweep", every_sweep)


@pytest.mark.parametrize("seed", range(4))
def test_beliefs_without_loops_equal_enumeration(seed):
    rng = np.random.default_rng(seed)
    states = symmetric(rng)
    events = EventValues(rng.normal(size=(8, 2)), rng.normal(size=(len(PAIRS), 4)))
    weights = enumerated(states, events)
    chosen = LAYERS[..., None] == np.arange(3)
    expected = np.einsum("av,asi,vsj->sij", weights / weights.sum(), chosen, chosen)
    beliefs = FlowBeliefs(JUNCTIONS, JUNCTIONS.pattern_weights(events), states, np.arange(8))
    assert beliefs.states()[::2] == pytest.approx(expected, abs=1e-9)

    for decided in beliefs.decide().T:
        assert np.array_equal(decided, at_both_ends(decided[::2]))
        _, best = max(wiring_scores(decided, events), key=lambda wiring: wiring[0])
        feeders = JUNCTIONS.feeders(events, decided)
        assert feeders.tolist() == [best.get(end, NO_FEEDER) for end in range(8)]


def test_the_gradient_equals_finite_differences():
    rng = np.random.default_rng(0)
    cues = Cues(
        JUNCTIONS,
        ends=rng.normal(size=(8, 2)),
        end_names=[],
        pairs=rng.normal(size=(len(PAIRS), 2)),
        lean=rng.normal(size=4),
        contrast=np.zeros(0),
        stated=np.zeros((4, 2), bool),
        solid=np.array([True, False, True, False]),
        distances=np.arange(8),
        rooted=np.arange(8) == 0,
    )
    example = Example(cues, symmetric(rng), np.zeros((4, 2)))
    matrices = [rng.normal(0, 0.5, (3, columns)) for columns in (2, 7, 2, 4)]

    def log_likelihood(changed, step):
        moved = [m + step if index == changed else m for index, m in enumerate(matrices)]
        scores = score(cues, as_weights(moved))
        states = scores.states_given(scores.evidence)
        given, free = (enumerated(s, scores.events) for s in (states + example.agreement, states))
        return np.log(given.sum() / free.sum())

    for index, slopes in enumerate(gradient(example, as_weights(matrices))):
        step = 1e-5 * rng.normal(size=slopes.shape)
        change = (log_likelihood(index, step) - log_likelihood(index, -step)) / 2
        assert (slopes * step).sum() == pytest.approx(change, rel=1e-4)
