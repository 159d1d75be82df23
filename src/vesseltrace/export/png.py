"""Writing PNG with ISA-L's deflate, which is ten times as quick on label pictures as OpenCV's."""

import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from isal import isal_zlib

from vesseltrace.arrays import Array

SIGNATURE = b"\x89PNG\r\n\x1a\n"
GREY, RGB = 0, 2  # the specification's colour types
UP = 2  # its filter that stores each byte's difference from the one above
LEVEL = 0  # at 1 and 2 the bytes depend on where its buffers lie, and 3 takes twice as long
STRIP_BYTES = 2**18  # few enough to stay in the processor's cache between filter and deflate


def write_png(picture: Array, path: Path) -> None:
    """Write (H, W) or (H, W, 3) uint8 or uint16. A bool picture is written as 0 and 255."""
    if picture.dtype not in (bool, np.uint8, np.uint16) or picture.shape[2:] not in ((), (3,)):
        raise ValueError(f"no PNG holds {picture.dtype} of the shape {picture.shape}")
    height, width = picture.shape[:2]
    depth, colour = 8 * picture.itemsize, GREY if picture.ndim == 2 else RGB
    deflate = isal_zlib.compressobj(LEVEL)
    data = b"".join([*map(deflate.compress, _filtered_strips(picture)), deflate.flush()])
    with path.open("wb") as file:
        file.write(SIGNATURE)
        file.write(_chunk(b"IHDR", struct.pack(">2I5B", width, height, depth, colour, 0, 0, 0)))
        file.write(_chunk(b"IDAT", data))
        file.write(_chunk(b"IEND", b""))


def _filtered_strips(picture: Array) -> Iterator[memoryview]:
    """Rows of bytes, each after its filter's number. A strip is overwritten by the next."""
    row_bytes = picture[0].nbytes
    filtered = np.full((max(1, STRIP_BYTES // row_bytes), 1 + row_bytes), UP, np.uint8)
    above = np.zeros(row_bytes, np.uint8)
    for top in range(0, len(picture), len(filtered)):
        rows = _as_bytes(picture[top : top + len(filtered)])
        np.subtract(rows[0], above, out=filtered[0, 1:])
        np.subtract(rows[1:], rows[:-1], out=filtered[1 : len(rows), 1:])
        above = rows[-1]
        yield filtered[: len(rows)].reshape(-1).data


def _as_bytes(rows: Array) -> Array:
    if rows.dtype == bool:
        rows = rows.view(np.uint8) * np.uint8(255)
    elif rows.dtype == np.uint16:
        rows = rows << 8 | rows >> 8  # the high byte first; `byteswap` takes three times as long
    return np.ascontiguousarray(rows).reshape(len(rows), -1).view(np.uint8)


def _chunk(kind: bytes, data: bytes) -> bytes:
    check = isal_zlib.crc32(data, isal_zlib.crc32(kind))
    return b"".join([struct.pack(">I", len(data)), kind, data, struct.pack(">I", check)])
