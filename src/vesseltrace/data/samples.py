"""A labelled data set, as the paths of its files."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Part = Literal["training", "test"]


@dataclass(frozen=True)
class Sample:
    name: str
    image: Path
    part: Part
    subject: str
    label: Path | None = None
    fov: Path | None = None
    second_label: Path | None = None
    artery_vein: Path | None = None
    trees: Path | None = None  # exact tree numbers, which only synthetic images have
    lesions: tuple[Path, ...] = ()  # masks of haemorrhages and exudates

    @property
    def masks(self) -> list[Path]:
        """The files that mark something in the photograph."""
        marked = (self.label, self.fov, self.second_label, self.artery_vein, *self.lesions)
        return [path for path in marked if path]


@dataclass(frozen=True)
class Dataset:
    name: str
    samples: tuple[Sample, ...]
    split: str  # how the parts were formed, in words
    synthetic: bool = False

    def part(self, part: Part) -> list[Sample]:
        return [sample for sample in self.samples if sample.part == part]


def hold_out(samples: Sequence[Sample], share: float, seed: int) -> list[str]:
    """The names of a seeded share of the samples, taken a whole subject at a time.

    With one seed, a smaller share is a subset of a larger one.
    """
    subjects = sorted({sample.subject for sample in samples})
    random.Random(seed).shuffle(subjects)
    count = min(max(1, round(share * len(subjects))), len(subjects) - 1)
    chosen = set(subjects[:count])
    return [sample.name for sample in samples if sample.subject in chosen]
