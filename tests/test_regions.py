"""The long table, the units, and what is left empty."""

import numpy as np
import pytest
from drawn_eyes import CENTRE, DISC, FOV, FOVEA, measured, regional, spoke
from scipy.ndimage import distance_transform_edt
from scipy.stats import trim_mean

from vesseltrace.eye.doubts import Basis
from vesseltrace.eye.forest import Segment
from vesseltrace.eye.kinds import Kind
from vesseltrace.eye.landmarks import Disc, Fovea
from vesseltrace.measures.curves import calibres
from vesseltrace.measures.declared import image_columns
from vesseltrace.measures.groups import Groups

ARTERY, VEIN = Kind
STAR = [spoke(10 + 30 * n, 4 + n % 2, (ARTERY, VEIN)[n % 2], tree=n + 1) for n in range(12)]


@pytest.fixture(scope="module")
def star():
    return measured(STAR, um_per_pixel=20)


def test_densities_against_each_regions_own_mask():
    rows, columns = np.indices(FOV.shape)
    chance = (rows + 2 * columns) / 1700
    kinds = ((np.random.default_rng(0).random(FOV.shape) < chance) & FOV).astype(np.uint8)
    result = measured([], Fovea(x=390, y=330), um_per_pixel=25, kinds=kinds)
    place = columns + 1j * rows
    about_disc = (place - complex(DISC.x, DISC.y)) / np.exp(1j * np.arctan2(60, 170)) / DISC.radius
    about_fovea = (place - (390 + 330j)) * 0.025
    outer = (abs(about_fovea) > 1.5) & (abs(about_fovea) < 3)
    for region, mask in {
        "whole": FOV,
        "zone_b": (abs(about_disc) > 2) & (abs(about_disc) < 3),
        "superior": about_disc.imag < 0,
        "inferonasal": (about_disc.imag > 0) & (about_disc.real < 0),
        "etdrs": abs(about_fovea) < 3,
        "etdrs_outer_superior": outer & (-about_fovea.imag > abs(about_fovea.real)),
        "etdrs_outer_nasal": outer & (-about_fovea.real > abs(about_fovea.imag)),
    }.items():
        inside = kinds[mask & FOV]
        assert regional(result, "density", region) == pytest.approx(inside.mean(), rel=0.01)
        assert regional(result, "area", region) == pytest.approx(len(inside), rel=0.02)


@pytest.mark.parametrize(("fovea", "quadrant"), [(410, "superotemporal"), (30, "superonasal")])
def test_superior_is_up_and_temporal_is_towards_the_fovea(fovea, quadrant):
    result = measured([spoke(45, 4, VEIN)], Fovea(fovea, 270))
    assert regional(result, "length", quadrant, "vein") == pytest.approx(168, abs=1)
    assert regional(result, "length", "inferior") == 0


def test_a_vessel_is_cut_at_a_regions_border():
    """It is straight and wide in zone B, and winds beyond."""
    x = np.arange(40.0, 200)
    points = CENTRE + np.column_stack([8 * np.sin((x - 125).clip(0) / 8), x])
    result = measured([Segment(points, np.where(x < 125, 6.0, 4), 1, None, ARTERY)])
    assert regional(result, "length", "zone_b") == pytest.approx(40, abs=2)
    assert regional(result, "calibre", "zone_b") == pytest.approx(6)
    covered = 40 * 6 / (np.pi * (120**2 - 80**2))
    assert regional(result, "calibre_density", "zone_b") == pytest.approx(covered, rel=0.05)
    assert regional(result, "tortuosity_arc_chord", "zone_b") == pytest.approx(1)
    assert regional(result, "inflection", "zone_b") == 0
    assert regional(result, "inflection", "zone_c") >= 2
    assert regional(result, "tortuosity_arc_chord", "zone_c") > 1.08


