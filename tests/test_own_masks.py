import cv2
import numpy as np
import pytest
from runs import save

from vesseltrace import InputError, analyze


@pytest.fixture(scope="module")
def result(retina):
    return analyze(retina)


@pytest.fixture(scope="module")
def folder(result, tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    result.save(folder)
    return folder


@pytest.mark.parametrize("form", ["vessels", "files", "codes", "layers", "codes as vessels"])
def test_an_eyes_own_masks_change_nothing(form, retina, result, folder):
    codes = result.tracing.kinds
    masks = {
        "vessels": {"vessels": result.vessels},
        "files": {"artery_vein": folder / "av.png", "fov": folder / "fov.png"},
        "codes": {"artery_vein": codes, "vessels": folder / "probability.png"},
        "layers": {"artery_vein": np.dstack([codes & 1, codes // 2])},
        "codes as vessels": {"vessels": codes},
    }[form]
    assert analyze(retina, **masks).measurements.image == result.measurements.image


def test_a_small_edit_changes_little_else(retina, result):
    mask = result.vessels.copy()
    mask[480:, 380:] = False
    edited = analyze(retina, artery_vein=result.tracing.kinds * mask)
    assert np.array_equal(edited.vessels, mask) and mask.sum() < result.vessels.sum() - 200
    before, after = (r.measurements.image["avr_zone_b_ratio"] for r in (result, edited))
    assert after == pytest.approx(before, rel=0.01)


def test_the_model_tells_the_kinds_of_anothers_mask(retina, result):
    wider = cv2.dilate(result.vessels.view(np.uint8), np.ones((3, 3), np.uint8))
    kinds = analyze(retina, vessels=wider).tracing.kinds
    assert (kinds == result.tracing.kinds)[result.vessels].mean() > 0.85


@pytest.mark.parametrize(
    ("keyword", "change", "cause"),
    [
        ("vessels", np.invert, "is it inverted"),
        ("artery_vein", np.invert, "is it inverted"),
        ("artery_vein", np.asarray, "no artery in red"),
        ("vessels", lambda mask: mask[1:], "600x599 pixels, but the photograph is 600x600"),
    ],
)
def test_a_mask_that_cannot_be_meant_is_refused(keyword, change, cause, retina, result, tmp_path):
    path = save(change(result.vessels), tmp_path / "mask.png")
    with pytest.raises(InputError, match=f"mask.png: .*{cause}"):
        analyze(retina, **{keyword: path})


def test_an_inverted_field_of_view_is_refused(retina, result):
    with pytest.raises(InputError, match="FOV mask is inverted"):
        analyze(retina, fov=~result.segmentation.fov)


def test_sparse_speckle_is_no_mask(retina):
    speckle = np.random.default_rng(0).random(retina.shape[:2]) < 0.05
    with pytest.raises(InputError, match="speckle"):
        analyze(retina, vessels=speckle)
