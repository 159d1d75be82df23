"""The two views of a model, and what its training reads. None of this needs PyTorch."""

import cv2
import numpy as np
import pandas as pd
import pytest
from runs import ROOT, save

import vesseltrace as api
from vesseltrace.data.folders import read_folders
from vesseltrace.data.images import read_photograph
from vesseltrace.data.samples import Sample
from vesseltrace.data.synthetic import draw_eye
from vesseltrace.eye.calibre import vessel_calibre
from vesseltrace.eye.forest import Forest, Segment
from vesseltrace.eye.kinds import Kind
from vesseltrace.eye.landmarks import Disc
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.landmarks.fov import find_fov
from vesseltrace.learning.network.split import Split
from vesseltrace.learning.network.start import starting_model
from vesseltrace.learning.network.teaching import settled_vessels, sure_kinds
from vesseltrace.learning.operating_point import best_blend
from vesseltrace.segmentation.network import Blend


def test_a_network_of_version_one_predicts_as_it_did():
    eye = draw_eye(128, seed=77)
    found = api.load_model(ROOT / "tests/stored/1/network.onnx").segment(eye.photograph, eye.fov)
    then = read_photograph(ROOT / "tests/stored/1/network_maps.png")
    assert 255 * np.dstack([found.probability, found.kinds]) == pytest.approx(then, abs=0.6)


