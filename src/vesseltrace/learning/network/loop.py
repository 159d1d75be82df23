"""The training loop. Each step is seeded by its number, so a resumed run equals an unbroken one."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch

from vesseltrace.files import atomic
from vesseltrace.learning.network.muon import Muon
from vesseltrace.threads import thread_count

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

Batch = Sequence[torch.Tensor]


@dataclass(frozen=True)
class Objective:
    draw: Callable[[np.random.Generator], Batch]  # may run in another process
    loss: Callable[[torch.nn.Module, Batch], torch.Tensor]  # gets the batch on the network's device


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float
    seed: int

    def rate(self, step: int) -> float:
        progress = step / self.steps
        rising = (progress + 1e-3) / WARMING_SHARE
        return self.learning_rate * min(rising, 1.0, LAST_RATE + (1 - progress) / COOLING_SHARE)


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def outputs(network: torch.nn.Module, inputs: torch.Tensor) -> torch.Tensor:
    """Apply the network, in bfloat16 where the hardware has it."""
    on_gpu = inputs.is_cuda
    bfloat16 = torch.cuda.is_bf16_supported() if on_gpu else torch.cpu._is_avx512_bf16_supported()
    with torch.autocast(inputs.device.type, torch.bfloat16, enabled=bfloat16):
        result: torch.Tensor = network(inputs)
    return result.float().contiguous()


class Trainer:
    """Muon for the hidden convolutions, and AdamW for the other weights."""

    def __init__(self, network: torch.nn.Module, objective: Objective, schedule: Schedule) -> None:
        self.objective, self.schedule, self.step = objective, schedule, 0
        self.network = network.train().to(device(), memory_format=torch.channels_last)
        self.draw = partial(_seeded, objective.draw, schedule.seed)
        # A GPU would wait for each batch, so there the other cores draw them meanwhile.
        self.helpers = thread_count() - 1 if device().type == "cuda" else 0
        self.average = torch.optim.swa_utils.AveragedModel(self.network, use_buffers=True)
        hidden = [weight for weight in network.parameters() if _is_hidden(weight)]
        normalised = any(isinstance(layer, torch.nn.BatchNorm2d) for layer in network.modules())
        self.muon = Muon(hidden, [_step_sizes(weight.detach(), normalised) for weight in hidden])
        others = [weight for weight in network.parameters() if not _is_hidden(weight)]
        self.adam = torch.optim.AdamW(others, weight_decay=0, fused=True)

    def batches(self) -> Iterator[Batch]:
        """Those of the remaining steps, on the network's device."""
        loader = torch.utils.data.DataLoader(
            range(self.step, self.schedule.steps),
            batch_size=None,
            collate_fn=self.draw,
            num_workers=self.helpers,
            worker_init_fn=_without_threads,
            pin_memory=device().type == "cuda",
        )
        for batch in loader:
            yield [part.to(device(), non_blocking=True) for part in batch]

    def advance(self, batch: Batch) -> torch.Tensor:
        """Take one step, and return its loss."""
        schedule, rate = self.schedule, self.schedule.rate(self.step)
        loss = self.objective.loss(self.network, batch)
        self.network.zero_grad()
        loss.backward()
        self.muon.step(rate, WEIGHT_DECAY)
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
        averaging = self.step / schedule.steps >= 1 - AVERAGED_SHARE
        self.step += 1
        if (averaging and self.step % AVERAGE_EVERY == 0) or self.step == schedule.steps:
            self.average.update_parameters(self.network)
        return loss.detach()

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
        with atomic(path) as unfinished:
            np.savez(unfinished, allow_pickle=False, step=self.step, **arrays)

    def resume(self, path: Path) -> None:
        self.advance(next(self.batches()))  # AdamW makes its state on the first step
        with np.load(path) as saved:
            for name, value in self._state().items():
                value.copy_(torch.from_numpy(saved[name]))
            self.step = int(saved["step"])


def fit(
    network: torch.nn.Module, objective: Objective, schedule: Schedule, checkpoint: Path
) -> torch.nn.Module:
    """Train `network`, going on from `checkpoint` if it exists. It is rewritten every minute."""
    trainer = Trainer(network, objective, schedule)
    if checkpoint.exists():
        trainer.resume(checkpoint)
        log.info("resuming at step %d", trainer.step)
    saved, losses = time.monotonic(), []
    for batch in trainer.batches():
        losses.append(trainer.advance(batch))
        if time.monotonic() - saved > SAVE_EVERY or trainer.step == schedule.steps:
            trainer.save(checkpoint)
            mean = torch.stack(losses).mean().item()
            log.info("step %d of %d: loss %.4f", trainer.step, schedule.steps, mean)
            saved, losses = time.monotonic(), []
    return trainer.average.module.cpu().eval()


def _seeded(draw: Callable[[np.random.Generator], Batch], seed: int, step: int) -> Batch:
    return draw(np.random.default_rng([seed, step]))


def _without_threads(_worker: int) -> None:
    cv2.setNumThreads(0)


def _is_hidden(weight: torch.Tensor) -> bool:
    """A convolution that neither reads the picture's channels nor writes the few outputs."""
    return weight.ndim == 4 and min(weight.shape[:2]) > 3


def _step_sizes(weight: torch.Tensor, normalised: bool) -> torch.Tensor:
    size = weight.square().mean((1, 2, 3), keepdim=True).sqrt()
    if normalised:
        return torch.full_like(size, NORMALISED_STEP)
    return (RELATIVE_STEP * size).clamp(min=SMALLEST_STEP)
