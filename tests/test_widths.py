"""Widths from the light, on synthetic vessels of known width."""

import cv2
import numpy as np
import pytest

from vesseltrace.eye.forest import Forest, Segment
from vesseltrace.eye.landmarks import Disc
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.measures.centreline import refine
from vesseltrace.measures.shade import vessel_shade
from vesseltrace.measures.widths import steadied

WIDTHS = np.array([3, 4.5, 6, 9])  # in a picture 540 pixels long
SLOPE = 0.13


def widths(zoom=1.0, blur=0.8, reflex=0.0, drawn=0.0, contrast=0.25):
    """Of four slanting vessels under uneven light. The mask is `drawn` pixels too wide."""
    rows, columns = (np.indices((round(200 * zoom), round(500 * zoom))) + 0.5) / zoom
    offsets = 20 + 30 * np.arange(len(WIDTHS))
    away = np.abs(rows - SLOPE * columns - offsets[:, None, None]) / np.hypot(1, SLOPE)
    half = WIDTHS[:, None, None] / 2

    def band(half_width):
        return ((half_width - away) * zoom + 0.5).clip(0, 1).sum(axis=0)

    dark = cv2.GaussianBlur(band(half) - reflex * band(half / 4), (0, 0), blur * zoom)
    green = (90 + 0.3 * rows) * (1 - contrast * dark)
    green += np.random.default_rng(0).normal(0, 1.5, green.shape)
    photograph = np.repeat(green.round().astype(np.uint8)[..., None], 3, axis=2)
    found = Segmentation.from_mask(band(half + drawn / 2) > 0.5, np.ones(green.shape, bool))
    along = np.arange(10, 490, 1 / zoom)
    paths = (np.column_stack([offset + SLOPE * along, along]) * zoom - 0.5 for offset in offsets)
    segments = tuple(
        Segment(path.round().astype(int), np.full(len(path), (width + drawn) * zoom), 1, None)
        for path, width in zip(paths, WIDTHS, strict=True)
    )
    forest = refine(Forest(Disc(0, 0, 9), segments), found, vessel_shade(photograph, found), None)
    return np.array([np.nanmean(segment.widths) for segment in forest.segments]) / zoom


@pytest.mark.parametrize(
    "change",
    [{}, {"zoom": 0.7}, {"zoom": 2}, {"blur": 1.3}, {"drawn": 3}, {"drawn": -1.5}],
    ids=str,
)
def test_a_width_depends_on_neither_the_camera_nor_the_mask(change):
    assert widths(**change) == pytest.approx(WIDTHS, rel=0.05)


@pytest.mark.parametrize("reflex", [0.4, 0.8])
def test_a_width_holds_across_a_central_reflex(reflex):
    assert widths(zoom=2, blur=0.5, reflex=reflex)[1:] == pytest.approx(WIDTHS[1:], rel=0.08)


def test_a_mask_steadies_the_widths_only_as_far_as_it_knows_them():
    rng = np.random.default_rng(0)
    true = rng.uniform(3, 9, 2000)
    light, wide = true + rng.normal(0, 0.5, 2000), 1.3 * true + 2 + rng.normal(0, 0.5, 2000)
    assert np.std(steadied(light, wide) - true) < 0.7 * np.std(light - true)
    assert steadied(light, wide).mean() == pytest.approx(true.mean(), rel=0.01)
    for blind in (np.full(2000, 5.0), rng.permutation(wide)):
        assert steadied(light, blind) == pytest.approx(light, abs=0.02)


def test_the_mask_gives_the_width_of_what_the_photograph_does_not_show():
    assert widths(contrast=0, drawn=2) == pytest.approx(WIDTHS + 2, rel=0.05)
