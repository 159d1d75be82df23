"""One training step's views, and their loss."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch

from vesseltrace.arrays import Array
from vesseltrace.learning.landmarks.augmentation import draw_view
from vesseltrace.learning.landmarks.examples import Example
from vesseltrace.learning.network.loop import outputs

CLOSE_UP_SHARE = 0.375
SYNTHETIC_SHARE = 0.03
MAP_WEIGHTS = (0.25, 0.25, 0.06, 0.7)  # disc, fovea, outline, side: each then counts about alike


class Objective:
    def __init__(self, examples: Sequence[Example], batch: int) -> None:
        self.examples = [example for example in examples if example.disc is not None]
        self.close_ups = np.arange(batch) < CLOSE_UP_SHARE * batch
        self.chances = {close_up: _chances(self.examples, close_up) for close_up in (False, True)}

    def __call__(self, network: torch.nn.Module, rng: np.random.Generator) -> torch.Tensor:
        views = []
        for close_up in self.close_ups.tolist():
            index = rng.choice(len(self.examples), p=self.chances[close_up])
            views.append(draw_view(self.examples[index], close_up, rng))
        contrast, targets, weights = (
            torch.from_numpy(np.stack(part)).permute(0, 3, 1, 2)
            for part in zip(*views, strict=True)
        )
        weights = weights * torch.tensor(MAP_WEIGHTS)[:, None, None]
        entropy = torch.nn.functional.binary_cross_entropy_with_logits
        return entropy(outputs(network, contrast).cpu(), targets, weights, reduction="sum") / len(
            views
        )


def _chances(examples: Sequence[Example], close_up: bool) -> Array:
    """Small data sets count for more than their size, and drawn outlines most in close-ups."""
    groups = [(e.camera, e.outline is not None and not e.model_labelled) for e in examples]
    sizes = Counter(groups)
    chances = np.array([sizes[group] ** -0.5 for group in groups])
    if close_up:
        chances *= [6 if drawn else 1 for _, drawn in groups]
    synthetic = np.array([example.synthetic for example in examples])
    if synthetic.any() and not synthetic.all():
        chances[synthetic] = SYNTHETIC_SHARE * chances[~synthetic].sum() / synthetic.sum()
    return np.asarray(chances / chances.sum())
