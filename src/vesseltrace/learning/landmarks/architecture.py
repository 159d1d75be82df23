"""A small U-Net that serves both the view of the whole eye and the close-up of the disc."""

from itertools import pairwise

import torch
from torch import nn

from vesseltrace.learning.network.architecture import Residual, convolution

STEM, WIDTHS = 16, (32, 48, 64, 80)


class LandmarkNet(nn.Module):
    """(N, 3, SIDE, SIDE) contrast to (N, 4, CELLS, CELLS) logits, as `landmarks.views` has them."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(
            convolution(3, STEM, 4, stride=2),
            convolution(STEM, WIDTHS[0], 2, stride=2),
            convolution(WIDTHS[0], WIDTHS[0]),
        )
        self.down = nn.ModuleList(
            nn.Sequential(
                convolution(fine, coarse, 2, stride=2),
                Residual(coarse) if level else convolution(coarse, coarse),
            )
            for level, (fine, coarse) in enumerate(pairwise(WIDTHS))
        )
        self.context = Residual(WIDTHS[-1])
        self.narrow = nn.ModuleList(
            nn.Conv2d(coarse, fine, 1, bias=False) for fine, coarse in pairwise(WIDTHS)
        )
        self.up = nn.ModuleList(convolution(width, width) for width in WIDTHS[:-1])
        self.head = nn.Conv2d(WIDTHS[0], 4, 1)
        # Landmarks are rare; either side is as likely as the other.
        self.head.bias = nn.Parameter(torch.tensor([-4.0, -4.0, -2.0, 0.0]))

    def forward(self, contrast: torch.Tensor) -> torch.Tensor:
        skips = [self.stem(contrast)]
        for down in self.down:
            skips.append(down(skips[-1]))
        features = self.context(skips.pop())
        for level in reversed(range(len(skips))):
            coarse = nn.functional.interpolate(self.narrow[level](features), scale_factor=2.0)
            features = self.up[level](skips[level] + coarse)
        logits: torch.Tensor = self.head(features)
        return logits
