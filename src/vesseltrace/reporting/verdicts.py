"""The rules by which a paper's claim is judged.

A mean over the test images is known to within its standard error. The spread between images is
several times that, and would let almost any figure pass.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import stats

from vesseltrace.evaluation.statistics import RESAMPLES

Verdict = Literal["reproduced", "undecided", "not reproduced"]
Values = Sequence[float]
LEVEL = 0.95

REACHES = "Reproduced unless the whole 95% interval of our figure lies below the published one."
EXCEEDS = "Reproduced if the 95% interval of our mean lies above it; undecided if it holds it."
BEATS = "Paired by image. Reproduced if the 95% interval lies above 0; undecided if it holds 0."
TIES = "Paired by image. Reproduced if the 95% interval holds 0, as a t-test at 5% would have it."


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float

    def text(self, sign: str = "") -> str:
        form = f"{sign}.{0 if abs(self.value) >= 10 else 3}f"
        return f"{self.value:{form}} ({self.low:{form}} to {self.high:{form}})"


def mean(values: Values) -> Estimate:
    """With Student's interval. One image leaves it unbounded."""
    centre, margin = float(np.mean(values)), np.inf
    if len(values) > 1:
        margin = float(stats.sem(values) * stats.t.ppf((1 + LEVEL) / 2, len(values) - 1))
    return Estimate(centre, centre - margin, centre + margin)


def paired_difference(first: Values, second: Values) -> Estimate:
    """The mean of first - second, image by image."""
    return mean(np.subtract(first, second).tolist())


def pooled_share(parts: Values, wholes: Values) -> Estimate:
    """Of totals over the images. One image's segments err together, so images are resampled."""
    counts = np.array([parts, wholes], float)
    picks = np.random.default_rng(0).integers(len(parts), size=(RESAMPLES, len(parts)))
    part, whole = counts[:, picks].sum(axis=2)
    low, high = np.quantile(part / np.maximum(whole, 1), [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    return Estimate(sum(parts) / max(sum(wholes), 1), float(low), float(high))


def reaches(ours: Estimate, published: float) -> Verdict:
    """The rule REACHES."""
    if not np.isfinite(ours.high):
        return "undecided"
    return "reproduced" if ours.high >= published else "not reproduced"


def exceeds(ours: Estimate, bar: float) -> Verdict:
    """The rule EXCEEDS, and with a bar of 0, BEATS."""
    if ours.low > bar:
        return "reproduced"
    return "not reproduced" if ours.high <= bar else "undecided"


def ties(difference: Estimate) -> Verdict:
    """The rule TIES."""
    if not np.isfinite(difference.high):
        return "undecided"
    return "reproduced" if difference.low <= 0 <= difference.high else "not reproduced"
