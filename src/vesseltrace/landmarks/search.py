"""Finding the disc, the fovea and the side of the eye with the landmark network.

The network first sees the whole eye, and then close-ups of each likely disc. Every view is also
shown mirrored, so that a mirrored photograph gives mirrored landmarks.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.special import expit

from vesseltrace.arrays import Array
from vesseltrace.landmarks.views import (
    CELLS,
    CLOSE_UP,
    DISC,
    FOVEA,
    LEFT,
    OUTLINE,
    Source,
    Window,
    contrast,
)

Network = Callable[[Array], Array]  # (N, 3, SIDE, SIDE) contrast to (N, 4, CELLS, CELLS) logits

CANDIDATES, FAINTEST_CANDIDATE = 2, 0.1  # peaks of the overview that get a close-up
# A close-up forgives too large a guess of the radius more readily than too small a one.
FIRST_RADII = (0.06, 0.2)  # as shares of the overview's side
RADIUS_CHANGE = (0.6, 1.5)  # from one look to the next
LOOKS = 2  # the first close-up corrects the overview's rough centre and size for the second
ANGLES = np.linspace(0, 2 * np.pi, 64, endpoint=False)
RAYS = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
RAY_STEP = 0.25  # cells
BEYOND_VIEW = -8.0  # the outline's logit there
# Where the fovea lies from the disc's centre, in radii: towards the temple, and down.
FOVEA_OFFSET, FOVEA_SPREAD = np.array([5.1, 0.5]), 1.5
WIDE_FIELD_ZOOM = 2.2  # brings the middle of an ultra-wide picture to the usual scale
SEEN, WELL_SEEN = 0.5, 0.7  # confidences of a disc
GRID = np.dstack(np.meshgrid(np.arange(CELLS), np.arange(CELLS)))  # the (x, y) of each cell


@dataclass(frozen=True)
class DiscSighting:
    """Lengths and (x, y) points are in the source's pixels."""

    centre: Array
    radius: float  # of the circle with the outline's area
    outline: Array  # (64, 2)
    confidence: float  # that this is a disc, from 0 to 1
    rim_spread: float  # how far the rim is uncertain, in radii
    left: float  # the log odds of a left eye


@dataclass(frozen=True)
class Sighting:
    """The network's best guesses, however weak. Points are (x, y) in the source's pixels."""

    disc: DiscSighting
    second_disc: float  # the confidence of the best disc elsewhere
    fovea: Array
    fovea_confidence: float


def search(network: Network, source: Source, centre: Array | None = None) -> Sighting:
    """Look for the landmarks; for the disc only at `centre`, if that is given."""
    window = Window.square((np.array(source.frame.shape[::-1]) - 1) / 2, source.frame.diameter)
    seen = _search_in(window, network, source, centre)
    if centre is None and seen.disc.confidence < SEEN:
        middle = Window(window.centre, window.axes / WIDE_FIELD_ZOOM)
        closer = _search_in(middle, network, source, None)
        if closer.disc.confidence > WELL_SEEN:
            return closer
    return seen


def _search_in(window: Window, network: Network, source: Source, centre: Array | None) -> Sighting:
    maps = _look(network, source, window)
    starts = _peaks(expit(maps[DISC])) if centre is None else [window.to_cells(centre)]
    discs = [_disc_near(network, source, window, maps, start, centre) for start in starts]
    disc, *others = sorted(discs, key=lambda disc: -disc.confidence)
    apart = [
        d.confidence for d in others if np.linalg.norm(d.centre - disc.centre) > 2 * disc.radius
    ]

    heat = expit(maps[FOVEA])
    likely = heat * _fovea_prior(disc, window) if disc.confidence >= SEEN else heat
    row, column = np.unravel_index(likely.argmax(), heat.shape)
    fovea = window.to_source(_centroid(heat, np.array([column, row])))
    return Sighting(disc, max(apart, default=0.0), fovea, float(heat[row, column]))


