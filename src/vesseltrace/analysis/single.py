"""One photograph, from pixels to measurements."""

from dataclasses import dataclass, replace
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Literal

import numpy as np

from vesseltrace.analysis.stages import measure_eye, predict
from vesseltrace.arrays import Array, Mask, Photograph
from vesseltrace.data.images import artery_vein_of, as_photograph, mask_of, read_photograph
from vesseltrace.errors import InputError
from vesseltrace.export.image_folder import write_image_folder
from vesseltrace.export.pictures import preview, write_picture
from vesseltrace.export.spreadsheet import write_csv
from vesseltrace.eye.forest import Tracing
from vesseltrace.eye.landmarks import Disc
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.eye.state import Eye
from vesseltrace.files import atomic
from vesseltrace.landmarks.fov import find_fov
from vesseltrace.measures.retina import Measurements
from vesseltrace.quality.picture import check_picture
from vesseltrace.segmentation.base import Segmenter
from vesseltrace.segmentation.models import load_model, model_path
from vesseltrace.tracing.tracers import trace

Source = str | PathLike[str] | Array


@dataclass(frozen=True)
class Analysis:
    """The result for one photograph. Arrays and coordinates are at the photograph's size."""

    photograph: Photograph
    segmentation: Segmentation
    tracing: Tracing
    measurements: Measurements
    warnings: tuple[str, ...]

    @property
    def status(self) -> Literal["ok", "warning"]:
        return "warning" if self.warnings else "ok"

    @property
    def vessels(self) -> Mask:
        return self.segmentation.vessels

    @property
    def disc(self) -> Disc:
        return self.tracing.forest.disc

    def save(self, folder: str | PathLike[str]) -> list[str]:
        """Write the image folder, and return the names of its files."""
        folder = Path(folder)
        names = write_image_folder(self.photograph, self.segmentation, self.tracing, folder)
        with atomic(folder / "preview.jpg") as partial:
            write_picture(preview(self.photograph), partial)
        tables = {f"{name}.csv": rows for name, rows in self.measurements.tables().items()}
        for name, rows in tables.items():
            with atomic(folder / name) as partial:
                write_csv(list(rows[0]) if rows else ["tree"], rows, partial)
        return [*names, "preview.jpg", *tables]


def analyze(
    image: Source,
    *,
    model: str | Path | Segmenter = "general",
    um_per_pixel: float | None = None,
    disc: Disc | tuple[float, float] | None = None,
    vessels: Source | None = None,
    artery_vein: Source | None = None,
    fov: Source | None = None,
) -> Analysis:
    """Segment, trace and measure a photograph, given as a path or a grey, RGB or RGBA array.

    `disc` is a `Disc`, or its centre (x, y) alone. `vessels`, `artery_vein` (red, blue and green,
    or (H, W, 2) bool) and `fov` are your own masks, used in place of computed ones.
    Raises `InputError` for a file that can't be read and a picture that can't be graded.
    """
    if um_per_pixel is not None and not 0 < um_per_pixel < np.inf:
        raise InputError(f"um_per_pixel must be above zero, not {um_per_pixel}")
    photograph = _pixels(image)
    inside = find_fov(photograph) if fov is None else _mask(fov, photograph)
    if not inside.any():
        raise InputError(f"{_name(fov)}: the FOV mask is empty")
    own_mask = vessels is not None or artery_vein is not None
    if not own_mask:
        check_picture(photograph, inside)

    if artery_vein is not None:
        kinds = _mask(artery_vein, photograph, layered=True)
        drawn = artery_vein if vessels is None else vessels  # white uncertain pixels are vessel too
        is_layers = isinstance(drawn, np.ndarray) and drawn.shape[2:] == (2,)
        mask = kinds[..., 0] | kinds[..., 1] if is_layers else _mask(drawn, photograph)
        found = Segmentation.from_mask(mask, inside, kinds)
    elif vessels is not None:
        found = Segmentation.from_mask(_mask(vessels, photograph), inside)
    else:
        found = _segmenter(model).segment(photograph, inside)
    prediction = predict(photograph, found, None if isinstance(disc, Disc) else disc)
    found, landmarks = prediction.segmentation, prediction.landmarks
    if isinstance(disc, Disc):
        landmarks = replace(landmarks, disc=disc)
    eye = Eye(prediction, trace(found, landmarks.disc))
    tracing, assessment, measurements = measure_eye(eye, landmarks, um_per_pixel)
    return Analysis(photograph, found, tracing, measurements, assessment.warnings)


def _segmenter(model: str | Path | Segmenter) -> Segmenter:
    if not isinstance(model, str | Path):
        return model
    path = model_path(model).resolve()
    return _loaded(path, path.stat().st_mtime_ns, path.stat().st_ctime_ns)


@lru_cache(maxsize=2)
def _loaded(path: Path, *changed: int) -> Segmenter:
    return load_model(path)


def _name(source: Source | None) -> str:
    return "the array" if isinstance(source, np.ndarray) else str(source)


def _pixels(source: Source) -> Photograph:
    return (
        as_photograph(source) if isinstance(source, np.ndarray) else read_photograph(Path(source))
    )


def _mask(source: Source, photograph: Photograph, layered: bool = False) -> Mask:
    if isinstance(source, np.ndarray) and source.dtype == bool and source.ndim == 2 + layered:
        mask = np.ascontiguousarray(source)
    else:
        mask = (artery_vein_of if layered else mask_of)(_pixels(source))
    if mask.shape[:2] != photograph.shape[:2]:
        sizes = (f"{array.shape[1]}x{array.shape[0]}" for array in (mask, photograph))
        raise InputError("{}: is {} pixels, but the photograph is {}".format(_name(source), *sizes))
    return mask
