"""Which examples each network learns from, and how often."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vesseltrace.arrays import Mask, Photograph
from vesseltrace.data.images import read_artery_vein, read_mask
from vesseltrace.data.loading import load_label, load_photograph
from vesseltrace.data.samples import Sample
from vesseltrace.eye.frame import Frame
from vesseltrace.eye.segmentation import MASK_DIAMETERS
from vesseltrace.learning.network.examples import Example, Labels, make_example
from vesseltrace.learning.network.teaching import teach
from vesseltrace.segmentation.network import COARSE_FILTER_DIAMETER, Network, field_calibres


def write_fine(samples: Sequence[Sample], diameters: Sequence[float], folder: Path) -> None:
    """An example of each sample's own labels at each FOV diameter."""
    for number, sample in enumerate(samples):
        (photograph, fov), labels = load_photograph(sample), _own_labels(sample)
        for diameter in diameters:
            frame = Frame.around(fov, (diameter, diameter))
            example = make_example(photograph, fov, labels, frame, frame.diameter)
            example.save(folder / f"{number:06}_{diameter}")


def write_coarse(samples: Sequence[Sample], calibres: Sequence[float], folder: Path) -> None:
    """An example of each sample's own labels at each calibre of its labelled vessels."""
    for number, sample in enumerate(samples):
        (photograph, fov), labels = load_photograph(sample), _own_labels(sample)
        frame = Frame.around(fov, MASK_DIAMETERS)
        field = field_calibres(frame.mask_to_working(labels.vessels), frame.diameter)
        for calibre in calibres:
            example = _coarse_example(photograph, fov, labels, field * calibre)
            example.save(folder / f"{number:06}_{calibre}")


def write_taught(teacher: Network, samples: Sequence[Sample], folder: Path) -> None:
    """A coarse example of each sample, with the teacher's labels for what its own don't say."""
    assert teacher.model.coarse is not None
    for number, sample in enumerate(samples):
        photograph, fov = load_photograph(sample)
        drawn = load_label(sample) if sample.label else None
        masks = [read_mask(path) for path in sample.lesions]
        lesions = np.logical_or.reduce(masks) if masks else None
        labels, field = teach(teacher, photograph, fov, drawn, lesions)
        example = _coarse_example(photograph, fov, labels, field * teacher.model.coarse.calibre)
        example.save(folder / f"{number:06}")


def shares(own: Path, taught: Sequence[Path] = (), own_share: float = 1.0) -> dict[Path, float]:
    """Each example's share of the patches. `taught` holds a folder for each data set.

    A data set counts by the root of its size, so that one camera doesn't drown the others.
    """
    sets = [sorted(folder.glob("*/")) for folder in taught]
    total = sum(len(examples) ** 0.5 for examples in sets)
    own_examples = sorted(own.glob("*/"))
    return dict.fromkeys(own_examples, (own_share if sets else 1) / len(own_examples)) | {
        example: (1 - own_share) / total / len(examples) ** 0.5
        for examples in sets
        for example in examples
    }


def _own_labels(sample: Sample) -> Labels:
    kinds = read_artery_vein(sample.artery_vein) if sample.artery_vein else None
    return Labels(load_label(sample), kinds)


def _coarse_example(photograph: Photograph, fov: Mask, labels: Labels, diameter: float) -> Example:
    frame = Frame.around(fov, (diameter, diameter))
    return make_example(photograph, fov, labels, frame, COARSE_FILTER_DIAMETER)
