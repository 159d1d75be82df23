"""The formats whose header Pillow reads: JPEG, PNG, GIF, BMP, PPM, WebP and JPEG 2000."""

import logging
from typing import BinaryIO

import cv2
import imagecodecs
import numpy as np
from PIL import Image

from vesseltrace.arrays import Array
from vesseltrace.data.decoders.jpeg import decode_jpeg
from vesseltrace.data.decoders.pixels import ORIENTATION_TAG, refuse_oversized, upright
from vesseltrace.errors import InputError

FORMATS = ("JPEG", "PNG", "GIF", "BMP", "PPM", "WEBP", "JPEG2000")

# Without a handler, libpng's remarks on colour profiles would be printed.
logging.getLogger("imagecodecs").addHandler(logging.NullHandler())


def decode(file: BinaryIO) -> Array:
    image = Image.open(file, formats=FORMATS)
    refuse_oversized(image.height, image.width)
    # The further pictures of a camera's JPEG, which Pillow calls MPO, are previews.
    if image.format != "MPO" and getattr(image, "is_animated", False):
        raise InputError(f"the {image.format} file holds several frames, not one photograph")
    try:
        pixels = _pixels(image, file)
    except (OSError, RuntimeError, ValueError) as error:
        kind = "JPEG" if image.format == "MPO" else image.format
        raise InputError(f"the {kind} data is damaged or cut short ({error})") from None
    return upright(pixels, _orientation(image))


def _pixels(image: Image.Image, file: BinaryIO) -> Array:
    """Pillow decodes only formats of 8 bits, as it cuts 16-bit colour to its high byte."""
    if image.format in ("GIF", "BMP", "WEBP"):
        return np.asarray(image.convert("RGB"))
    file.seek(0)
    data = file.read()
    if image.format == "PNG":
        return imagecodecs.png_decode(data)
    if image.format == "JPEG2000":
        return imagecodecs.jpeg2k_decode(data)
    if image.format == "PPM":
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
        if pixels is None:
            raise ValueError("fewer pixels than its header says")
        return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB) if pixels.ndim == 3 else pixels
    return decode_jpeg(data, grey=image.mode == "L")


def _orientation(image: Image.Image) -> object:
    exif = Image.Exif()  # image.getexif() would decode a PNG again
    try:
        exif.load(image.info.get("exif", b""))
        return exif.get(ORIENTATION_TAG)
    except Exception:  # viewers too show a picture whose EXIF block is broken, unturned
        return None
