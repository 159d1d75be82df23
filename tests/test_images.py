import gzip

import cv2
import numpy as np
import pytest
import tifffile
from dicom_files import write_dicom
from PIL import Image
from runs import save

from vesseltrace.data.images import as_photograph, read_mask, read_photograph
from vesseltrace.data.layouts import recognise
from vesseltrace.errors import InputError
from vesseltrace.eye.frame import Frame, fov_diameter
from vesseltrace.landmarks.fov import find_fov


@pytest.fixture
def picture(eye):
    return eye.photograph[:300]


def dice(first, second):
    return 2 * (first & second).sum() / (first.sum() + second.sum())


WRITERS = {
    "a.png": lambda pixels, path: save(pixels, path),
    "lzw.TIF": lambda pixels, path: save(pixels, path, compression="tiff_lzw"),
    "é ü.ppm": lambda pixels, path: save(pixels, path),
    "alpha.png": lambda pixels, path: save(cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA), path),
    "alpha.tif": lambda pixels, path: save(cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA), path),
    "16.png": lambda pixels, path: cv2.imwrite(path, pixels[..., ::-1] * np.uint16(257)),
    "12.tif": lambda pixels, path: tifffile.imwrite(
        path, (pixels / 255 * 4095).round().astype("H")
    ),
    "planes.tif": lambda pixels, path: tifffile.imwrite(
        path, pixels.transpose(2, 0, 1), photometric="rgb", planarconfig="separate"
    ),
    "a.ppm.gz": lambda pixels, path: path.write_bytes(
        gzip.compress(save(pixels, path.with_suffix("")).read_bytes())
    ),
    "a.dcm": write_dicom,
    "no_ending": write_dicom,
}


@pytest.mark.parametrize("name", WRITERS)
def test_lossless_formats_give_the_same_pixels(name, picture, tmp_path):
    WRITERS[name](picture, tmp_path / name)
    assert np.array_equal(read_photograph(tmp_path / name), picture)


@pytest.mark.parametrize("ending", ["jpg", "png", "tif"])
@pytest.mark.parametrize("orientation", [2, 3, 6, 8])
def test_exif_orientation_is_applied(ending, orientation, picture, tmp_path):
    stored = {
        2: picture[:, ::-1],
        3: np.rot90(picture, 2),
        6: np.rot90(picture),
        8: np.rot90(picture, -1),
    }
    exif = Image.Exif()
    exif[274] = orientation
    path = save(stored[orientation], tmp_path / f"a.{ending}", exif=exif)
    assert np.abs(read_photograph(path).astype(int) - picture).mean() < 4


@pytest.mark.parametrize("space", ["YBR_FULL", "MONOCHROME1", "MONOCHROME2"])
def test_dicom_colour_spaces(space, picture, tmp_path):
    from pydicom.pixels import convert_color_space

    grey = picture[..., 1]
    pixels = {
        "YBR_FULL": convert_color_space(picture, "RGB", "YBR_FULL"),
        "MONOCHROME1": 255 - grey,
    }
    write_dicom(pixels.get(space, grey), tmp_path / "a.dcm", space)
    expected = picture if space == "YBR_FULL" else grey[..., None]
    assert np.abs(read_photograph(tmp_path / "a.dcm").astype(int) - expected).max() <= 2


@pytest.mark.parametrize(
    ("name", "low", "high"), [("a.png", 0, 1), ("a.gif", 3, 253), ("a.jpg", 0, 255)]
)
def test_labels_at_any_levels(name, low, high, eye, tmp_path):
    vessels = eye.artery_vein.any(axis=2)
    path = save(np.where(vessels, high, low).astype(np.uint8), tmp_path / name)
    assert np.array_equal(read_mask(path), vessels)


def test_a_gif_with_an_extra_axis(picture):
    assert np.array_equal(as_photograph(picture[None]), picture)
    assert np.array_equal(as_photograph(picture[None, ..., 1])[..., 2], picture[..., 1])


@pytest.mark.parametrize("ending", ["jpg", "png", "tif", "ppm", "gif"])
def test_a_file_cut_short_is_an_error(ending, picture, tmp_path):
    path = save(picture, tmp_path / f"cut.{ending}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.raises(InputError, match=path.name):
        read_photograph(path)


@pytest.mark.parametrize("side", [10_001, 40_000])
def test_over_100_megapixels_is_refused_from_the_header(side, tmp_path):
    (tmp_path / "huge.ppm").write_bytes(b"P6 %d %d 255\n" % (side, side))
    with pytest.raises(InputError, match="100 megapixels"):
        read_photograph(tmp_path / "huge.ppm")


@pytest.mark.parametrize("border", ["black", "white", "grey", "page", "text", "cut"])
def test_the_fov_inside_any_border(border, eye):
    picture, fov = eye.photograph.copy(), eye.fov
    if border in ("white", "grey"):
        picture[~fov] = 255 if border == "white" else 128
    elif border == "page":
        picture, fov = (
            np.pad(picture, ((40, 40), (60, 60), (0, 0)), constant_values=255),
            np.pad(fov, ((40, 40), (60, 60))),
        )
    elif border == "text":
        cv2.putText(picture, "OD 45", (3, 18), 0, 0.5, (255, 255, 255))
    elif border == "cut":
        picture, fov = picture[50:-50], fov[50:-50]
    found = find_fov(picture)
    assert dice(found, fov) > 0.99
    assert fov_diameter(found) == pytest.approx(0.94 * 320, rel=0.015)


def test_a_picture_without_a_border_is_all_fov(eye):
    assert find_fov(eye.photograph[70:-70, 70:-70]).all()


def test_points_and_images_agree_between_frames(eye):
    frame = Frame.around(eye.fov, (200, 200))
    rows = frame.to_working(np.indices(eye.fov.shape, np.float32)[0])
    assert frame.points_to_photograph(np.array([77, 30]))[0] == pytest.approx(rows[77, 30], abs=0.1)
    assert frame.points_to_working(frame.points_to_photograph(np.array([7, 3]))) == pytest.approx(
        [7, 3]
    )


@pytest.mark.parametrize("name", ["DRIVE", "HRF"])
def test_computed_fovs_equal_the_makers(real_data, name):
    for sample in recognise(real_data / name).samples:
        assert dice(find_fov(read_photograph(sample.image)), read_mask(sample.fov)) >= 0.99
