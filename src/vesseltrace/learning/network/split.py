"""Which photographs a network trains on, and which it is validated on."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from vesseltrace.data.samples import Sample, hold_out


@dataclass(frozen=True)
class Split:
    """Both hold the samples of each data set, by its name."""

    training: dict[str, list[Sample]]
    validation: dict[str, list[Sample]]

    @classmethod
    def of(cls, datasets: Mapping[str, Sequence[Sample]], share: float, seed: int) -> "Split":
        """Hold out a `share` of each data set's subjects that have vessel labels to score."""
        training, validation = {}, {}
        for name, samples in datasets.items():
            held = hold_out([sample for sample in samples if sample.label], share, seed)
            training[name] = [sample for sample in samples if sample.name not in held]
            if held:
                validation[name] = [sample for sample in samples if sample.name in held]
        return cls(training, validation)

    def having(self, label: str) -> list[Sample]:
        """The training samples in which this field is filled."""
        return [s for samples in self.training.values() for s in samples if getattr(s, label)]

    def to_teach(self, limit: int | None, seed: int) -> dict[str, list[Sample]]:
        """Of each data set, up to `limit` training samples that lack artery/vein labels."""
        chosen = {}
        for name, samples in self.training.items():
            lacking = [sample for sample in samples if not sample.artery_vein]
            random.Random(seed).shuffle(lacking)
            if lacking[:limit]:
                chosen[name] = lacking[:limit]
        return chosen
