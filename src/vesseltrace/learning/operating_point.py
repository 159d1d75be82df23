"""Choosing a network's working sizes and thresholds on validation images."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from vesseltrace.arrays import Array, Mask, Photograph
from vesseltrace.eye.frame import Frame
from vesseltrace.segmentation.network import Network, at_threshold

THRESHOLDS = np.round(np.arange(0.1, 0.71, 0.025), 3)
# F1 is flat near its peak. Of the thresholds this close to it the lowest is taken, since it
# keeps thin vessels connected; of the diameters twice this close, the cheapest.
F1_TOLERANCE = 0.001


@dataclass(frozen=True)
class OperatingPoint:
    diameter: float
    threshold: float


def f1_curve(
    network: Network, images: Sequence[tuple[Photograph, Mask, Mask]], diameter: float
) -> Array:
    """Mean F1 at each of THRESHOLDS. `images` holds photograph, FOV and label."""
    curves = []
    for photograph, fov, label in images:
        frame = Frame.around(fov, (diameter, diameter))
        logits, truth = network.logits(photograph, fov, frame)[0], label & fov
        masks = (at_threshold(logits, threshold, frame, fov).vessels for threshold in THRESHOLDS)
        counts = np.array([(np.count_nonzero(m & truth), np.count_nonzero(m)) for m in masks])
        curves.append(2 * counts[:, 0] / (counts[:, 1] + np.count_nonzero(truth)))
    return np.asarray(np.mean(curves, axis=0))


def operating_point(
    curves: Mapping[str, Array], own: str, diameters: Sequence[float]
) -> OperatingPoint:
    """For photographs of the set `own`'s size. Each set's F1 is (diameters, THRESHOLDS).

    Labellers differ in how wide they draw, so all sets together have half a say in the threshold.
    """
    best = curves[own].max(axis=1)
    row = int(np.where(best >= best.max() - 2 * F1_TOLERANCE, diameters, np.inf).argmin())
    f1 = (curves[own][row] + np.mean([curve[row] for curve in curves.values()], axis=0)) / 2
    threshold = THRESHOLDS[np.argmax(f1 >= f1.max() - F1_TOLERANCE)]
    return OperatingPoint(diameters[row], float(threshold))
