"""One network's training as a job: from stored examples and models to the bytes of an ONNX file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from vesseltrace.files import digest
from vesseltrace.learning.network.recipe import Recipe


@dataclass(frozen=True)
class StoredNetwork:
    model: Path
    part: str  # which of the model's networks


@dataclass(frozen=True)
class Course:
    shares: Mapping[Path, float]  # each example's folder, and its share of the patches
    recipe: Recipe
    # The network to go on from, or the widths of a new one: random, or pruned from the teacher.
    start: StoredNetwork | list[int]
    wide: bool = False  # whether it is widened first, unless it already is
    teacher: StoredNetwork | None = None  # imitated in place of the examples' labels

    def run(self, folder: Path, code: str) -> bytes:
        """Train, with a checkpoint in `folder`. `code` is a hash of the code that trains."""
        import torch  # only this needs PyTorch

        from vesseltrace.learning.network.architecture import VesselNet
        from vesseltrace.learning.network.export import from_onnx, to_onnx
        from vesseltrace.learning.network.training import slimmed, train

        def opened(stored: StoredNetwork) -> VesselNet:
            return from_onnx(stored.model.read_bytes(), stored.part)

        torch.manual_seed(self.recipe.seed)
        teacher = opened(self.teacher) if self.teacher else None
        if isinstance(self.start, StoredNetwork):
            network = opened(self.start)
        elif teacher:
            network = slimmed(teacher, self.start, self.shares, self.recipe)
        else:
            network = VesselNet(self.start)
        if self.wide and not network.wide_context:
            network.widen()
        checkpoint = folder / f"checkpoint_{self._name(code)}.npz"
        return to_onnx(train(network, self.shares, self.recipe, checkpoint, teacher))

    def _name(self, code: str) -> str:
        """From all that shapes the training, so that a changed one never resumes an old one."""
        models = [s.model for s in (self.start, self.teacher) if isinstance(s, StoredNetwork)]
        files = [file for example in self.shares for file in sorted(example.iterdir())]
        return digest([code, repr(self), *models, *files])
