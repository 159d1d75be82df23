"""The share of pairs in REPEATS whose two values lie within their joint 95% interval. On the tuning
half it is given for several common errors, of which the likeliest (the lowest deviance) is chosen.
The last column is Spearman's correlation of AVR's joint error with its difference."""

from collections.abc import Iterator

import numpy as np
from scipy.stats import spearmanr

from benchmarks.repeats import pairs
from benchmarks.stability import values
from benchmarks.timing import Row
from vesseltrace.measures.uncertainty import COMMON_ERROR

COLUMNS = {"CRAE": "crae_zone_b{}_px", "CRVE": "crve_zone_b{}_px", "AVR": "avr_zone_b{}_ratio"}
CANDIDATES = (0.005, 0.01, 0.015, 0.02, 0.025, 0.03)


def row(half: str, common: float) -> Row:
    found, errors = (
        np.array([values(pairs(half), name.format(part)) for name in COLUMNS.values()])
        for part in ("", "_standard_error")
    )
    whole = np.isfinite(found).all(axis=(0, 2))
    found, errors = found[:, whole], errors[:, whole]
    variance = ((errors / found) ** 2 - COMMON_ERROR**2 + common**2).sum(axis=2)
    difference = np.abs(np.log(found[..., 0] / found[..., 1]))
    within = (difference < 1.96 * np.sqrt(variance)).mean(axis=1)
    return {
        "half": half,
        "pairs": int(whole.sum()),
        "common error": common,
        "deviance": round((np.log(variance) + difference**2 / variance).mean(), 2),
        **dict(zip(COLUMNS, within.round(2), strict=True)),
        "correlation": round(spearmanr(variance[-1], difference[-1]).statistic, 2),
    }


def rows() -> Iterator[Row]:
    for common in CANDIDATES:
        yield row("tuning", common)
    yield row("reporting", COMMON_ERROR)
