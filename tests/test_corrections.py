"""Corrections on drawn vessels, whose right trees are known; and an eye's stored state."""

import random

import numpy as np
import pytest
from drawing import draw, line, round_fov
from studies import on_a_trunk

import vesseltrace as api
from vesseltrace import Cut, Disc, InputError, Join, RemoveVessel, SetDisc, SetFovea, SetKind
from vesseltrace.analysis.result import measured, with_statements
from vesseltrace.data.layouts import recognise

FOV, DISC = round_fov(), Disc(x=80, y=270, radius=40)
GREY = np.full((540, 540, 3), 128, np.uint8)
ARTERY, VEIN = 1, 2
TRUNK = line((270, 80), 0, 150)
UPPER, LOWER = (line(TRUNK[-1], angle, 150) for angle in (-30, 40))
TWIG = line(UPPER[600], -80, 80)
VEIN_TRUNK = line((270, 80), 70, 170)
LOOSE = line(line(VEIN_TRUNK[-1], 0, 45)[-1], 0, 90)


def xy(points, at=-160):
    return points[at, 1], points[at, 0]


def at(image, points):
    return image[tuple(np.rint(points[-160]).astype(int))]


@pytest.fixture(scope="module")
def drawn():
    layers = [(TRUNK, UPPER, LOWER, TWIG), (VEIN_TRUNK, LOOSE)]
    kinds = np.dstack([draw(FOV.shape, *((v, 6) for v in layer)) for layer in layers])
    result = api.analyze(GREY, artery_vein=kinds, fov=FOV, disc=DISC)
    assert at(result.tracing.trees, TWIG) == at(result.tracing.trees, TRUNK)
    assert at(result.tracing.trees, LOOSE) == 0
    return result


@pytest.fixture(scope="module")
def real(retina):
    return api.analyze(retina, um_per_pixel=20)


def test_a_kind_reaches_what_hangs_from_the_vessel(drawn):
    tracing = drawn.corrected(SetKind(*xy(UPPER, 300), "vein")).tracing
    assert [at(tracing.kinds, v) for v in (TRUNK, LOWER, UPPER, TWIG)] == [
        ARTERY,
        ARTERY,
        VEIN,
        VEIN,
    ]
    assert at(tracing.trees, TWIG) == at(tracing.trees, UPPER) != at(tracing.trees, TRUNK)
    whole = drawn.corrected(SetKind(*xy(TWIG), "vein", whole_tree=True)).measurements.image
    assert whole["vein_length_px"] == pytest.approx(
        drawn.measurements.image["vessel_length_px"], 0.01
    )


@pytest.mark.parametrize("branches", [False, True])
def test_a_removed_vessel_leaves_the_mask_and_the_numbers(drawn, branches):
    result = drawn.corrected(RemoveVessel(*xy(UPPER, 300), branches))
    assert not result.vessels[tuple(np.rint(UPPER[300]).astype(int))]
    assert at(result.vessels, TWIG) != branches and at(result.tracing.trees, TWIG) == 0
    assert result.vessels[tuple(np.rint(np.vstack([TRUNK, LOWER])[8:-8].T).astype(int))].all()
    lost = (
        drawn.measurements.image["artery_length_px"] - result.measurements.image["artery_length_px"]
    )
    assert lost == pytest.approx(230 if branches else 75, abs=12)


def test_a_cut_and_a_join_undo_each_other(drawn):
    cut = drawn.corrected(Cut(*xy(UPPER, 60)))
    assert [at(cut.tracing.trees, v) > 0 for v in (UPPER, TWIG, LOWER)] == [False, False, True]
    assert cut.measurements.image["artery_strahler_order"] == 1
    joined = cut.corrected(Join(*xy(UPPER, 300), *xy(TRUNK)))
    assert at(joined.tracing.trees, TWIG) == at(joined.tracing.trees, TRUNK)
    for column in ("artery_length_px", "artery_branching_angle_deg", "artery_strahler_order"):
        assert joined.measurements.image[column] == pytest.approx(
            drawn.measurements.image[column], 0.03
        )


def test_a_join_crosses_a_gap_and_gives_the_parents_kind(drawn):
    result = drawn.corrected(SetKind(*xy(LOOSE), "artery"), Join(*xy(LOOSE), *xy(VEIN_TRUNK)))
    assert at(result.tracing.trees, LOOSE) == at(result.tracing.trees, VEIN_TRUNK)
    assert at(result.tracing.kinds, LOOSE) == VEIN
    assert result.measurements.image["vein_length_px"] == pytest.approx(130 + 45 + 90, abs=10)


