"""Training in rounds. Each round also learns from what the one before was sure of.

Only one camera has labels. The rounds carry what is learnt there to the unlabelled cameras.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from vesseltrace.arrays import Array
from vesseltrace.data.landmark_folders import LandmarkSample
from vesseltrace.errors import InputError
from vesseltrace.learning.landmarks.architecture import LandmarkNet
from vesseltrace.learning.landmarks.examples import load_example, self_labelled, synthetic_example
from vesseltrace.learning.landmarks.objective import Objective
from vesseltrace.learning.network.loop import Schedule, fit

log = logging.getLogger(__name__)

SYNTHETIC_SEEDS = range(1000, 1012)  # neither the demo's nor the tests'


@dataclass(frozen=True)
class Recipe:
    rounds: tuple[int, ...]  # the steps of each
    batch: int
    learning_rate: float
    seed: int


def train(samples: Sequence[LandmarkSample], recipe: Recipe, checkpoints: Path) -> torch.nn.Module:
    """Train on all that is not held out, going on from the files in `checkpoints`."""
    given = [load_example(sample) for sample in samples if not sample.held_out]
    if all(example.outline is None for example in given):
        raise InputError("landmarks.data: no photograph to train on has a mask in `disc`")
    given += [synthetic_example(seed) for seed in SYNTHETIC_SEEDS]
    torch.manual_seed(recipe.seed)
    network: torch.nn.Module = LandmarkNet()

    def apply(views: Array) -> Array:
        return np.asarray(network(torch.from_numpy(views)).detach())

    for number, steps in enumerate(recipe.rounds):
        examples = [self_labelled(example, apply) for example in given] if number else given
        objective = Objective(examples, recipe.batch)
        log.info("round %d: %d of %d photographs", number + 1, len(objective.examples), len(given))
        schedule = Schedule(steps, recipe.learning_rate, recipe.seed + number)
        network = fit(network, objective, schedule, checkpoints / f"round_{number + 1}.npz")
    return network
