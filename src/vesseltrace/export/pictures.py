"""Label images and overlays, as RGB arrays."""

from pathlib import Path

import cv2
import numpy as np
import simplejpeg

from vesseltrace.arrays import Array, Mask, Photograph
from vesseltrace.export.colours import MISSED, RIGHT, TREE_COLOURS, UNASSIGNED, WRONG
from vesseltrace.export.png import write_png
from vesseltrace.eye.kinds import BOTH_KINDS, Kind
from vesseltrace.eye.landmarks import Disc
from vesseltrace.jit import compiled

PREVIEW_SIDE = 1200  # a laptop's screen shows no more
JPEG_QUALITY = 90
DIMMED = 0.7  # the photograph's brightness under an overlay, so that its colours stand out
RIM_WIDTHS = 500  # to the picture's height: the disc's rim stays visible when that fits a screen


def write_picture(picture: Array, path: Path, quality: int = JPEG_QUALITY) -> None:
    """As JPEG if the name ends in `.jpg`, or else as PNG. Masks are written as 0 and 255."""
    if path.suffix != ".jpg":
        write_png(picture, path)
        return
    if picture.dtype == bool:
        picture = picture.view(np.uint8) * np.uint8(255)
    if picture.ndim == 2:
        picture = cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB)
    pixels = np.ascontiguousarray(picture)
    path.write_bytes(simplejpeg.encode_jpeg(pixels, quality, colorsubsampling="420"))


def preview(picture: Array, side: int = PREVIEW_SIDE) -> Array:
    """With at most `side` pixels on its longer side."""
    zoom = side / max(picture.shape[:2])
    if zoom >= 1:
        return picture
    size = [max(1, round(length * zoom)) for length in picture.shape[1::-1]]
    while picture.shape[1] >= 2 * size[0] and len(picture) >= 2 * size[1]:
        # OpenCV averages several times quicker by exact halves.
        height, width = (length // 2 for length in picture.shape[:2])
        even = picture[: 2 * height, : 2 * width]
        picture = cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)
    return cv2.resize(picture, size, interpolation=cv2.INTER_LINEAR)


def artery_vein_picture(kinds: Array) -> Array:
    """Red artery, blue vein, green overlap."""
    colours = np.zeros((BOTH_KINDS + 1, 3), np.uint8)
    colours[[Kind.ARTERY.code, BOTH_KINDS, Kind.VEIN.code]] = 255 * np.eye(3)
    picture = np.zeros((*kinds.shape, 3), np.uint8)
    _colour_in(picture, kinds, kinds, colours)
    return picture


def tree_overlay(photograph: Photograph, vessels: Mask, trees: Array, disc: Disc) -> Array:
    """A colour for each tree, and the disc's rim."""
    colours = [TREE_COLOURS[tree % len(TREE_COLOURS)] for tree in range(trees.max())]
    overlay = cv2.convertScaleAbs(photograph, alpha=DIMMED)
    _colour_in(overlay, vessels.view(np.uint8), trees, np.array([UNASSIGNED, *colours], np.uint8))
    centre, thickness = (round(disc.x), round(disc.y)), max(1, len(overlay) // RIM_WIDTHS)
    return cv2.circle(overlay, centre, round(disc.radius), (255, 255, 255), thickness, cv2.LINE_AA)


@compiled
def _colour_in(picture: Array, where: Array, labels: Array, colours: Array) -> None:
    """`picture[where > 0] = colours[labels[where > 0]]`, without its arrays of indices."""
    for row in range(where.shape[0]):
        for column in range(where.shape[1]):
            if where[row, column]:
                for band in range(3):
                    picture[row, column, band] = colours[labels[row, column], band]


def segmentation_errors(found: Mask, truth: Mask) -> Array:
    """White where right, orange where false, blue where missed."""
    palette = np.array([(0, 0, 0), WRONG, MISSED, (255, 255, 255)], np.uint8)
    return palette.take(found.view(np.uint8) + 2 * truth.view(np.uint8), axis=0)


def tracing_errors(vessels: Mask, right: Array, wrong: Array) -> Array:
    """The reference centrelines over the mask: green in the right tree, orange in a wrong one."""
    picture = np.where(vessels[..., None], np.uint8(70), np.zeros(3, np.uint8))
    for points, colour in ((right, RIGHT), (wrong, WRONG)):
        line = np.zeros(vessels.shape, np.uint8)
        line[tuple(points.T)] = 1
        picture[cv2.dilate(line, np.ones((max(1, len(line) // 250),) * 2)) > 0] = colour
    return preview(picture)
