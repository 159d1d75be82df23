"""CRAE, CRVE and AVR, on trunks of known width."""

from dataclasses import replace

import numpy as np
import pytest
from drawn_eyes import DISC, measured, regional, spoke

from vesseltrace.export.graph_files import graph_json, read_graph, swc
from vesseltrace.eye.forest import Forest, Segment
from vesseltrace.eye.kinds import Kind
from vesseltrace.measures.formulas import hubbard, knudtson

ARTERY, VEIN = Kind
ARTERIES, VEINS = [6, 5.5, 5, 4, 3.5, 3, 2], [8, 7, 6, 5, 4, 3.2, 2.5]


def star(arteries=ARTERIES, veins=VEINS):
    return [
        spoke(offset + 50 * n, width, kind, tree=offset + n)
        for kind, widths, offset in ((ARTERY, arteries, 5), (VEIN, veins, 30))
        for n, width in enumerate(widths)
    ]


def test_hubbards_formulas_by_hand():
    assert hubbard([100, 80], ARTERY) ** 2 == pytest.approx(5568 + 10100 - 1760 - 10.76)
    assert hubbard([100, 80], VEIN) ** 2 == pytest.approx(4608 + 9100 + 450.05)
    result = measured(star(), um_per_pixel=20)
    found = regional(result, "hubbard_equivalent", "zone_b", "vein", "value_um")
    assert found == pytest.approx(hubbard([20 * width for width in VEINS], VEIN))
    assert regional(measured(star()), "hubbard_avr", "zone_b") is None


def test_the_table_lists_the_trunks_behind_each_value():
    segments = star(ARTERIES[:4])
    result = measured(segments)
    trunks = [row for row in result.trunks if row["zone"] == "zone_b"]

    def widths(kind, entered):
        return [row["width_px"] for row in trunks if row["kind"] == kind and row[entered]]

    assert len(trunks) == 11
    assert widths(VEIN, "in_equivalent") == pytest.approx(VEINS[:6])
    assert widths(VEIN, "in_avr") == pytest.approx(VEINS[:4])
    assert result.image["crve_zone_b_px"] == pytest.approx(knudtson(VEINS, VEIN))
    expected = knudtson(ARTERIES[:4], ARTERY) / knudtson(VEINS[:4], VEIN)
    assert result.image["avr_zone_b_ratio"] == pytest.approx(expected)
    for row in trunks:
        assert [row["y_pixel"], row["x_pixel"]] in segments[row["segment"]].points.tolist()


def test_two_trunks_of_a_kind_give_no_equivalent():
    image = measured(star(ARTERIES[:2])).image
    assert image["crae_zone_b_px"] is image["avr_zone_b_ratio"] is None
    assert image["crve_zone_b_px"] and "fewer than 3 artery trunks" in image["not_measured"]


def test_two_centrelines_in_one_vessel_are_one_trunk():
    result = measured([spoke(0, 8, VEIN), spoke(1, 6, VEIN), spoke(1, 5, ARTERY)])
    assert [row["width_px"] for row in result.trunks if row["zone"] == "zone_b"] == [8, 5]


def test_no_width_is_taken_inside_the_zones_inner_border():
    hidden = spoke(0, 20, VEIN)
    hidden.widths[DISC.distance(hidden.points) >= 1.99 * DISC.radius] = np.nan
    result = measured([hidden, spoke(90, 6, VEIN)])
    assert [row["width_px"] for row in result.trunks if row["zone"] == "zone_b"] == [6]


@pytest.mark.parametrize(("fork", "expected"), [(1.6, [6, 5]), (2.6, [7.5])])
def test_a_trunk_counts_once_whether_it_forks_before_the_zone_or_in_it(fork, expected):
    parent, main = spoke(0, 7.5, VEIN, (1, fork)), spoke(0, 6, VEIN, (fork, 5), parent=0)
    path = parent.points[-1] + np.arange(100)[:, None] * [0.6, 0.8]
    result = measured([parent, main, Segment(path, np.full(100, 5.0), 1, 0, VEIN)])
    widths = [row["width_px"] for row in result.trunks if row["zone"] == "zone_b"]
    assert widths == pytest.approx(expected)


def test_a_trunk_survives_a_break_and_a_stretch_without_widths():
    segments = star()
    segments[0] = spoke(5, 6, ARTERY, (1.5, 5), tree=0)
    segments[1].widths[35:85] = np.nan
    assert measured(segments).image["crae_zone_b_px"] == pytest.approx(knudtson(ARTERIES, ARTERY))


def test_temporal_and_nasal_equivalents():
    result = measured(star())  # arteries at 5, 55 and 305 degrees are temporal
    for side, widths in (("temporal", [6, 5.5, 2]), ("nasal", [5, 4, 3.5, 3])):
        found = regional(result, "knudtson_equivalent", f"zone_b_{side}", "artery")
        assert found == pytest.approx(knudtson(widths, ARTERY))


def test_a_doubtful_kind_widens_the_error_and_is_shared_out_in_the_pooled_calibre():
    sure, segments = measured(star()), star()
    assert sure.image["artery_pooled_calibre_zone_c_px"] == pytest.approx(np.linalg.norm(ARTERIES))
    segments[7] = replace(segments[7], kind_confidence=0.6)
    unsure = measured(segments)
    pooled = np.sqrt(np.square(ARTERIES).sum() + 0.4 * 8**2)
    assert unsure.image["artery_pooled_calibre_zone_c_px"] == pytest.approx(pooled)
    assert unsure.image["avr_zone_b_ratio"] == sure.image["avr_zone_b_ratio"]
    error = "avr_zone_b_standard_error_ratio"
    assert unsure.image[error] > 2 * sure.image[error] > 0
    segments[7] = replace(segments[7], kind=ARTERY)
    swapped = measured(segments).image["avr_zone_b_ratio"]
    assert unsure.trunks[0]["avr_if_swapped_ratio"] == pytest.approx(swapped)


def test_swc_has_micrometres_free_types_and_no_empty_radius(tmp_path):
    stub = spoke(0, np.nan, VEIN, (1, 2), confidence=0.75)
    forest = Forest(DISC, (stub, spoke(0, 6, VEIN, (2, 3), parent=0), spoke(90, np.nan, ARTERY)))
    rows = np.loadtxt(swc(forest, 10).splitlines())
    assert set(rows[:, 1]) == {5, 8} and set(rows[:, 5]) == {30}
    assert rows[0, 2:4].tolist() == [10 * (DISC.x + DISC.radius), 10 * DISC.y]
    (tmp_path / "graph.json").write_text(graph_json(forest))
    again = read_graph(tmp_path / "graph.json").segments
    assert [segment.kind_confidence for segment in again] == [0.75, None, None]
