"""The field of view, and the shipped landmark network."""

import cv2
import numpy as np
import pytest

from vesseltrace.data.synthetic import draw_eye
from vesseltrace.eye.frame import fov_diameter
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.landmarks.fov import find_fov
from vesseltrace.landmarks.locate import locate
from vesseltrace.landmarks.search import SEEN, search
from vesseltrace.landmarks.views import CELLS, DISC, OUTLINE, Source, Window

# In the 600-pixel retina, a left eye, as read off the picture by a model.
DISC_CENTRE, FOVEA = (92, 274), (303, 299)


def landmarks_of(photograph, centre=None):
    photograph = np.ascontiguousarray(photograph)
    fov = find_fov(photograph)
    found = Segmentation.from_mask(np.zeros_like(fov), fov)
    return locate(found.frame.to_working(photograph), found, centre)


def through_aperture(photograph, centre, radius):
    rows, columns = np.indices(photograph.shape[:2])
    return photograph * (np.hypot(columns - centre[0], rows - centre[1]) < radius)[..., None]


def test_the_landmarks_of_a_real_eye(retina):
    found = landmarks_of(retina)
    assert (found.disc.x, found.disc.y) == pytest.approx(DISC_CENTRE, abs=8)
    assert (found.fovea.x, found.fovea.y) == pytest.approx(FOVEA, abs=10)
    assert found.side == "left" and SEEN < found.disc.confidence < 1


def test_a_mirror_image_has_mirrored_landmarks(retina):
    plain, mirrored = landmarks_of(retina), landmarks_of(retina[:, ::-1])
    assert mirrored.side == "right"
    assert mirrored.disc.radius == pytest.approx(plain.disc.radius, rel=0.002)
    for one, other in ((plain.disc, mirrored.disc), (plain.fovea, mirrored.fovea)):
        assert (599 - other.x, other.y) == pytest.approx((one.x, one.y), abs=0.3)


def test_the_radius_follows_the_size_of_the_picture(retina):
    small = cv2.resize(retina, (400, 400), interpolation=cv2.INTER_AREA)
    radius = landmarks_of(retina).disc.radius
    assert 1.5 * landmarks_of(small).disc.radius == pytest.approx(radius, rel=0.03)


def test_a_narrow_field_has_the_same_disc_and_side_but_no_fovea(retina):
    narrow = landmarks_of(through_aperture(retina, (110, 274), 110))
    assert narrow.disc.radius == pytest.approx(landmarks_of(retina).disc.radius, rel=0.05)
    assert narrow.side == "left" and narrow.fovea is None


def test_a_field_without_the_disc_has_a_fovea_but_no_side(retina):
    found = landmarks_of(through_aperture(retina, (370, 300), 215))
    assert found.disc.confidence < SEEN and found.side is None
    assert (found.fovea.x, found.fovea.y) == pytest.approx(FOVEA, abs=10)


@pytest.mark.parametrize("seed", range(3))
def test_the_known_disc_of_a_synthetic_eye(seed):
    eye = draw_eye(240, seed)
    row, column, radius = eye.disc
    disc = landmarks_of(eye.photograph).disc
    assert (disc.x, disc.y, disc.radius) == pytest.approx((column, row, radius), abs=1)


def test_a_given_centre_is_kept_and_gets_its_radius(retina):
    disc = landmarks_of(retina, (95.5, 270.25)).disc
    assert (disc.x, disc.y, disc.confidence) == (95.5, 270.25, 1)
    assert disc.radius == pytest.approx(landmarks_of(retina).disc.radius, rel=0.03)


def test_an_outline_is_read_to_a_fraction_of_a_pixel():
    """A stand-in for the network marks what is bright, so only the geometry is tested."""

    def marks_the_bright(views):
        maps = np.zeros((len(views), 4, CELLS, CELLS), np.float32)
        for view, out in zip(views, maps, strict=True):
            bright = (view[1] > view[1].max() / 2).astype(np.float32)
            cover = cv2.resize(bright, (CELLS, CELLS), interpolation=cv2.INTER_AREA)
            out[OUTLINE], out[DISC] = 16 * cover - 8, 8 * cv2.GaussianBlur(cover, (0, 0), 2) - 4
        return maps

    rows, columns = np.indices((512, 512))
    inside = np.hypot((columns - 200.4) / 36, (rows - 280.7) / 44) < 1
    picture = np.dstack([np.where(inside, 200, 90).astype(np.uint8)] * 3)
    source = Source.of(picture, np.hypot(columns - 255.5, rows - 255.5) < 256)
    disc = search(marks_the_bright, source).disc
    assert source.to_photograph(disc.centre) == pytest.approx((200.4, 280.7), abs=0.4)
    assert disc.radius == pytest.approx(np.sqrt(36 * 44), rel=0.015)


def test_a_turned_window_cuts_where_it_says():
    window = Window(np.array([60.0, 50.0]), np.array([[-40.0, 10.0], [12.0, 44.0]]))
    places = np.dstack(np.indices((120, 120), np.float32)[::-1])
    cells = np.array([5.0, 20.0])
    assert window.cut(places, CELLS)[20, 5] == pytest.approx(window.to_source(cells), abs=0.05)
    assert window.to_cells(window.to_source(cells)) == pytest.approx(cells)


@pytest.mark.parametrize("outgrowth", ["label", "flare"])
def test_the_fov_leaves_out_what_joins_it(outgrowth, eye):
    picture = eye.photograph.copy()
    if outgrowth == "label":
        picture[:45, :100] = 255
    else:
        rows, columns = np.indices(eye.fov.shape)
        glow = 110 * np.exp(-((np.hypot(columns - 270, rows - 60) / 70) ** 2))
        picture = (picture + glow[..., None]).clip(0, 255).astype(np.uint8)
    found = find_fov(picture)
    assert np.mean(found != eye.fov) < 0.01
    assert fov_diameter(found) == pytest.approx(fov_diameter(eye.fov), rel=0.01)


def test_an_oval_aperture_is_not_cut_to_a_circle(eye):
    picture = cv2.resize(eye.photograph, (380, 320))
    oval = cv2.resize(eye.fov.view(np.uint8), (380, 320)) > 0
    assert np.mean(find_fov(picture) != oval) < 0.01
