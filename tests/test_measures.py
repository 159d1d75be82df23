import numpy as np
import pytest
from drawing import draw, line, round_fov

from vesseltrace import Disc, analyze
from vesseltrace.analysis.stages import full_size
from vesseltrace.eye.landmarks import Landmarks
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.eye.state import Prediction
from vesseltrace.measures.branching import strahler_orders
from vesseltrace.measures.coverage import coverage
from vesseltrace.measures.curves import arc_lengths, tortuosities
from vesseltrace.measures.declared import Measurement
from vesseltrace.measures.formulas import knudtson
from vesseltrace.measures.grid import Grid, outlines
from vesseltrace.measures.quantities import FRACTAL
from vesseltrace.measures.retina import measure
from vesseltrace.measures.shade import vessel_shade
from vesseltrace.tracing.tracers import trace

FOV, DISC = round_fov(), Disc(y=270, x=80, radius=40)
GREY = np.full((540, 540, 3), 128, np.uint8)


def measured(*vessels, um_per_pixel=None):
    """As `analyze` does with a mask, but without the models."""
    found, landmarks = Segmentation.from_mask(draw(FOV.shape, *vessels), FOV), Landmarks(DISC)
    prediction = Prediction(found, vessel_shade(GREY, found), landmarks, {})
    tracing = full_size(prediction, trace(found, DISC))
    return measure(prediction, tracing, landmarks, um_per_pixel, {})


@pytest.mark.parametrize("width", [4, 5.5, 9, 16])
@pytest.mark.parametrize("degrees", [3, 25, 44])
def test_calibre_and_straightness(width, degrees):
    (segment,) = measured((line((270, 80), degrees, 280), width)).segments
    assert segment["calibre_px"] == pytest.approx(width, rel=0.05)
    assert segment["tortuosity_arc_chord_ratio"] == pytest.approx(1, abs=0.005)
    assert segment["length_px"] == pytest.approx(240, abs=5)


@pytest.mark.parametrize(("amplitude", "period"), [(5, 100), (15, 100), (12, 50), (40, 150)])
def test_the_tortuosity_of_a_sine_wave(amplitude, period):
    x = np.linspace(0, 300, 4000)
    wave = np.column_stack([270 + amplitude * (1 - np.cos(2 * np.pi * x / period)), 150 + x])
    (segment,) = measured((np.vstack([line((270, 80), 0, 70), wave]), 5)).segments
    expected = (arc_lengths(wave)[-1] + 30) / 330
    assert segment["tortuosity_arc_chord_ratio"] == pytest.approx(expected, rel=0.01)


def bends(points, step):
    ends = np.array([0]), np.array([len(points)])
    found = tortuosities(points @ [1j, 1], arc_lengths(points), *ends, float(step))
    return [values.item() for values in found.values()]


def fractal_dimension(mask):
    grid = Grid((0, 0, *mask.shape[::-1]), mask | True, outlines(Landmarks(DISC), None))
    return coverage(grid, mask, None)[Measurement(FRACTAL)]


def test_curvature_and_tortuosity_density_of_half_circles():
    turn = np.linspace(0, np.pi, 200)
    halves = [np.column_stack([(-1) ** n * np.sin(turn), 2 * n - np.cos(turn)]) for n in range(4)]
    ratio, curvature, density, inflections = bends(50 * np.vstack(halves), step=2)
    assert ratio == pytest.approx(np.pi / 2, rel=1e-3)
    assert curvature == pytest.approx(1 / 50**2, rel=0.03)
    assert density == pytest.approx(3 / 4 * 4 * (np.pi / 2 - 1) / (200 * np.pi), rel=0.02)
    assert inflections == 3
    assert bends(50 * halves[0], step=2)[2] == 0  # one turn alone


