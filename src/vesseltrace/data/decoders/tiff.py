"""TIFF: the one photograph among a file's pages, in any layout and compression."""

import logging
from typing import BinaryIO

import imagecodecs
import numpy as np
import tifffile
from PIL import Image
from tifffile import COMPRESSION, PHOTOMETRIC, TiffPageSeries

from vesseltrace.arrays import Array
from vesseltrace.data.decoders.pixels import (
    ORIENTATION_TAG,
    refuse_oversized,
    upright,
    white_level,
)
from vesseltrace.errors import InputError

MAX_THUMBNAIL_SIDE = 320  # for pages that aren't marked as thumbnails; cameras write 160 or 256
CHANNEL_COUNTS = {"S": (2, 3, 4), "C": (3,)}  # samples of a pixel; ImageJ's and OME's channels

# Without a handler, remarks on odd tags would be printed.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


def decode(file: BinaryIO) -> Array:
    try:
        with tifffile.TiffFile(file) as tiff:
            series = _photograph(tiff.series)
            page = series.keyframe
            refuse_oversized(page.imagelength, page.imagewidth)
            _refuse_missing_data(series, tiff.filehandle.size)
            if _needs_colour_conversion(page):
                image = Image.open(file, formats=["TIFF"])
                image.seek(page.index)
                return np.asarray(image.convert("RGB"))  # Pillow turns it upright itself
            return upright(
                _colours(_samples(series, file), page), page.tags.valueof(ORIENTATION_TAG)
            )
    except InputError:
        raise
    except Exception as error:  # each codec has its own errors
        raise InputError(f"the TIFF data is damaged or cut short ({error})") from None


def _photograph(all_series: list[TiffPageSeries]) -> TiffPageSeries:
    def side(series: TiffPageSeries) -> int:
        return max(series.keyframe.imagelength, series.keyframe.imagewidth)

    def is_aid(series: TiffPageSeries) -> bool:
        is_small = side(series) <= min(MAX_THUMBNAIL_SIDE, side(largest) / 2)
        return series.keyframe.is_reduced or series.keyframe.is_mask or is_small

    if not all_series:
        raise ValueError("it has no pages")
    largest = max(all_series, key=side)
    others = [series for series in all_series if series is not largest and not is_aid(series)]
    stacked = [
        (axis, size)
        for axis, size in zip(largest.axes, largest.shape, strict=True)
        if axis not in "YX" and size > 1
    ]
    are_channels = all(size in CHANNEL_COUNTS.get(axis, ()) for axis, size in stacked)
    if others or len(stacked) > 1 or not are_channels:
        raise InputError(
            "the TIFF file holds several images, not one photograph; save each as its own file"
        )
    return largest


def _refuse_missing_data(series: TiffPageSeries, file_size: int) -> None:
    """tifffile would fill a missing page, strip or tile with black."""
    for page in series.pages:
        if page is None:
            raise ValueError("a page is missing")
        for start, length in zip(page.dataoffsets, page.databytecounts, strict=True):
            if not (start and length) or start + length > file_size:
                raise ValueError("part of the pixels is missing")


def _needs_colour_conversion(page: tifffile.TiffPage) -> bool:
    if page.photometric in (PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW):
        raise InputError("a camera's raw file; export it as TIFF, PNG or JPEG")
    if page.photometric == PHOTOMETRIC.YCBCR:
        # JPEG's decoder gives RGB.
        return page.compression != COMPRESSION.JPEG and not _is_plain_ycbcr(page)
    return page.photometric in (PHOTOMETRIC.SEPARATED, PHOTOMETRIC.CIELAB)


def _is_plain_ycbcr(page: tifffile.TiffPage) -> bool:
    """Which Pillow 11 and 12.0 take for a file that is cut short."""
    layout = (page.photometric, page.compression, page.subsampling, page.bitspersample)
    return layout == (PHOTOMETRIC.YCBCR, COMPRESSION.NONE, (1, 1), 8)


def _samples(series: TiffPageSeries, file: BinaryIO) -> Array:
    """As (H, W, channels)."""
    page = series.keyframe
    if page.compression == COMPRESSION.LZW and page.bitspersample == 8 and len(series) == 1:
        file.seek(0)  # the commonest kind, which libtiff decodes twice as fast
        samples = imagecodecs.tiff_decode(file.read(), index=page.index).reshape(series.shape)
    else:
        samples = series.asarray(maxworkers=1)
    samples = np.moveaxis(samples, [series.axes.index(axis) for axis in "YX"], (0, 1))
    return samples.reshape(*samples.shape[:2], -1)


def _colours(pixels: Array, page: tifffile.TiffPage) -> Array:
    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
        palette = page.colormap.T  # of 16 bits by the standard, but some writers use 8
        eight_bits = palette >> 8 if palette.max() > 255 else palette
        return eight_bits.astype(np.uint8)[pixels[..., 0].astype(np.uint16)]
    if _is_plain_ycbcr(page):
        image = Image.frombytes("YCbCr", pixels.shape[1::-1], pixels[..., :3].tobytes())
        return np.asarray(image.convert("RGB"))
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        grey = pixels[..., :1]
        return white_level(grey) - grey.astype(np.float32)
    return pixels
