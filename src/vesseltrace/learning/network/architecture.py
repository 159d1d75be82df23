"""A narrow, deep U-Net: most of its weights sit at coarse scales, where they cost little."""

from itertools import pairwise

import torch
from torch import nn

WIDTHS = (16, 32, 64, 80, 96)  # multiples of 16 fill ONNX Runtime's vector blocks
WIDE_DILATIONS = (2, 3)  # at the coarsest level: each output then sees most of the eye


def convolution(before: int, after: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(before, after, size, stride, padding=(size - 1) // 2, bias=False),
        nn.BatchNorm2d(after),
        nn.ReLU(inplace=True),
    )


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(convolution(width, width), convolution(width, width)[:2])

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return torch.relu(features + self.body(features))


class VesselNet(nn.Module):
    """(N, 3, H, W) local contrast to three logits: vessel; artery and vein, given a vessel.

    H and W are multiples of 16.
    """

    def __init__(self) -> None:
        super().__init__()
        self.stem = convolution(3, WIDTHS[0])
        self.down = nn.ModuleList(
            nn.Sequential(
                convolution(fine, coarse, 2, stride=2),
                convolution(coarse, coarse) if level < 2 else Residual(coarse),
            )
            for level, (fine, coarse) in enumerate(pairwise(WIDTHS))
        )
        self.context = Residual(WIDTHS[-1])
        self.wide_context = nn.Sequential()
        self.narrow = nn.ModuleList(
            nn.Conv2d(coarse, fine, 1, bias=False) for fine, coarse in pairwise(WIDTHS)
        )
        self.up = nn.ModuleList(convolution(width, width) for width in WIDTHS[:-1])
        self.head = nn.Conv2d(WIDTHS[0], 3, 1)

    def widen(self) -> None:
        """Let a folded network see further. Its outputs stay the same until it is trained."""
        for dilation in WIDE_DILATIONS:
            block = Residual(WIDTHS[-1])
            fold(block)
            first, second = (layer for layer in block.modules() if isinstance(layer, nn.Conv2d))
            first.dilation = first.padding = (dilation, dilation)
            nn.init.kaiming_normal_(first.weight)
            nn.init.zeros_(second.weight)
            self.wide_context.append(block)

    def forward(self, contrast: torch.Tensor) -> torch.Tensor:
        skips = [self.stem(contrast)]
        for down in self.down:
            skips.append(down(skips[-1]))
        features = self.wide_context(self.context(skips.pop()))
        for level in reversed(range(len(skips))):
            coarse = nn.functional.interpolate(self.narrow[level](features), scale_factor=2.0)
            features = self.up[level](skips[level] + coarse)
        logits: torch.Tensor = self.head(features)
        return logits


def fold(network: nn.Module) -> None:
    """Merge each batch normalisation into the convolution before it, as an export does."""
    for layers in list(network.eval().modules()):
        if not isinstance(layers, nn.Sequential):
            continue
        match list(layers):
            case [nn.Conv2d() as linear, nn.BatchNorm2d() as normalisation, *_]:
                layers[0] = nn.utils.fuse_conv_bn_eval(linear, normalisation).requires_grad_()
                layers[1] = nn.Identity()