@pytest.mark.parametrize("angles", [(-20, 25), (-40, 35), (0, 90), (-60, 55), (-8, 52)])
@pytest.mark.parametrize("width", [5, 9])
def test_branching_angles(angles, width):
    trunk = line((270, 80), 0, 170)
    daughters = [(line(trunk[-1], angle, 140), 0.8 * width) for angle in angles]
    found = measured((trunk, width), *daughters).image
    assert found["vessel_branching_angle_deg"] == pytest.approx(angles[1] - angles[0], abs=3)
    assert found["vessel_strahler_order"] == 2


def test_strahler_orders():
    assert strahler_orders([[1, 2], [3, 4], [], [], []]) == [2, 2, 1, 1, 1]
    assert strahler_orders([[1, 2], [3, 4], [5, 6], [], [], [], []])[0] == 3


def test_the_dimension_of_sierpinskis_triangle():
    rows, columns = np.indices((512, 512))
    assert fractal_dimension(rows & columns == 0) == pytest.approx(np.log2(3))
    assert fractal_dimension(rows >= 0) == pytest.approx(2)


def test_knudtsons_formula_by_hand():
    first = 0.88 * np.hypot([100, 90, 80], [50, 60, 70])  # 98.4, 95.2, 93.5
    expected = 0.88 * np.hypot(0.88 * np.hypot(first[0], first[2]), first[1])
    assert knudtson([70, 100, 40, 60, 90, 50, 80], "artery") == pytest.approx(expected)


def test_each_zone_measures_its_own_stretch():
    """Vessels narrow by a quarter beyond zone B."""
    centre, layers = (270, 270), []
    for offset, width in ((7, 6), (37, 8)):
        spokes = [
            (line(centre, offset + 60 * n, reach), share * width)
            for n in range(6)
            for reach, share in ((122, 1), (240, 0.75))
        ]
        layers.append(draw(FOV.shape, *spokes))
    options = {
        "artery_vein": np.dstack(layers),
        "fov": FOV,
        "disc": Disc(270, 270, 40),
        "um_per_pixel": 10,
    }
    found = analyze(GREY, **options).measurements.image
    assert found["crae_zone_b_px"] == pytest.approx(knudtson([6] * 6, "artery"), rel=0.03)
    assert found["crve_zone_b_um"] == pytest.approx(knudtson([80] * 6, "vein"), rel=0.03)
    assert found["avr_zone_b_ratio"] == pytest.approx(
        found["crae_zone_b_px"] / found["crve_zone_b_px"]
    )
    assert found["crae_zone_c_px"] < 0.9 * found["crae_zone_b_px"]
    assert found["artery_density_fraction"] == pytest.approx(layers[0].sum() / FOV.sum(), rel=0.05)


def test_units_follow_the_scale():
    turn = np.linspace(0, 4, 2000)
    arc = np.column_stack([270 + 50 * (1 - np.cos(turn)), 200 + 50 * np.sin(turn)])
    row = measured((arc, 5), um_per_pixel=4).image
    assert row["vessel_length_um"] == pytest.approx(4 * row["vessel_length_px"])
    assert row["vessel_squared_curvature_per_square_um"] == pytest.approx(1 / 200**2, rel=0.2)


def test_every_empty_cell_has_its_reason():
    result = measured((line((270, 80), 10, 200), 5), (line((100, 300), 0, 12), 3))
    assert result.image["crae_zone_b_px"] is None
    for row in (result.image, *result.trees, *result.segments):
        assert all(column in row["not_measured"] for column, value in row.items() if value is None)


def test_one_loop_does_not_rule_the_tortuosity_of_an_image():
    turn = np.linspace(0, 6, 2000)
    loop = np.column_stack([440 + 30 * np.sin(turn), 300 + 30 * np.cos(turn)])
    result = measured((loop, 4), *((line((270, 80), angle, 280), 5) for angle in (-30, 0)))
    assert max(row["tortuosity_arc_chord_ratio"] for row in result.segments) > 5
    assert result.image["vessel_tortuosity_arc_chord_ratio"] == pytest.approx(1, abs=0.01)
