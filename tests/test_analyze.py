import shutil

import cv2
import numpy as np
import pytest
import skimage.data
from dicom_files import PATIENT, write_dicom
from runs import save, vesseltrace
from studies import summary

from vesseltrace import InputError, analyze, analyze_files

HOSTILE = "=1+1 <img src=x onerror=alert(1)> #%é"


@pytest.fixture(scope="module")
def study(tmp_path_factory, retina):
    folder = tmp_path_factory.mktemp("study")
    save(retina, folder / "left/eye.png")
    save(retina[:, ::-1], folder / "right/EYE.TIF", compression="tiff_lzw")
    save(retina, folder / f"{HOSTILE}.ppm")
    write_dicom(retina, folder / "IM0001")
    save(skimage.data.astronaut(), folder / "portrait.jpg")
    (folder / "broken.jpg").write_bytes(b"\xff\xd8 nothing more")
    (folder / "phone.heic").write_bytes(b"a format that can't be read")
    (folder / "notes.txt").write_text("not a picture")
    done = vesseltrace("analyze", ".", "--out", "out", "--jobs", "2", cwd=folder, check=False)
    assert done.returncode == 1, done.text
    return folder / "out"


@pytest.fixture(scope="module")
def result(retina):
    return analyze(retina)


def test_every_input_gets_its_row_and_no_image_is_skipped(study):
    rows = summary(study)
    assert list(rows[0])[:3] == ["image", "status", "reason"]
    assert {row["image"]: row["status"] for row in rows} == {
        "left/eye.png": "ok",
        "right/EYE.TIF": "ok",
        f"'{HOSTILE}.ppm": "ok",  # no formula
        "IM0001": "ok",
        "portrait.jpg": "failed",
        "broken.jpg": "failed",
        "phone.heic": "failed",
    }
    assert all(bool(row["reason"]) == (row["status"] != "ok") for row in rows)
    assert len({row["folder"].lower() for row in rows}) == len(rows)


def test_the_command_and_the_api_agree_in_any_format(study, result):
    for row in summary(study):
        if row["image"] in ("left/eye.png", "IM0001"):
            assert float(row["avr_zone_b_ratio"]) == pytest.approx(
                result.measurements.image["avr_zone_b_ratio"], rel=1e-4
            )


def test_no_patient_field_reaches_an_output(study):
    assert not any(
        PATIENT.encode() in path.read_bytes() for path in study.rglob("*") if path.is_file()
    )


def test_the_sheet_gives_a_disc_and_masks(tmp_path, eye):
    save(eye.photograph, tmp_path / "in/a.png")
    save(eye.artery_vein.any(axis=2).view(np.uint8), tmp_path / "in/mask.png")  # 0 and 1
    row, column, radius = eye.disc
    (tmp_path / "s.csv").write_text(f"image,vessels,disc_x,disc_y\na,in/mask.png,{column},{row}\n")
    analyze_files(tmp_path / "in", tmp_path / "out", sheet=tmp_path / "s.csv")
    (found,) = summary(tmp_path / "out")
    assert float(found["disc_x_pixel"]) == pytest.approx(column, abs=0.01)
    assert float(found["disc_radius_px"]) == pytest.approx(radius, rel=0.1)
    assert np.array_equal(
        cv2.imread(tmp_path / "out/a/vessels.png", 0) > 0, eye.artery_vein.any(axis=2)
    )


@pytest.mark.parametrize("change", ["white page", "grey", "jpeg", "larger"])
def test_the_same_eye_saved_another_way(change, retina, result):
    picture = {
        "white page": lambda: np.pad(retina, ((50, 50), (50, 50), (0, 0)), constant_values=255),
        "grey": lambda: retina[..., 1],
        "jpeg": lambda: cv2.imdecode(cv2.imencode(".jpg", retina)[1], cv2.IMREAD_COLOR),
        "larger": lambda: cv2.resize(retina, None, fx=1.1, fy=1.1, interpolation=cv2.INTER_CUBIC),
    }[change]()
    found = analyze(picture).vessels
    found = (
        found[50:-50, 50:-50]
        if change == "white page"
        else cv2.resize(found.view("B"), (600, 600)) > 0
    )
    assert 2 * (found & result.vessels).sum() / (found.sum() + result.vessels.sum()) > 0.85


@pytest.mark.parametrize(
    "name",
    [
        "astronaut",
        "camera",
        "chelsea",
        "coffee",
        "brick",
        "grass",
        "moon",
        "noise",
        "blank",
        "blurred",
    ],
)
def test_what_is_no_gradable_fundus_is_never_ok(name, retina):
    picture = {
        "noise": lambda: np.random.default_rng(0).integers(256, size=(500, 500, 3), dtype=np.uint8),
        "blank": lambda: np.zeros((500, 500, 3), np.uint8),
        "blurred": lambda: cv2.GaussianBlur(retina, (0, 0), 7),
    }.get(name, getattr(skimage.data, name, None))()
    try:
        doubts = analyze(picture).warnings
    except InputError as error:
        doubts = [str(error)]
    assert any("fundus" in doubt or "ungradable" in doubt for doubt in doubts)


def test_a_bad_model_is_one_clear_error(tmp_path, retina):
    shutil.copy(save(retina, tmp_path / "a.png"), tmp_path / "model.onnx")
    done = vesseltrace(
        "analyze", "a.png", "--out", "o", "--model", "model.onnx", cwd=tmp_path, check=False
    )
    assert done.returncode == 2 and "model.onnx: not a network" in done.text
