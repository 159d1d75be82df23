"""The cached inputs of training: preprocessed images, labels and feature families."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.data.loading import load_label, load_photograph
from vesseltrace.data.samples import Sample
from vesseltrace.eye.frame import Frame
from vesseltrace.features.preprocess import Preprocessing, preprocess
from vesseltrace.features.registry import compute_family
from vesseltrace.steps.archives import image_names, write_archive


def preprocess_images(samples: list[Sample], settings: Preprocessing, out: Path) -> None:
    """Each image's preprocessed band and FOV, at the working size."""

    def arrays() -> Iterator[tuple[str, Array]]:
        for sample in samples:
            _, fov, band = preprocess(*load_photograph(sample), settings)
            yield f"{sample.name}/band", band
            yield f"{sample.name}/fov", fov

    write_archive(arrays(), out)


def resample_labels(samples: list[Sample], diameter: float, out: Path) -> None:
    """Each image's vessel label, at the working size."""

    def resampled(sample: Sample) -> Array:
        frame = Frame.around(load_photograph(sample)[1], (diameter, diameter))
        return frame.mask_to_working(load_label(sample))

    write_archive(((sample.name, resampled(sample)) for sample in samples), out)


def compute(preprocessed: Path, family: str, out: Path) -> None:
    """One family's channels for each image."""
    with np.load(preprocessed) as images:
        channels = (
            (name, compute_family(family, images[f"{name}/band"], images[f"{name}/fov"]))
            for name in image_names(images)
        )
        write_archive(channels, out)


def from_network(samples: list[Sample], model: Path, diameter: float, out: Path) -> None:
    """The same for the family `network`, which is a trained network's output."""
    from vesseltrace.segmentation.crf import network_channels
    from vesseltrace.segmentation.network import Network

    network = Network.load(model)

    def channels(sample: Sample) -> Array:
        photograph, fov = load_photograph(sample)
        frame = Frame.around(fov, (diameter, diameter))
        return network_channels(network.segment(photograph, fov), frame)

    write_archive(((sample.name, channels(sample)) for sample in samples), out)
