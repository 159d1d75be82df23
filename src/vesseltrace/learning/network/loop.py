"""The training loop. Each step is seeded by its number, so a resumed run equals an unbroken one."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from vesseltrace.files import atomic
from vesseltrace.learning.network.muon import Muon

log = logging.getLogger(__name__)

WEIGHT_DECAY = 0.1
WARMING_SHARE, COOLING_SHARE = 0.02, 0.8  # of the steps, in which the learning rate rises and falls
LAST_RATE = 0.03  # of the full learning rate
AVERAGED_SHARE = 0.15  # the weights that are returned are the mean over this last part of training
AVERAGE_EVERY = 10  # steps
SAVE_EVERY = 60  # seconds
NORMALISED_STEP = 0.2  # as large as AdamW's steps, so that both optimisers share a learning rate
# Without batch normalisation a filter's size matters, so its steps are in proportion to it.
RELATIVE_STEP, SMALLEST_STEP = 3.0, 0.05

Loss = Callable[[torch.nn.Module, np.random.Generator], torch.Tensor]
"""Draws one batch with the generator, and gives the network's loss on it."""


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float
    seed: int

    def rate(self, step: int) -> float:
        progress = step / self.steps
        rising = (progress + 1e-3) / WARMING_SHARE
        return self.learning_rate * min(rising, 1.0, LAST_RATE + (1 - progress) / COOLING_SHARE)


def outputs(network: torch.nn.Module, batch: torch.Tensor) -> torch.Tensor:
    """Apply the network on its own device, in bfloat16 where the hardware has it."""
    device = next(network.parameters()).device
    on_gpu = device.type == "cuda"
    bfloat16 = torch.cuda.is_bf16_supported() if on_gpu else torch.cpu._is_avx512_bf16_supported()
    with torch.autocast(device.type, torch.bfloat16, enabled=bfloat16):
        result: torch.Tensor = network(batch.to(device))
    return result.float().contiguous()


class Trainer:
    """Muon for the hidden convolutions, and AdamW for the other weights."""

    def __init__(self, network: torch.nn.Module, loss: Loss, schedule: Schedule) -> None:
        self.loss, self.schedule, self.step = loss, schedule, 0
        device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.network = network.train().to(device, memory_format=torch.channels_last)
        self.average = torch.optim.swa_utils.AveragedModel(self.network, use_buffers=True)
        hidden = [weight for weight in network.parameters() if _is_hidden(weight)]
        normalised = any(isinstance(layer, torch.nn.BatchNorm2d) for layer in network.modules())
        self.muon = Muon(hidden, [_step_sizes(weight.detach(), normalised) for weight in hidden])
        others = [weight for weight in network.parameters() if not _is_hidden(weight)]
        self.adam = torch.optim.AdamW(others, weight_decay=0, fused=True)

    def advance(self) -> float:
        """Take one step, and return its loss."""
        schedule, rate = self.schedule, self.schedule.rate(self.step)
        loss = self.loss(self.network, np.random.default_rng([schedule.seed, self.step]))
        self.network.zero_grad()
        loss.backward()
        self.muon.step(rate, WEIGHT_DECAY)
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
        averaging = self.step / schedule.steps >= 1 - AVERAGED_SHARE
        self.step += 1
        if (averaging and self.step % AVERAGE_EVERY == 0) or self.step == schedule.steps:
            self.average.update_parameters(self.network)
        return float(loss.detach())

    def _state(self) -> dict[str, torch.Tensor]:
        """Every tensor that training changes, by name and without copying."""
        state = {f"network.{name}": value for name, value in self.network.state_dict().items()}
        state |= {f"average.{name}": value for name, value in self.average.state_dict().items()}
        state |= {f"muon.{index}": value for index, value in enumerate(self.muon.momenta)}
        for index, tensors in self.adam.state_dict()["state"].items():
            state |= {f"adam.{index}.{name}": value for name, value in tensors.items()}
        return state

    def save(self, path: Path) -> None:
        arrays = {name: value.cpu().numpy() for name, value in self._state().items()}
        with atomic(path) as partial:
            np.savez(partial, allow_pickle=False, step=self.step, **arrays)

    def resume(self, path: Path) -> None:
        self.advance()  # AdamW makes its state on the first step
        with np.load(path) as saved:
            for name, value in self._state().items():
                value.copy_(torch.from_numpy(saved[name]))
            self.step = int(saved["step"])


def fit(
    network: torch.nn.Module, loss: Loss, schedule: Schedule, checkpoint: Path
) -> torch.nn.Module:
    """Train `network`, going on from `checkpoint` if it exists. It is rewritten every minute."""
    trainer = Trainer(network, loss, schedule)
    if checkpoint.exists():
        trainer.resume(checkpoint)
        log.info("resuming at step %d", trainer.step)
    saved, losses = time.monotonic(), []
    while trainer.step < schedule.steps:
        losses.append(trainer.advance())
        if time.monotonic() - saved > SAVE_EVERY or trainer.step == schedule.steps:
            trainer.save(checkpoint)
            log.info("step %d of %d: loss %.4f", trainer.step, schedule.steps, np.mean(losses))
            saved, losses = time.monotonic(), []
    return trainer.average.module.cpu().eval()


def _is_hidden(weight: torch.Tensor) -> bool:
    """A convolution that neither reads the picture's channels nor writes the few outputs."""
    return weight.ndim == 4 and min(weight.shape[:2]) > 3


def _step_sizes(weight: torch.Tensor, normalised: bool) -> torch.Tensor:
    size = weight.square().mean((1, 2, 3), keepdim=True).sqrt()
    if normalised:
        return torch.full_like(size, NORMALISED_STEP)
    return (RELATIVE_STEP * size).clamp(min=SMALLEST_STEP)
