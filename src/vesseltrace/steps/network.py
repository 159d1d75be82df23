"""Training a network, and fitting what is stored with it."""

from pathlib import Path

import numpy as np
import pandas as pd

from vesseltrace.arrays import Mask, Photograph
from vesseltrace.data.images import read_artery_vein
from vesseltrace.data.loading import load_label, load_photograph
from vesseltrace.data.samples import Sample
from vesseltrace.eye.frame import fov_diameter
from vesseltrace.files import digest
from vesseltrace.learning.network import training
from vesseltrace.learning.network.examples import make_example
from vesseltrace.learning.network.export import to_onnx, with_settings
from vesseltrace.learning.operating_point import THRESHOLDS, f1_curve, operating_point
from vesseltrace.reporting.tables import Table
from vesseltrace.segmentation.network import Network, NetworkModel


def train(
    samples: list[Sample], diameters: list[float], recipe: training.Recipe, code: str, out: Path
) -> None:
    """The checkpoint is named by all that shapes it, so a changed run never resumes an old one."""
    examples, parts = [], [code, repr(recipe), repr(diameters)]
    for sample in samples:
        kinds = read_artery_vein(sample.artery_vein) if sample.artery_vein else None
        labelled = (*load_photograph(sample), load_label(sample), kinds)
        examples += [make_example(*labelled, diameter) for diameter in diameters]
        files = (sample.image, sample.fov, sample.label, sample.artery_vein)
        parts.append(digest(file or "" for file in files))
    checkpoint = out.with_name(f"checkpoint_{digest(parts)}.npz")
    out.write_bytes(to_onnx(training.train(examples, recipe, checkpoint)))


def calibrate(
    weights: Path,
    training: list[Sample],
    validation: list[Sample],
    groups: list[str],
    diameters: list[float],
    views: int,
    trained_on: str,
    out: Path,
    csv: Path,
    md: Path,
) -> None:
    """`groups` names each validation image's data set.

    The smallest photographs set the low end of the working range, and the largest the high.
    """
    network = Network(weights.read_bytes(), NetworkModel((0, 0), (0.5, 0.5), views, False))
    curves, sizes = {}, {}
    for name in dict.fromkeys(groups):
        samples = [
            sample for sample, group in zip(validation, groups, strict=True) if group == name
        ]
        images: list[tuple[Photograph, Mask, Mask]]
        images = [(*load_photograph(sample), load_label(sample)) for sample in samples]
        sizes[name] = float(np.median([fov_diameter(fov) for _, fov, _ in images]))
        curves[name] = np.array([f1_curve(network, images, diameter) for diameter in diameters])
    low, high = (
        operating_point(curves, pick(sizes, key=sizes.__getitem__), diameters)
        for pick in (min, max)
    )
    high = max(low, high, key=lambda point: point.diameter)
    ends = ((low.diameter, high.diameter), (low.threshold, high.threshold))
    classifies = any(sample.artery_vein for sample in training)
    model = NetworkModel(*ends, views, classifies, trained_on=trained_on)
    out.write_bytes(with_settings(network.onnx, model))
    rows = [
        {"images": name, "count": groups.count(name), "diameter": diameter}
        | {"best_threshold": float(THRESHOLDS[f1.argmax()]), "f1": f1.max()}
        for name, by_diameter in curves.items()
        for diameter, f1 in zip(diameters, by_diameter, strict=True)
    ]
    caption = f"Validation F1 at each working FOV diameter. Chosen: {ends[0]}, at {ends[1]}."
    Table("Working size and threshold", caption, pd.DataFrame(rows), trained_on).write(csv, md)
