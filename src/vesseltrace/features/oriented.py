"""Filters along straight lines and Gaussian derivatives, which several families share."""

import cv2
import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.jit import compiled

ANGLES = np.arange(12) * np.pi / 12


def line_offsets(length: int, angle: float) -> Array:
    """(length, 2) distinct pixel offsets along a digital line through the origin."""
    direction = np.array([np.sin(angle), np.cos(angle)])
    steps = np.arange(length) - length // 2
    return np.asarray(np.rint(steps[:, None] * direction / np.abs(direction).max()), np.int64)


def strongest_line(image: Array, length: int, across: int = 1) -> tuple[Array, Array]:
    """The strongest straight line through each pixel, over 12 angles.

    Parameters
    ----------
    image : (H, W) float32 Array
        Lines are bright.
    length, across : int
        Odd numbers of pixels: of the line, and of the one at right angles to it.

    Returns
    -------
    along, across : (H, W) Array
        The largest mean along a line, and the mean across that line.
    """
    margin = max(length, across) // 2
    padded = cv2.copyMakeBorder(image, *(margin,) * 4, cv2.BORDER_REFLECT)
    along = np.array([line_offsets(length, angle) for angle in ANGLES]) + margin
    normal = np.array([line_offsets(across, angle + np.pi / 2) for angle in ANGLES]) + margin
    best, best_across = np.full_like(image, -np.inf), np.zeros_like(image)
    _strongest_line(padded, along, normal, best, best_across)
    return best / np.float32(length), best_across / np.float32(across)


@compiled
def _sum_shifted(padded: Array, row: int, offsets: Array, total: Array) -> None:
    total[:] = 0
    for tap in range(len(offsets)):
        source = padded[row + offsets[tap, 0], offsets[tap, 1] :]
        for column in range(len(total)):
            total[column] += source[column]


@compiled
def _strongest_line(padded: Array, along: Array, normal: Array, best: Array, other: Array) -> None:
    line, across = np.empty_like(best[0]), np.empty_like(best[0])
    for row in range(len(best)):
        best_row, other_row = best[row], other[row]
        for angle in range(len(along)):
            _sum_shifted(padded, row, along[angle], line)
            _sum_shifted(padded, row, normal[angle], across)
            for column in range(len(line)):
                better = line[column] > best_row[column]
                other_row[column] = across[column] if better else other_row[column]
                best_row[column] = max(line[column], best_row[column])


def blur(image: Array, sigma: float) -> Array:
    """A Gaussian blur, with the borders mirrored."""
    return cv2.GaussianBlur(image, (0, 0), sigma, borderType=cv2.BORDER_REFLECT)


def hessian_eigenvalues(image: Array, sigma: float) -> tuple[Array, Array]:
    """The larger and the smaller eigenvalue, times sigma squared. Dark ridges raise the larger."""
    smooth = blur(image, sigma)
    rr = cv2.Sobel(smooth, -1, 0, 2, ksize=1, scale=sigma**2)
    cc = cv2.Sobel(smooth, -1, 2, 0, ksize=1, scale=sigma**2)
    rc = cv2.Sobel(smooth, -1, 1, 1, ksize=3, scale=sigma**2 / 4)
    mean, spread = (rr + cc) / 2, cv2.magnitude((rr - cc) / 2, rc)
    return mean + spread, mean - spread


def disc(radius: int) -> Array:
    """A round structuring element."""
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)
