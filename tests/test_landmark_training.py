"""Reading landmark labels, and the target `landmarks`, which needs the `train` extra."""

import numpy as np
import pytest
from runs import finished_jobs, reproduce, save

from vesseltrace.data.landmark_folders import LandmarkSample, read_landmark_folder
from vesseltrace.data.synthetic import draw_eye
from vesseltrace.errors import InputError
from vesseltrace.landmarks.search import search
from vesseltrace.landmarks.views import DISC, FOVEA, LEFT, OUTLINE, STRIDE, Source
from vesseltrace.learning.landmarks.augmentation import draw_view
from vesseltrace.learning.landmarks.examples import load_example
from vesseltrace.runtime import open_session


def write_eyes(folder, numbers, outlined):
    for number in numbers:
        eye = draw_eye(160, 70 + number)
        save(eye.photograph, folder / f"images/eye_{number}.png")
        if outlined:
            row, column, radius = eye.disc
            rows, columns = np.indices(eye.fov.shape)
            save(np.hypot(rows - row, columns - column) < radius, folder / f"disc/eye_{number}.png")
    return folder


def test_a_look_alike_is_held_out_with_its_original(tmp_path):
    write_eyes(tmp_path, (1, 2, 5, 10, 15), outlined=False)
    (tmp_path / "points.csv").write_text(
        "image,disc_x,disc_y,fovea_x,fovea_y,same_as\n"
        "eye_1.png,1,2,3,4,\neye_2.png,1,2,3,4,eye_5.png\n"
        "eye_5.png,1,2,3,4,\neye_10.png,1,2,3,4,eye_1.png\n"
    )
    samples = {sample.image.stem: sample for sample in read_landmark_folder(tmp_path)}
    assert {name for name, sample in samples.items() if sample.held_out} == {"eye_2", "eye_5"}
    assert samples["eye_1"].fovea == (3, 4) and samples["eye_15"].disc is None


def test_a_mask_of_another_size_is_named(tmp_path):
    write_eyes(tmp_path, [1], outlined=False)
    save(np.ones((20, 20), bool), tmp_path / "disc/eye_1.png")
    with pytest.raises(InputError, match="eye_1.png: must mark the disc"):
        load_example(*read_landmark_folder(tmp_path))


def test_targets_follow_the_picture_through_any_turn_or_mirror(tmp_path):
    rows, columns = np.indices((300, 300))
    disc = np.hypot(columns - 90, rows - 150) < 22
    picture = np.where(disc[..., None], (250, 220, 160), (150, 70, 40)).astype(np.uint8)
    picture[np.hypot(columns - 150, rows - 150) > 145] = 0
    files = save(picture, tmp_path / "a.png"), "camera", save(disc, tmp_path / "b.png")
    example = load_example(LandmarkSample(*files, disc=(90, 150), fovea=(200, 150)))
    rng, sides, brighter = np.random.default_rng(0), set(), []
    for _ in range(40):
        view, targets, _ = draw_view(example, False, rng)
        if min(targets[..., DISC].max(), targets[..., FOVEA].max()) > 0.5:
            disc_x, fovea_x = (targets[..., m].max(axis=0).argmax() for m in (DISC, FOVEA))
            assert targets[0, 0, LEFT] == (fovea_x > disc_x)
            sides.add(fovea_x > disc_x)
            cells = view[STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE].sum(axis=2)
            brighter.append(np.average(cells, weights=targets[..., OUTLINE]) > 1)
    assert len(sides) == 2 and np.mean(brighter) > 0.8


@pytest.mark.slow
def test_the_landmarks_target(tmp_path):
    write_eyes(tmp_path / "outlined", (1, 2, 3), outlined=True)
    write_eyes(tmp_path / "plain", (6, 7), outlined=False)
    config = {"landmarks": {"data": ["outlined", "plain"], "rounds": [100, 100], "batch": 6}}
    reproduce(tmp_path, config, "landmarks")
    session = open_session((tmp_path / "results/landmarks/models/landmarks.onnx").read_bytes())

    def network(views):
        return np.concatenate([session.run(None, {"contrast": view[None]})[0] for view in views])

    eye = draw_eye(160, 99)
    source = Source.of(eye.photograph, eye.fov)
    disc = search(network, source).disc
    assert source.to_photograph(disc.centre) == pytest.approx(eye.disc[1::-1], abs=3)
    assert disc.radius * source.frame.pixel_size == pytest.approx(eye.disc[2], rel=0.2)
    assert not finished_jobs(reproduce(tmp_path, config, "landmarks").text)
