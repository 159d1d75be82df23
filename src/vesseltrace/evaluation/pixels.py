"""Pixel scores. Callers pass the pixels inside the FOV."""

from math import sqrt

import numpy as np

from vesseltrace.arrays import Array

# Where the ROC curve is sampled: densely in the part where segmenters work.
FALSE_POSITIVE_RATES = np.concatenate([np.arange(0, 0.1, 0.002), np.linspace(0.1, 1, 46)])


def overlap_scores(found: Array, truth: Array) -> dict[str, float]:
    """Se and Sp (eq. 12), precision, F1, MCC and accuracy. A ratio of nothing is 0."""
    tp = int(np.count_nonzero(found & truth))
    fp, fn = int(np.count_nonzero(found)) - tp, int(np.count_nonzero(truth)) - tp
    tn = found.size - tp - fp - fn
    ratios = {
        "se": (tp, tp + fn),
        "sp": (tn, tn + fp),
        "precision": (tp, tp + fp),
        "f1": (2 * tp, 2 * tp + fp + fn),
        "mcc": (tp * tn - fp * fn, sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))),
        "accuracy": (tp + tn, found.size),
    }
    return {name: above / below if below else 0.0 for name, (above, below) in ratios.items()}


def roc(scores: Array, truth: Array) -> tuple[float, Array]:
    """The area under the curve, and the sensitivity at each of FALSE_POSITIVE_RATES."""
    vessel, background = np.sort(scores[truth]), np.sort(scores[~truth])
    beaten = sum(np.searchsorted(background, vessel, side) for side in ("left", "right"))
    thresholds = background[np.rint((1 - FALSE_POSITIVE_RATES) * (len(background) - 1)).astype(int)]
    missed = np.searchsorted(vessel, thresholds, "right") / len(vessel)
    return float(np.mean(beaten) / (2 * len(background))), 1 - missed
