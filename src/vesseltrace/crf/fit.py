"""Learned weights, with the record of how they converged."""

from dataclasses import dataclass
from typing import Literal

Stop = Literal["converged", "iteration limit"]


@dataclass(frozen=True)
class Fit:
    """Of the structured SVM at one C. The weights are ordered as in `crf.energy`."""

    c: float
    weights: tuple[float, ...]
    stopped: Stop
    objectives: tuple[float, ...]  # of the best weights, after each round of inference
    lower_bounds: tuple[float, ...]  # the QP's optimum
