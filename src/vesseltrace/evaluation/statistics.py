"""Paired comparisons over images."""

import numpy as np
from scipy import stats

from vesseltrace.arrays import Array

RESAMPLES = 10_000  # of a bootstrap; its intervals then hardly depend on the seed
LIMITS_OF_AGREEMENT = 1.96  # SDs, which hold 95% of normal differences


def paired_comparison(first: Array, second: Array) -> dict[str, float]:
    """Mean of first - second, its 95% percentile bootstrap interval, and two-sided p-values."""
    differences = np.asarray(first, float) - np.asarray(second, float)
    low = high = t_test = wilcoxon = np.nan
    if np.ptp(differences) > 0:
        low, high = stats.bootstrap(
            (differences,), np.mean, n_resamples=RESAMPLES, method="percentile", rng=0
        ).confidence_interval
        t_test = stats.ttest_1samp(differences, 0).pvalue
        wilcoxon = stats.wilcoxon(differences).pvalue
    values = (differences.mean(), low, high, t_test, wilcoxon)
    names = ("difference", "ci95_low", "ci95_high", "p_t_test", "p_wilcoxon")
    return dict(zip(names, map(float, values), strict=True))


def agreement(first: Array, second: Array) -> dict[str, float]:
    """ICC(2,1) for absolute agreement (Shrout & Fleiss 1979), and Bland-Altman's limits."""
    table = np.column_stack([first, second])
    table = table[np.isfinite(table).all(axis=1)]
    count, differences = len(table), table[:, 0] - table[:, 1]
    images, raters = 2 * table.mean(axis=1).var(ddof=1), count * table.mean(axis=0).var(ddof=1)
    error = differences.var(ddof=1) / 2
    bias, spread = differences.mean(), LIMITS_OF_AGREEMENT * differences.std(ddof=1)
    return {
        "n": count,
        "icc": float((images - error) / (images + error + 2 * (raters - error) / count)),
        "bias": float(bias),
        "lower_limit": float(bias - spread),
        "upper_limit": float(bias + spread),
    }
