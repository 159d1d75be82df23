"""The settings of one training. config/config.yaml says what each means."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    steps: int
    batch: int
    patch: int
    learning_rate: float
    other_cameras: float
    seed: int
    margin: float
    narrow_fields: float
    uneven_red: float
    kind_weight: float
