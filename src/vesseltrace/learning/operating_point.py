"""Choosing on validation images how a model is applied: sizes, thresholds and the blend."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from skimage.morphology import skeletonize

from vesseltrace.arrays import Array, Mask, Photograph
from vesseltrace.data.images import read_artery_vein
from vesseltrace.data.loading import load_label, load_photograph
from vesseltrace.data.samples import Sample
from vesseltrace.evaluation.pixels import overlap_scores
from vesseltrace.eye.frame import Frame, fov_diameter
from vesseltrace.eye.segmentation import MASK_COVERAGE, Segmentation
from vesseltrace.segmentation.network import Blend, Network, at_threshold

THRESHOLDS = np.round(np.arange(0.1, 0.71, 0.025), 3)
# F1 is flat near its peak. Of the thresholds this close to it the lowest is taken, since it
# keeps thin vessels connected; of the diameters twice this close, the cheapest.
F1_TOLERANCE = 0.001
# The coarse network's shares and offsets in the blend. Only kinds gain from the largest shares.
TRIALS = (
    (0.0, 0.0),
    *product((0.15, 0.3, 0.5), (-0.5, -1.0, -1.5)),
    *product((0.7, 0.85, 1.0), (0.0,)),
)


@dataclass(frozen=True)
class OperatingPoint:
    diameter: float
    threshold: float


def working_range(
    network: Network, validation: Mapping[str, Sequence[Sample]], diameters: Sequence[float]
) -> tuple[OperatingPoint, OperatingPoint, pd.DataFrame]:
    """The two ends of the working range, and the measurements that chose them.

    The data set with the smallest photographs sets the low end, and that with the largest the high.
    """
    curves, sizes = {}, {}
    for name, samples in validation.items():
        images = [(*load_photograph(sample), load_label(sample)) for sample in samples]
        sizes[name] = float(np.median([fov_diameter(fov) for _, fov, _ in images]))
        curves[name] = np.array([f1_curve(network, images, diameter) for diameter in diameters])
    low, high = (
        operating_point(curves, pick(sizes, key=sizes.__getitem__), diameters)
        for pick in (min, max)
    )
    rows = [
        {"images": name, "count": len(validation[name]), "diameter": diameter}
        | {"best_threshold": float(THRESHOLDS[f1.argmax()]), "f1": f1.max()}
        for name, by_diameter in curves.items()
        for diameter, f1 in zip(diameters, by_diameter, strict=True)
    ]
    return low, max(low, high, key=lambda point: point.diameter), pd.DataFrame(rows)


def f1_curve(
    network: Network, images: Sequence[tuple[Photograph, Mask, Mask]], diameter: float
) -> Array:
    """Mean F1 at each of THRESHOLDS. `images` holds photograph, FOV and label."""
    curves = []
    for photograph, fov, label in images:
        frame = Frame.around(fov, (diameter, diameter))
        logits, truth = network.logits(photograph, fov, frame)[0], label & fov
        masks = (at_threshold(logits, threshold, frame, fov).vessels for threshold in THRESHOLDS)
        curves.append([overlap_scores(mask, truth)["f1"] for mask in masks])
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


def blend_scores(network: Network, validation: Mapping[str, Sequence[Sample]]) -> pd.DataFrame:
    """Each data set's mean F1 and A/V accuracy, for each share and offset of the coarse network.

    The accuracy is the networks' own, before any tracing, on the labels' centrelines.
    """
    rows = []
    for name, samples in validation.items():
        for sample in samples:
            photograph, fov = load_photograph(sample)
            views, truth = network.look(photograph, fov), load_label(sample) & fov
            kinds = read_artery_vein(sample.artery_vein) if sample.artery_vein else None
            lines = None if kinds is None else kind_centrelines(kinds, views.frame)
            for share, offset in TRIALS:
                found = views.blended(Blend(share, offset, share))
                f1 = overlap_scores(found.vessels, truth)["f1"]
                accuracy = np.nan if lines is None else kind_accuracy(found, lines)
                rows.append((name, share, offset, f1, accuracy))
    scores = pd.DataFrame(rows, columns=["images", "share", "offset", "f1", "av_accuracy"])
    return scores.groupby(["images", "share", "offset"], sort=False, as_index=False).mean()


def best_blend(scores: pd.DataFrame) -> Blend:
    """The best means over data sets, by `blend_scores`.

    No data set's F1 may fall below the fine network's own: labellers differ in how wide they
    draw, and one that gains much must not outvote the others.
    """
    f1, accuracy = (
        scores.pivot(index=["share", "offset"], columns="images", values=column).dropna(axis=1)
        for column in ("f1", "av_accuracy")
    )
    share, offset = f1[(f1 >= f1.loc[(0, 0)]).all(axis=1)].mean(axis=1).idxmax()
    kind_share = 1.0 if accuracy.empty else accuracy.mean(axis=1).idxmax()[0]
    return Blend(float(share), float(offset), float(kind_share))


def kind_centrelines(artery_vein: Array, frame: Frame) -> Array:
    """(h, w) in `frame`: 1 along labelled arteries, -1 along veins, and 0 elsewhere."""
    artery, vein = np.moveaxis(frame.coverage(artery_vein) > 255 * MASK_COVERAGE, 2, 0)
    return np.asarray(skeletonize(artery | vein) * (artery.astype(np.int8) - vein))


def kind_accuracy(found: Segmentation, centrelines: Array) -> float:
    assert found.kinds is not None
    on_line = centrelines != 0
    artery, vein = found.kinds[on_line].T
    return float(np.mean((artery > vein) == (centrelines[on_line] > 0)))
