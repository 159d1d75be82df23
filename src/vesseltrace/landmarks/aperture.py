"""Telling a camera's round aperture from the flare or label that has joined it."""

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from vesseltrace.arrays import Array

POINTS = 120  # that stand for the outline
SPACINGS = (8, 14, 22, 32)  # between three of those points that give a circle to try
TOLERANCE = 0.008  # of the radius, for a point to lie on a circle
MIN_ARC = 0.3  # of the outline, that lies on the aperture's circle
CLEAR = 4  # pixels from the outline, beyond which its own edge is not felt
MIN_EDGE = 0.3  # the strength of the edge along the cut, as a share of the rim's
MIN_SHARE = 0.6  # of the region's area, that the aperture holds; a stereo pair has less
MIN_OUTGROWTH = 0.1  # of the radius; the notch that marks a camera's top is smaller


def without_outgrowths(hull: Array, edges: Array) -> Array:
    """Cut a convex outline back to the circle that much of it follows, if it goes well beyond.

    Parameters
    ----------
    hull : (n, 2) int32
        The outline's (x, y) corners.
    edges : (h, w) uint8
        The strength of the picture's edges. An aperture's rim is sharp, and flare's is not.
    """
    points = _evenly_along(hull)
    centres, radii = _circles_through(points)
    if not len(radii):
        return hull
    misses = np.abs(cdist(centres, points) - radii[:, None])
    closeness = (1 - misses / (TOLERANCE * radii[:, None] + 0.5)).clip(0)
    columns, rows = points.round().astype(int).T
    rim = edges[rows, columns]
    on_circle = closeness[np.argmax(closeness @ rim)]
    centre, radius = _fit_circle(points, on_circle)
    beyond = np.linalg.norm(hull - centre, axis=1).max() / radius - 1
    if np.mean(on_circle > 0) < MIN_ARC or beyond < MIN_OUTGROWTH:
        return hull
    angles = np.linspace(0, 2 * np.pi, POINTS, endpoint=False)
    circle = centre + radius * np.column_stack([np.cos(angles), np.sin(angles)])
    # An oval aperture also goes beyond a circle, but there the cut would run through plain retina.
    cut = np.array([cv2.pointPolygonTest(hull, point, True) > CLEAR for point in circle.tolist()])
    columns, rows = circle[cut].round().astype(int).T
    if not cut.any() or edges[rows, columns].mean() < MIN_EDGE * np.average(rim, weights=on_circle):
        return hull
    area, common = cv2.intersectConvexConvex(hull.astype(np.float32), circle.astype(np.float32))
    if area < MIN_SHARE * cv2.contourArea(hull):
        return hull
    return cv2.convexHull(common.round().astype(np.int32)).reshape(-1, 2)


def _evenly_along(hull: Array) -> Array:
    closed = np.vstack([hull, hull[:1]])
    along = np.r_[0, np.linalg.norm(np.diff(closed, axis=0), axis=1).cumsum()]
    stops = np.linspace(0, along[-1], POINTS, endpoint=False)
    return np.column_stack([np.interp(stops, along, closed[:, axis]) for axis in (0, 1)])


def _fit_circle(points: Array, weights: Array) -> tuple[Array, float]:
    system = np.column_stack([2 * points, np.ones(len(points))]) * weights[:, None]
    *centre, rest = np.linalg.lstsq(system, (points**2).sum(axis=1) * weights)[0]
    return np.array(centre), float(np.sqrt(rest + np.sum(np.square(centre))))


def _circles_through(points: Array) -> tuple[Array, Array]:
    """Centres and radii. Circles far larger than the outline follow a straight side, and go."""
    starts = np.arange(0, POINTS, 3)[:, None]
    triples = points[(starts + np.multiply.outer(SPACINGS, [0, 1, 2])[:, None]) % POINTS]
    triples = triples.reshape(-1, 3, 2)
    # x² + y² = 2ax + 2by + c, for the centre (a, b)
    system = np.dstack([2 * triples, np.ones(triples.shape[:2])])
    solvable = np.abs(np.linalg.det(system)) > 1
    triples, system = triples[solvable], system[solvable]
    centres = np.linalg.solve(system, (triples**2).sum(axis=2, keepdims=True))[:, :2, 0]
    radii = np.linalg.norm(triples[:, 0] - centres, axis=1)
    small = radii < np.ptp(points, axis=0).max()
    return centres[small], radii[small]
