"""Reading a sample's files."""

import numpy as np

from vesseltrace.arrays import Mask, Photograph
from vesseltrace.data.images import read_mask, read_photograph
from vesseltrace.data.samples import Sample
from vesseltrace.errors import InputError
from vesseltrace.landmarks.fov import find_fov

# Grey levels between the 5th and 95th percentiles in the FOV, in the channel that varies most.
# A sensor's noise in the dark stays below this.
LEAST_SPREAD = 8
SAMPLES_ACROSS = 200  # the FOV; about 40,000 pixels are enough for percentiles


def load_photograph(sample: Sample) -> tuple[Photograph, Mask]:
    """The photograph and its FOV mask, which is computed where the data set has none."""
    photograph = read_photograph(sample.image)
    return photograph, _fov(sample, photograph)


def load_label(sample: Sample) -> Mask:
    if sample.label is None:
        raise InputError(f"{sample.image}: has no vessel label")
    return read_mask(sample.label)


def check_sample(sample: Sample) -> None:
    """Decode every file, so that a bad one is named before any work is done."""
    photograph = read_photograph(sample.image)
    height, width = photograph.shape[:2]
    for path in sample.masks:
        mask = read_mask(path)
        if mask.shape != (height, width):
            raise InputError(
                f"{path}: is {mask.shape[1]}x{mask.shape[0]} pixels, "
                f"but its photograph {sample.image.name} is {width}x{height}"
            )
        if not mask.any():
            raise InputError(f"{path}: is all black, so it marks nothing")
        if path != sample.fov and mask.mean() > 0.5:
            raise InputError(f"{path}: is mostly bright; labels mark vessels bright on black")
    if _spread(photograph, _fov(sample, photograph)) < LEAST_SPREAD:
        raise InputError(f"{sample.image}: is blank: black, or all of one colour")


def _fov(sample: Sample, photograph: Photograph) -> Mask:
    return read_mask(sample.fov) if sample.fov else find_fov(photograph)


def _spread(photograph: Photograph, fov: Mask) -> float:
    step = max(1, round(np.sqrt(fov.sum()) / SAMPLES_ACROSS))
    dark, bright = np.percentile(photograph[::step, ::step][fov[::step, ::step]], (5, 95), axis=0)
    return float((bright - dark).max())
