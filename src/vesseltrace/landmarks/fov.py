"""The field of view (FOV): the part of the frame that shows the retina."""

import cv2
import numpy as np

from vesseltrace.arrays import Array, Mask, Photograph
from vesseltrace.landmarks.aperture import without_outgrowths
from vesseltrace.percentiles import percentile

SEARCH_SIZE = 800  # pixels on the longer side
LEVELS = (0.12, 0.18, 0.25, 0.33)  # of the retina's difference from the border
MAX_BORDERS = 3  # a page's margin around a frame around the camera's black
SECOND_FIELD = 0.4  # of the largest region's area; such a region counts too, as in a stereo pair
FLAT = 3  # grey levels by which a border varies
DARK_BORDER = 40  # a lighter border must be flat, or it is the retina of a grey picture
GREYISH = 24  # levels between a border's channels; a retina's red is further from its blue
CORNER_SHARE = 60  # the shorter side, in the squares that sample each corner
LEAST_DIFFERENCE = 4  # grey levels from the border; JPEG's ringing stays below
RETINA_PERCENTILE = 90  # of the differences from the border: retina, even where the field is small
NEARLY_AS_SHARP = 0.8  # of the sharpest outline's edge
TEXT_SHARE = 40  # the shorter side, in the widest strokes of burnt-in text
RECTANGLE = 0.98  # of its bounding box; an aperture cut off on all sides fills less
LEAST_FRAME = 16  # samples across, for a rectangle to be searched again
MIXED = 2  # samples at a frame's edge that are mixed with the border


def find_fov(photograph: Photograph) -> Mask:
    """Find the convex region that differs from the border.

    Parameters
    ----------
    photograph : (H, W, 3) uint8

    Returns
    -------
    (H, W) bool
        All true if there is no border.
    """
    step = -(-max(photograph.shape[:2]) // SEARCH_SIZE)
    small = cv2.medianBlur(np.ascontiguousarray(photograph[::step, ::step]), 3)
    outline, corner = None, np.zeros(2, int)
    for _ in range(MAX_BORDERS):
        inner = _outline_inside_border(small)
        if inner is None:
            break
        outline = inner + corner
        left, top, width, height = cv2.boundingRect(inner)
        is_another_frame = cv2.contourArea(inner) >= RECTANGLE * (width - 1) * (height - 1)
        if not is_another_frame or min(width, height) < LEAST_FRAME:
            break
        small = small[top + MIXED : top + height - MIXED, left + MIXED : left + width - MIXED]
        corner += (left + MIXED, top + MIXED)
    if outline is None:
        return np.ones(photograph.shape[:2], bool)
    points = outline * step
    for axis, size in enumerate(photograph.shape[1::-1]):  # the last sample stands for the edge
        points[points[:, axis] + step >= size, axis] = size - 1
    fov = np.zeros(photograph.shape[:2], np.uint8)
    cv2.fillConvexPoly(fov, points.astype(np.int32), 1)
    return fov.view(bool)


def _border_colour(image: Array) -> Array | None:
    """The colour of the flat, colourless corners, if there are any."""
    size = max(2, min(image.shape[:2]) // CORNER_SHARE)
    ends = (slice(None, size), slice(-size, None))
    corners = np.array([image[rows, columns].reshape(-1, 3) for rows in ends for columns in ends])
    colours = np.median(corners, axis=1)
    flat = np.median(np.abs(corners - colours[:, None]), axis=1).max(axis=1) <= FLAT
    neutral = np.ptp(colours, axis=1) <= GREYISH
    # A border may have any colour, if three corners have just the same.
    same = (np.abs(colours[:, None] - colours).max(axis=2) <= 1).sum(axis=1) >= 3
    borders = colours[flat & neutral | same]
    if not len(borders):
        return None
    return np.asarray(borders[np.abs(borders[:, None] - borders).sum(axis=(1, 2)).argmin()])


def _outline_inside_border(image: Array) -> Array | None:
    """The convex hull, as (x, y) points, of the largest region unlike the border."""
    border = _border_colour(image)
    if border is None:
        return None
    red, green, blue = cv2.split(cv2.absdiff(image, np.array([*border, 0.0])))
    difference = np.maximum(np.maximum(red, green), blue)
    typical = percentile(difference[::4, ::4], RETINA_PERCENTILE)
    # A low level keeps a dark side of the retina, but may take in glow around the aperture.
    # So the lowest level wins whose outline lies on an edge nearly as sharp as the sharpest.
    hulls = [_largest_hull(difference > max(LEAST_DIFFERENCE, level * typical)) for level in LEVELS]
    found = [hull for hull in hulls if hull is not None]
    if not found:
        return None
    edges = cv2.morphologyEx(difference, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    outlines = (cv2.polylines(np.zeros_like(edges), [hull], True, 1) for hull in found)
    sharpness = np.array([cv2.mean(edges, outline)[0] for outline in outlines])
    hull = found[np.argmax(sharpness >= NEARLY_AS_SHARP * sharpness.max())]
    if border.max() > DARK_BORDER:
        outside = difference[cv2.fillConvexPoly(np.ones_like(difference), hull, 0) > 0]
        if 2 * np.count_nonzero(outside > FLAT) > len(outside):
            return None
    return without_outgrowths(hull, edges)


def _largest_hull(region: Mask) -> Array | None:
    # Opening drops burnt-in text.
    square = np.ones((max(3, min(region.shape) // TEXT_SHARE) | 1,) * 2, np.uint8)
    opened = cv2.morphologyEx(region.view(np.uint8), cv2.MORPH_OPEN, square)
    contours, _ = cv2.findContours(opened, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return None
    areas = [cv2.contourArea(contour) for contour in contours]
    large = [
        c for c, area in zip(contours, areas, strict=True) if area >= SECOND_FIELD * max(areas)
    ]
    return cv2.convexHull(np.concatenate(large)).reshape(-1, 2)
