"""An eye's landmarks, from its photograph."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from vesseltrace.arrays import Array, Photograph
from vesseltrace.eye.calibre import vessel_calibre
from vesseltrace.eye.landmarks import Disc, Fovea, Landmarks, Side
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.landmarks.disc import find_disc, fit_radius
from vesseltrace.landmarks.search import SEEN, Sighting, search
from vesseltrace.landmarks.views import Source
from vesseltrace.runtime import open_session

MODEL = Path(__file__).parents[1] / "models" / "landmarks.onnx"
FAINTEST_FOVEA = 0.1  # confidence; below it there is no fovea in view, or disease hides it
SURE_SIDE = 1.5  # log odds
HIGHEST_CONFIDENCE = 0.99  # 1 is kept for what a user states
# A disc is about 11 calibres across. One that is twice that is the atrophy around a disc, which
# can only be so if it also takes up this much of the FOV.
MOST_CALIBRES, LARGE_SHARE = 22, 0.2

Point = tuple[float, float]
Locator = Callable[[Photograph, Segmentation, Point | None], Landmarks]


def locate(working: Photograph, found: Segmentation, disc_centre: Point | None = None) -> Landmarks:
    """`working` is the photograph in `found.frame`. The centre (x, y) is in the photograph."""
    frame, source = found.frame, Source.of(working, found.working_fov)

    def in_photograph(point: Array) -> list[float]:
        row_column = frame.points_to_photograph(source.to_photograph(point)[::-1])
        return [float(value) for value in row_column[::-1]]

    centre = None
    if disc_centre is not None:
        centre = source.from_photograph(frame.points_to_working(np.array(disc_centre[::-1]))[::-1])
    seen = search(shipped_network, source, centre)
    radius, rim_spread = seen.disc.radius * source.frame.pixel_size, seen.disc.rim_spread
    if seen.disc.confidence >= SEEN and not _is_atrophy(radius, found):
        x, y = disc_centre or in_photograph(seen.disc.centre)
        disc = Disc(x, y, radius * frame.pixel_size)
    else:  # the tracer needs a root even so, and the vessels point to the likeliest place
        disc = locate_by_rule(working, found, disc_centre).disc
        if seen.disc.confidence >= SEEN:
            rim_spread = abs(radius * frame.pixel_size / disc.radius - 1)
    if disc_centre is None:
        disc = replace(disc, confidence=min(seen.disc.confidence, HIGHEST_CONFIDENCE))
    fovea = None
    if seen.fovea_confidence >= FAINTEST_FOVEA:
        x, y = in_photograph(seen.fovea)
        fovea = Fovea(x, y, min(seen.fovea_confidence, HIGHEST_CONFIDENCE))
    return Landmarks(disc, fovea, _side(seen), rim_spread, seen.second_disc)


def locate_by_rule(
    working: Photograph, found: Segmentation, centre: Point | None = None
) -> Landmarks:
    """The disc alone, without any learned weights, as the papers' workflow needs it."""
    frame, fov = found.frame, found.working_fov
    if centre is None:
        disc = find_disc(working, fov, found.probability > 0.5, frame.diameter)
    else:
        disc = fit_radius(working, fov, Disc(*centre, 1.0).to_working(frame), frame.diameter)
    return Landmarks(disc.to_photograph(frame))


def shipped_network(views: Array) -> Array:
    return np.concatenate([_session().run(None, {"contrast": view[None]})[0] for view in views])


@cache
def _session() -> Any:
    return open_session(MODEL.read_bytes())


def _is_atrophy(radius: float, found: Segmentation) -> bool:
    """`radius` is in working pixels."""
    if 2 * radius < LARGE_SHARE * found.frame.diameter:
        return False
    return 0 < MOST_CALIBRES * vessel_calibre(found.probability > 0.5) < 2 * radius


def _side(seen: Sighting) -> Side | None:
    if seen.disc.confidence < SEEN or abs(seen.disc.left) < SURE_SIDE:
        return None
    return "left" if seen.disc.left > 0 else "right"
