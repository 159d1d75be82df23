"""The model that a network's training goes on from."""

from pathlib import Path

from vesseltrace.errors import InputError
from vesseltrace.segmentation.models import model_path
from vesseltrace.segmentation.network import Network


def starting_model(name_or_path: str | Path | None, dataset: str) -> Path | None:
    """None stands for random weights.

    A model that learnt from this data set may have seen its test images, and is passed over.
    """
    if name_or_path is None:
        return None
    path = model_path(name_or_path)
    if path.suffix.lower() != ".onnx":
        raise InputError(f"network.start: {name_or_path} is no network")
    sources = Network.load(path).model.trained_on.lower().split(", ")
    seen = any(source and source.split("_")[0] in dataset.lower() for source in sources)
    return None if seen else path
