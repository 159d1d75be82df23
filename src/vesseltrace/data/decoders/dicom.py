"""DICOM. Only the fields in `FIELDS` are read, so none about the patient can reach an output."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from math import isclose
from typing import Any, BinaryIO, Literal

import imagecodecs
import numpy as np
import pydicom
from pydicom import uid

from vesseltrace.arrays import Array
from vesseltrace.data.decoders import jpeg
from vesseltrace.data.decoders.pixels import refuse_oversized
from vesseltrace.errors import InputError

IMAGE_GROUP = 0x0028  # size, depth, colour space, spacing and palette
IMAGE_FIELDS = [tag for tag in pydicom.datadict.DicomDictionary if tag >> 16 == IMAGE_GROUP]
FIELDS = [*IMAGE_FIELDS, "SOPClassUID", "ImageLaterality", "Laterality", "PixelData"]
OPHTHALMIC_PHOTOGRAPHS = (
    uid.OphthalmicPhotography8BitImageStorage,
    uid.OphthalmicPhotography16BitImageStorage,
)
SIDES: dict[str, Literal["left", "right"]] = {"L": "left", "R": "right"}
SQUARE_WITHIN = 0.01
# A frame's longer side. A 10 degree field spans 3 mm of retina, and the whole retina about 45 mm.
# Placeholders, such as 1 mm or a screen's 96 dots an inch, fall outside.
PLAUSIBLE_MM = (3, 45)
LOSSY_JPEG = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit)


def decode(file: BinaryIO) -> Array:
    with _without_field_values():
        header = _read(file, pixels=False)
        if "Rows" not in header:
            raise InputError("the DICOM file holds no image")
        refuse_oversized(header.Rows, header.Columns)
        if int(header.get("NumberOfFrames") or 1) > 1:
            raise InputError("the DICOM file holds several frames, not one photograph")
        dataset = _read(file, pixels=True)
        pixels = _pixels(dataset)
        if dataset.PhotometricInterpretation == "PALETTE COLOR":
            return pydicom.pixels.apply_color_lut(pixels, dataset)
        if dataset.PhotometricInterpretation == "MONOCHROME1":
            return (2**dataset.BitsStored - 1) - pixels.astype(np.float32)
        return pixels


def scale_and_eye(file: BinaryIO) -> tuple[float | None, Literal["left", "right"] | None]:
    with _without_field_values():
        header = _read(file, pixels=False)
        side = header.get("ImageLaterality") or header.get("Laterality")
        return _um_per_pixel(header), SIDES.get(str(side).upper())


def _um_per_pixel(header: Any) -> float | None:
    """Only in ophthalmic photography is Pixel Spacing a distance on the retina (PS3.3 C.8.17.2).

    In a secondary capture it may be the sensor's or a scanner's.
    """
    if header.get("SOPClassUID") not in OPHTHALMIC_PHOTOGRAPHS:
        return None
    try:
        between_rows, between_columns = map(float, header.PixelSpacing)
        span = between_rows * max(header.Rows, header.Columns)
    except (AttributeError, TypeError, ValueError):  # absent, empty or malformed
        return None
    is_square = isclose(between_rows, between_columns, rel_tol=SQUARE_WITHIN)
    if not is_square or not PLAUSIBLE_MM[0] <= span <= PLAUSIBLE_MM[1]:
        return None
    return round(1000 * (between_rows + between_columns) / 2, 6)


@contextmanager
def _without_field_values() -> Iterator[None]:
    """pydicom's errors and log quote bytes, which in a damaged file may be any field's."""

    def nothing(_: logging.LogRecord) -> bool:
        return False

    logger = logging.getLogger("pydicom")
    logger.addFilter(nothing)
    try:
        yield
    except InputError:
        raise
    except Exception:
        raise InputError("the DICOM data is damaged or cut short") from None
    finally:
        logger.removeFilter(nothing)


def _read(file: BinaryIO, pixels: bool) -> Any:
    file.seek(0)
    dataset = pydicom.dcmread(file, stop_before_pixels=not pixels, force=True, specific_tags=FIELDS)
    if "TransferSyntaxUID" not in dataset.file_meta:  # a bare data set, as sent over a network
        is_implicit, _ = dataset.original_encoding
        dataset.file_meta.TransferSyntaxUID = (
            uid.ImplicitVRLittleEndian if is_implicit else uid.ExplicitVRLittleEndian
        )
    return dataset


def _pixels(dataset: Any) -> Array:
    """Grey, palette indices or RGB.

    pydicom's own plugins for the JPEG family pass over damage, and one is under the GPL.
    """
    syntax, space = dataset.file_meta.TransferSyntaxUID, dataset.PhotometricInterpretation
    if syntax in uid.UncompressedTransferSyntaxes or syntax == uid.RLELossless:
        return dataset.pixel_array  # YBR arrives as RGB
    pixels = _decode_frame(dataset)
    if pixels.shape[:2] != (dataset.Rows, dataset.Columns):
        raise ValueError("the frame's size is not the header's")
    if space.startswith("YBR_FULL") and syntax not in LOSSY_JPEG:  # whose decoder gives RGB
        return pydicom.pixels.convert_color_space(pixels, "YBR_FULL", "RGB")
    return pixels


def _decode_frame(dataset: Any) -> Array:
    syntax = dataset.file_meta.TransferSyntaxUID
    readable = uid.JPEG2000TransferSyntaxes + uid.JPEGLSTransferSyntaxes + uid.JPEGTransferSyntaxes
    if syntax not in readable:
        name = syntax.name if syntax in uid.AllTransferSyntaxes else "private or unknown"
        raise InputError(f"the DICOM file's compression ({name}) can't be read")
    stream = pydicom.encaps.get_frame(dataset.PixelData, 0, number_of_frames=1)
    if syntax in uid.JPEG2000TransferSyntaxes:
        return imagecodecs.jpeg2k_decode(stream)
    if syntax in uid.JPEGLSTransferSyntaxes:
        return imagecodecs.jpegls_decode(stream)
    is_grey, is_lossless = dataset.SamplesPerPixel == 1, syntax not in LOSSY_JPEG
    if dataset.BitsAllocated > 8:
        return jpeg.decode_deep_jpeg(stream, lossless_colour=is_lossless and not is_grey)
    if is_lossless:
        stream = jpeg.as_stored(stream)
    elif dataset.PhotometricInterpretation == "RGB":
        stream = jpeg.declared_rgb(stream)
    return jpeg.decode_jpeg(stream, is_grey)
