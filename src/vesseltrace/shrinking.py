"""OpenCV's `INTER_AREA`, which is slow unless the sizes are in a whole ratio.

This takes the same sums in the same order, but of whole rows at a time, which vectorises.
"""

from functools import lru_cache

import cv2
import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.jit import compiled_exactly

SLIVER = 1e-3  # of a pixel; OpenCV leaves out a smaller overlap
STRIP_ROWS = 64  # few enough to stay in the processor's cache while they are transposed


def shrunk(image: Array, shape: tuple[int, int]) -> Array:
    """Each pixel of the new (height, width) is the mean of the area that it covers."""
    (height, width), (old_height, old_width) = shape, image.shape[:2]
    is_whole = old_height % height == 0 and old_width % width == 0
    grows = height > old_height or width > old_width
    if is_whole or grows or image.dtype not in (np.uint8, np.float32):
        return cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)
    narrow = np.empty((old_height, width, *image.shape[2:]), np.float32)
    for top in range(0, old_height, STRIP_ROWS):
        strip = slice(top, top + STRIP_ROWS)
        cv2.transpose(_fewer_rows(cv2.transpose(image[strip]), width), narrow[strip])
    means = _fewer_rows(narrow, height)
    return cv2.convertScaleAbs(means) if image.dtype == np.uint8 else means


def _fewer_rows(image: Array, count: int) -> Array:
    means = np.zeros((count, *image.shape[1:]), np.float32)
    _add_rows(
        image.reshape(len(image), -1), *_overlaps(len(image), count), means.reshape(count, -1)
    )
    return means


@lru_cache(maxsize=16)
def _overlaps(old: int, new: int) -> tuple[Array, Array, Array]:
    """For each overlap of a new row with an old one: both rows, and its share of the new."""
    step = 1 / (new / old)  # rounded as in OpenCV
    starts = step * np.arange(new)[:, None]
    sources = starts.astype(int) + np.arange(int(step) + 2)
    lengths = np.minimum(sources + 1, np.minimum(starts + step, old)) - np.maximum(sources, starts)
    counts = lengths > SLIVER
    return (
        np.nonzero(counts)[0].copy(),
        sources[counts],
        (lengths[counts] / step).astype(np.float32),
    )


@compiled_exactly
def _add_rows(image: Array, targets: Array, sources: Array, shares: Array, means: Array) -> None:
    for overlap in range(len(shares)):
        source, target, share = image[sources[overlap]], means[targets[overlap]], shares[overlap]
        for column in range(len(target)):
            target[column] += np.float32(source[column]) * share
