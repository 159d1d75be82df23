"""Our quicker forms of common operations, against the libraries' own."""

import cv2
import numpy as np
import pytest
from scipy import ndimage

from vesseltrace.export.decimals import decimal_lines
from vesseltrace.eye.calibre import SQUARES, vessel_calibre
from vesseltrace.eye.forest import Lines, Segment
from vesseltrace.morphology import (
    count_components,
    touching,
    without_small_holes,
    without_small_objects,
)
from vesseltrace.percentiles import percentile
from vesseltrace.shrinking import shrunk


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


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
@pytest.mark.parametrize("channels", [(), (2,), (3,)])
@pytest.mark.parametrize("shape", [(1, 1), (7, 9), (43, 50), (129, 70), (128, 99), (130, 70)])
def test_shrinking_is_that_of_opencv(dtype, channels, shape):
    image = np.random.default_rng(0).uniform(0, 256, (140, 110, *channels)).astype(dtype)
    window = image[3:132, 5:105]  # its last strip has one row
    expected = cv2.resize(window, shape[::-1], interpolation=cv2.INTER_AREA)
    found = shrunk(window, shape)
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    # Where OpenCV fuses a product with its sum, a byte may round the other way.
    assert np.mean(np.abs(found - expected.astype(float)) > 1e-3) < 0.01


@pytest.mark.parametrize("least", [-1, 0.49, 0.52])
def test_the_calibre_rests_on_exact_distances(least):
    mask = ndimage.gaussian_filter(np.random.default_rng(0).random((120, 150)), 3) > least
    depths = ndimage.distance_transform_edt(np.pad(mask, 1))
    widths = 2 * np.sort(depths[depths > 0])[::-1]
    means = np.cumsum(widths) / np.arange(1, len(widths) + 1)
    enough = (mean for count, mean in enumerate(means, 1) if count >= SQUARES * mean**2)
    assert vessel_calibre(mask) == pytest.approx(next(enough, means[-1]))


def test_decimals_are_those_of_python():
    rng = np.random.default_rng(0)
    table = rng.choice([-1, 1], (50, 4)) * 10 ** rng.uniform(0, 6, (50, 4))
    table[0], decimals = (0, 0.004, -0.96, 9.996), rng.integers(0, 5, table.shape)
    cells = np.vectorize(lambda number, places: f"{number:.{places}f}")(table, decimals)
    assert decimal_lines(table, decimals) == "".join(" ".join(row) + "\n" for row in cells)
    assert decimal_lines(table[:0], decimals[:0]) == ""


def test_each_line_has_its_own_median():
    widths = [np.random.default_rng(size).random(size) for size in (4, 1, 7, 2)]
    lines = Lines.of([Segment(np.zeros((len(own), 2)), own, 1, None) for own in widths])
    assert lines.medians(lines.widths) == pytest.approx([np.median(own) for own in widths])
