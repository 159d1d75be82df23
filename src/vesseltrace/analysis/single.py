"""One photograph, from pixels to measurements."""

from pathlib import Path

import numpy as np

from vesseltrace.analysis.mask_reading import Source, read_pixels
from vesseltrace.analysis.predicting import Point, open_model, predict_by_model, predict_with_masks
from vesseltrace.analysis.result import Analysis, measured, traced
from vesseltrace.data.images import read_header
from vesseltrace.errors import InputError
from vesseltrace.eye.landmarks import Disc, Fovea, Side
from vesseltrace.eye.state import Facts
from vesseltrace.segmentation.base import Segmenter


def analyze(
    image: Source,
    *,
    model: str | Path | Segmenter = "general",
    um_per_pixel: float | None = None,
    disc: Disc | Point | None = None,
    fovea: Point | None = None,
    eye: Side | None = None,
    vessels: Source | None = None,
    artery_vein: Source | None = None,
    fov: Source | None = None,
) -> Analysis:
    """Segment, trace and measure a photograph.

    Parameters
    ----------
    image : path or array
        A file, or grey, RGB or RGBA pixels.
    model : str, path or Segmenter
        The name of a shipped model, a model's file, or what `load_model` returns.
    um_per_pixel : float, optional
        Micrometres on the retina to one pixel. By default a DICOM file's own, if it has one.
    disc : Disc or (x, y), optional
        The optic disc, or its centre alone.
    fovea : (x, y), optional
        In the photograph's pixels; x is the column.
    eye : "left" or "right", optional
        By default a DICOM file's own, or else what the picture shows.
    vessels, artery_vein, fov : path or array, optional
        Your own masks, bright on black, at the photograph's size. `artery_vein` is red, blue and
        green for both; or (H, W, 2) bool; or coded as `tracing.kinds` is.

    Returns
    -------
    Analysis

    Raises
    ------
    InputError
        For a file that can't be read, and a picture that can't be graded.
    """
    if um_per_pixel is not None and not 0 < um_per_pixel < np.inf:
        raise InputError(f"um_per_pixel must be above zero, not {um_per_pixel}")
    if eye not in (None, "left", "right"):
        raise InputError(f"eye must be 'left' or 'right', not {eye!r}")
    photograph, segmenter = read_pixels(image), open_model(model)
    whole_disc, centre = (disc, None) if isinstance(disc, Disc) else (None, disc)
    facts = Facts(um_per_pixel, whole_disc, None if fovea is None else Fovea(*fovea), eye)
    if not isinstance(image, np.ndarray):
        facts = facts.over(file_facts(Path(image)))
    if vessels is None and artery_vein is None and fov is None:
        prediction = predict_by_model(photograph, segmenter, centre)
    else:
        prediction = predict_with_masks(
            photograph, segmenter, centre, vessels=vessels, artery_vein=artery_vein, fov=fov
        )
    return measured(traced(prediction, facts), photograph)


def file_facts(path: Path) -> Facts:
    header = read_header(path)
    return Facts(um_per_pixel=header.um_per_pixel, side=header.eye)
