"""The predict stage from its inputs: a photograph, a model, and any masks of the user's."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from vesseltrace.analysis.landmark_edits import check_disc
from vesseltrace.analysis.mask_reading import Source, read_fov, read_own_masks
from vesseltrace.analysis.own_masks import with_own_kinds, with_own_vessels
from vesseltrace.analysis.stages import predict
from vesseltrace.arrays import Photograph
from vesseltrace.eye.landmarks import Disc
from vesseltrace.eye.state import Prediction
from vesseltrace.landmarks.fov import find_fov
from vesseltrace.quality.refusals import check_picture
from vesseltrace.segmentation.base import Segmenter
from vesseltrace.segmentation.models import load_model, model_path

Point = tuple[float, float]  # x, y


def predict_by_model(
    photograph: Photograph, segmenter: Segmenter, disc_centre: Point | None = None
) -> Prediction:
    _check_centre(disc_centre, photograph)
    fov = find_fov(photograph)
    check_picture(photograph, fov)
    return predict(photograph, segmenter.segment(photograph, fov), disc_centre)


def predict_with_masks(
    photograph: Photograph,
    segmenter: Segmenter,
    disc_centre: Point | None = None,
    *,
    vessels: Source | None = None,
    artery_vein: Source | None = None,
    fov: Source | None = None,
) -> Prediction:
    """The model supplies what the masks don't say."""
    _check_centre(disc_centre, photograph)
    inside = find_fov(photograph) if fov is None else read_fov(fov, photograph.shape)
    masks = read_own_masks(vessels, artery_vein, inside)
    if masks is None:
        check_picture(photograph, inside)
        return predict(photograph, segmenter.segment(photograph, inside), disc_centre)
    unedited = segmenter.segment(photograph, inside)
    found, is_edited_copy = with_own_vessels(unedited, masks)
    prediction = predict(photograph, found, disc_centre)
    if is_edited_copy and masks.layers is not None:
        disc = prediction.landmarks.disc
        found = with_own_kinds(prediction.segmentation, unedited, masks.layers, disc)
        return replace(prediction, segmentation=found)
    return prediction


def open_model(model: str | Path | Segmenter) -> Segmenter:
    """Loaded once, until its file changes."""
    if not isinstance(model, str | Path):
        return model
    path = model_path(model).resolve()
    return _loaded(path, path.stat().st_mtime_ns, path.stat().st_ctime_ns)


@lru_cache(maxsize=2)
def _loaded(path: Path, *changed: int) -> Segmenter:
    return load_model(path)


def _check_centre(centre: Point | None, photograph: Photograph) -> None:
    if centre is not None:
        check_disc(Disc(*centre, radius=1.0), (photograph.shape[0], photograph.shape[1]))
