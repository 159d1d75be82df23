"""Label images and overlays, as RGB arrays."""

from pathlib import Path

import cv2
import numpy as np

from vesseltrace.arrays import Array, Mask, Photograph
from vesseltrace.eye.kinds import BOTH_KINDS, Kind
from vesseltrace.eye.landmarks import Disc

PREVIEW_SIDE = 1200  # a laptop's screen shows no more
JPEG_QUALITY = 90
UNASSIGNED = (225, 225, 225)
# None is red or blue, which stand for arteries and veins.
TREE_COLOURS = (
    (255, 224, 51),
    (46, 204, 113),
    (214, 132, 255),
    (127, 255, 224),
    (255, 176, 59),
    (184, 245, 61),
    (255, 191, 233),
    (0, 163, 136),
)
RIGHT, WRONG, MISSED = (0, 158, 115), (230, 110, 0), (60, 140, 255)  # colour-blind safe


def write_picture(picture: Array, path: Path, quality: int = JPEG_QUALITY) -> None:
    """Masks are written as 0 and 255."""
    if picture.dtype == bool:
        picture = picture.view(np.uint8) * np.uint8(255)
    if picture.ndim == 3:
        picture = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
    options = [cv2.IMWRITE_JPEG_QUALITY, quality] if path.suffix == ".jpg" else []
    path.write_bytes(cv2.imencode(path.suffix, picture, options)[1].data)


def preview(picture: Array, side: int = PREVIEW_SIDE) -> Array:
    zoom = side / max(picture.shape[:2])
    if zoom >= 1:
        return picture
    size = [max(1, round(length * zoom)) for length in picture.shape[1::-1]]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


def artery_vein_picture(kinds: Array) -> Array:
    """Red artery, blue vein, green overlap."""
    return cv2.merge(
        [cv2.inRange(kinds, code, code) for code in (Kind.ARTERY.code, BOTH_KINDS, Kind.VEIN.code)]
    )


def tree_overlay(photograph: Photograph, vessels: Mask, trees: Array, disc: Disc) -> Array:
    """A colour for each tree, and the disc's rim."""
    colours = [TREE_COLOURS[tree % len(TREE_COLOURS)] for tree in range(trees.max())]
    overlay = cv2.convertScaleAbs(photograph, alpha=0.7)
    pixels = np.flatnonzero(vessels)
    overlay.reshape(-1, 3)[pixels] = np.array([UNASSIGNED, *colours], np.uint8)[trees.take(pixels)]
    centre, thickness = (round(disc.x), round(disc.y)), max(1, len(overlay) // 500)
    return cv2.circle(overlay, centre, round(disc.radius), (255, 255, 255), thickness, cv2.LINE_AA)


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
