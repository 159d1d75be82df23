"""Standard errors of an eye's CRAE, CRVE and AVR, from what could have gone otherwise."""

from collections.abc import Sequence

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.measures.trunks import Trunk, find_trunks, knudtson_values
from vesseltrace.measures.vessels import Vessels

OTHER_ENTRIES = (0.1, 0.6)  # disc radii into the zone, at which trunks might as well be counted
# Of the value, for what changes all widths at once, such as focus. Chosen on the tuning half of
# the repeated photographs by `make bench ARGS=standard_errors`.
COMMON_ERROR = 0.01


def if_swapped(trunks: Sequence[Trunk]) -> Array:
    """(n, 3): CRAE, CRVE and AVR, were each trunk alone of the other kind."""
    return np.array([knudtson_values(trunks, trunk) for trunk in trunks]).reshape(-1, 3)


def standard_errors(
    vessels: Vessels, zone: tuple[float, float], trunks: Sequence[Trunk], swapped: Array
) -> Array:
    """Of CRAE, CRVE and AVR. `swapped` is from `if_swapped`.

    Three variances add up: of each trunk's kind, as a coin with its confidence for a bias; of
    which vessels are the trunks, from counting them on other circles; and the common error.
    """
    values = np.array(knudtson_values(trunks))
    sure = np.array([trunk.confidence for trunk in trunks])
    of_kinds = (sure * (1 - sure)) @ np.nan_to_num(swapped - values) ** 2
    others = [knudtson_values(find_trunks(vessels, zone, entry)) for entry in OTHER_ENTRIES]
    # A difference between two circles holds the variance of both.
    of_trunks = (np.nan_to_num(others - values) ** 2).mean(axis=0) / 2
    return np.asarray(np.sqrt(of_kinds + of_trunks + (COMMON_ERROR * values) ** 2))
