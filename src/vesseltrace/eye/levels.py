"""The few values that an eye's maps are rounded to, so that they take little room.

The maps are rounded before tracing, so a reloaded eye is the same eye. The rounding moves the
scores about as much as a change of the probabilities by one part in a hundred does.
"""

import cv2
import numpy as np

from vesseltrace.arrays import Array

# The least probability of each rank above 0, in 256ths. Below the first lies only noise. Those
# from 31 to 128 are narrow, as the tracer would take wider steps there for faint ridges.
RANK_FLOORS = np.array([5, 16, 31, 39, 48, 58, 70, 83, 97, 112, 128, 150, 178, 208, 238])
# Most pixels of the top rank are sure, and a mask is read at half its brightest level.
_MIDDLES = np.r_[(RANK_FLOORS[:-1] + RANK_FLOORS[1:]) // 2, 255]
_RANK_OF_LEVEL = np.searchsorted(RANK_FLOORS, np.arange(256), side="right").astype(np.uint8)
_PROBABILITY_OF_RANK = np.resize(np.r_[0, (_MIDDLES + 0.5) / 256], 256).astype(np.float32)

FIRST_RANK_WITH_KIND = 3  # the tracer follows nothing fainter
KIND_STEP = 0.5  # in log-odds; the tracer averages along segments, which evens the steps out
SUREST = 10  # steps; a person's own labels are this sure
_KIND_ODDS = np.exp(KIND_STEP * np.arange(-SUREST, SUREST + 1))
KIND_LEVELS = (_KIND_ODDS / (1 + _KIND_ODDS)).astype(np.float32)


def as_levels(probability: Array) -> Array:
    """In 256ths, as uint8."""
    return np.minimum(probability * 256, 255).astype(np.uint8)


def vessel_ranks(levels: Array) -> Array:
    return cv2.LUT(levels, _RANK_OF_LEVEL)


def probability_of_ranks(ranks: Array) -> Array:
    return cv2.LUT(ranks, _PROBABILITY_OF_RANK)


def kind_steps(kinds: Array, ranks: Array) -> Array:
    """Round the kinds where there may be a vessel.

    Parameters
    ----------
    kinds : (h, w, 2) float32
        The probabilities of an artery and of a vein.
    ranks : (h, w) uint8
        From `vessel_ranks`.

    Returns
    -------
    (2, n) int8
        Half the difference of the two log-odds, and their mean, in steps. The mean is near 0
        except at crossings, so it compresses far better than either kind would.
    """
    artery, vein = log_odds_at(kinds, _kind_pixels(ranks)) / np.float32(2 * KIND_STEP)
    lean = np.rint(artery - vein)
    room = SUREST - np.abs(lean)
    return np.array([lean, np.rint(artery + vein).clip(-room, room)], np.int8)


def log_odds_at(kinds: Array, pixels: Array) -> Array:
    """(2, n): those of an artery and of a vein at flat indices, no surer than can be stored."""
    said = kinds.reshape(-1, 2).take(pixels, axis=0).clip(*KIND_LEVELS[[0, -1]])
    return np.asarray(np.log(said / (1 - said)).T)


def kinds_of_steps(steps: Array, ranks: Array) -> Array:
    """The inverse of `kind_steps`, with both kinds at one half away from vessels."""
    lean, mean = steps
    kinds = np.full((*ranks.shape, 2), 0.5, np.float32)
    pixels = 2 * _kind_pixels(ranks)
    kinds.put(pixels, KIND_LEVELS.take(SUREST + mean + lean))
    kinds.put(pixels + 1, KIND_LEVELS.take(SUREST + mean - lean))
    return kinds


def _kind_pixels(ranks: Array) -> Array:
    return np.flatnonzero(ranks >= FIRST_RANK_WITH_KIND)
