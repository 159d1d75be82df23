"""Reading photographs and label images as a viewer displays them."""

import gzip
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Literal

import cv2
import numpy as np
from PIL import Image, UnidentifiedImageError

from vesseltrace.arrays import Array, Mask, Photograph
from vesseltrace.data.decoders import common_formats
from vesseltrace.data.decoders.pixels import MAX_PIXELS, refuse_oversized, white_level
from vesseltrace.errors import InputError

TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
# Without its 128-byte preamble, DICOM starts with a field of group 2 or 8.
BARE_DICOM_STARTS = (b"\x02\0\0\0", b"\x02\0\x01\0", b"\x08\0")
PREAMBLE_BYTES = 128  # before DICOM's mark
MAX_UNPACKED_BYTES = 8 * MAX_PIXELS  # of a .gz: RGBA at 16 bits


@dataclass(frozen=True)
class Header:
    """What a file says about its photograph."""

    um_per_pixel: float | None = None  # nominal, on the retina
    eye: Literal["left", "right"] | None = None


def read_photograph(path: Path) -> Photograph:
    """Read any supported file, turned as its EXIF orientation says.

    Returns
    -------
    (H, W, 3) uint8
        RGB, also for a grey file.

    Raises
    ------
    InputError
        With the file's name, if it is absent, damaged, too large, or holds several pictures.
    """
    with _opened(path) as file:
        if _is_dicom(file):
            from vesseltrace.data.decoders.dicom import decode
        elif _start(file).startswith(TIFF_STARTS):
            from vesseltrace.data.decoders.tiff import decode
        else:
            from vesseltrace.data.decoders.common_formats import decode
        return as_photograph(decode(file))


def read_header(path: Path) -> Header:
    """The scale and side that a DICOM file gives. Other formats give neither."""
    with _opened(path) as file:
        if not _is_dicom(file):
            return Header()
        from vesseltrace.data.decoders.dicom import scale_and_eye

        return Header(*scale_and_eye(file))


def read_picture(path: Path) -> Array:
    """A PNG's values as stored, such as the numbers in `trees.png`: (H, W), or RGB (H, W, 3)."""
    with _opened(path) as file:
        return common_formats.decode(file)


def as_photograph(pixels: Array) -> Photograph:
    """Convert grey, RGB or RGBA pixels of any depth to 8-bit RGB."""
    if pixels.ndim == 4 and len(pixels) == 1:
        pixels = pixels[0]
    if pixels.ndim == 3 and len(pixels) == 1:
        pixels = pixels[0]
    if pixels.ndim == 2:
        pixels = pixels[..., None]
    if pixels.ndim != 3 or pixels.shape[2] > 4 or pixels.size == 0:
        raise InputError(f"expected one grey, RGB or RGBA image, not the shape {pixels.shape}")
    refuse_oversized(*pixels.shape[:2])
    if pixels.dtype == np.uint8 and pixels.shape[2] == 4:
        return cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB)  # far faster than copying a slice
    pixels = pixels[..., :3] if pixels.shape[2] >= 3 else pixels[..., :1]
    pixels = np.ascontiguousarray(pixels if pixels.dtype == np.uint8 else _to_eight_bits(pixels))
    return pixels if pixels.shape[2] == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)


def read_mask(path: Path) -> Mask:
    return mask_of(read_photograph(path))


def mask_of(picture: Photograph) -> Mask:
    """A two-level picture as a mask, whatever its levels (0/1, 3/253, JPEG-blurred) or colour."""
    red, green, blue = cv2.split(picture)
    grey = np.maximum(np.maximum(red, green), blue)
    return grey > grey.max() / 2


def read_artery_vein(path: Path) -> Array:
    return artery_vein_of(read_photograph(path))


def artery_vein_of(picture: Photograph) -> Array:
    """Red-artery, blue-vein labels as (H, W, 2) bool.

    Green and magenta overlaps are in both layers, and white uncertain pixels in neither.
    """
    red, green, blue = np.moveaxis(picture > picture.max() / 2, -1, 0)
    overlap = green & ~red & ~blue | red & blue & ~green
    return np.dstack([red & ~blue | overlap, blue & ~red | overlap])


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    """Whatever goes wrong while the file is open becomes an InputError that names it."""
    try:
        # Decoders warn of odd metadata, and pydicom's warnings quote it.
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            yield _unpacked(file) if path.suffix.lower() == ".gz" else file
    except UnidentifiedImageError:
        raise InputError(f"{path}: not an image in a known format") from None
    except Image.DecompressionBombError:
        raise InputError(f"{path}: over the limit of {MAX_PIXELS // 10**6} megapixels") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except Exception as error:  # decoders raise many types on damaged files
        raise InputError(f"{path}: {error}") from None


def _unpacked(file: BinaryIO) -> BinaryIO:
    data = gzip.GzipFile(fileobj=file).read(MAX_UNPACKED_BYTES + 1)
    if len(data) > MAX_UNPACKED_BYTES:
        raise InputError(f"over the limit of {MAX_UNPACKED_BYTES // 10**6} MB when unpacked")
    return io.BytesIO(data)


def _start(file: BinaryIO) -> bytes:
    start = file.read(PREAMBLE_BYTES + len("DICM"))
    file.seek(0)
    return start


def _is_dicom(file: BinaryIO) -> bool:
    start = _start(file)
    return start[PREAMBLE_BYTES:] == b"DICM" or start.startswith(BARE_DICOM_STARTS)


def _to_eight_bits(pixels: Array) -> Array:
    scale = 255 / white_level(pixels)
    # By rows, so that no copy in floats is held whole.
    return np.stack([np.rint(row * scale).clip(0, 255).astype(np.uint8) for row in pixels])
