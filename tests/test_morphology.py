"""Components and percentiles, against SciPy and NumPy."""

import numpy as np
import pytest
from scipy import ndimage

from vesseltrace.morphology import (
    count_components,
    touching,
    without_small_holes,
    without_small_objects,
)
from vesseltrace.percentiles import percentile


@pytest.mark.parametrize("shape", [(1, 1), (1, 30), (30, 1), (41, 57)])
@pytest.mark.parametrize("filled", [0, 0.2, 0.4, 0.6, 0.8, 1])
def test_components_are_those_of_scipy(shape, filled):
    rng = np.random.default_rng(0)
    mask, seeds = rng.random(shape) < filled, rng.random(shape) < 0.05
    objects, count = ndimage.label(mask, np.ones((3, 3)))
    holes, _ = ndimage.label(~mask)

    def areas(labels):
        return np.bincount(labels.ravel())[labels]

    assert count_components(mask) == count
    assert np.array_equal(without_small_objects(mask, 4), mask & (areas(objects) >= 4))
    assert np.array_equal(without_small_holes(mask, 3.5), mask | (areas(holes) < 3.5))
    assert np.array_equal(touching(mask, seeds), mask & np.isin(objects, objects[seeds]))


@pytest.mark.parametrize("dtype", [np.uint8, np.float32, float])
@pytest.mark.parametrize("shape", [(1,), (2,), (13, 7)])
def test_percentiles_are_those_of_numpy(dtype, shape):
    values = np.random.default_rng(0).uniform(0, 255, shape).astype(dtype)
    for rank in (0, 5, 50, 98, 100):
        assert percentile(values, rank) == pytest.approx(np.percentile(values, rank), rel=1e-6)
