"""A user's own masks, from files or arrays, and the checks that they mean what they say."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import cv2
import numpy as np

from vesseltrace.arrays import Array, Mask, Photograph
from vesseltrace.data.images import artery_vein_of, as_photograph, mask_of, read_photograph
from vesseltrace.errors import InputError
from vesseltrace.eye.kinds import BOTH_KINDS, Kind
from vesseltrace.morphology import without_small_objects

Source = str | PathLike[str] | Array
MAX_DENSITY = 0.5  # of the field of view; vessels cover under a fifth of a real one
SPECK, MAX_SPECKLE = 10, 0.5  # pixels in a piece; the share of a mask that may lie in smaller ones
MAX_LABEL = 63  # a picture that is no brighter holds numbers, such as kinds or trees, not light


@dataclass(frozen=True, eq=False)
class OwnMasks:
    vessels: Mask
    layers: Array | None  # (H, W, 2) bool: artery and vein


def read_pixels(source: Source) -> Photograph:
    if isinstance(source, np.ndarray):
        return as_photograph(source)
    return read_photograph(Path(source))


def read_fov(source: Source, shape: tuple[int, ...]) -> Mask:
    fov = _bright(_picture(source, shape))
    if not fov.any():
        raise _error(source, "the FOV mask is empty")
    corners, centre = (
        fov[:: shape[0] - 1 or 1, :: shape[1] - 1 or 1],
        fov[shape[0] // 2, shape[1] // 2],
    )
    if corners.all() and not centre:
        raise _error(source, "the FOV mask is inverted; it must be bright where the retina is")
    return fov


def read_own_masks(
    vessels: Source | None, artery_vein: Source | None, fov: Mask
) -> OwnMasks | None:
    """White in `artery_vein` is a vessel of unknown kind."""
    mask = layers = None
    if artery_vein is not None:
        picture = _picture(artery_vein, fov.shape)
        mask, layers = _vessels(picture, fov, artery_vein), _layers(picture)
        if mask.any() and np.count_nonzero(layers.any(axis=2)) == 0:
            raise _error(
                artery_vein,
                "marks no artery in red and no vein in blue; give a plain mask as `vessels`",
            )
    if vessels is not None:
        mask = _vessels(_picture(vessels, fov.shape), fov, vessels)
    return None if mask is None else OwnMasks(mask, layers)


def _picture(source: Source, shape: tuple[int, ...]) -> Photograph:
    if isinstance(source, np.ndarray) and source.shape[2:] == (2,):  # a layer for each kind
        artery, vein = np.moveaxis(source > source.max() / 2, 2, 0)
        source = np.dstack([artery, np.zeros_like(artery), vein])
    if isinstance(source, np.ndarray) and source.dtype == bool:
        source = source.view(np.uint8) * np.uint8(255)
    picture = read_pixels(source)
    if picture.shape[:2] != shape[:2]:
        sizes = (f"{size[1]}x{size[0]}" for size in (picture.shape, shape))
        raise _error(source, "is {} pixels, but the photograph is {}".format(*sizes))
    return picture


def _bright(picture: Photograph) -> Mask:
    if picture.max() > MAX_LABEL:
        return mask_of(picture)
    return np.asarray(cv2.inRange(picture, (0, 0, 0), (0, 0, 0)) == 0)


def _vessels(picture: Photograph, fov: Mask, source: Source) -> Mask:
    mask = _bright(picture)
    density = np.count_nonzero(mask & fov) / np.count_nonzero(fov)
    if density > MAX_DENSITY:
        raise _error(
            source,
            f"marks {density:.0%} of the field of view as vessel; is it inverted? "
            "Vessels must be bright on black",
        )
    solid = np.count_nonzero(without_small_objects(mask, SPECK))
    if solid < (1 - MAX_SPECKLE) * np.count_nonzero(mask):
        raise _error(source, f"shows speckle, not vessels: most of it is specks under {SPECK} px")
    return mask


def _layers(picture: Photograph) -> Array:
    """From colours, or from grey codes as `tracing.kinds` has them. Ones alone are a plain mask."""
    codes = picture[..., 0]
    if Kind.VEIN.code <= picture.max() <= BOTH_KINDS and np.array_equal(codes, picture[..., 2]):
        return np.dstack([codes & kind.code > 0 for kind in Kind])
    return artery_vein_of(picture)


def _error(source: Source, cause: str) -> InputError:
    return InputError(f"{'the array' if isinstance(source, np.ndarray) else source}: {cause}")