def spokes(size, width, thin=0):
    """Four trunks that leave the centre, among `thin` lines of a fifth of their width."""
    picture, centre = np.zeros((size, size), np.uint8), np.full(2, size / 2)
    for count, thickness in ((4, width), (thin, width // 5)):
        for angle in 0.4 + np.linspace(0, 2 * np.pi, count, endpoint=False):
            ray = np.array([np.cos(angle), np.sin(angle)])
            ends = (centre + ray * reach for reach in (5 * width, size))
            cv2.line(picture, *(end.astype(int).tolist() for end in ends), 1, thickness)
    return picture.view(bool)


@pytest.mark.parametrize("width", [10, 20])
@pytest.mark.parametrize(("field", "thin"), [(40, 0), (40, 23), (60, 23)])
def test_the_calibre_is_the_width_of_the_trunks_whatever_else_is_in_view(width, field, thin):
    assert vessel_calibre(spokes(field * width, width, thin)) == pytest.approx(width, rel=0.15)


def test_the_calibre_of_nothing_and_of_everything():
    assert vessel_calibre(np.zeros((9, 9), bool)) == 0
    assert 0 < vessel_calibre(np.ones((9, 9), bool)) <= 9


def test_a_kind_is_taught_only_where_the_tracer_is_sure():
    rows = {10: (1, Kind.ARTERY, 0.95), 30: (2, Kind.ARTERY, 0.6), 50: (0, Kind.VEIN, 0.95)}
    mask, segments = np.zeros((60, 60), bool), []
    for row, (tree, kind, confidence) in rows.items():
        mask[row] = True
        points = np.column_stack([np.full(60, row), np.arange(60)])
        segments.append(Segment(points, np.ones(60), tree, None, kind, confidence))
    found = Segmentation.from_mask(mask, np.ones_like(mask), np.dstack([mask, mask]))
    in_tree, kinds = sure_kinds(Forest(Disc(0, 0, 5), tuple(segments)), found)
    assert np.flatnonzero(in_tree[:, 30]).tolist() == [10, 30]
    assert np.argwhere(kinds[:, 30]).tolist() == [[10, Kind.ARTERY.layer], [50, Kind.VEIN.layer]]


def test_people_say_where_vessels_are_and_the_teacher_how_wide():
    def row(text):
        return np.array([[letter == "#" for letter in text]])

    # From the left: drawn wide; missed by the teacher; a branch that was not drawn; a speck.
    found = row("..#.........#...#.")
    in_tree = row("..#.........#.....")
    drawn = row(".###...##.........")
    vessels, unknown = settled_vessels(found, in_tree, drawn, None, reach=1)
    assert np.array_equal(vessels, row("..#....##........."))
    assert np.array_equal(unknown, row("............#....."))
    lesions = row("...........#######")
    vessels, unknown = settled_vessels(found, in_tree, None, lesions, reach=1)
    assert np.array_equal(vessels, row("..#..............."))
    assert np.array_equal(unknown, row("............#....."))


def test_no_camera_pays_for_the_blend():
    trials = {"share": [0, 0.3, 0.5, 1], "offset": [0, -1, -1, 0]}
    loud = {"images": "loud", "f1": [0.5, 0.6, 0.8, 0.9], "av_accuracy": np.nan}
    quiet = {"images": "quiet", "f1": [0.8, 0.81, 0.79, 0.7], "av_accuracy": [0.8, 0.8, 0.9, 0.85]}
    scores = pd.concat([pd.DataFrame(trials | loud), pd.DataFrame(trials | quiet)])
    assert best_blend(scores) == Blend(0.3, -1, 0.5)
    assert best_blend(scores[scores["images"] == "loud"]) == Blend(1, 0, 1)


def test_a_mirrored_photograph_gives_the_mirrored_maps(retina):
    model, fov = api.load_model("general"), find_fov(retina)
    found = model.segment(retina, fov)
    mirrored = model.segment(retina[:, ::-1].copy(), fov[:, ::-1].copy())
    assert np.mean(found.vessels != mirrored.vessels[:, ::-1]) < 1e-3
    kinds_apart = np.abs(found.kinds - mirrored.kinds[:, ::-1])[found.probability > 0.5]
    assert kinds_apart.mean() < 0.005


def test_a_narrow_field_is_given_the_kinds_of_the_whole(retina):
    model = api.load_model("general")
    whole = model.segment(retina, find_fov(retina))
    window = np.s_[150:390, 30:270]  # about 20 degrees, with the disc
    crop = cv2.resize(retina[window], (1200, 1200), interpolation=cv2.INTER_CUBIC)
    narrow = model.segment(
        crop, cv2.circle(np.zeros((1200, 1200), "u1"), (600, 600), 599, 1, -1) > 0
    )
    in_whole, in_narrow = (
        found.frame.to_photograph(found.kinds[..., 0] - found.kinds[..., 1]) > 0
        for found in (whole, narrow)
    )
    in_both = whole.vessels[window] & narrow.vessels[2::5, 2::5]
    rows, columns = np.indices(in_both.shape)
    in_both &= np.hypot(rows - 125, columns - 60) > 42  # no tree or width is taken in the disc
    assert in_both.sum() > 2000
    assert np.mean((in_whole[window] == in_narrow[2::5, 2::5])[in_both]) > 0.9


def test_a_sample_holds_whichever_labels_it_has(tmp_path):
    names = "a/images/1.jpg a/images/2.jpg a/labels/2.png a/hard_exudates/1.png b/images/1.png"
    for name in names.split():
        save(np.eye(8, dtype=np.uint8), tmp_path / "Set" / name)
    first, second = read_folders(tmp_path / "Set")
    assert (first.name, second.name) == ("set_a", "set_b")
    masks = [[path.parent.name for path in s.masks] for s in (*first.samples, *second.samples)]
    assert masks == [["hard_exudates"], ["labels"], []]
    save(np.eye(8, dtype=np.uint8), tmp_path / "Set/a/labels/3.png")
    with pytest.raises(api.InputError, match="3.png: its photograph is missing"):
        read_folders(tmp_path / "Set")
    with pytest.raises(api.InputError, match="holds no folder `images`"):
        read_folders(tmp_path / "Set/a/labels")


def test_training_never_starts_from_a_model_that_knows_the_test_images():
    assert starting_model("general", "drive").name == "general.onnx"
    for seen in ("hrf", "chase_db1", "my_aria_sheet"):
        assert starting_model("general", seen) is None
    with pytest.raises(api.InputError, match="no network"):
        starting_model("dense_crf", "drive")


def test_what_is_held_out_is_never_taught(tmp_path):
    def samples(**labels):
        return [Sample(f"{n}", tmp_path, "training", f"{n // 2}", **labels) for n in range(8)]

    datasets = {
        "kinds": samples(label=tmp_path, artery_vein=tmp_path),
        "vessels": samples(label=tmp_path),
        "bare": samples(),
    }
    split = Split.of(datasets, share=0.25, seed=0)
    assert {name: len(held) for name, held in split.validation.items()} == {
        "kinds": 2,
        "vessels": 2,
    }
    taught = split.to_teach(None, seed=0)
    assert {name: len(chosen) for name, chosen in taught.items()} == {"vessels": 6, "bare": 8}
    assert not {s.subject for s in taught["vessels"]} & {
        s.subject for s in split.validation["vessels"]
    }
    assert len(split.to_teach(3, seed=0)["bare"]) == 3