def test_a_tree_can_be_cut_from_the_disc_and_joined_to_it(drawn):
    cut = drawn.corrected(Cut(*xy(TRUNK, 350)))
    assert cut.measurements.image["artery_tree_count"] == 0
    again = cut.corrected(Join(*xy(TRUNK), DISC.x, DISC.y))
    assert at(again.tracing.trees, TWIG) == at(again.tracing.trees, TRUNK) > 0


def test_a_moved_disc_gives_the_result_of_a_given_one(real, retina):
    disc, fovea = Disc(real.disc.x + 9, real.disc.y - 4, 41.0), (300.0, 310.0)
    given = api.analyze(retina, um_per_pixel=20, disc=disc, fovea=fovea)
    result = real.corrected(SetDisc(disc.x, disc.y, disc.radius), SetFovea(*fovea))
    assert result.measurements.image == given.measurements.image != real.measurements.image
    assert Disc(95, 275, 40) == Disc(x=95, y=275, radius=40)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (SetKind(400, 60, "vein"), "no traced vessel at x 400, y 60"),
        (Join(*xy(TRUNK), *xy(TWIG)), "its own branch"),
        (Join(*xy(TWIG), *xy(VEIN_TRUNK)), "too far apart"),
        (SetDisc(900, 20), "does not fit 540x540"),
    ],
)
def test_a_correction_that_does_not_fit_is_reported(drawn, edit, cause):
    with pytest.raises(InputError, match=cause):
        drawn.corrected(edit)
    stored = measured(with_statements(drawn.eye, edits=(edit,)))
    assert cause in stored.warnings[-1] and stored.measurements.image == drawn.measurements.image


def test_any_corrections_leave_a_valid_forest(real):
    rng = random.Random(0)
    points = [(x, y) for s in real.tracing.forest.segments for y, x in s.points.tolist()]
    edits = []
    for x, y in rng.sample(points, 150):
        near = rng.choice([p for p in points if abs(p[0] - x) + abs(p[1] - y) < 40])
        kind = rng.choice(["artery", "vein"])
        edits.append(
            rng.choice([SetKind(x, y, kind), Cut(x, y), Join(x, y, *near), RemoveVessel(x, y)])
        )
    result = measured(with_statements(real.eye, edits=tuple(edits)))
    segments = result.tracing.forest.segments
    assert len(result.misfits) < 90
    for index, segment in enumerate(segments):
        assert len(segment.points) == len(segment.widths) > 1
        if segment.parent is not None:
            parent = segments[segment.parent]
            assert segment.parent < index and (parent.tree, parent.kind) == (
                segment.tree,
                segment.kind,
            )
    roots = [s.tree for s in segments if s.tree and s.parent is None]
    assert len(roots) == len(set(roots))


def assert_reloads(result, folder):
    names = result.save(folder / "first")
    again = api.load(folder / "first/eye.npz")
    assert (
        vars(again.measurements) == vars(result.measurements) and again.warnings == result.warnings
    )
    for name in set(again.save(folder / "again")) - {"overlay.jpg", "eye.npz"}:
        assert (folder / "again" / name).read_bytes() == (folder / "first" / name).read_bytes()
    assert "preview.jpg" in names


def test_a_stored_eye_reloads_to_identical_numbers_and_files(real, drawn, retina, tmp_path):
    corrected = real.corrected(
        RemoveVessel(*on_a_trunk(real)), SetDisc(real.disc.x + 5, real.disc.y)
    )
    for result in (real, corrected, drawn, api.analyze(retina, model="dense_crf")):
        assert_reloads(result, tmp_path)


@pytest.mark.slow
def test_so_does_each_of_drives_test_half(real_data, tmp_path):
    samples = recognise(real_data / "DRIVE").part("test")
    assert len(samples) == 20
    for sample in samples:
        assert_reloads(api.analyze(sample.image), tmp_path)


def test_saving_over_an_edited_file_keeps_it(real, drawn, tmp_path):
    real.save(tmp_path)
    (tmp_path / "av.png").write_text("mine")
    drawn.save(tmp_path)
    assert [path.read_text() for path in (tmp_path / "_kept").iterdir()] == ["mine"]
    assert api.load(tmp_path / "eye.npz").measurements.image == drawn.measurements.image


def test_in_a_notebook(real):
    from matplotlib.figure import Figure

    assert len(repr(real)) < 100 and "AVR 0." in repr(real)
    axes = real.plot(Figure().subplots())
    assert (axes.images[0].get_array()[real.tracing.kinds == VEIN][:, 2] == 255).all()
    assert len(real.table("segments")) == len(real.tracing.forest.segments)
    assert all(getattr(api, name) for name in dir(api)) and "open_study" in dir(api)
