"""An eye's arrays come back from their codes exactly, and rounding its maps is final."""

import numpy as np
import pytest
from scipy.special import expit, logit

from vesseltrace.eye import levels, packing
from vesseltrace.eye.frame import Frame
from vesseltrace.eye.segmentation import Segmentation

SHAPES = [(1, 1), (1, 9), (9, 1), (37, 61), (300, 301)]


@pytest.mark.parametrize("shape", SHAPES)
def test_noise_and_flat_pictures_come_back(shape):
    noise = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    for picture in (noise, noise * (noise > 200), 0 * noise, 0 * noise + 255):
        assert np.array_equal(packing.unpack_picture(packing.pack_picture(picture)), picture)
        assert np.array_equal(packing.unpack_patches(packing.pack_patches(picture)), picture)
        mask, series = picture > 127, picture.view(np.int8)
        assert np.array_equal(packing.unpack_mask(packing.pack_mask(mask), shape[1]), mask)
        assert np.array_equal(packing.unpack_series(packing.pack_series(series)), series)


def test_rounded_maps_are_near_the_true_ones_and_round_to_themselves():
    random, fov = np.random.default_rng(0), np.ones((200, 200), bool)
    odds = random.uniform(-8, 8, (200, 200, 2)).astype(np.float32)
    probability = random.random((200, 200), np.float32)
    frame = Frame.around(fov, (0, 1000))
    once = Segmentation(frame, fov, probability, expit(odds)).quantised()
    twice = Segmentation(frame, fov, once.probability, once.kinds).quantised()

    assert np.array_equal(once.probability > 0.5, probability > 0.5)
    assert np.abs(once.probability - probability).max() < 0.07
    errors = np.abs(logit(once.kinds) - odds.clip(-5, 5))[probability > 0.13]
    assert errors.max() <= 1.5 * levels.KIND_STEP and errors.mean() < levels.KIND_STEP / 2
    assert np.array_equal(twice.probability, once.probability)
    assert np.array_equal(twice.kinds, once.kinds)