def test_the_fractal_dimension_and_sparsity_of_thin_vessels():
    kinds = np.zeros(FOV.shape, np.uint8)
    kinds[np.random.default_rng(1).integers(0, 540, 12)] = kinds[:, ::97] = 1
    kinds *= FOV
    result, pixels = measured([], kinds=kinds), np.argwhere(kinds) + 0.5
    sizes = 540 / 2 ** np.arange(2, 9)
    counts = [len(np.unique(pixels // size, axis=0)) for size in sizes]
    expected = -np.polyfit(np.log(sizes), np.log(counts), 1)[0]
    assert result.image["vessel_fractal_dimension"] == pytest.approx(expected, abs=0.005)
    distance = distance_transform_edt(kinds == 0)[FOV].mean()
    assert regional(result, "sparsity", "whole") == pytest.approx(distance, rel=0.04)


def test_the_arcades_angle():
    others = [spoke(40, 3, VEIN), spoke(-130, 9, VEIN), spoke(-80, 9, ARTERY)]
    result = measured([spoke(65, 6, VEIN), spoke(-50, 7, VEIN), *others])
    assert regional(result, "arcade_angle", "whole", "vein") == pytest.approx(115)
    assert regional(result, "arcade_angle", "whole", "artery") is None


def test_a_whole_vessel_follows_its_widest_daughter():
    branch = Segment(CENTRE + [[n, 100 + n] for n in range(30)], np.full(30, 3.0), 1, 0, VEIN)
    result = measured(
        [spoke(0, 7, VEIN, (1, 2.5)), branch, spoke(0, 5, VEIN, (2.5, 5.1), parent=0)]
    )
    (vessel,) = result.vessels
    assert (vessel["segment_count"], vessel["length_px"]) == (2, pytest.approx(164))
    for row in result.profiles:
        assert row["x_pixel"] == pytest.approx(DISC.x + 40 + row["distance_px"])
        if abs(row["distance_px"] - 60) > 8:
            assert row["width_px"] == pytest.approx(7 if row["distance_px"] < 60 else 5)
    assert len(result.profiles) == 164 // 16
    assert regional(result, "bifurcation", "zone_b") == 1
    assert regional(result, "bifurcation", "superonasal") == 0


def test_each_unit_scales_by_its_own_power(star):
    area = regional(star, "area", "zone_b")
    assert area == pytest.approx(np.pi * (120**2 - 80**2), rel=0.01)
    assert regional(star, "area", "zone_b", column="value_um") == pytest.approx(400 * area)
    assert regional(star, "area", "zone_b", column="value_dd") == pytest.approx(area / 80**2)
    assert star.image["disc_fovea_distance_dd"] == pytest.approx((FOVEA.x - DISC.x) / 80)
    assert star.image["vein_calibre_um"] == pytest.approx(100)


@pytest.mark.parametrize("scale", [None, 20])
@pytest.mark.parametrize("segments", [STAR, []], ids=["star", "no vessels"])
def test_every_table_has_its_declared_columns(segments, scale):
    result = measured(segments, um_per_pixel=scale)
    names = [column.name for column in image_columns(scale is not None)]
    assert list(result.image) == [*names, "not_measured"]
    for name, rows in result.tables().items():
        assert len(set(result.columns(name))) == len(result.columns(name))
        assert all(list(row) == result.columns(name) for row in rows)
    assert all(row["not_measured"] for row in result.regions if row["value"] is None)


@pytest.mark.parametrize(
    ("basis", "empty", "kept"),
    [
        (Basis.VESSELS, "vessel_density_fraction", "disc_radius_px"),
        (Basis.WIDTHS, "avr_zone_b_ratio vessel_calibre_px", "artery_length_px"),
        (Basis.KINDS, "avr_zone_b_ratio artery_length_px", "vessel_calibre_px"),
        (Basis.DISC, "crae_zone_b_um disc_x_pixel vessel_calibre_dd", "vessel_calibre_um"),
        (Basis.FOVEA, "fovea_x_pixel disc_fovea_distance_px", "avr_zone_b_ratio"),
    ],
)
def test_what_rests_on_a_doubt_is_empty(basis, empty, kept, star):
    result = measured(STAR, um_per_pixel=20, doubts={basis: "doubted"})
    assert result.image[kept] == star.image[kept] is not None
    for column in empty.split():
        assert result.image[column] is None and star.image[column] is not None
        assert column in result.image["not_measured"].partition(": doubted")[0]
    assert regional(result, "calibre", "superior", "vein", "not_measured") == "doubted"


def test_a_region_mostly_out_of_the_picture_is_empty():
    result = measured(STAR, disc=Disc(-20, 270, 40))
    assert 0.2 < result.image["zone_b_visible_fraction"] < 0.4
    assert "zone B is in the picture" in regional(
        result, "density", "zone_b", "all", "not_measured"
    )


def middle_mean(values):
    return trim_mean(np.repeat(values[values > 0], 4), 0.25)


def test_grouped_statistics_against_one_group_at_a_time():
    rng = np.random.default_rng(2)
    values, numbers = rng.random(300), rng.integers(0, 9, 300)
    values[::7] = np.nan
    groups, weights = Groups(np.arange(300), numbers, 10), np.ones(300)
    own = [values[numbers == number] for number in range(9)]
    for found, statistic in [
        (groups.middle_means(values, weights), middle_mean),
        (groups.means(values, weights), np.nanmean),
        (groups.maxima(values), np.nanmax),
    ]:
        assert found == pytest.approx([*map(statistic, own), np.nan], nan_ok=True)
    starts = rng.integers(0, 250, 20)
    known = [np.sort(part[part > 0]) for part in (values[start : start + 30] for start in starts)]
    middles = [part[len(part) // 4 : len(part) - len(part) // 4].mean() for part in known]
    assert calibres(np.nan_to_num(values), starts, starts + 30) == pytest.approx(middles)
