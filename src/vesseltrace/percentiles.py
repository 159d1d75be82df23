"""Percentiles by sorting, which NumPy does several times quicker than its own `percentile`."""

import numpy as np

from vesseltrace.arrays import Array


def percentile(values: Array, rank: float) -> float:
    """As `np.percentile`, of all values, with `rank` from 0 to 100. It is 0 if there are none."""
    if not values.size:
        return 0.0
    # Bytes become floats, as NumPy has no quick sort for them.
    ordered = np.sort(values.astype(np.result_type(values, np.float32), copy=False), axis=None)
    place = rank / 100 * (len(ordered) - 1)
    below, above = ordered[[int(place), min(int(place) + 1, len(ordered) - 1)]].tolist()
    return float(below + (above - below) * (place % 1))
