"""Closing one round of a search, and opening the next."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from vesseltrace import stored
from vesseltrace.data.samples import Sample
from vesseltrace.learning import plans, searches
from vesseltrace.learning.candidates import Candidate, Trial
from vesseltrace.learning.searches import Round, Target


def observer_target(samples: list[Sample], is_drive: bool, out: Path) -> None:
    """The second observer on the training images; an empty file where there is none."""
    from vesseltrace.data.images import read_mask
    from vesseltrace.data.loading import load_label, load_photograph
    from vesseltrace.evaluation.pixels import overlap_scores

    scores = []
    for sample in samples:
        if sample.second_label:
            fov = load_photograph(sample)[1]
            found = overlap_scores(read_mask(sample.second_label)[fov], load_label(sample)[fov])
            scores.append((found["se"], found["sp"]))
    if is_drive:
        stored.save(plans.DRIVE_OBSERVER, out)
    elif scores:
        se, sp = np.mean(scores, axis=0).tolist()
        stored.save(replace(plans.DRIVE_OBSERVER, se=se, sp=sp), out)
    else:
        out.write_text("")


def advance(
    search: str,
    settings: dict[str, Any],
    out: Path,
    observer: Path | None = None,
    parent: Path | None = None,
    previous: Path | None = None,
    results: tuple[Path, ...] = (),
) -> None:
    """`parent` is the last round of the search that this one builds on."""
    target = stored.load(Target, observer) if observer and observer.read_text() else None
    history = list(stored.load(Round, previous).history) if previous else []
    if results:
        trials = [trial for path in results for trial in stored.read_document(path)[1]["trials"]]
        history.append(TypeAdapter(tuple[Trial, ...]).validate_python(trials))
    choice = stored.load(Round, parent).choice if parent else None
    plan = plans.plan(search, choice.candidate if choice else Candidate(()), settings, target)
    stored.save(searches.replay(search, plan, history, target), out)
