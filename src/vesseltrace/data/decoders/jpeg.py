"""JPEG, decoded strictly. Most decoders paint over missing data and report success."""

import io
import re

import imagecodecs
import numpy as np
import simplejpeg
from PIL import Image

from vesseltrace.arrays import Array

# What libjpeg says of whole files from some cameras: about the header, or bytes between segments.
HARMLESS = re.compile(
    r"Invalid SOS parameters|unknown JFIF revision|Could not determine subsampling"
    r"|extraneous bytes before marker 0x(?!d[0-79])"
)
END_OF_IMAGE = b"\xff\xd9"
PADDED_END = b"\0\0" + END_OF_IMAGE
# The segment by which Adobe's files say that their components are R, G and B, not YCbCr.
RGB_SEGMENT = b"\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00\x00"


def decode_jpeg(data: bytes, grey: bool = False) -> Array:
    """An 8-bit JPEG, lossy or lossless, as RGB (H, W, 3), or with `grey` as (H, W)."""
    try:
        pixels = simplejpeg.decode_jpeg(data, "GRAY" if grey else "RGB", strict=True)
        return pixels[..., 0] if grey else pixels
    except ValueError as error:
        is_padded = "extraneous bytes before marker 0xd9" in str(error) and PADDED_END in data
        if not (is_padded or HARMLESS.search(str(error))):
            raise
    return np.asarray(Image.open(io.BytesIO(data)).convert("L" if grey else "RGB"))


def decode_deep_jpeg(data: bytes, lossless_colour: bool) -> Array:
    """A JPEG of 9 to 16 bits. The components of a lossless one are taken as stored.

    No strict decoder reads these. But a whole stream ignores bytes that are added at its end,
    while one that lacks data takes them for pixels.
    """
    space = "RGB" if lossless_colour else None
    scan = data[: data.rindex(END_OF_IMAGE)]
    pixels, padded = (
        imagecodecs.jpeg8_decode(
            scan + padding + END_OF_IMAGE, colorspace=space, outcolorspace=space
        )
        for padding in (b"", b"\x55" * 256)
    )
    if not np.array_equal(pixels, padded):
        raise ValueError("the data ends early")
    return pixels


def as_stored(data: bytes) -> bytes:
    """A lossless JPEG without its markers of colour space: converting it would not be lossless."""
    for _, content in Image.open(io.BytesIO(data)).applist:  # type: ignore[attr-defined]
        data = data.replace(content, bytes(len(content)), 1)
    return declared_rgb(data)


def declared_rgb(data: bytes) -> bytes:
    """A JPEG whose container says that it is RGB, marked so unless the stream says otherwise.

    DICOM files often say RGB of an ordinary YCbCr stream. Such a stream has a marker of its own,
    which takes precedence, or it samples or quantises colour more coarsely than brightness.
    """
    components = Image.open(io.BytesIO(data)).layer  # type: ignore[attr-defined]
    treated_alike = len({tuple(sampling_and_table) for _, *sampling_and_table in components}) == 1
    return data[:2] + RGB_SEGMENT + data[2:] if treated_alike else data
