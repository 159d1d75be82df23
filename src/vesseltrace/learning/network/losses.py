"""How far a network's outputs are from the labels, or from those of a larger network."""

import torch
from torch.nn import functional

from vesseltrace.learning.network.examples import ARTERY, CLASSIFIED, FOV, KNOWN, VEIN, VESSEL
from vesseltrace.learning.network.loop import Batch, outputs

DICE_WEIGHT = 0.3
# A pixel's weight in the loss for kinds is one over the share of vessel in its block, plus this.
# A thin vessel then counts nearly like a thick one.
BLOCK, LEAST_SHARE = 8, 0.25
FEW_PIXELS = 500  # a batch with fewer that have a kind is weak evidence, and counts for less

entropy = functional.binary_cross_entropy_with_logits


def label_loss(kind_weight: float, network: torch.nn.Module, batch: Batch) -> torch.Tensor:
    """Cross-entropy and Dice for vessels; cross-entropy for the kinds, on classified pixels."""
    contrast, targets = _unpacked(batch)
    logits = outputs(network, contrast)
    known, vessels, classified = targets[:, KNOWN], targets[:, VESSEL], targets[:, CLASSIFIED]
    found = torch.sigmoid(logits[:, 0]) * known
    dice = (2 * (found * vessels).sum() + 1) / (found.sum() + (vessels * known).sum() + 1)
    kinds = (targets[:, ARTERY : VEIN + 1] / classified[:, None].clamp(min=1e-3)).clamp(max=1)
    return (
        _vessel_loss(logits, vessels, known)
        + DICE_WEIGHT * (1 - dice)
        + kind_weight * _kind_loss(logits, kinds, classified)
    )


def imitation_loss(
    teacher: torch.nn.Module, kind_weight: float, network: torch.nn.Module, batch: Batch
) -> torch.Tensor:
    """Cross-entropy against what the teacher says of the same patches. No label is read.

    References
    ----------
    Beyer et al., "Knowledge distillation: a good teacher is patient and consistent", CVPR 2022.
    """
    contrast, targets = _unpacked(batch)
    with torch.no_grad():
        taught = torch.sigmoid(outputs(teacher, contrast))
    logits, inside = outputs(network, contrast), targets[:, FOV]
    vessels, kinds = taught[:, 0], taught[:, 1:]
    kind_loss = _kind_loss(logits, kinds, vessels * inside)
    return _vessel_loss(logits, vessels, inside) + kind_weight * kind_loss


def _unpacked(batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
    """`draw_batch`'s tensors in float32, with the targets from 0 to 1."""
    contrast, targets = batch
    return contrast.float(), targets.contiguous() / 255


def _vessel_loss(logits: torch.Tensor, vessels: torch.Tensor, known: torch.Tensor) -> torch.Tensor:
    return entropy(logits[:, 0], vessels, known, reduction="sum") / (known.sum() + 1)


def _kind_loss(logits: torch.Tensor, kinds: torch.Tensor, classified: torch.Tensor) -> torch.Tensor:
    blocks = functional.avg_pool2d(classified[:, None], BLOCK)
    share = functional.interpolate(blocks, scale_factor=BLOCK)
    weight = classified[:, None] / (LEAST_SHARE + share)
    return entropy(logits[:, 1:], kinds, weight, reduction="sum") / (2 * weight.sum() + FEW_PIXELS)
