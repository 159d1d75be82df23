"""Lossless codes for an eye's arrays. Each turns an array into a shorter one of bytes."""

import io

import cv2
import imagecodecs
import numpy as np

from vesseltrace.arrays import Array, Mask

ZSTD_LEVEL = 1  # higher ones take several times as long, and gain next to nothing here
SAMPLED_ROWS = 8  # one in so many is enough to find the commonest level
ERRORS = (imagecodecs.JpeglsError, imagecodecs.ZstdError)


def pack_picture(picture: Array) -> Array:
    """JPEG-LS, for (h, w) uint8. It is as quick as zlib, and a third smaller."""
    room = 2 * picture.size + 1024  # noise grows, and the library's own guess is then too small
    return np.frombuffer(imagecodecs.jpegls_encode(picture, out=room), np.uint8)


def unpack_picture(packed: Array) -> Array:
    return imagecodecs.jpegls_decode(packed.tobytes())


def pack_patches(picture: Array) -> Array:
    """For a picture that is 0 between its patches.

    0 is moved beside the level that their rims commonly have, which saves coding a cliff at
    each rim. That level comes first in the result.
    """
    rim = np.bincount(picture[::SAMPLED_ROWS].ravel(), minlength=2)[1:].argmax() + 1
    order = np.insert(np.arange(1, 256), rim, 0)
    packed = pack_picture(cv2.LUT(picture, order.argsort().astype(np.uint8)))
    return np.insert(packed, 0, rim)


def unpack_patches(packed: Array) -> Array:
    order = np.insert(np.arange(1, 256, dtype=np.uint8), packed[0], 0)
    return cv2.LUT(unpack_picture(packed[1:]), order)


def pack_array(array: Array) -> Array:
    """A `.npy` file in Zstandard."""
    file = io.BytesIO()
    np.save(file, np.ascontiguousarray(array), allow_pickle=False)
    return np.frombuffer(imagecodecs.zstd_encode(file.getvalue(), level=ZSTD_LEVEL), np.uint8)


def unpack_array(packed: Array) -> Array:
    return np.load(io.BytesIO(imagecodecs.zstd_decode(packed.tobytes())), allow_pickle=False)


def pack_series(values: Array) -> Array:
    """For whole numbers that change little along the last axis: their differences."""
    return pack_array(np.diff(values, prepend=values.dtype.type(0)))


def unpack_series(packed: Array) -> Array:
    differences = unpack_array(packed)
    return differences.cumsum(axis=-1, dtype=differences.dtype)


def pack_mask(mask: Mask) -> Array:
    """Only where each row differs from the one above."""
    rows = np.packbits(mask, axis=1)
    rows[1:] ^= rows[:-1].copy()
    return pack_array(rows)


def unpack_mask(packed: Array, width: int) -> Mask:
    rows = np.bitwise_xor.accumulate(unpack_array(packed))
    return np.unpackbits(rows, axis=1, count=width).view(bool)
