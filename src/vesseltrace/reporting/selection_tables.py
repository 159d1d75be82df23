"""The tables of model selection."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from vesseltrace.evaluation.results import PixelScores
from vesseltrace.learning.candidates import Trial, Tuning
from vesseltrace.learning.plans import UNARY_PATIENCE
from vesseltrace.learning.searches import Round, cost
from vesseltrace.reporting.tables import Table

NO_SEARCH = "this run selects no CRF"
CRITERION = (
    "The criterion is measured on the validation images, and lower is better. Where a search has a "
    "second observer to aim at, it is the distance from that observer's Se and Sp, in units of "
    "the published SDs of DRIVE's observer. Otherwise it is 1 - F1."
)


@dataclass(frozen=True)
class Outcome:
    """Of one round of a search."""

    number: int
    trials: tuple[Trial, ...]
    best: Trial
    accepted: bool


def outcomes(last: Round) -> Iterator[Outcome]:
    """A search goes on from each round's best, so only rounds after its choice were rejected."""
    bests = [min(trials, key=lambda trial: cost(trial, last.target)) for trials in last.history]
    for index, (trials, best) in enumerate(zip(last.history, bests, strict=True)):
        yield Outcome(index + 1, trials, best, last.choice in (None, *bests[index:]))


def distinctions(trials: Sequence[Trial]) -> dict[str, str]:
    """By slug, what sets each candidate apart from the others of its round."""
    words = {}
    for trial in trials:
        candidate = trial.candidate
        words[trial.slug] = [*candidate.unary, *(f"pairwise {f}" for f in candidate.pairwise)]
        if tuning := candidate.tuning:
            bandwidth = f"θp {tuning.position_bandwidth or 'median'}"
            weight = f"weight {tuning.vessel_weight:g}"
            words[trial.slug] += [bandwidth, tuning.normalisation, weight]
            if scale := tuning.scale:
                words[trial.slug].append(f"size {scale.zoom:.0%}, window {scale.background_window}")
    shared = set.intersection(*map(set, words.values()))
    own = {slug: [word for word in all_ if word not in shared] for slug, all_ in words.items()}
    return {
        slug: ", ".join(names if len(names) < 4 else [f"{len(names) - 1} more families", names[-1]])
        or ("the only one" if len(own) == 1 else "nothing changed")
        for slug, names in own.items()
    }


def describe(trial: Trial) -> dict[str, object]:
    """A trial's settings and validation scores, as the cells of a row."""
    candidate = trial.candidate
    tuning = candidate.tuning or Tuning()
    return {
        "unary": " + ".join(candidate.unary),
        "pairwise": " + ".join(candidate.pairwise) or "none",
        "position_bandwidth": tuning.position_bandwidth or "median",
        "normalisation": tuning.normalisation,
        "vessel_weight": tuning.vessel_weight,
        "zoom": tuning.scale.zoom if tuning.scale else 1.0,
        "background_window": tuning.scale.background_window if tuning.scale else "as set",
        "c": trial.c,
        "offset": trial.offset,
        "validation_se": trial.se,
        "validation_sp": trial.sp,
        "validation_f1": trial.f1,
    }


def history(searches: Sequence[Round], data: str) -> Table:
    """Every trial. `searches` holds the last round of each search, as below."""
    title = "Selection history"
    rows = [
        {"search": last.search, "round": number}
        | describe(trial)
        | {"criterion": cost(trial, last.target), "chosen": trial == last.choice}
        for last in searches
        for number, trials in enumerate(last.history, start=1)
        for trial in trials
    ]
    if not rows:
        return Table.missing(title, NO_SEARCH, data)
    return Table(title, CRITERION, pd.DataFrame(rows), data)


def rounds(searches: Sequence[Round], min_gain: float, data: str) -> Table:
    """The best of each round, and whether the search took it."""
    title, rows = "Selection, round by round", []
    for last in searches:
        before = None
        for outcome in outcomes(last):
            names, criterion = distinctions(outcome.trials), cost(outcome.best, last.target)
            rows.append(
                {
                    "search": last.search,
                    "round": outcome.number,
                    "candidates": len(names),
                    "best": names[outcome.best.slug],
                    "c": outcome.best.c,
                    "criterion": criterion,
                    "change": f"{criterion / before - 1:+.1%}" if before else None,
                    "outcome": "accepted" if outcome.accepted else "rejected",
                }
            )
            before = criterion
    if not rows:
        return Table.missing(title, NO_SEARCH, data)
    caption = (
        f"{CRITERION} Forward selection tries each remaining feature family at each C, the weight "
        "of training errors against large weights. It adds the best, and in the end goes back to "
        f"the last round that lowered the criterion by {min_gain:.1%}. It stops at the first round "
        f"without such a gain, or for unary families after {UNARY_PATIENCE + 1} in a row. The "
        "tuned search takes the best of each of its rounds."
    )
    return Table(title, caption, pd.DataFrame(rows), data)


def choices(
    searches: Sequence[Round], tested: Mapping[str, PixelScores], data: str, is_drive: bool
) -> Table:
    """What each search chose, beside its test scores where there are any."""
    title, rows = "Chosen models", []
    for last in searches:
        assert last.choice is not None
        rows.append({"method": last.search} | describe(last.choice))
        if last.search in tested:
            rows[-1] |= {f"test_{m}": tested[last.search].mean(m) for m in ("se", "sp", "f1")}
    if not rows:
        return Table.missing(title, NO_SEARCH, data)
    caption = "Chosen by their scores on the validation images; no test image or label was read."
    if is_drive and any(last.target for last in searches):
        caption += (
            " But the aim, as in the paper, is the second observer's published Se and Sp, and "
            "those were measured on the test set."
        )
    caption += (
        " θp is the kernel's reach in pixels, the zoom scales the working size, and the offset "
        "shifts the operating point. The test scores are those of the choice trained again on all "
        "pixels, after which a tuned model has its offset chosen again."
    )
    return Table(title, caption, pd.DataFrame(rows), data, turned=True)