def _look(network: Network, source: Source, window: Window) -> Array:
    """(4, CELLS, CELLS) logits: the mean over the view and its mirror image."""
    view = np.moveaxis(contrast(window.cut(source.pixels)), 2, 0)
    plain, mirrored = network(np.stack([view, view[..., ::-1]]))
    mirrored[LEFT] *= -1
    return np.asarray((plain + mirrored[..., ::-1]) / 2)


def _peaks(heat: Array) -> list[Array]:
    """The highest local maximum, and the next ones unless they are faint, as (x, y) cells."""
    cells = GRID[heat == cv2.dilate(heat, np.ones((5, 5)))]
    cells = cells[np.argsort(-heat[cells[:, 1], cells[:, 0]])[:CANDIDATES]]
    kept = [cells[0], *(c for c in cells[1:] if heat[c[1], c[0]] > FAINTEST_CANDIDATE)]
    return [_centroid(heat, cell) for cell in kept]


def _centroid(heat: Array, cell: Array) -> Array:
    """The middle of the peak at `cell`, to a fraction of a cell."""
    near = np.abs(GRID - cell).max(axis=2) <= 2
    weights = (heat * near - heat[cell[1], cell[0]] / 3).clip(0) + 1e-9 * near
    return np.asarray(np.tensordot(weights, GRID) / weights.sum())


def _disc_near(
    network: Network, source: Source, window: Window, maps: Array, start: Array, given: Array | None
) -> DiscSighting:
    first = disc = _read_disc(maps, window, start)
    radius = np.clip(first.radius, *np.multiply(FIRST_RADII, window.cell_size * CELLS))
    for _ in range(LOOKS):
        window = Window.square(disc.centre if given is None else given, CLOSE_UP * radius)
        maps = _look(network, source, window)
        disc = _read_disc(maps, window, window.to_cells(window.centre))
        radius = np.clip(disc.radius, *np.multiply(RADIUS_CHANGE, radius))
    confidence = (first.confidence + disc.confidence) / 2
    left = first.left + disc.left / 2  # the whole eye says more of the side than the disc does
    return replace(disc, radius=float(radius), confidence=confidence, left=left)


def _read_disc(maps: Array, window: Window, start: Array) -> DiscSighting:
    """The outline as the length of the disc along each ray from `start`.

    Lengths are sums of probabilities, so they vary smoothly with the picture.
    """
    steps = np.arange(RAY_STEP / 2, CELLS / 2, RAY_STEP)
    cells = (start + RAYS[:, None] * steps[:, None]).astype(np.float32)
    logits = cv2.remap(maps[OUTLINE], cells, None, cv2.INTER_CUBIC, borderValue=BEYOND_VIEW)
    inside = expit(np.minimum.accumulate(logits, axis=1))  # a ray that has left stays out
    lengths = inside.sum(axis=1).astype(float) * RAY_STEP + 1e-3
    radius = float(np.sqrt(np.mean(lengths**2)))
    centre = start + 2 / 3 * lengths**3 @ RAYS / np.sum(lengths**2)  # the sectors' centroid
    spread = (inside * (1 - inside)).sum(axis=1).mean() * RAY_STEP / radius
    near = np.linalg.norm(GRID - start, axis=2) < max(1.5, radius / 2)
    heat = expit(maps[DISC]) * near
    return DiscSighting(
        window.to_source(centre),
        radius * window.cell_size,
        window.to_source(start + RAYS * lengths[:, None]),
        float(heat.max()),
        float(spread),
        float((heat * maps[LEFT]).sum() / (heat.sum() + 1e-9)),
    )


def _fovea_prior(disc: DiscSighting, window: Window) -> Array:
    """(CELLS, CELLS): about 1 where the fovea is expected, and falling off around there."""
    offsets = (window.to_source(GRID) - disc.centre) / disc.radius
    prior = np.zeros((CELLS, CELLS))
    for way in (1, -1):
        miss = np.linalg.norm(offsets - FOVEA_OFFSET * (way, 1), axis=2)
        prior += expit(way * disc.left) * np.exp(-0.5 * (miss / FOVEA_SPREAD) ** 2)
    return prior
