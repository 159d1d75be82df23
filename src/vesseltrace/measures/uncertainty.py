"""Standard errors of an eye's CRAE, CRVE and AVR."""

from collections.abc import Sequence

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.eye.kinds import Kind
from vesseltrace.measures.formulas import LARGEST, knudtson
from vesseltrace.measures.trunks import Trunk

FLOOR = np.array([0.03, 0.03, 0.03])


def knudtson_values(trunks: Sequence[Trunk], swapped: Trunk | None = None) -> tuple[float, ...]:
    """CRAE, CRVE and AVR of trunks that come widest first; NaN where a kind has none.

    `swapped` is taken to be of the other kind.
    """
    arteries, veins = (
        [trunk.width for trunk in trunks if (trunk.kind is kind) != (trunk is swapped)][:LARGEST]
        for kind in Kind
    )
    both = min(len(arteries), len(veins))
    crae, crve = knudtson(arteries, Kind.ARTERY), knudtson(veins, Kind.VEIN)
    if len(arteries) == len(veins):
        return crae, crve, crae / crve
    return crae, crve, knudtson(arteries[:both], Kind.ARTERY) / knudtson(veins[:both], Kind.VEIN)


def standard_errors(trunks: Sequence[Trunk], values: Array, if_swapped: Array) -> Array:
    """`values` holds the three, and `if_swapped` the same for each trunk."""
    sure = np.array([trunk.confidence for trunk in trunks])
    kinds = (sure * (1 - sure)) @ np.nan_to_num(if_swapped - values) ** 2
    return np.asarray(np.sqrt(kinds + (FLOOR * values) ** 2))
