"""Model selection in rounds.

A search is a generator. It yields a round's candidates, is sent the best of their trials, and
returns its choice. Between rounds it is replayed from the trials so far.
"""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import hypot
from typing import Any

from vesseltrace.crf.pairwise import Normalisation
from vesseltrace.learning.candidates import Candidate, Scale, Trial, Tuning

Search = Generator[list[Candidate], Trial, Trial]


@dataclass(frozen=True)
class Target:
    """The second observer's scores. Without them, selection is by F1."""

    se: float
    sp: float
    se_unit: float
    sp_unit: float


@dataclass(frozen=True)
class Round:
    """The state of a search. It is done when nothing is pending."""

    search: str
    target: Target | None
    history: tuple[tuple[Trial, ...], ...]  # the trials of each round so far
    pending: tuple[str, ...]
    choice: Trial | None


def cost(trial: Trial, target: Target | None) -> float:
    """What selection minimises: the distance from the target in its units, or else 1 - F1."""
    if target is None:
        return 1 - trial.f1
    return hypot((trial.se - target.se) / target.se_unit, (trial.sp - target.sp) / target.sp_unit)


def replay(
    name: str, search: Search, history: Sequence[tuple[Trial, ...]], target: Target | None
) -> Round:
    """Run a new `search` through the trials of the rounds so far, to see what it asks for next."""
    try:
        pending = next(search)
        for trials in history:
            pending = search.send(min(trials, key=lambda trial: cost(trial, target)))
    except StopIteration as done:
        return Round(name, target, tuple(history), (), done.value)
    slugs = tuple(dict.fromkeys(candidate.slug for candidate in pending))
    return Round(name, target, tuple(history), slugs, None)


def only(candidate: Candidate) -> Search:
    """Choose C alone."""
    return (yield [candidate])


def forward(
    start: Candidate,
    role: str,
    families: Sequence[str],
    target: Target | None,
    min_gain: float,
    patience: int = 0,
) -> Search:
    """Add the best of the `families` to `start` in each round, and choose the last that gained.

    Parameters
    ----------
    start : Candidate
    role : "unary" or "pairwise"
    families : Sequence[str]
        The first round always gains: a CRF without a kernel is the `unary` baseline.
    target : Target or None
    min_gain : float
        A round gains if it lowers the cost by this share.
    patience : int
        How many rounds in a row may gain nothing without ending the search.
    """
    best, idle = None, 0
    while remaining := [family for family in families if family not in getattr(start, role)]:
        trial = yield [
            replace(start, **{role: (*getattr(start, role), family)})  # type: ignore[arg-type]
            for family in remaining
        ]
        if best is None or cost(trial, target) < (1 - min_gain) * cost(best, target):
            best, idle = trial, 0
        elif (idle := idle + 1) > patience:
            break
        start = trial.candidate
    assert best is not None
    return best


@dataclass(frozen=True)
class TuningGrid:
    """The section `tuning` of config/config.yaml."""

    unary: tuple[str, ...]
    pairwise: tuple[str, ...]
    vessel_weights: tuple[float, ...]
    position_bandwidths: tuple[float | None, ...]
    normalisations: tuple[Normalisation, ...]
    zooms: tuple[float, ...]
    background_windows: tuple[int, ...]
    own_window: int  # the configuration's, with which the search starts


def tune(grid: TuningGrid) -> Search:
    """Choose in turn the loss, the kernel's shape, its feature, the working size and the background
    window. Each round starts from the best of the one before.

    All unary families are kept. Forward selection fits its subset to the few validation images, so
    that subset can win there and lose on other images.
    """
    best = yield [
        Candidate(grid.unary, tuning=Tuning(vessel_weight=weight)) for weight in grid.vessel_weights
    ]
    with_kernel = replace(best.candidate, pairwise=grid.pairwise[:1])
    best = yield [
        _retuned(with_kernel, position_bandwidth=bandwidth, normalisation=normalisation)
        for bandwidth, normalisation in product(grid.position_bandwidths, grid.normalisations)
    ]
    best = yield [replace(best.candidate, pairwise=(family,)) for family in grid.pairwise]

    own = Scale(1.0, grid.own_window)
    for setting, values in (("zoom", grid.zooms), ("background_window", grid.background_windows)):
        current = best.candidate.scale or own
        changes: list[dict[str, Any]] = [{setting: value} for value in values]
        scales = [replace(current, **change) for change in changes]
        if others := [_retuned(best.candidate, scale=s) for s in scales if s != current]:
            best = yield [best.candidate, *others]
    return best


def _retuned(candidate: Candidate, **changes: Any) -> Candidate:
    return replace(candidate, tuning=replace(candidate.tuning or Tuning(), **changes))


def on_network(network: str, pairwise: Sequence[str], bandwidth: float, min_gain: float) -> Search:
    """The network alone, unless a pairwise term raises validation F1 by `min_gain`."""
    alone = yield [Candidate((network,), tuning=Tuning())]
    best = yield [Candidate((network,), (family,), tuning=Tuning(bandwidth)) for family in pairwise]
    return best if best.f1 >= alone.f1 + min_gain else alone
