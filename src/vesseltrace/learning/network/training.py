"""Training a vessel network on patches of stored examples."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from vesseltrace.arrays import Array
from vesseltrace.learning.network.architecture import VesselNet
from vesseltrace.learning.network.examples import Example
from vesseltrace.learning.network.loop import Batch, Objective, Schedule, device, fit
from vesseltrace.learning.network.losses import imitation_loss, label_loss
from vesseltrace.learning.network.patches import draw_patch
from vesseltrace.learning.network.pruning import pruned
from vesseltrace.learning.network.recipe import Recipe

PRUNING_PATCHES = 48  # at the coarsest level they give several pixels for each weight of a filter


def train(
    network: VesselNet,
    shares: Mapping[Path, float],
    recipe: Recipe,
    checkpoint: Path,
    teacher: VesselNet | None = None,
) -> torch.nn.Module:
    """Learn the examples' labels, or else what a `teacher` says of them.

    `shares` holds each example's folder and its share of the patches.
    """
    schedule = Schedule(recipe.steps, recipe.learning_rate, recipe.seed)
    return fit(network, objective(shares, recipe, teacher), schedule, checkpoint)


def slimmed(
    teacher: VesselNet, widths: Sequence[int], shares: Mapping[Path, float], recipe: Recipe
) -> VesselNet:
    """The teacher, pruned to `widths` on patches like those of its training."""
    draw = objective(shares, replace(recipe, batch=PRUNING_PATCHES)).draw
    contrast, _ = draw(np.random.default_rng(recipe.seed))
    return pruned(teacher, widths, contrast.float())


def objective(
    shares: Mapping[Path, float], recipe: Recipe, teacher: VesselNet | None = None
) -> Objective:
    chances = np.fromiter(shares.values(), float)
    draw = partial(draw_batch, list(shares), chances / chances.sum(), recipe)
    if teacher is None:
        return Objective(draw, partial(label_loss, recipe.kind_weight))
    teacher.eval().to(device(), memory_format=torch.channels_last)
    return Objective(draw, partial(imitation_loss, teacher, recipe.kind_weight))


def draw_batch(
    folders: Sequence[Path], chances: Array, recipe: Recipe, rng: np.random.Generator
) -> Batch:
    """Contrast, and targets from 0 to 255. Small types pass between processes more quickly."""
    size = (recipe.batch, recipe.patch, recipe.patch)
    contrast = torch.empty(*size, 3, dtype=torch.float16)
    targets = torch.empty(*size, 6, dtype=torch.uint8)
    for row, index in enumerate(rng.choice(len(folders), size=recipe.batch, p=chances)):
        patch = draw_patch(Example.open(folders[index]), recipe, rng)
        contrast[row], targets[row] = map(torch.from_numpy, patch)
    return contrast.permute(0, 3, 1, 2), targets.permute(0, 3, 1, 2)
