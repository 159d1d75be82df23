"""Fitting the layered tracer's weights."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from vesseltrace import stored
from vesseltrace.data.samples import Sample
from vesseltrace.errors import InputError
from vesseltrace.learning.junctions import fit_weights
from vesseltrace.learning.tracer_examples import example, narrowed, poorer_copies
from vesseltrace.segmentation.models import load_model


def fit(samples: list[Sample], seed: int, trained_on: str, out: Path) -> None:
    """On the shipped model's maps of the samples."""
    if not samples:
        raise InputError("the target `tracer` needs artery/vein labels (`av`) for general.data")
    model, rng = load_model("general"), np.random.default_rng(seed)
    examples = [
        example(maps, disc, labels)
        for sample in samples
        for found, disc, labels in poorer_copies(sample, model, rng)
        for maps in (found, narrowed(found, disc, rng))
    ]
    stored.save(replace(fit_weights(examples, seed=seed), trained_on=trained_on), out)
