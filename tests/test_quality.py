"""`ok` only where the numbers can be used, and otherwise the true cause."""

import cv2
import numpy as np
import pytest

from benchmarks.spoiling import FAULTS, Shot, crop
from vesseltrace import InputError, analyze

AVR = "avr_zone_b_ratio"


@pytest.fixture(scope="module")
def clean(retina):
    return analyze(retina)


@pytest.fixture(scope="module")
def shot(retina, clean):
    return Shot(retina, clean.segmentation.fov, clean.disc)


def test_an_ordinary_photograph_is_ok_and_has_its_scores(clean):
    row = clean.measurements.image
    assert clean.status == "ok" and row[AVR] and row["centred_on"] == "macula"
    scores = [value for name, value in row.items() if name.startswith("quality_")]
    assert len(scores) > 10 and np.isfinite(scores).all()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("red and blue swapped", "swapped"),
        ("stereo pair", "stereo pair"),
        ("montage of four", "montage"),
        ("bright vessels", "angiogram"),
    ],
)
def test_what_is_no_colour_photograph_of_one_fundus_is_refused(fault, cause, shot):
    with pytest.raises(InputError, match=cause):
        analyze(FAULTS[fault](shot))


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("no disc", "no optic disc"),
        ("no colour", "no colour"),
        ("overexposed", "overexposed"),
        ("underexposed", "underexposed"),
        ("blurred", "out of focus"),
        ("noisy", "noisy"),
        ("shadow's edge", "shadow"),
        ("JPEG quality 8", "compressed"),
    ],
)
def test_a_spoilt_photograph_has_its_cause_and_no_avr(fault, cause, shot):
    found = analyze(FAULTS[fault](shot))
    assert any(cause in warning for warning in found.warnings), found.warnings
    assert found.measurements.image[AVR] is None


def test_a_grey_picture_keeps_what_needs_no_colour(retina, clean):
    row = analyze(cv2.cvtColor(retina, cv2.COLOR_RGB2GRAY)).measurements.image
    density = "vessel_density_fraction"
    assert row[density] == pytest.approx(clean.measurements.image[density], rel=0.15)
    assert row["artery_density_fraction"] is None and "no colour" in row["not_measured"]


def test_a_narrow_field_around_the_disc_is_centred_on_it(shot):
    narrow = crop(shot, np.array([shot.disc.x + 30, shot.disc.y]), 125)
    large = cv2.resize(narrow, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    assert analyze(large).measurements.image["centred_on"] == "disc"


def test_a_stated_disc_is_not_doubted(shot):
    found = analyze(FAULTS["no disc"](shot), disc=(20, 200))
    assert not any("optic disc" in warning for warning in found.warnings)
    assert found.measurements.image["disc_x_pixel"] == 20


def test_a_stated_side_wins_and_a_clash_is_a_warning(retina):
    found = analyze(retina, eye="right")
    assert found.measurements.image["eye"] == "right" and found.measurements.image[AVR]
    assert found.warnings == ("given as a right eye, but the picture shows a left eye",)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("angiogram", "angiogram"),
        ("red_blue_swapped_dim", "swapped"),
        ("stereo_pair", "stereo"),
        ("ultra_wide", "ultra-wide"),
    ],
)
def test_real_pictures_of_other_sorts_are_refused(name, cause, real_data):
    with pytest.raises(InputError, match=cause):
        analyze(real_data / f"AWKWARD/pictures/{name}.jpg")
