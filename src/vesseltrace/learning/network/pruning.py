"""A narrower copy of a trained network, as a start for imitating it.

References
----------
He, Zhang and Sun, "Channel pruning for accelerating very deep neural networks", ICCV 2017.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial

import torch
from torch import nn

from vesseltrace.learning.network.architecture import Residual, VesselNet, fold

RIDGE = 1e-4  # of the inputs' mean square; a channel that is always zero would have no solution
PATCHES_AT_A_TIME = 2  # unfolded, a patch takes nine times its memory
TINY = 1e-9


def pruned(network: VesselNet, widths: Sequence[int], patches: torch.Tensor) -> VesselNet:
    """Keep the channels that best stand for all, and fit the weights anew by least squares.

    `network` is folded. Each convolution is fitted on what the narrower ones before it give, so
    it makes up for their errors too.
    """
    inputs, outputs = _recorded(network, patches)
    names = {layer: name for name, layer in _convolutions(network).items()}
    kept: dict[str, list[int]] = {"head": list(range(network.head.out_channels))}
    for level, writers, reader in _channel_groups(network):
        channels = _most_telling(inputs[names[reader]], reader.weight.detach(), widths[level])
        kept |= {names[writer]: channels for writer in writers}
    narrow = VesselNet(widths)
    fold(narrow)
    if network.wide_context:
        narrow.widen()
    with torch.no_grad(), ExitStack() as hooks:
        for name, layer in _convolutions(narrow).items():
            fit = partial(_fit, outputs[name][:, kept[name]])
            hooks.enter_context(layer.register_forward_pre_hook(fit))
        narrow(patches)
    return narrow


def _convolutions(module: nn.Module) -> dict[str, nn.Conv2d]:
    return {name: layer for name, layer in module.named_modules() if isinstance(layer, nn.Conv2d)}


def _channel_groups(network: VesselNet) -> Iterator[tuple[int, list[nn.Conv2d], nn.Conv2d]]:
    """Convolutions whose outputs are added keep the same channels.

    For each such group: its level, those that write its channels, and one that reads them.
    """
    narrowing = list(_convolutions(network.narrow).values())
    rising = list(_convolutions(network.up).values())
    coarsest = len(rising)
    for level, stage in enumerate([network.stem, *network.down]):
        blocks = [block for block in stage.modules() if isinstance(block, Residual)]
        if level == coarsest:
            blocks += [network.context, *network.wide_context]
        first, *others = _convolutions(stage).values()
        writers = [first]
        for block in blocks:
            inner, last = _convolutions(block).values()
            yield level, [inner], last
            writers.append(last)
        if others and not blocks:
            yield level, [first], others[0]
            writers = others
        if level == coarsest:
            yield level, writers, narrowing[-1]
        else:
            yield level, [*writers, narrowing[level]], rising[level]
            yield level, [rising[level]], narrowing[level - 1] if level else network.head


def _recorded(
    network: nn.Module, patches: torch.Tensor
) -> tuple[dict[str, torch.Tensor], dict[str, torch.Tensor]]:
    """What goes into each convolution, and what comes out."""
    inputs, outputs = {}, {}

    def record(name: str, _: nn.Module, given: tuple[torch.Tensor], made: torch.Tensor) -> None:
        inputs[name], outputs[name] = given[0], made.clone()  # the ReLU works in place

    with torch.no_grad(), ExitStack() as hooks:
        for name, layer in _convolutions(network).items():
            hooks.enter_context(layer.register_forward_hook(partial(record, name)))
        network(patches)
    return inputs, outputs


def _most_telling(features: torch.Tensor, weight: torch.Tensor, count: int) -> list[int]:
    """Channels one by one: each explains most of what the reader's `weight` would still lose."""
    unexplained = torch.cov(_by_pixel(features).T.double())
    reading = weight.transpose(0, 1).flatten(1).double()
    importance, chosen = reading @ reading.T, list[int]()
    for _ in range(count):
        variances = unexplained.diag().clamp(min=TINY)
        gains = (unexplained @ importance * unexplained).sum(1) / variances
        gains[chosen] = -1
        best = int(gains.argmax())
        chosen.append(best)
        shared = unexplained[best]
        unexplained = unexplained - torch.outer(shared, shared) / variances[best]
    return sorted(chosen)


def _fit(wanted: torch.Tensor, layer: nn.Conv2d, given: tuple[torch.Tensor]) -> None:
    """Set the weights with which the layer best turns `given` into `wanted`."""
    unfold = nn.Unfold(layer.kernel_size, layer.dilation, layer.padding, layer.stride)
    gram = products = torch.zeros((), dtype=torch.float64)
    pairs = zip(given[0].split(PATCHES_AT_A_TIME), wanted.split(PATCHES_AT_A_TIME), strict=True)
    for inputs, outputs in pairs:
        windows = unfold(inputs).transpose(1, 2).flatten(0, 1)
        if layer.bias is not None:
            windows = nn.functional.pad(windows, (0, 1), value=1)
        gram = gram + (windows.T @ windows).double()
        products = products + (windows.T @ _by_pixel(outputs)).double()
    ridge = RIDGE * gram.diag().mean() * torch.eye(len(gram))
    weights = torch.linalg.solve(gram + ridge, products).T
    if layer.bias is not None:
        layer.bias.copy_(weights[:, -1])
        weights = weights[:, :-1]
    layer.weight.copy_(weights.reshape(layer.weight.shape))


def _by_pixel(features: torch.Tensor) -> torch.Tensor:
    return features.permute(0, 2, 3, 1).flatten(0, 2)
