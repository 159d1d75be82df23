"""Training the landmark network."""

from pathlib import Path

from vesseltrace.data.landmark_folders import LandmarkSample
from vesseltrace.files import digest
from vesseltrace.landmarks.views import SIDE
from vesseltrace.learning.landmarks import training
from vesseltrace.learning.network.export import to_onnx


def train(samples: list[LandmarkSample], recipe: training.Recipe, code: str, out: Path) -> None:
    """The checkpoints are named by all that shapes them, so a changed run resumes no old one."""
    files = [file for sample in samples for file in (sample.image, sample.disc_mask) if file]
    name = digest([code, repr(recipe), repr(samples), *files])
    network = training.train(samples, recipe, out.with_name(f"checkpoints_{name}"))
    out.write_bytes(to_onnx(network, SIDE))
