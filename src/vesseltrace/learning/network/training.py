"""Training a vessel network on patches of stored examples."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from vesseltrace.learning.network.architecture import VesselNet
from vesseltrace.learning.network.examples import ARTERY, CLASSIFIED, KNOWN, VEIN, VESSEL, Example
from vesseltrace.learning.network.export import from_onnx
from vesseltrace.learning.network.loop import Loss, Schedule, fit, outputs
from vesseltrace.learning.network.patches import draw_patch
from vesseltrace.learning.network.recipe import Recipe

DICE_WEIGHT = 0.3


def train(
    shares: Mapping[Path, float],
    recipe: Recipe,
    checkpoint: Path,
    start: bytes | None = None,
    part: str = "",
    wide: bool = False,
) -> torch.nn.Module:
    """Train from random weights, or from those of the network `part` in the ONNX model `start`.

    `shares` holds each example's folder and its share of the patches. With `wide`, a network to
    start from is widened, unless it already is.
    """
    torch.manual_seed(recipe.seed)
    network = VesselNet() if start is None else from_onnx(start, part)
    if wide and not network.wide_context:
        network.widen()
    schedule = Schedule(recipe.steps, recipe.learning_rate, recipe.seed)
    return fit(network, patch_loss(shares, recipe), schedule, checkpoint)


def patch_loss(shares: Mapping[Path, float], recipe: Recipe) -> Loss:
    folders, chances = list(shares), np.fromiter(shares.values(), float)
    chances /= chances.sum()

    def loss(network: torch.nn.Module, rng: np.random.Generator) -> torch.Tensor:
        drawn = rng.choice(len(folders), size=recipe.batch, p=chances)
        patches = [draw_patch(Example.open(folders[index]), recipe, rng) for index in drawn]
        contrast, targets = (
            torch.from_numpy(np.stack(part)).permute(0, 3, 1, 2)
            for part in zip(*patches, strict=True)
        )
        logits = outputs(network, contrast)
        return _loss(logits, targets.contiguous().to(logits.device), recipe.kind_weight)

    return loss


def _loss(logits: torch.Tensor, targets: torch.Tensor, kind_weight: float) -> torch.Tensor:
    """Cross-entropy and Dice for vessels; cross-entropy for the kinds, on classified pixels."""
    entropy = functional.binary_cross_entropy_with_logits
    known, vessels, classified = targets[:, KNOWN], targets[:, VESSEL], targets[:, CLASSIFIED]
    found = torch.sigmoid(logits[:, 0]) * known
    dice = (2 * (found * vessels).sum() + 1) / (found.sum() + (vessels * known).sum() + 1)
    loss = entropy(logits[:, 0], vessels, known, reduction="sum") / (known.sum() + 1)
    loss += DICE_WEIGHT * (1 - dice)
    # Dividing by the local share of vessel weighs a thin vessel nearly like a thick one.
    local = functional.avg_pool2d(classified, 8).repeat_interleave(8, 1).repeat_interleave(8, 2)
    weight = (classified / (0.25 + local))[:, None]
    kinds = (targets[:, [ARTERY, VEIN]] / classified[:, None].clamp(min=1e-3)).clamp(max=1)
    kind_loss = entropy(logits[:, 1:], kinds, weight, reduction="sum") / (2 * weight.sum() + 500)
    return loss + kind_weight * kind_loss
